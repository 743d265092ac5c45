"""The neighbour graph of points on a sphere."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mvbench.numerics.arrays import Array, like, namespace, to_host
from mvbench.numerics.graphs import graph_product, neighbour_matrix
from mvbench.numerics.neighbour_search import Index, nearest_neighbours
from mvbench.numerics.subspace_iteration import Product
from mvbench_methods.weave import ties

#: From this share of samples with many copies on, neighbours are sought among distinct rows.
CROWDED_SHARE = 0.05
#: How fast an edge fades once it is longer than the radius of its target's neighbourhood.
FADING = 4.0


@dataclass(frozen=True, eq=False)
class Graph:
    """A symmetric matrix on the host, and its product on the points' device."""

    matrix: sparse.csr_matrix
    times: Product
    #: A column.
    degrees: Array

    @classmethod
    def of(cls, matrix: sparse.csr_matrix, points: Array) -> Self:
        degrees = like(np.asarray(matrix.sum(axis=1)), points)
        return cls(matrix, graph_product(matrix, points), degrees)


@dataclass(frozen=True)
class Neighbourhoods:
    """How points become a graph; the fields are ``Weave``'s parameters."""

    n_neighbors: int
    rank_weights: bool

    def graph(
        self,
        points: Array,
        present: np.ndarray,
        words: Array | None = None,
        copies: np.ndarray | None = None,
    ) -> Graph:
        """A graph of mean degree 1 on the samples that are present, whose points are given.

        ``words`` holds further columns of them, and ``copies`` their ``ties.copy_numbers``.
        """
        tables = [points] if words is None else [points, words]
        copies = ties.copy_numbers(points) if copies is None else copies
        _, first, copies, counts = np.unique(copies, True, True, True)
        if np.mean(counts[copies] > self.n_neighbors / 2) < CROWDED_SHARE:
            neighbours, distances = self._nearest(tables)
            weights = np.tile(self.weights(neighbours.shape[1]), (len(copies), 1))
            # All documents are about equally far apart.
            if words is None:
                weights *= to_host(_plausibility(neighbours, (2 * distances) ** 0.5))
        else:
            # Copies would fill each other's lists and form islands. So the search is among the
            # distinct rows, and one copy of each, drawn at random, stands for all.
            near, distances = map(to_host, self._nearest([x[first] for x in tables]))
            near = np.column_stack([np.arange(len(first)), near])[copies]
            distances = np.pad(distances, [(0, 0), (1, 0)])
            ranks = ties.shared(self.weights(near.shape[1], first_rank=0), distances)
            weights = ranks[copies] * counts[near]
            drawn = np.random.RandomState(0).randint(counts[near])
            neighbours = np.argsort(copies, kind="stable")[(counts.cumsum() - counts)[near] + drawn]
        rows, shares = np.flatnonzero(present), weights / (2 * weights.sum(axis=1, keepdims=True))
        ends = np.repeat(rows, shares.shape[1]), rows[to_host(neighbours)].ravel()
        directed = sparse.csr_matrix((shares.ravel(), ends), (len(present),) * 2, dtype=np.float32)
        return Graph.of(directed + directed.T, points)

    def links(self, points: Array, known: Index, n_known: int) -> Array:
        """From each point to its nearest known ones, with a total weight of 1."""
        found = known.nearest(self.n_neighbors, points)[0]
        weights = self.weights(found.shape[1]).astype(np.float32)
        return like(neighbour_matrix(found, weights / weights.sum(), n_known), points)

    def weights(self, count: int, first_rank: int = 1) -> np.ndarray:
        """The r-th neighbour weighs 1 / (r + 1)."""
        return 1 / (np.arange(count) + first_rank + 1) if self.rank_weights else np.ones(count)

    def _nearest(self, tables: list[Array]) -> tuple[Array, Array]:
        return nearest_neighbours(tables, self.n_neighbors, "cosine", exact=False)


def _plausibility(neighbours: Array, lengths: Array) -> Array:
    """Near 0 for the edges by which a cluster smaller than a neighbourhood reaches out of itself.

    It is relative to each sample's best edge, so a lone outlier keeps all of its own.
    """
    xp = namespace(lengths)
    excess = (lengths / (lengths[:, -1][neighbours] + ties.COPY) - 1).clip(min=0)
    return xp.exp(-FADING * (excess - xp.min(excess, axis=1, keepdims=True)).clip(max=5))
