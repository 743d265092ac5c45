"""Neighbour graphs. An edge list is an m × 2 array of row numbers, sorted, with p < q."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree, reverse_cuthill_mckee

from mvbench.data import View
from mvbench.errors import InputError
from mvbench.numerics.arrays import Array, is_tensor, like, to_host
from mvbench.numerics.neighbour_search import nearest_neighbours

#: Sparse matrices read a distance of 0 as "no edge", which would cut duplicates apart.
SMALLEST_DISTANCE = 1e-12
#: From this size on, the rows that a sparse product reads no longer fit in a core's cache.
REORDER_FROM = 10_000


def neighbour_distances(
    view: View, n_neighbors: int = 10, metric: str = "cosine"
) -> sparse.csr_matrix:
    """Row i holds the distances to the nearest other samples of i: all of them, if n is small.

    The search runs on the view's device, and the graph comes back on the host. A tie goes to the
    first row, as in the papers' programs.
    """
    neighbours, distances = nearest_neighbours(view, n_neighbors, metric, shuffle=False)
    return neighbour_matrix(neighbours, np.maximum(to_host(distances), SMALLEST_DISTANCE))


def neighbour_matrix(
    neighbours: Array, values: Array, n_columns: int | None = None
) -> sparse.csr_matrix:
    """The sparse matrix, square by default, in which each row has ``values`` at its neighbours."""
    n_rows, count = neighbours.shape
    data = np.broadcast_to(to_host(values), (n_rows, count)).flatten()
    entries = data, to_host(neighbours).flatten(), np.arange(n_rows + 1) * count
    return sparse.csr_matrix(entries, shape=(n_rows, n_columns or n_rows))


def graph_product(graph: sparse.csr_matrix, other: Array) -> Callable[[Array], Array]:
    """The product of a symmetric graph with dense blocks that lie where ``other`` does.

    A CPU is about three times as fast on a large graph whose neighbours lie close in memory.
    """
    if is_tensor(other) or graph.shape[0] < REORDER_FROM:
        return like(graph, other).__matmul__
    order = reverse_cuthill_mckee(graph, symmetric_mode=True)
    return partial(_reordered_product, graph[order][:, order], order, np.argsort(order))


def _reordered_product(graph: View, order: np.ndarray, back: np.ndarray, block: Array) -> Array:
    return (graph @ block.take(order, axis=0)).take(back, axis=0)


def neighbour_affinity(view: View, n_neighbors: int = 10) -> sparse.csr_matrix:
    """A + Aᵀ for the 0/1 cosine neighbour graph A."""
    graph = neighbour_distances(view, n_neighbors).sign()
    return graph + graph.T


def mutual_neighbour_edges(view: View, n_neighbors: int = 10) -> np.ndarray:
    """Mutual cosine neighbours, and a minimum spanning forest so that no sample is isolated."""
    distances = neighbour_distances(view, n_neighbors)
    mutual = distances.minimum(distances.T)
    forest = minimum_spanning_tree(distances.maximum(distances.T))
    return edge_list(np.column_stack((mutual + forest).nonzero()))


def view_graphs(views: Sequence[View], present: np.ndarray) -> list[np.ndarray]:
    """Each view's ``mutual_neighbour_edges``, among the samples that have it."""
    # Shuffled, because ties are settled by position and files are often sorted by class.
    order = np.random.RandomState(0).permutation(len(present))
    return [
        edge_list(rows[mutual_neighbour_edges(view[rows])])
        for view, has in zip(views, present.T, strict=True)
        for rows in [order[has[order]]]
    ]


def edge_list(pairs: np.ndarray) -> np.ndarray:
    """The distinct unordered pairs, without loops."""
    ordered = np.sort(np.asarray(pairs, dtype=np.int64).reshape(-1, 2), axis=1)
    return np.unique(ordered[ordered[:, 0] != ordered[:, 1]], axis=0)


def constraint_edges(
    must_link: np.ndarray | None, cannot_link: np.ndarray | None, n_samples: int
) -> tuple[np.ndarray, np.ndarray]:
    """Check pairwise constraints, and return them as two edge lists."""
    lists = []
    for name, given in (("must_link", must_link), ("cannot_link", cannot_link)):
        pairs = np.asarray([] if given is None else given)
        if pairs.size and (
            pairs.shape[1:] != (2,) or not np.isin(pairs, np.arange(n_samples)).all()
        ):
            raise InputError(f"{name} must be m × 2 row numbers, from 0 to {n_samples - 1}.")
        lists.append(edge_list(pairs))
    if len(both := edge_intersection(lists)):
        raise InputError(f"Rows {both[0, 0]} and {both[0, 1]} are in must_link and cannot_link.")
    return lists[0], lists[1]


def edge_union(graphs: Sequence[np.ndarray]) -> np.ndarray:
    return edge_list(np.vstack(graphs))


def edge_intersection(graphs: Sequence[np.ndarray]) -> np.ndarray:
    edges, counts = np.unique(np.vstack(graphs), axis=0, return_counts=True)
    return edges[counts == len(graphs)]


def edge_difference(edges: np.ndarray, removed: np.ndarray) -> np.ndarray:
    # Listed twice, a removed pair can never be among those that occur once.
    pairs, counts = np.unique(np.vstack([edges, removed, removed]), axis=0, return_counts=True)
    return pairs[counts == 1]


def adjacency(
    edges: np.ndarray, n_samples: int, weights: np.ndarray | None = None
) -> sparse.csr_matrix:
    """The symmetric matrix of an edge list."""
    values = np.ones(len(edges)) if weights is None else weights
    upper = sparse.csr_matrix((values, tuple(edges.T)), shape=(n_samples, n_samples))
    return upper + upper.T
