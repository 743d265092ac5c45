"""Louvain's communities, at a resolution or in a given number."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from scipy import sparse

from mvbench.numerics.graphs import neighbour_matrix

#: The bisection spans resolutions from the first one divided by this, to it multiplied by this.
SPAN = 256
BISECTIONS = 12
#: The gain in modularity under which Louvain stops.
TOLERANCE = 1e-5
REFINEMENTS = 10
#: No more starts are made once this many have reached the best modularity so far.
AGREEING = 3


class Communities:
    """Partitions of a graph without loops, each as labels from 0 with none left out."""

    def __init__(
        self, graph: sparse.csr_matrix, neighbours: np.ndarray, rng: np.random.RandomState
    ) -> None:
        self.graph, self.rng, self._degrees = graph, rng, np.ravel(graph.sum(axis=1))
        # Pruning can leave a cell no edge, and then its neighbours say where it belongs.
        self._links = graph + neighbour_matrix(neighbours, 1e-9)

    def at(self, resolution: float, n_starts: int) -> np.ndarray:
        starts = (self._refined(self._louvain(resolution), resolution) for _ in range(n_starts))
        return self._without_singletons(self._best(starts, resolution))

    def numbering(self, count: int, start: float, n_starts: int) -> tuple[float, np.ndarray]:
        """A resolution that gives ``count`` clusters, and the best such partition at it.

        If none does, the lowest that gave more, and a partition merged down.
        """
        middle, found = start, self.at(start, n_starts)
        if found.max() + 1 == count:
            return start, found
        low, high, labels = start / SPAN, start * SPAN, np.arange(len(found))
        for step in range(BISECTIONS):
            if step:
                middle = float(np.sqrt(low * high))
                found = self.at(middle, 1)
            if found.max() + 1 < count:
                low = middle
                continue
            high, labels = middle, found
            if found.max() + 1 == count:
                break
        starts = chain([labels], (self.at(high, 1) for _ in range(n_starts - 1)))
        merged = (self._merged(x, count, high) for x in starts if x.max() + 1 >= count)
        return high, self._best(merged, high)

    def modularity(self, labels: np.ndarray, resolution: float) -> float:
        graph, total = self.graph, self._degrees.sum() or 1.0
        inside = graph.data @ (np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices])
        volumes = np.bincount(labels, self._degrees) / total
        return float(inside / total - resolution * volumes @ volumes)

    def _best(self, starts: Iterable[np.ndarray], resolution: float) -> np.ndarray:
        scores: list[float] = []
        for labels in starts:
            scores.append(round(self.modularity(labels, resolution), 12))
            if scores[-1] > max(scores[:-1], default=-np.inf):
                best = labels
            if scores.count(max(scores)) == AGREEING:
                break
        return best

    def _louvain(self, resolution: float) -> np.ndarray:
        # Here, so that listing the methods does not wait for it.
        from sknetwork.clustering import Louvain

        if not self.graph.nnz:
            return np.arange(self.graph.shape[0])
        return Louvain(
            resolution,
            modularity="newman",
            tol_optimization=TOLERANCE,
            tol_aggregation=TOLERANCE,
            shuffle_nodes=True,
            return_probs=False,
            return_aggregate=False,
            random_state=self.rng,
        ).fit_predict(self.graph)

    def _refined(self, labels: np.ndarray, resolution: float) -> np.ndarray:
        """Move single cells while that raises modularity. Louvain ends by moving whole groups."""
        labels, degrees = labels.copy(), self._degrees
        pulls = resolution * degrees / (degrees.sum() or 1.0)
        for _ in range(REFINEMENTS):
            volumes, edges = np.bincount(labels, degrees), self.graph @ _indicator(labels)
            cells = np.repeat(np.arange(len(labels)), np.diff(edges.indptr))
            inside = np.bincount(cells, edges.data * (edges.indices == labels[cells]), len(labels))
            staying = inside - pulls * (volumes[labels] - degrees)
            gains = edges.data - pulls[cells] * volumes[edges.indices] - staying[cells]
            if not (restless := np.unique(cells[gains > 1e-9])).size:
                break
            # One at a time, since each move changes the others' gains.
            for cell in restless:
                row = slice(*self.graph.indptr[cell : cell + 2])
                ties = np.bincount(
                    labels[self.graph.indices[row]], self.graph.data[row], len(volumes)
                )
                volumes[labels[cell]] -= degrees[cell]
                labels[cell] = (ties - pulls[cell] * volumes).argmax()
                volumes[labels[cell]] += degrees[cell]
        return np.unique(labels, return_inverse=True)[1]

    def _without_singletons(self, labels: np.ndarray) -> np.ndarray:
        """A cell on its own joins the cluster to whose members its mean edge is strongest."""
        sizes = np.bincount(labels)
        alone, hosts = sizes[labels] == 1, np.flatnonzero(sizes > 1)
        if not alone.any() or not hosts.size:
            return labels
        edges = self._links[alone] @ _indicator(labels)[:, hosts]
        joined = labels.copy()
        joined[alone] = hosts[np.ravel(edges.multiply(1 / sizes[hosts]).argmax(axis=1))]
        return np.searchsorted(hosts, joined)

    def _merged(self, labels: np.ndarray, count: int, resolution: float) -> np.ndarray:
        """Join the two clusters whose union costs the least modularity, until ``count`` remain."""
        members = _indicator(labels)
        shares = (members.T @ (self.graph @ members)).toarray() / (self._degrees.sum() or 1.0)
        degrees = shares.sum(axis=1)
        gains = shares - resolution * np.outer(degrees, degrees)
        np.fill_diagonal(gains, -np.inf)
        group = np.arange(len(gains))
        for _ in range(len(gains) - count):
            kept, gone = np.unravel_index(gains.argmax(), gains.shape)
            gains[kept] = gains[:, kept] = gains[kept] + gains[gone]
            gains[gone] = gains[:, gone] = -np.inf
            group[group == gone] = kept
        return np.unique(group, return_inverse=True)[1][labels]


def _indicator(labels: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
