"""Large-scale multi-view subspace clustering in linear time."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import nnls
from scipy.stats import loguniform

import mvbench
from mvbench import PerCluster
from mvbench.numerics.anchors import kmeans_anchors
from mvbench.numerics.arrays import Array, namespace, to_host
from mvbench.numerics.parameters import Count, Positive, Switch
from mvbench.numerics.spectral import eigenpairs
from mvbench_methods.device_method import Kinds, ScalingMethod

#: The grid that the authors search with labels. They also try as many anchors as clusters.
ANCHOR_COUNTS = (50, 100)
RIDGES = (0.01, 1.0, 100.0)


def anchor_codes(points: Array, anchors: Array, ridge: float) -> np.ndarray:
    """Row i is the z on the probability simplex that minimises ‖x_i − Aᵀz‖² + ridge ‖z‖²."""
    # Codes sum to 1, so the origin is free, and the anchors' mean conditions the problem best.
    origin = anchors.mean(axis=0)
    centred = anchors - origin
    variances, axes = eigenpairs(to_host(centred @ centred.T))
    roots = np.sqrt(np.maximum(variances, 0) + max(ridge, 1e-12 * variances[0]))
    # Up to a constant, the objective is ‖R z − b_i‖², where RᵀR = A Aᵀ + ridge I.
    factor = roots[:, None] * axes.T
    targets = to_host(points @ centred.T - origin @ centred.T) @ axes / roots

    # Without the signs there is a closed form, and it is the solution wherever it is not negative.
    free = (targets / roots) @ axes.T
    direction = axes @ (axes.sum(axis=0) / roots**2)
    codes = free + np.outer(1 - free.sum(axis=1), direction / direction.sum())
    for row in np.flatnonzero((codes < 0).any(axis=1)):
        codes[row] = _shortest_mixture(factor - targets[row, :, None])
    return codes


def _shortest_mixture(columns: np.ndarray) -> np.ndarray:
    """The z on the simplex that minimises ‖M z‖.

    The u ≥ 0 that minimises ‖M u‖² + (Σu − 1)² is a multiple of it, so one call to a
    non-negative least-squares solver is exact.
    """
    count = columns.shape[1]
    system = np.vstack([columns / abs(columns).max(), np.ones(count)])
    target = np.zeros(len(system))
    target[-1] = 1
    weights = nnls(system, target, maxiter=30 * count)[0]
    return weights / weights.sum()


def code_embedding(codes: list[Array], count: int) -> Array:
    """The leading eigenvectors of the mean of the views' graphs Z_v Z_vᵀ, without forming them."""
    xp = namespace(codes[0])
    left, values, _ = xp.linalg.svd(xp.concat(codes, axis=1), full_matrices=False)
    # Beyond the rank, singular vectors are arbitrary and would separate equal samples.
    return left[:, : min(count, int((values > 1e-8 * values[0]).sum()))]


@dataclass(eq=False, repr=False, kw_only=True)
class LMVSC(ScalingMethod):
    """Codes each sample over a few anchors per view, and clusters the codes spectrally.

    Z_v = argmin ‖X_v − Z A_v‖²_F + α ‖Z‖²_F, with every row of Z on the probability simplex.

    The anchors A_v are k-means centres, and α is ``ridge``. The answer is k-means on the k leading
    left singular vectors of [Z_1, …, Z_V] / √V.
    """

    name = "lmvsc"
    citation = (
        "Kang, Zhou, Zhao, Shao, Han and Xu, Large-scale multi-view subspace clustering in "
        "linear time, AAAI 2020"
    )
    quick_params: ClassVar[dict[str, Any]] = {"anchor_starts": 1, "offer_grid": False}
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "offer_grid": [False],
        "n_anchors": [PerCluster(1), 50, 100],
        "ridge": loguniform(0.01, 100),
    }

    #: Per view; raised to the number of clusters if that is larger.
    n_anchors: Count = 50
    ridge: Positive = 1.0
    anchor_starts: Count = 10
    #: Whether the rest of the authors' grid is offered to the oracle.
    offer_grid: Switch = True

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        self._views = list(map(self.placed, self.scaled(views, kinds)))

    def finish(self) -> None:
        @cache
        def anchors(count: int) -> list[Array]:
            starts = self.anchor_starts
            return [kmeans_anchors(x, count, self.random_state, n_init=starts) for x in self._views]

        def embed(count: int, ridge: float) -> Array:
            pairs = zip(self._views, anchors(count), strict=True)
            codes = [self.placed(anchor_codes(*pair, ridge)) for pair in pairs]
            return code_embedding(codes, self.n_clusters)

        chosen = (max(self.n_anchors, self.n_clusters), self.ridge)
        embedding = embed(*chosen)
        self.embeddings_, self.labels_ = [to_host(embedding)], self.cluster(embedding)
        counts = sorted({self.n_clusters, *ANCHOR_COUNTS}) if self.offer_grid else []
        self.candidates_ = {
            f"{count} anchors, ridge {ridge:g}": self.cluster(embed(count, ridge))
            for count in counts
            for ridge in RIDGES
            if (count, ridge) != chosen
        }

    def work(self, shape: mvbench.DataShape) -> float:
        return 30 * self.anchor_starts * self.n_anchors * shape.n_samples * sum(shape.view_dims)
