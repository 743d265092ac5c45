"""Multi-view clustering by adaptively weighted Procrustes."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

import mvbench
from mvbench.data import Kind
from mvbench.numerics.arrays import Array, as_type, like, to_host
from mvbench.numerics.graphs import neighbour_distances
from mvbench.numerics.parameters import Count
from mvbench.numerics.scaling import LIKE_TEXT, view_kinds
from mvbench.numerics.spectral import leading_eigenpairs, normalise_affinity
from mvbench_methods.device_method import DeviceMethod, Kinds
from mvbench_methods.procrustes import polar


def heat_graph(view: Array, n_neighbors: int, metric: str) -> sparse.csr_matrix:
    """exp(−d²/2σ²) for each sample's nearest others, with σ their mean distance; symmetrised."""
    graph = neighbour_distances(view, n_neighbors, metric)
    if graph.nnz:
        graph.data = np.exp(-0.5 * (graph.data / graph.data.mean()) ** 2)
    return (graph + graph.T) / 2


def rotate_to_labels(
    embeddings: Array, signs: np.ndarray, max_rounds: int
) -> tuple[np.ndarray, list[float]]:
    """From V × n × k embeddings and R_v = diag(signs_v): the labels, and Σ p_v in each round."""
    n_views, n_samples, count = embeddings.shape
    joined, clusters = embeddings.swapaxes(0, 1).reshape(n_samples, -1), np.arange(count)
    # ‖Y − F R‖² = ‖Y‖² + ‖F‖² − 2 tr(Rᵀ Fᵀ Y), so only k × k matrices are needed of each view.
    squares = n_samples + to_host((embeddings**2).sum(axis=(1, 2)))
    rotations, residuals = signs[:, None] * np.eye(count), np.ones(n_views)
    labels, objective = like(np.full(n_samples, -1), joined), []
    for _ in range(max_rounds):
        weighted = like(np.vstack(rotations / residuals[:, None, None]), joined)
        previous, labels = labels, (joined @ weighted).argmax(axis=1)
        if (labels == previous).all():
            break
        indicator = as_type(labels[:, None] == like(clusters, labels), joined.dtype)
        sums = to_host(joined.T @ indicator).reshape(n_views, count, count)
        rotations = np.stack(list(map(polar, sums)))
        residuals = np.sqrt(np.maximum(squares - 2 * (rotations * sums).sum(axis=(1, 2)), 1e-12))
        objective.append(float(residuals.sum()))
    return to_host(labels), objective


@dataclass(eq=False, repr=False)
class AWP(DeviceMethod):
    """Rotates each view's spectral embedding F_v onto one hard partition Y.

    min Σ_v ‖Y − F_v R_v‖_F, with Y one-hot and R_v orthogonal.

    The norm is not squared, which weighs a view by 1 / p_v, the inverse of its own residual. The
    start depends on the eigenvectors' signs, so ``n_init`` are drawn and the lowest sum is kept.
    """

    name = "awp"
    citation = "Nie, Tian and Li, Multiview clustering via adaptively weighted Procrustes, KDD 2018"
    quick_params: ClassVar[dict[str, Any]] = {"n_init": 5}
    search_space: ClassVar[dict[str, Any]] = {
        "n_neighbors": [5, 10, 20, 30],
        "metric": ["euclidean", "cosine"],
    }

    n_clusters: Count = 8
    _: KW_ONLY
    random_state: int | None = None
    n_neighbors: Count = 10
    #: ``auto`` is cosine for a view of words, peaks or links, and Euclidean for any other.
    metric: Literal["auto", "euclidean", "cosine"] = "auto"
    n_init: Count = 20
    max_rounds: Count = 300

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        self.embeddings_ = list(map(self._embed, views, view_kinds(views, kinds)))

    def _embed(self, view: mvbench.View, kind: Kind) -> np.ndarray:
        metric = self.metric.replace("auto", "cosine" if kind in LIKE_TEXT else "euclidean")
        graph = normalise_affinity(heat_graph(self.placed(view), self.n_neighbors, metric))
        return to_host(leading_eigenpairs(self.placed(graph), self.n_clusters)[1])

    def finish(self) -> None:
        bases = self.placed(np.stack(self.embeddings_))
        rng = np.random.RandomState(self.random_state)
        draws = rng.choice([-1.0, 1.0], (self.n_init, len(bases), self.n_clusters))
        fits = (rotate_to_labels(bases, signs, self.max_rounds) for signs in draws)
        self.labels_, objective = min(fits, key=lambda fit: fit[1][-1])
        self.history_ = {"objective": objective}

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # Copies of the embeddings and of a graph, and the neighbour search's blocks of distances.
        per_sample = 6 * len(shape.view_dims) * (shape.n_classes or 1) + 10 * self.n_neighbors
        return 8 * shape.n_samples * per_sample + min(24 * shape.n_samples**2, 2**29)
