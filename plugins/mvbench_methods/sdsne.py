"""Stationary diffusion state neural estimation."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

import mvbench
from mvbench.engine import Batch, Optimiser, Stage, Terms
from mvbench.numerics.arrays import as_dense, computing_on, like, place, row_squares, to_host
from mvbench.numerics.graphs import neighbour_matrix
from mvbench.numerics.neighbour_search import nearest_neighbours
from mvbench.numerics.parameters import Count, CountOrZero, Positive, Switch, Weight
from mvbench.numerics.placement import device_for
from mvbench.numerics.spectral import leading_eigenpairs, normalise_affinity

if TYPE_CHECKING:
    from torch import Tensor, nn

KERNEL_WIDTH = 0.25
#: Steps without a lower loss, after which training stops.
PATIENCE = 10
#: The authors' second variant has many more columns to cluster, so it gets fewer starts.
ROW_STARTS = 10


def transitions(view: mvbench.View, n_neighbors: int, device: str = "cpu") -> sparse.csr_matrix:
    """S_v: the twice normalised graph of each sample's nearest, itself included."""
    nearest, distances = map(to_host, nearest_neighbours(place(view, device), n_neighbors - 1))
    points = view if sparse.issparse(view) else view - view[0]
    lengths = row_squares(points)
    widest = (lengths[:, None] + lengths - 2 * as_dense(points @ points.T)).max() or 1.0
    graph = neighbour_matrix(nearest, np.exp(-((distances**2 / widest) ** 2) / KERNEL_WIDTH))
    graph += sparse.identity(len(nearest))
    return sparse.csr_matrix(normalise_affinity(normalise_affinity((graph + graph.T) / 2)))


def diffused(graphs: list["Tensor"], weights: "Tensor") -> list["Tensor"]:
    """H_v = S_v W S_vᵀ. The S_v may be sparse, so they stand on the left of both products."""
    from mvbench.engine.shapes import left_product

    turned = weights.T.contiguous()
    return [left_product(graph, left_product(graph, turned).T) for graph in graphs]


def summed_tables(tables: list["Tensor"]) -> "Tensor":
    return sum(tables[1:], tables[0])


@dataclass(eq=False, repr=False)
class SDSNE(mvbench.Network):
    """Learns one n × n matrix W, from I, through which all views' graphs S_v diffuse.

    H_v = S_v W S_vᵀ;   H = (Σ_v H_v + α W̄) / (1 + α)
    loss = Σ_v [μ mean(H_v²) + tr(Hᵀ (diag(√d_v) − N_v − N_vᵀ) H) / n]

    W̄ is W without gradient, d_v holds the column sums of H_v, and N_v is H_v normalised by them.
    The answer is a spectral clustering of Σ_v (H_v + H_vᵀ) at the lowest loss (Liu et al., 2022).

    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(SDSNE(3, epochs=2).fit(views).candidates_)
    ['epoch 2, k-means']
    """

    name = "sdsne"
    citation = (
        "Liu, Liao, Ma and Zhan, Stationary diffusion state neural estimation for multiview "
        "clustering, AAAI 2022"
    )
    trains_at_random = False
    quick_params: ClassVar[dict[str, Any]] = {"epochs": 20, "kmeans_starts": 10}
    dataset_params: ClassVar[dict[str, dict[str, Any]]] = {
        "100leaves": {"n_neighbors": 12, "size_weight": 0.3, "self_weight": 0.3},
        "scene-15": {"n_neighbors": 7, "learning_rate": 1e-5},
    }
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [True, False],
        "n_neighbors": [7, 12, 16, 30],
        "self_weight": [0.3, 0.769, 3.0],
        "ending": ["spectral", "k-means"],
    }

    n_clusters: Count = 8
    _: KW_ONLY
    n_neighbors: Count = 16
    #: μ.
    size_weight: Weight = 0.769
    #: α.
    self_weight: Weight = 0.769
    learning_rate: Positive = 1e-4
    epochs: CountOrZero = 1000
    #: k-means on the leading eigenvectors of the affinity, or on its rows.
    ending: Literal["spectral", "k-means"] = "spectral"
    kmeans_starts: Count = 100
    #: Whether rows are scaled to length 1.
    scale: Switch = True

    def loss(self, batch: Batch) -> Terms:
        [weights] = self._weights
        states = diffused(batch.views, weights)
        fused = sum(states, self.self_weight * weights.detach()) / (1 + self.self_weight)
        roots = [state.sum(dim=0).sqrt() for state in states]
        # The trace is linear in the views' matrices, and the same for N_v as for N_vᵀ.
        links = summed_tables(
            [x * (1 / d).outer(1 / d) for x, d in zip(states, roots, strict=True)]
        )
        smoothness = (
            summed_tables(roots) @ fused.square().sum(dim=1) - 2 * (links @ fused * fused).sum()
        )
        size = sum(state.ravel() @ state.ravel() for state in states) / weights.numel()
        return {"loss": self.size_weight * size + smoothness / len(weights)}

    def prepare(self, views: list[mvbench.View]) -> None:
        from mvbench.engine.shapes import left_factor

        with computing_on(device_for(self, views)) as device:
            tables = (normalize(view) if self.scale else view for view in views)
            super().prepare([transitions(table, self.n_neighbors, device) for table in tables])
        self.inputs = [left_factor(graph) for graph in self.inputs]

    def build(self, widths: list[int]) -> "nn.Module":
        import torch

        self._weights = torch.nn.ParameterList([torch.eye(widths[0])])
        return self._weights

    def stages(self, rng: np.random.RandomState) -> Iterator[Stage]:
        # Adam sees the running sum of the gradients, on which the published scores rest.
        [weights] = self._weights
        self._gradients = weights.new_zeros(weights.shape)
        with weights.register_hook(self._gradients.add_):
            # The loss falls until a degree turns negative, so NaN is the usual end.
            adam = Optimiser(self.learning_rate)
            yield Stage("diffusion", self.loss, self.epochs, adam, patience=PATIENCE)
        del self._gradients

    def embed(self) -> list["Tensor"]:
        total = summed_tables(diffused(self.inputs, *self.__dict__.pop("_weights"))).double()
        self._affinity = total + total.T
        self.affinity_ = to_host(self._affinity)
        normalised = normalise_affinity(place(self._affinity, total.device))
        return [like(leading_eigenpairs(normalised, self.n_clusters)[1], total)]

    def answer(self, embeddings: list["Tensor"]) -> np.ndarray:
        return self._ended(self.ending, *embeddings)

    def candidates(self, embeddings: list["Tensor"], last: bool) -> Mapping[str, np.ndarray]:
        [other] = {"spectral", "k-means"} - {self.ending}
        return {other: self._ended(other, *embeddings)}

    def _ended(self, ending: str, eigenvectors: "Tensor") -> np.ndarray:
        if ending == "spectral":
            return self.kmeans(eigenvectors, self.kmeans_starts)
        return self.kmeans(self._affinity, min(self.kmeans_starts, ROW_STARTS))

    def work(self, shape: mvbench.DataShape) -> float:
        # It seldom takes over 50 steps.
        return 3.0 * min(self.epochs, 50) * shape.n_samples**3

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # For each view its state and two quotients; W, Adam's moments, and gradients in passing.
        return 4 * (4 * len(shape.view_dims) + 14) * shape.n_samples**2
