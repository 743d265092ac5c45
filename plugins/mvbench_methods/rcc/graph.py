"""What RCC and CPAC share: their input, their graph, and the scales read from its edges."""

from dataclasses import dataclass
from math import ceil
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import mvbench
from mvbench.numerics.arrays import Array, place, to_host
from mvbench.numerics.components import principal_components
from mvbench.numerics.filling import by_measured_rows
from mvbench.numerics.graphs import adjacency, mutual_neighbour_edges
from mvbench.numerics.scaling import dense, scale_view, unit_variance, varies, view_kinds
from mvbench_methods.device_method import Kinds

Scaling: TypeAlias = Literal["balanced", "variance", "none"]

SCALING_DEVELOPED_ON = ("bbc-guardian", "mnist-usps", "noisy-digits", "noisy-mnist")


def concatenate(
    views: list[mvbench.View],
    scaling: Scaling,
    n_components: int | None,
    kinds: Kinds = None,
    device: str = "cpu",
) -> np.ndarray:
    """The views side by side.

    ``balanced`` scales and reduces each view as the baselines do, and gives all the same total
    variance. The features' mean variance is then 1, which the methods' absolute thresholds expect.
    ``variance`` is the same without the baselines' scaling.
    """
    if scaling == "none":
        return np.hstack([dense(view) for view in views])
    parts = []
    for view, kind in zip(views, view_kinds(views, kinds), strict=True):
        scaled = scale_view(view, kind) if scaling == "balanced" else view
        components = principal_components(place(scaled, device), n_components or min(view.shape))
        balanced = by_measured_rows(to_host(components), unit_variance)
        # Centring a constant view leaves rounding error, which must not be scaled up.
        parts.append(varies(view) * balanced / np.sqrt(components.shape[1]))
    return unit_variance(np.hstack(parts))


@dataclass(frozen=True)
class Graph:
    """Mutual cosine neighbours, weighted by w_pq = mean(N) / √(N_p N_q) for the degrees N."""

    edges: np.ndarray
    degrees: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, points: Array, n_neighbors: int) -> Self:
        if len(points) < 2:
            raise mvbench.UnsupportedError("a neighbour graph needs at least 2 samples")
        edges = mutual_neighbour_edges(points, n_neighbors)
        degrees = np.bincount(edges.ravel(), minlength=len(points))
        return cls(edges, degrees, degrees.mean() / np.sqrt(degrees[edges].prod(axis=1)))

    def lengths(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(points[self.edges[:, 0]] - points[self.edges[:, 1]], axis=1)

    def affinity(self, strengths: np.ndarray | float = 1.0) -> sparse.csr_matrix:
        return adjacency(self.edges, len(self.degrees), self.weights * strengths)

    def components(self, kept: np.ndarray) -> np.ndarray:
        """Labels of the connected components, when only the ``kept`` edges are left."""
        graph = adjacency(self.edges[kept], len(self.degrees))
        return connected_components(graph, directed=False)[1].astype(np.int64)


@dataclass(frozen=True)
class Scales:
    """The lengths that steer the optimisation, read from the edges at its start."""

    #: An edge that ends up shorter than this joins its ends.
    epsilon: float
    #: The penalty's scale μ is lowered to about this.
    delta: float
    #: The first μ, at which the penalty is convex over every edge.
    mu: float

    @classmethod
    def of(cls, lengths: np.ndarray, n_edges: int) -> Self:
        """``lengths`` leaves out the edges between near-duplicates; ``n_edges`` counts them."""
        count = ceil(0.01 * n_edges)
        if len(lengths) < count:
            raise mvbench.UnsupportedError(
                "over 99% of the neighbouring samples are duplicates or nearly so, which leaves "
                "no distance to set the method's thresholds by"
            )
        shortest = np.sort(lengths)[:count]
        return cls(
            float(shortest.mean()), float(shortest[:250].mean()), 3 * float(lengths.max()) ** 2
        )


def duplicate_length(width: int) -> float:
    """Points with this many features count as near-duplicates when they are closer than this."""
    return 0.01 * width**0.5
