"""Splitting one table into views, by how alike the neighbour graphs of its columns are.

Saha, A graph based approach to multiview clustering, 2013, sections 3.1 and 3.2.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mvbench.data import View
from mvbench.errors import UnsupportedError
from mvbench.numerics.arrays import as_dense, products, row_blocks
from mvbench.numerics.linkage import average_linkage
from mvbench.numerics.parameters import Count, check_params

Measure: TypeAlias = Literal["cdc", "ec", "sec", "cdc+sec", "cdc+ec", "cdc+ec+sec"]
MEASURES: tuple[Measure, ...] = get_args(Measure)


def column_edges(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges that join each distinct value to its nearest, for a column in each row.

    For each edge: its column, its two ends, and the samples at those. A value is named by the
    first sample that holds it, and is joined both ways on a tie.
    """
    order = np.argsort(columns, axis=1, kind="stable")
    ranked = np.take_along_axis(columns, order, axis=1)
    starts = np.flatnonzero(np.diff(ranked, axis=1, prepend=-np.inf))
    owners, first_rows = starts // columns.shape[1], order.ravel()[starts]
    counts = np.diff(starts, append=columns.size)
    gaps = np.where(np.diff(owners), np.inf, np.diff(ranked.ravel()[starts]))
    beside = np.concatenate([[np.inf], gaps, [np.inf]])
    lower = np.flatnonzero((gaps < np.inf) & ((gaps <= beside[:-2]) | (gaps <= beside[2:])))
    ends = np.sort(np.column_stack([first_rows[lower], first_rows[lower + 1]]), axis=1)
    return owners[lower], ends, counts[lower] + counts[lower + 1]


class ColumnGraphs:
    """The graphs of a table's columns: all the work that the measures share.

    ``columns`` lists the columns that are not constant. ``edge_counts`` and ``degree_sums`` follow
    it, and the other methods take positions in it.
    """

    def __init__(self, table: View) -> None:
        n_samples = table.shape[0]
        by_column = sparse.csr_matrix(table.T) if sparse.issparse(table) else table.T
        found = [
            (owners + block.start, ends @ [n_samples, 1], degrees)
            for block in row_blocks(by_column, n_samples)
            for owners, ends, degrees in [column_edges(as_dense(by_column[block]))]
        ]
        owners, edges, degrees = map(np.concatenate, zip(*found, strict=True))
        self.columns, owners = np.unique(owners, return_inverse=True)
        self.edge_counts, self.degree_sums = np.bincount(owners), np.bincount(owners, degrees)
        distinct, edges = np.unique(edges, return_inverse=True)
        shape = len(self.columns), len(distinct)
        self._edges = sparse.csr_matrix((np.ones(len(edges), np.float32), (owners, edges)), shape)

    def shared_edges(self, chosen: np.ndarray) -> np.ndarray:
        """The number of edges that every two of those columns have in common."""
        edges = self._edges[chosen]
        dtype = np.min_scalar_type(self.edge_counts.max(initial=0))
        shared = np.empty((len(chosen), len(chosen)), dtype)
        for rows in row_blocks(edges, len(chosen) // 4):
            shared[rows, rows.start :] = products(edges[rows], edges[rows.start :])
            shared[rows.start :, rows] = shared[rows, rows.start :].T
        return shared

    def distances(self, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
        """The sum of the measure's parts, each divided by its largest value, and each column's row.

        Columns that the measure cannot tell apart, as most of a wide table's, share a row.
        """
        parts = measure.split("+")
        totals = {"ec": self.edge_counts, "cdc": self.degree_sums}
        keys = zip(*(totals[part] for part in parts if part != "sec"), strict=True)
        chosen, row_of = self._sharing[:2] if "sec" in parts else _distinct(keys)
        found = np.zeros((len(chosen), len(chosen)))
        for part in parts:
            values = self._sharing[2] if part == "sec" else totals[part][chosen]
            highest, span = values.max(), float(np.ptp(values)) or 1.0
            for rows in row_blocks(found, 16 * len(chosen)):
                gaps = highest - values[rows] if part == "sec" else abs(values[rows, None] - values)
                found[rows] += gaps / span
        return found, row_of

    @cached_property
    def _sharing(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        sets = map(bytes, np.split(self._edges.indices, self._edges.indptr[1:-1]))
        chosen, row_of = _distinct(zip(sets, self.degree_sums, strict=True))
        shared = self.shared_edges(chosen)
        # A column is not compared with itself, so that entry must not widen the range.
        alone = np.flatnonzero(np.bincount(row_of) == 1)
        shared[alone, alone] = shared.min()
        return chosen, row_of, shared

    def views(self, measure: Measure, n_views: int) -> list[np.ndarray]:
        """The column numbers of each view, by average linkage; views go by their first column."""
        if len(self.columns) < n_views:
            raise UnsupportedError(
                f"{n_views} views need as many columns that are not constant, and the table has "
                f"{len(self.columns)}"
            )
        if n_views == 1:
            return [self.columns]
        view_of = average_linkage(*self.distances(measure), n_views)
        return [self.columns[view_of == view] for view in range(n_views)]


def _distinct(keys: Iterable[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """The last position of each distinct key, ascending, and which of those each key equals."""
    listed = list(keys)
    last = {key: position for position, key in enumerate(listed)}
    return np.unique([last[key] for key in listed], return_inverse=True)


def splitting_bytes(n_samples: int, width: int) -> int:
    """An estimate of the peak memory that splitting a table of this shape takes."""
    # Per pair of columns: a count and a distance. Per cell: up to one edge.
    return 10 * width**2 + 80 * n_samples * width


@dataclass(eq=False, repr=False)
class GraphViewSplitter(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns one table, dense or sparse, into a list of views.

    ``measure`` compares columns by their graphs' edge counts (``ec``), degree sums (``cdc``),
    shared edges (``sec``, which depends on the order of the rows) or a sum of those. ``fit`` sets
    ``views_``, the column numbers of each view. Constant columns are in no view.

    >>> table = np.array([[0, 0, 0, 7], [1, 2, 1, 7], [2, 4, 1, 7], [3, 6, 1, 7]])
    >>> [view.tolist() for view in GraphViewSplitter("ec", n_views=2).fit(table).views_]
    [[0, 1], [2]]
    """

    measure: Measure = "cdc+ec+sec"
    n_views: Count = 3

    def fit(self, X: View, y: None = None) -> Self:
        check_params(type(self), self.get_params())
        table = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        self.views_ = ColumnGraphs(table).views(self.measure, self.n_views)
        return self

    def transform(self, X: View) -> list[View]:
        check_is_fitted(self)
        table = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return [table[:, columns] for columns in self.views_]
