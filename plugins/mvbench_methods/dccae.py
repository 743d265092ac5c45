"""Deep canonically correlated autoencoders."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from scipy.stats import loguniform

from mvbench.engine import Batch, Terms, summed
from mvbench.numerics.parameters import Activation, Weight
from mvbench_methods.autoencoders import reconstruction_errors
from mvbench_methods.dcca import DCCA

if TYPE_CHECKING:
    from torch import nn


@dataclass(eq=False, repr=False, kw_only=True)
class DCCAE(DCCA):
    """DCCA, plus a decoder per view that must rebuild the view from its code.

    loss = DCCA's + λ Σ_v mean((X_v − g_v(U_v))²)    (Wang et al., 2015)

    >>> import numpy as np
    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(DCCAE(3, hidden=(8,), epochs=2).fit(views).history_)
    ['correlation', 'reconstruction']
    """

    name = "dccae"
    citation = (
        "Wang, Arora, Livescu and Bilmes, On deep multi-view representation learning, ICML 2015"
    )
    search_space: ClassVar[dict[str, Any]] = {
        **DCCA.search_space,
        "reconstruction_weight": loguniform(0.01, 100),
    }

    reconstruction_weight: Weight = 1.0
    #: The squared error is averaged over all ``entries``, or summed over features and averaged
    #: over ``samples``, which is stronger by the view's width.
    reconstruction_mean: Literal["entries", "samples"] = "entries"
    decoder_output: Activation = "linear"

    def build(self, widths: list[int]) -> "nn.ModuleList":
        from torch import nn

        networks = super().build(widths)
        inner = [self.embedding_dim, *reversed(self.hidden)]
        self.decoders_ = nn.ModuleList(
            self.network([*inner, d], self.decoder_output) for d in widths
        )
        return networks.append(self.decoders_)

    def loss(self, batch: Batch) -> Terms:
        errors = reconstruction_errors(self.decoders_, batch)
        if self.reconstruction_mean == "samples":
            errors = [error * x.shape[1] for error, x in zip(errors, batch.views, strict=True)]
        reconstruction = self.reconstruction_weight * summed(errors)
        return {**super().loss(batch), "reconstruction": reconstruction}
