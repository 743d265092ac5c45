"""Self-weighted contrastive fusion for deep multi-view clustering."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mvbench.numerics.parameters import Count, Positive
from mvbench_methods.fusion_method import FusionMethod

if TYPE_CHECKING:
    from torch import Tensor, nn

FUSION_WIDTH = 256


def weighted_contrast(features: "Tensor", fused: "Tensor", temperature: float) -> "Tensor":
    """Σ_v w_v c_v, where ``features`` is views × samples × width."""
    import torch

    gaps = (features.mean(dim=1) - fused.mean(dim=0)).square().sum(dim=1)
    weights = (-gaps.detach()).softmax(dim=0)
    logits = fused / temperature @ features.mT
    same = torch.eye(len(fused), dtype=torch.bool, device=fused.device)
    # A lone sample has no negatives, and keeps its positive, which makes the term 0.
    negatives = logits.masked_fill(same, -torch.inf) if len(fused) > 1 else logits
    return weights @ (negatives.logsumexp(dim=2) - logits.diagonal(dim1=1, dim2=2)).mean(dim=1)


@dataclass(eq=False, repr=False, kw_only=True)
class SCMVC(FusionMethod):
    """Fuses the views' codes, and contrasts the fusion with each view, by a weight of its own.

    The fused features H are drawn to each view's features R_v, more so to views that are near.

    contrast = Σ_v w_v mean_i [−s_ii + log Σ_{j≠i} exp s_ij],  s = H R_vᵀ / τ

    w is the softmax over the views of −‖mean row of R_v − mean row of H‖², and has no gradient
    (Wu et al., 2024).

    >>> import numpy as np
    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(SCMVC(3, **SCMVC.quick_params).fit(views).candidates_)
    ['epoch 8']
    """

    name = "scmvc"
    citation = (
        "Wu, Zheng, Ren, He, Pu, Huang, Hao and He, Self-weighted contrastive fusion for deep "
        "multi-view clustering, IEEE Transactions on Multimedia, 2024"
    )

    code_dim: Count = 64
    feature_dim: Count = 20
    temperature: Positive = 1.0
    contrast_epochs: Count = 50
    #: The release reports its best epoch by accuracy, so the oracle is offered every one.
    candidate_every: Count = 1

    def build_fusion(self, width: int) -> "nn.Module":
        from mvbench.numerics.networks import dense_network

        return dense_network([width, FUSION_WIDTH, self.feature_dim])

    def contrast(self, features: "Tensor", joined: "Tensor") -> "Tensor":
        from torch.nn.functional import normalize

        return weighted_contrast(features, normalize(self.fuse(joined)), self.temperature)
