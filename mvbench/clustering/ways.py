"""The normalisations that ``cluster`` knows, by the names that ``--normalise`` takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.clustering.categories import indicators
from mvbench.clustering.intensities import log_abundances, log_intensities
from mvbench.data import View
from mvbench.numerics import counts


def _log_shares(view: View) -> View:
    return (counts.DEPTH * normalize(sparse.csr_matrix(view), "l1")).log1p()


def _held_components(view: View, device: str) -> np.ndarray:
    vectors, weights = counts.patterns(counts.log_tf_idf(view), device=device)
    scores = counts.z_scores(vectors)
    # If all is noise it stays wide: a method would take narrow noise's smooth graph for structure.
    return (scores * weights)[:, weights > 0] if weights.any() else scores


@dataclass(frozen=True)
class Way:
    description: str
    #: The steps that keep the features, and the name of the scale that they lead to.
    by_feature: Callable[[View], View] = lambda view: view
    scale: str = "as given"
    #: What the method gets of a view, on a device, if that is not ``by_feature``'s result.
    whole: Callable[[View, str], View] | None = None

    def apply(self, view: View, device: str) -> View:
        return self.whole(view, device) if self.whole else self.by_feature(view)


_LOG_SHARES = _log_shares, "log(1 + 10,000 x / total)"
_LEVELLED = "each sample centred, and any undetected values estimated"
WAYS = {
    "none": Way("left as it is, as asked"),
    "rna": Way(
        "normalised as RNA counts: log(1 + 10,000 x / total), z-scores of up to 2,000 variable "
        "genes, and up to 30 principal components",
        *_LOG_SHARES,
        lambda view, device: counts.normalise_rna(view, device=device),
    ),
    "protein": Way(
        "normalised as protein counts: centred log-ratio in each sample, z-scores",
        counts.centred_log_ratios,
        "centred log-ratio",
        lambda view, _: counts.normalise_protein(view),
    ),
    "peaks": Way(
        "normalised as peak counts: tf-idf, and those of LSI components 2 to 30 that stand above "
        "the noise",
        *_LOG_SHARES,
        _held_components,
    ),
    "abundances": Way(
        f"normalised as abundances: log2, {_LEVELLED}", log_abundances, "log2, samples centred"
    ),
    "logs": Way(
        f"normalised as log intensities with 0 for undetected: {_LEVELLED}",
        log_intensities,
        "as given, samples centred",
    ),
    "categories": Way(
        "coded as categories: a column for each answer, and numbers scaled to a like weight",
        whole=lambda view, _: indicators(view),
    ),
}
