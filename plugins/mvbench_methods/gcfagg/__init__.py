"""Global and cross-view feature aggregation for multi-view clustering."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import mvbench
from mvbench_methods.fusion_method import FusionMethod

if TYPE_CHECKING:
    from torch import Tensor, nn


def guided_contrast(
    features: "Tensor", fused: "Tensor", attention: "Tensor", temperature: float
) -> "Tensor":
    """NT-Xent of each view's features with the fused ones, summed over the views.

    The logit of a negative pair, of samples i and j, is scaled by 1 − attention[i, j].
    """
    import torch

    count = len(fused)
    rows = torch.cat([features, fused.expand_as(features)], dim=1)
    same = torch.eye(count, dtype=torch.bool, device=fused.device)
    logits = rows / temperature @ rows.mT * (1 - attention.masked_fill(same, 0)).tile(2, 2)
    itself = torch.eye(2 * count, dtype=torch.bool, device=fused.device)
    totals = logits.masked_fill(itself, -torch.inf).logsumexp(dim=2)
    positives = (features * fused).sum(dim=2) / temperature
    return (totals.mean(dim=1) - positives.mean(dim=1)).sum()


@dataclass(eq=False, repr=False)
class GCFAgg(FusionMethod):
    """Fuses the views' codes by attention among samples, and contrasts each view with the fusion.

    The samples of a batch attend to one another, and that attention S spares similar negatives.

    contrast = Σ_v mean_i [−s_ii' + log(exp s_ii' + Σ_{j≠i} exp((1 − S_ij) s_ij))]

    The s are cosines over the temperature, among view v's features and the fused ones, and i' is
    sample i's counterpart (Yan et al., 2023).

    >>> import numpy as np
    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(GCFAgg(3, **GCFAgg.quick_params).fit(views).history_)
    ['pretraining', 'reconstruction', 'contrast']
    """

    name = "gcfagg"
    citation = (
        "Yan, Zhang, Lv, Tang, Yue, Liao and Lin, GCFAgg: global and cross-view feature "
        "aggregation for multi-view clustering, CVPR 2023"
    )

    def build_fusion(self, width: int) -> "nn.Module":
        from mvbench_methods.gcfagg.attention import SampleAttention

        return SampleAttention(width, self.feature_dim)

    def fuse(self, joined: "Tensor") -> "Tensor":
        return self.fusion_(joined)[0]

    def contrast(self, features: "Tensor", joined: "Tensor") -> "Tensor":
        from torch.nn.functional import normalize

        fused, attention = self.fusion_(joined)
        return guided_contrast(features, normalize(fused), attention, self.temperature)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        return super().memory_bytes(shape) + 16 * 4 * (len(shape.view_dims) * self.code_dim) ** 2
