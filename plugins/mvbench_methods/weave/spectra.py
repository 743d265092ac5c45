"""Fusing layers into one graph, and embedding that graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.numerics.spectral import normalise_affinity
from mvbench.numerics.subspace_iteration import Product, leading_subspace
from mvbench_methods.weave.layers import Layer

#: The most eigenvectors that the wide embedding has beyond one per cluster.
MOST_EXTRA = 20


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading eigenpairs of a normalised graph that is to be cut into ``n_clusters``."""

    values: np.ndarray
    vectors: np.ndarray
    n_clusters: int

    @classmethod
    def of(
        cls, product: Product, n_samples: int, n_clusters: int, near: Self | None = None
    ) -> Self:
        """Solve D^(−½) W D^(−½), given the product with W and perhaps a similar graph's result."""
        degrees = product(np.ones((n_samples, 1), dtype=np.float32))
        scale = np.where(degrees > 1e-6, degrees, np.inf) ** -0.5
        count = min(_width(n_clusters) + 1, n_samples)
        shape = (n_samples, min(count + max(count // 5, 6), n_samples))
        start = np.random.RandomState(0).normal(size=shape) / np.sqrt(n_samples)
        if near is not None:
            # Some noise stays, or a direction that the other graph lacks would never be found.
            start = near.vectors + 0.3 * start
        values, vectors = leading_subspace(
            lambda x: scale * product(scale * x), start.astype(np.float32), count
        )
        return cls(values, vectors * (scale > 0), n_clusters)

    def narrow(self) -> np.ndarray:
        """The classic embedding: one eigenvector per cluster."""
        return normalize(self.vectors[:, : self.n_clusters])

    def wide(self) -> np.ndarray:
        """Up to twice as many eigenvectors, fading out, so that no near tie decides the cut."""
        width = min(_width(self.n_clusters), len(self.values) - 1)
        fading = np.sqrt(self.values[:width] - self.values[width] + 1e-6)
        return normalize(self.vectors[:, :width] * fading.astype(np.float32))


def _width(n_clusters: int) -> int:
    return n_clusters + min(n_clusters, MOST_EXTRA)


def steps(layers: Sequence[Layer]) -> list[sparse.csr_matrix]:
    """The layers' normalised graphs, times their weights."""
    return [layer.weight * normalise_affinity(layer.graph) for layer in layers]


def fused(layers: Sequence[Layer]) -> sparse.csr_matrix:
    """The weighted mean of the normalised graphs."""
    return sum(steps(layers)) / sum(layer.weight for layer in layers)


def crossing(graphs: Sequence[sparse.csr_matrix]) -> Product:
    """The product with Σ A_u A_v over u ≠ v: two steps, each in a different view.

    What only one view knows does not survive the change of view.
    """

    def product(block: np.ndarray) -> Any:
        firsts = [graph @ block for graph in graphs]
        total = sum(firsts)
        return sum(graph @ (total - step) for graph, step in zip(graphs, firsts, strict=True))

    return product
