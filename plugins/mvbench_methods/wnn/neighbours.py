"""Each cell's weights for the views, its neighbours under them, and the graph of their overlap."""

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, like, namespace, row_blocks, row_squares, to_host
from mvbench.numerics.graphs import neighbour_matrix
from mvbench.numerics.neighbour_search import nearest_neighbours

#: Seurat's bounds on the ratio of two affinities.
LEAST_AFFINITY, LARGEST_RATIO = 1e-4, 200
#: Between rows of unit length, a distance below this is rounding error.
LEAST_WIDTH = 1e-6


class Modality:
    """One view's embedding x, with each cell's neighbourhood N, offset ρ and kernel width σ."""

    def __init__(self, points: Array, n_neighbors: int, n_others: int) -> None:
        self.points, self._squares = points, row_squares(points)
        #: The nearest others, nearest first.
        self.candidates, distances = nearest_neighbours(points, n_others, exact=False)
        #: N without the cell itself, as a 0/1 matrix on the host.
        self.others = neighbour_matrix(self.candidates[:, : n_neighbors - 1], 1.0)
        self.offsets = namespace(points).asarray(distances[:, 0], copy=True)
        self.widths = self._widths(n_neighbors).clip(min=LEAST_WIDTH)

    def gaps(self, rows: slice, columns: Array) -> Array:
        """δ(i, x_j) = (‖x_i − x_j‖ − ρ_i)₊, for each i of ``rows`` and its own ``columns``."""
        # One product with every cell is faster than gathering hundreds of rows for each.
        products = arrays.take_from_rows(self.points[rows] @ self.points.T, columns)
        squares = self._squares[rows, None] + self._squares[columns] - 2 * products
        return (squares.clip(min=0) ** 0.5 - self.offsets[rows, None]).clip(min=0)

    def affinity_to_prediction(self, by: "Modality") -> np.ndarray:
        """θ = exp(−δ / σ), to the mean here of each cell's neighbours in the view ``by``."""
        predicted = like(by.others, self.points) @ self.points / by.others[0].nnz
        gaps = (row_squares(self.points - predicted) ** 0.5 - self.offsets).clip(min=0)
        return np.exp(to_host(-gaps / self.widths))

    def _widths(self, count: int) -> Array:
        """The mean of the largest δ to the cells whose neighbourhoods meet a cell's own least."""
        hoods = self.others + sparse.identity(len(self.points), format="csr")
        holders, widths = hoods.T.tocsr(), []
        for rows in row_blocks(self.points, len(self.points)):
            columns, overlaps = (like(x, self.points) for x in _padded(hoods[rows] @ holders))
            # Those of its own members meet it, so there are always ``count``.
            bound = arrays.partitioned(overlaps, count - 1)[:, count - 1, None]
            gaps = self.gaps(rows, columns) * (overlaps <= bound)
            widths.append(arrays.partitioned(gaps, -count)[:, -count:].mean(axis=1))
        return namespace(self.points).concat(widths)


def cell_weights(modalities: list[Modality]) -> np.ndarray:
    """w_v ∝ Σ_{w≠v} exp(θ_vv / θ_vw), where θ_vw is v's affinity to the prediction by w."""
    scores = []
    for own in modalities:
        across = [own.affinity_to_prediction(other) for other in modalities if other is not own]
        ratios = own.affinity_to_prediction(own) / (np.array(across) + LEAST_AFFINITY)
        scores.append(logsumexp(np.minimum(ratios, LARGEST_RATIO), axis=0))
    return softmax(np.column_stack(scores), axis=1)


def weighted_neighbours(modalities: list[Modality], weights: np.ndarray, count: int) -> np.ndarray:
    """Of all the views' candidates, each cell's ``count`` with the largest Σ_v w_v exp(−δ / σ)."""
    points, found = modalities[0].points, []
    xp = namespace(points)
    for rows in row_blocks(points, len(points)):
        pool = xp.concat([view.candidates[rows] for view in modalities], axis=1)
        columns = xp.sort(pool, axis=1, stable=False)
        similarity: Array = sum(
            weight[:, None] * xp.exp(view.gaps(rows, columns) / -view.widths[rows, None])
            for view, weight in zip(modalities, like(weights[rows].T, points), strict=True)
        )
        # A candidate of several views counts once.
        similarity[:, 1:][columns[:, 1:] == columns[:, :-1]] = -1
        found.append(arrays.take_from_rows(columns, arrays.smallest(-similarity, count)))
    return to_host(xp.concat(found))


def jaccard_graph(neighbours: np.ndarray, prune: float) -> sparse.csr_matrix:
    """The Jaccard index of every two cells' neighbours, where it is at least ``prune``."""
    members, blocks = neighbour_matrix(neighbours, 1.0), []
    holders = members.T.tocsr()
    for rows in row_blocks(neighbours, neighbours.shape[1] ** 2):
        block = members[rows] @ holders
        block.data /= 2 * neighbours.shape[1] - block.data
        block.data[block.data < prune] = 0
        block.eliminate_zeros()
        blocks.append(block)
    return sparse.vstack(blocks, format="csr") - sparse.identity(len(neighbours), format="csr")


def _padded(matrix: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's columns and values, side by side. Shorter rows end in infinite values."""
    lengths = np.diff(matrix.indptr)
    stored = np.arange(lengths.max()) < lengths[:, None]
    columns, values = np.zeros(stored.shape, dtype=np.int64), np.full(stored.shape, np.inf)
    columns[stored], values[stored] = matrix.indices, matrix.data
    return columns, values
