"""Multi-view clustering by deep matrix factorisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from scipy.stats import loguniform

import mvbench
from mvbench import PerCluster
from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, inner, like, namespace, unit_rows
from mvbench.numerics.graphs import neighbour_distances
from mvbench.numerics.parameters import Count, CountOrZero, Positive, Switch, Weight, Widths
from mvbench.numerics.scaling import dense
from mvbench.numerics.spectral import normalise_affinity, spectral_embedding
from mvbench_methods.device_method import KMeansMethod
from mvbench_methods.dmf.factorisation import (
    EPSILON,
    best_basis,
    gradient_parts,
    semi_nmf,
    squared_error,
)
from mvbench_methods.kernels import span_coordinates

SMALLEST_DIVISOR = 1e-10
#: A layer's codes have all but two singular values equal, so rounding would pick the next start.
TILT = 1e-5


@dataclass(eq=False, repr=False, kw_only=True)
class DMF(KMeansMethod):
    """Spectral clustering of the top layer of a deep semi-NMF of every view.

    min Σ_v α_v^γ (‖X_v − Z_v1 … Z_vm H‖² + β tr(H L_v Hᵀ)),  H ≥ 0,  α ≥ 0,  Σ α_v = 1

    As in the authors' release, each view keeps an H of its own unless ``shared`` is set. The last
    view's gives the answer, and the others are offered to the oracle.
    """

    name = "dmf"
    citation = "Zhao, Ding and Fu, Multi-view clustering via deep matrix factorization, AAAI 2017"
    quick_params: ClassVar[dict[str, Any]] = {"pretrain_iter": 10, "max_iter": 30, "n_init": 3}
    developed_on = ("3sources", "bbc-guardian", "breast-cancer", "breast-tcga", "msrc-v1", "scgem")
    search_space: ClassVar[dict[str, Any]] = {
        "layers": [(PerCluster(1),), (PerCluster(2),), (PerCluster(4), PerCluster(1)), (100, 50)],
        "shared": [True],
        "flat_start": [True],
        "graph_weight": loguniform(0.01, 3),
        "n_neighbors": [5, 10, 20],
    }

    layers: Widths = (100, 50)
    shared: Switch = False
    #: γ.
    weight_exponent: Positive = 0.1
    #: β.
    graph_weight: Weight = 0.01
    n_neighbors: Count = 5
    pretrain_iter: CountOrZero = 100
    max_iter: CountOrZero = 100
    n_init: Count = 20
    #: Whether samples are scaled to unit length.
    scale: Switch = True
    #: Whether a layer's first codes are always made non-negative by a constant.
    flat_start: Switch = False

    def prepare(self, views: list[mvbench.View]) -> None:
        self._check_settings()
        tables = (self.placed(dense(view)) for view in views)
        points = [span_coordinates(unit_rows(table) if self.scale else table) for table in tables]
        data = [table.T for table in points]
        ranks = [len(matrix) for matrix in data]
        if min(ranks) < 2:
            raise mvbench.UnsupportedError(
                f"{self.name} compares directions, and all samples of view "
                f"{np.argmin(ranks) + 1} lie on one line through the origin"
            )
        self.layers_ = fitting_layers(self.layers, ranks, self.n_clusters)
        graphs = [heat_graph(view, self.n_neighbors, _mean_distance(view)) for view in points]
        codes = self._fine_tune(data, graphs, list(map(self._pretrain, data, self.layers_)))

        found = [matrix.T for matrix in (codes[-1:] if self.shared else codes)]
        self.embeddings_ = list(map(arrays.to_host, found))
        self._spectra = list(map(self._embed, found))

    def finish(self) -> None:
        *others, self.labels_ = (self.cluster(points, self.n_init) for points in self._spectra)
        self.candidates_ = {f"view {i + 1}": labels for i, labels in enumerate(others)}

    def work(self, shape: mvbench.DataShape) -> float:
        n = shape.n_samples
        columns = 3 * (self.pretrain_iter + self.max_iter) * max(self.layers, default=0)
        return sum(n * min(n, d) * (n + d + columns) for d in shape.view_dims)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        n, widths = shape.n_samples, shape.view_dims
        ranks = [min(n, d) for d in widths]
        # Every view dense and in its own basis, and the working space of one decomposition.
        return 8 * n * (sum(widths) + max(widths) + sum(ranks) + 6 * max(ranks))

    def _check_settings(self) -> None:
        if not len(self.layers) or any(lower <= upper for lower, upper in pairwise(self.layers)):
            raise mvbench.InputError(
                f"{self.name}: layers={self.layers!r} is not valid: give one or more sizes, each "
                "smaller than the one before."
            )
        if self.weight_exponent == 1:
            raise mvbench.InputError(
                f"{self.name}: weight_exponent=1 is not valid: the view weights divide by 1 − γ."
            )

    def _pretrain(self, matrix: Array, layers: Sequence[int]) -> Array:
        for depth, size in enumerate(layers):
            # The first layer's rows are orthogonal, and the longest come first.
            vectors = _tilted_vectors(matrix) if depth else unit_rows(matrix[:size])
            matrix = semi_nmf(matrix, vectors[:size], self.pretrain_iter, self.flat_start)
        return matrix

    def _fine_tune(self, data: list[Array], graphs: list[Array], codes: list[Array]) -> list[Array]:
        beta, gamma = self.graph_weight, self.weight_exponent
        degrees = [like(np.ravel(arrays.to_host(graph).sum(axis=1)), graph) for graph in graphs]
        if self.shared:
            codes = [sum(codes) / len(codes)] * len(codes)
        self.view_weights_ = np.full(len(data), 1 / len(data))
        self.history_: dict[str, list[float]] = {"objective": []}
        for _ in range(self.max_iter):
            # Updating Z_1 … Z_m in turn leaves their product at X H†, whatever they held before.
            bases = zip(map(best_basis, data, codes), data, strict=True)
            products = [(basis.T @ x, basis.T @ basis) for basis, x in bases]
            weights = (self.view_weights_**gamma).tolist()
            all_up, all_down = 0 * codes[0], 0 * codes[0]
            for v, ((projected, gram), before) in enumerate(zip(products, codes, strict=True)):
                up, down = gradient_parts(projected, gram, before)
                if not self.shared:
                    codes[v] = before * (up / down.clip(min=SMALLEST_DIVISOR)) ** 0.5
                    up, down = gradient_parts(projected, gram, codes[v])
                all_up += weights[v] * (up + beta * (before @ graphs[v]))
                down += beta * before * degrees[v]
                all_down += weights[v] * down.clip(min=SMALLEST_DIVISOR)
            step = (all_up / all_down) ** 0.5
            codes = [matrix * step for matrix in codes]

            # The release leaves the norm unsquared here.
            power = 1 if self.shared else 0.5
            costs = [
                squared_error(x, *pair, h) ** power + beta * inner(h, h * degree - h @ graph)
                for x, pair, h, graph, degree in zip(
                    data, products, codes, graphs, degrees, strict=True
                )
            ]
            # α ∝ cost^(1/(1−γ)), through logarithms because the power overflows near γ = 1.
            self.view_weights_ = softmax(np.log(np.maximum(costs, EPSILON)) / (1 - gamma))
            self.history_["objective"].append(float(self.view_weights_**gamma @ costs))
        return codes

    def _embed(self, points: Array) -> Array:
        graph = normalise_affinity(heat_graph(points, self.n_neighbors, 1.0))
        return spectral_embedding(graph, self.n_clusters)


def fitting_layers(
    layers: Sequence[int], ranks: Sequence[int], n_clusters: int
) -> list[tuple[int, ...]]:
    """Each view's layer sizes, none above its rank; all views end in the same size.

    If the lowest rank is below the first layer, the top layer shrinks in proportion, but not
    below ``n_clusters`` where the rank allows. A view skips lower layers that it cannot fill.
    """
    lowest = min(ranks)
    top = min(layers[-1], lowest, max(lowest * layers[-1] // layers[0], n_clusters))
    return [(*(size for size in layers[:-1] if size <= rank), top) for rank in ranks]


def heat_graph(points: Array, n_neighbors: int, width: float) -> Array:
    """exp(−distance² / 2·width²) between samples of which either is a neighbour of the other."""
    graph = neighbour_distances(points, n_neighbors, metric="euclidean")
    graph.data = np.exp(-0.5 * (graph.data / width) ** 2)
    return like(graph.maximum(graph.T), points)


def _mean_distance(points: Array) -> float:
    squares, total = arrays.row_squares(points), 0.0
    for rows in arrays.row_blocks(points, len(points)):
        block = squares[rows, None] + squares - 2 * points[rows] @ points.T
        total += float(((block * (block > 1e-13 * squares)) ** 0.5).sum())
    return total / len(points) ** 2 or 1.0


def _tilted_vectors(codes: Array) -> Array:
    """The right singular vectors. Among equal singular values, the earlier rows come first."""
    tilt = like(np.linspace(1, 1 - TILT, len(codes))[:, None], codes)
    return namespace(codes).linalg.svd(codes * tilt, full_matrices=False)[2]
