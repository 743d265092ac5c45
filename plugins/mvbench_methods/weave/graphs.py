"""The neighbour graph of points on a sphere."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import NearestNeighbors

from mvbench.numerics.neighbour_search import CELLS_PER_POINT, EXACT_LIMIT, ranked_neighbours

#: From this share of samples with many copies on, neighbours are sought among distinct rows.
CROWDED_SHARE = 0.05
#: How fast an edge fades once it is longer than the radius of its target's neighbourhood.
FADING = 4.0


@dataclass(frozen=True)
class Neighbourhoods:
    """How points become a graph; the fields are ``Weave``'s parameters."""

    n_neighbors: int
    rank_weights: bool

    def graph(
        self,
        points: np.ndarray,
        present: np.ndarray,
        words: sparse.csr_matrix | None = None,
        keys: np.ndarray | None = None,
    ) -> sparse.csr_matrix:
        """A symmetric graph of mean degree 1 on the samples that are present.

        ``words`` holds further columns of those samples. Samples with equal ``keys``, by default
        their points, are copies of each other.
        """
        rows = np.flatnonzero(present)
        keys = (points if keys is None else keys)[rows].round(5)
        points = points[rows]
        _, first, kinds, copies = np.unique(
            keys, axis=0, return_index=True, return_inverse=True, return_counts=True
        )
        kinds = kinds.ravel()
        if np.mean(copies[kinds] > self.n_neighbors / 2) < CROWDED_SHARE:
            neighbours = ranked_neighbours(points, self.n_neighbors, words)
            weights = self.weights(neighbours.shape[1]) * _plausibility(points, neighbours, words)
        else:
            # Copies would fill each other's lists and form islands. So the search is among the
            # distinct rows, and one copy of each, drawn at random, stands for all.
            others = None if words is None else words[first]
            near = ranked_neighbours(points[first], self.n_neighbors, others)
            near = np.column_stack([np.arange(len(first)), near])[kinds]
            weights = self.weights(near.shape[1], first_rank=0) * copies[near]
            drawn = np.random.RandomState(0).randint(copies[near])
            neighbours = np.argsort(kinds, kind="stable")[(copies.cumsum() - copies)[near] + drawn]
        shares = weights / (2 * weights.sum(axis=1, keepdims=True))
        ends = np.repeat(rows, neighbours.shape[1]), rows[neighbours].ravel()
        directed = sparse.csr_matrix((shares.ravel(), ends), (len(present),) * 2, dtype=np.float32)
        return directed + directed.T

    def weights(self, count: int, first_rank: int = 1) -> np.ndarray:
        """The r-th neighbour weighs 1 / (r + 1)."""
        return 1 / (np.arange(count) + first_rank + 1) if self.rank_weights else np.ones(count)


@dataclass(frozen=True, eq=False)
class Index:
    """Known points in k-means cells, so that a new point is compared with few of them."""

    known: np.ndarray
    cells: MiniBatchKMeans
    #: For each cell, the known points that lie in it or close by.
    pools: list[np.ndarray]

    @classmethod
    def of(cls, known: np.ndarray) -> Self:
        count = 1 if len(known) <= EXACT_LIMIT else int(np.sqrt(len(known)))
        cells = MiniBatchKMeans(count, init="random", n_init=1, max_iter=5, random_state=0)
        closest = cells.fit_transform(known).argsort(axis=1)[:, :CELLS_PER_POINT]
        return cls(known, cells, [np.flatnonzero((closest == i).any(axis=1)) for i in range(count)])

    def links(self, points: np.ndarray, neighbourhoods: Neighbourhoods) -> sparse.csr_matrix:
        """From each point to its nearest known ones, with a total weight of 1."""
        count = min(neighbourhoods.n_neighbors, len(self.known))
        found = np.zeros((len(points), count), dtype=np.int64)
        homes = self.cells.predict(points) if len(points) else np.zeros(0, dtype=int)
        for cell in np.unique(homes):
            pool = (
                self.pools[cell] if len(self.pools[cell]) >= count else np.arange(len(self.known))
            )
            search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(self.known[pool])
            found[homes == cell] = pool[search.kneighbors(points[homes == cell])[1]]
        weights = neighbourhoods.weights(count)
        shares = np.tile(weights / weights.sum(), len(points))
        ends = np.repeat(np.arange(len(points)), count), found.ravel()
        return sparse.csr_matrix((shares, ends), (len(points), len(self.known)), dtype=np.float32)


def _plausibility(
    points: np.ndarray, neighbours: np.ndarray, words: sparse.csr_matrix | None
) -> np.ndarray:
    """Near 0 for the edges by which a cluster smaller than a neighbourhood reaches out of itself.

    It is relative to each sample's best edge, so a lone outlier keeps all of its own.
    """
    if words is not None:
        # All documents are about equally far apart.
        return np.ones(neighbours.shape)
    lengths = np.column_stack([np.linalg.norm(points - points[j], axis=1) for j in neighbours.T])
    excess = np.maximum(lengths / (lengths.max(axis=1)[neighbours] + 1e-6) - 1, 0)
    return np.exp(-FADING * np.minimum(excess - excess.min(axis=1, keepdims=True), 5))
