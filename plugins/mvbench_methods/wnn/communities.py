"""Louvain's communities, at a resolution or in a given number."""

import numpy as np
from scipy import sparse

from mvbench.numerics.graphs import neighbour_matrix

#: The bisection spans resolutions from the first one divided by this, to it multiplied by this.
SPAN = 256
BISECTIONS = 12
#: The gain in modularity under which Louvain stops.
TOLERANCE = 1e-5
REFINEMENTS = 10


class Communities:
    """Partitions of a graph without loops, each as labels from 0 with none left out."""

    def __init__(
        self, graph: sparse.csr_matrix, neighbours: np.ndarray, rng: np.random.RandomState
    ) -> None:
        self.graph, self.rng = graph, rng
        # Pruning can leave a cell no edge, and then its neighbours say where it belongs.
        self._links = graph + neighbour_matrix(neighbours, 1e-9)

    def at(self, resolution: float, n_starts: int) -> np.ndarray:
        starts = [self._refined(self._louvain(resolution), resolution) for _ in range(n_starts)]
        return self._without_singletons(max(starts, key=lambda x: self.modularity(x, resolution)))

    def numbering(self, count: int, start: float, n_starts: int) -> tuple[float, np.ndarray]:
        """A resolution that gives ``count`` clusters, and the best such partition at it.

        If none does, the lowest that gave more, and a partition merged down.
        """
        low, high, labels = start / SPAN, start * SPAN, np.arange(self.graph.shape[0])
        for _ in range(BISECTIONS):
            middle = float(np.sqrt(low * high))
            found = self.at(middle, 1)
            if found.max() + 1 < count:
                low = middle
                continue
            high, labels = middle, found
            if found.max() + 1 == count:
                break
        starts = [labels, *(self.at(high, 1) for _ in range(n_starts - 1))]
        merged = [self._merged(x, count, high) for x in starts if x.max() + 1 >= count]
        return high, max(merged, key=lambda x: self.modularity(x, high))

    def modularity(self, labels: np.ndarray, resolution: float) -> float:
        shares = self._shares(labels)
        return float(shares.trace() - resolution * np.square(shares.sum(axis=1)).sum())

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
        labels, degrees = labels.copy(), np.ravel(self.graph.sum(axis=1))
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
        shares = self._shares(labels).toarray()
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

    def _shares(self, labels: np.ndarray) -> sparse.csr_matrix:
        """The share of the graph's weight that lies between every two clusters."""
        members = _indicator(labels)
        return members.T @ (self.graph @ members) / (self.graph.data.sum() or 1.0)


def _indicator(labels: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
