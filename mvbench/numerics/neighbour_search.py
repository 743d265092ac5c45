"""The search for nearest neighbours: arrays or tensors, dense or sparse, in bounded memory.

Distances that differ only by rounding tie. A tie goes to the point that comes first in a fixed
shuffle of the rows: their own order would leak the labels of a file that is sorted by class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from array_api_compat import device
from scipy import sparse

from mvbench.errors import unknown_name
from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, like, namespace, take_from_rows, to_host
from mvbench.numerics.kmeans import kmeans_starts

METRICS = ("euclidean", "cosine")
#: Up to this many points, even a search that need not be exact is.
EXACT_LIMIT = 15_000
#: Beyond it, a point is a candidate in some of the √n cells: one for so many neighbours that are
#: wanted, within these bounds.
NEIGHBOURS_PER_CELL, CELLS_PER_POINT = 2.5, (8, 16)
#: How many more points than are wanted go on a shortlist.
SPARE = 8
#: A shortlist pays from so many points for each one on it, the more the wider they are.
SHORTLIST_FROM = 20, 150
#: As a share of the squared length, a squared distance below this is rounding error.
NEGLIGIBLE = 1e-13
#: In a sorting key, this outweighs any row number.
TURN = np.int64(2**32)


def nearest_neighbours(
    points: Array,
    count: int,
    metric: str = "euclidean",
    *,
    among: Array | None = None,
    exact: bool = True,
    shuffle: bool = True,
) -> tuple[Array, Array]:
    """For each point, the row numbers of the nearest others, nearest first, and their distances.

    With ``among``, its rows are searched, and none is left out. All come back if there are no more
    than ``count``. See ``Index`` for the rest.

    >>> rows, distances = nearest_neighbours(np.array([[0.0], [1.0], [3.0]]), 1)
    >>> rows.ravel().tolist(), distances.ravel().tolist()
    ([1, 0, 1], [1.0, 1.0, 2.0])
    """
    index = Index(points if among is None else among, metric, exact=exact, shuffle=shuffle)
    return index.nearest(count, None if among is None else points)


@dataclass(frozen=True, eq=False)
class _Rows:
    """Points in double precision, as tables that lie side by side."""

    tables: list[Array]
    squares: Array
    #: Those of the points as given, which rounding may have moved by the share ``precision``.
    lengths: Array
    precision: float

    def __len__(self) -> int:
        return len(self.squares)

    def __getitem__(self, rows: Array) -> Self:
        tables = [x[rows] for x in self.tables]
        return type(self)(tables, self.squares[rows], self.lengths[rows], self.precision)

    def among(self, rows: Array) -> Self:
        """The same as indexing, for rows that are sorted and distinct, with no copy of all."""
        return self if len(rows) == len(self) else self[rows]

    @property
    def joined(self) -> Array:
        first, *others = self.tables
        return namespace(first).concat(self.tables, axis=1) if others else first

    @cached_property
    def _by_columns(self) -> list[Array]:
        """SciPy would otherwise convert a sparse table for each product."""
        return [x.tocsc() if sparse.issparse(x) else x for x in self.tables]

    def squares_from(self, queries: Self) -> Array:
        """The squared distances from each query to every point."""
        total = self.squares + queries.squares[:, None]
        for rows, table in zip(queries.tables, self._by_columns, strict=True):
            total -= 2 * arrays.products(rows, table)
        return total

    def tolerance(self, squares: Array) -> Array:
        """How far rounding may have moved these squared distances, a row for each point."""
        distances = abs(squares) ** 0.5
        blur = self.precision * (self.lengths[:, None] + distances)
        return blur * (distances + blur) + NEGLIGIBLE * (self.squares[:, None] + abs(squares))


class Index:
    """Points that are ready to be searched. Results lie on their device.

    ``points`` is a table, or a list of tables that lie side by side, so that some may be sparse.
    By the cosine, a row of zeros is at distance 1 from all. Without ``exact``, a CPU searches a
    large dense table only in the k-means cells near each point. Without ``shuffle``, a tie goes to
    the first row.
    """

    def __init__(
        self, points: Array, metric: str = "euclidean", *, exact: bool = True, shuffle: bool = True
    ) -> None:
        if metric not in METRICS:
            raise unknown_name("metric", metric, METRICS)
        self._cosine, self._origins = metric == "cosine", list[Array]()
        rows = self._rows(points)
        order = np.random.RandomState(0).permutation(len(rows)) if shuffle else np.arange(len(rows))
        self._order = like(order, rows.squares)
        self._points, first = rows[self._order] if shuffle else rows, rows.tables[0]
        self._cells: dict[int, tuple[Index, np.ndarray, list[np.ndarray]]] = {}
        self._exact = exact or len(rows) <= EXACT_LIMIT or not isinstance(first, np.ndarray)

    def nearest(self, count: int, queries: Array | None = None) -> tuple[Array, Array]:
        """As ``nearest_neighbours``: of the queries, or else of the points themselves."""
        xp, n_points = namespace(self._order), len(self._points)
        asked = self._points if queries is None else self._rows(queries)
        count = max(min(count, n_points - (queries is None)), 0)
        found = arrays.zeros((len(asked), count), self._order)
        squares = arrays.zeros((len(asked), count), asked.squares)
        for rows, pool in self._searches(asked, count) if count and len(asked) else ():
            own = xp.searchsorted(pool, rows) if queries is None else xp.full_like(rows, -1)
            columns, values = _search(asked.among(rows), self._points.among(pool), own, count)
            target = self._order[rows] if queries is None else rows
            found[target], squares[target] = self._order[pool[columns]], values
        return found, squares / 2 if self._cosine else squares**0.5

    def _rows(self, points: Array) -> _Rows:
        tables = [arrays.floating(x) for x in (points if isinstance(points, list) else [points])]
        xp = namespace(tables[0])
        precision = max(float(xp.finfo(x.dtype).eps) for x in tables)
        tables = [arrays.as_type(x, xp.float64) for x in tables]
        lengths: Array = sum(map(arrays.row_squares, tables)) ** 0.5
        # A row of zeros points along an axis of its own.
        apart = (lengths == 0) & self._cosine
        if self._cosine:
            tables = [arrays.scaled_rows(x, 1 / (lengths + apart)) for x in tables]
            lengths = xp.ones_like(lengths)
        # Distances come from inner products, in which a large common offset would drown them.
        self._origins = self._origins or [_origin(x) for x in tables]
        pairs = zip(tables, self._origins, strict=True)
        tables = [x if origin is None else arrays.as_dense(x) - origin for x, origin in pairs]
        squares = sum(map(arrays.row_squares, tables)) + apart
        return _Rows(tables, squares, lengths, 16 * precision)

    def _searches(self, queries: _Rows, count: int) -> Iterator[tuple[Array, Array]]:
        """Some queries, and the points among which they are sought."""
        everyone = like(np.arange(len(self._points)), self._order)
        if self._exact:
            yield like(np.arange(len(queries)), self._order), everyone
            return
        spread = int(np.clip(count / NEIGHBOURS_PER_CELL, *CELLS_PER_POINT))
        if spread not in self._cells:
            self._cells[spread] = _cells(self._points.tables[0], spread)
        centres, homes, pools = self._cells[spread]
        if queries is not self._points:
            homes = centres.nearest(1, queries.tables[0])[0][:, 0]
        for rows, pool in zip(_members(homes[:, None], len(pools)), pools, strict=True):
            if len(rows):
                yield rows, pool if len(pool) > count else everyone


def _cells(table: np.ndarray, spread: int) -> tuple[Index, np.ndarray, list[np.ndarray]]:
    """The cells' centres, each point's cell, and the points in or near each cell."""
    count = int(len(table) ** 0.5)
    sample = table[:: max(count // 40, 1)].astype(np.float32)
    centres = Index(kmeans_starts(sample, count, 0, 1, init="random", max_rounds=6).centres[0])
    closest = centres.nearest(spread, table)[0]
    return centres, closest[:, 0], _members(closest, count)


def _origin(table: Array) -> Array | None:
    if arrays.is_sparse(table) or not len(table):
        return None
    return like(np.median(to_host(table[:: len(table) // 100 + 1]), axis=0), table)


def _members(cells: np.ndarray, count: int) -> list[np.ndarray]:
    """For each cell, the rows that list it."""
    order = np.argsort(cells.astype(np.min_scalar_type(count)), axis=None, kind="stable")
    ends = np.bincount(cells.ravel(), minlength=count).cumsum()
    return np.split(order // cells.shape[1], ends[:-1])


def _search(queries: _Rows, points: _Rows, own: Array, count: int) -> tuple[Array, Array]:
    """Low precision draws up a shortlist, and double precision decides.

    A query whose shortlist may have missed a neighbour is held against all points after all.
    """
    xp, size = namespace(own), count + 1 + SPARE
    few = len(points) < size * np.clip(points.tables[0].shape[1] / 4, *SHORTLIST_FROM)
    if few or any(map(arrays.is_sparse, points.tables)):
        return _held_against_all(queries, points, own, count)
    listed, rough = _shortlist(queries, points, size)
    squares = queries.squares[:, None] + points.squares[listed]
    for asked, table in zip(queries.tables, points.tables, strict=True):
        for rows in arrays.row_blocks(asked, 8 * size * table.shape[1]):
            squares[rows] -= 2 * (table[listed[rows]] @ asked[rows, :, None])[:, :, 0]
    # The errors on the shortlist tell how near a point that is not on it can be.
    errors = squares - rough
    reach = xp.max(squares, axis=1) - 2 * (xp.max(errors, axis=1) - xp.min(errors, axis=1))
    squares[listed == own[:, None]] = xp.inf
    columns, squares = _ranked(queries, listed, squares, count)
    last = squares[:, -1:]
    doubtful = xp.nonzero(~(reach > (last + 2 * queries.tolerance(last))[:, 0]))[0]
    if len(doubtful):
        again = _held_against_all(queries[doubtful], points, own[doubtful], count)
        columns[doubtful], squares[doubtful] = again
    return columns, squares


def _shortlist(queries: _Rows, points: _Rows, size: int) -> tuple[Array, Array]:
    """The points that seem nearest, and what their squared distances seem to be."""
    xp, group = namespace(points.squares), _group_size(len(points), size)
    dtype = xp.float16 if arrays.on_card(points.squares) else xp.float32
    # The largest squares then just fit in half precision.
    unit = max(float(xp.max(x.squares)) for x in (queries, points)) / 4096 or 1.0
    width = sum(x.shape[1] for x in points.tables)
    # With four more columns, one product gives the squared distances. A card wants eights.
    left, right = (
        arrays.zeros((n, width + 4 + -(width + 4) % 8), points.squares, dtype)
        for n in (len(queries), len(points) + -len(points) % group)
    )
    for table, source, ones, own in ((left, queries, 0, 2), (right, points, 2, 0)):
        filled, squares = table[: len(source)], source.squares / unit
        filled[:, :width] = source.joined / unit**0.5
        table[:, width + ones : width + ones + 2] = 1
        filled[:, width + own] = squares
        filled[:, width + own + 1] = squares - filled[:, width + own]
    left[:, :width] *= -2
    right[len(points) :, width] = 2**15
    parts = [
        _least(left[rows] @ right.T, size, group)
        for rows in arrays.row_blocks(left, len(right) // 2)
    ]
    listed, rough = _joined(parts)
    return listed, arrays.as_type(rough, xp.float64) * unit


def _group_size(n_points: int, size: int) -> int:
    return int(np.clip((n_points / size) ** 0.5, 1, 64))


def _least(values: Array, size: int, group: int) -> tuple[Array, Array]:
    """Each row's smallest values lie in the groups of columns whose minima are smallest."""
    xp, n_groups = namespace(values), values.shape[1] // group
    minima = xp.min(values.reshape(len(values), group, n_groups), axis=1)
    strides = n_groups * xp.arange(group, device=device(values))
    columns = (arrays.smallest(minima, size)[:, None] + strides[:, None]).reshape(len(values), -1)
    values = take_from_rows(values, columns)
    best = arrays.smallest(values, size)
    return take_from_rows(columns, best), take_from_rows(values, best)


def _held_against_all(queries: _Rows, points: _Rows, own: Array, count: int) -> tuple[Array, Array]:
    xp, parts = namespace(own), []
    everyone = like(np.arange(len(points)), own)
    for rows in arrays.row_blocks(own, len(points)):
        asked = queries[rows]
        squares = points.squares_from(asked)
        inside = xp.nonzero(own[rows] >= 0)[0]
        squares[inside, own[rows][inside]] = xp.inf
        listed = arrays.smallest(squares, count)
        last = xp.max(take_from_rows(squares, listed), axis=1, keepdims=True)
        tolerance = asked.tolerance(last)
        tied = xp.nonzero(xp.count_nonzero(squares <= last + tolerance, axis=1) > count)[0]
        if len(tied):
            # Those clearly nearer than the last neighbour come first, then its ties in order.
            gaps, tolerance = squares[tied] - last[tied], tolerance[tied]
            turns = (gaps >= -tolerance) * TURN + (gaps > tolerance) * TURN
            listed[tied] = arrays.smallest(turns + everyone, count)
        parts.append(_ranked(asked, listed, take_from_rows(squares, listed), count))
    return _joined(parts)


def _ranked(queries: _Rows, listed: Array, squares: Array, count: int) -> tuple[Array, Array]:
    """The first ``count`` of each row. A run of distances that differ by rounding is a tie."""
    xp = namespace(listed)
    order = xp.argsort(squares, axis=1, stable=False)
    listed, squares = take_from_rows(listed, order), take_from_rows(squares, order)
    steps = squares[:, 1:] > squares[:, :-1] + queries.tolerance(squares[:, :-1])
    tied = xp.nonzero(~xp.all(steps[:, :count], axis=1))[0]
    if len(tied):
        keys = listed[tied]
        keys[:, 1:] += steps[tied].cumsum(1) * TURN
        order = xp.argsort(keys, axis=1)
        listed[tied], squares[tied] = (take_from_rows(x[tied], order) for x in (listed, squares))
    squares = squares[:, :count]
    apart = squares > NEGLIGIBLE * queries.squares[:, None]
    return listed[:, :count], xp.where(apart, squares, 0.0)


def _joined(parts: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
    columns, values = zip(*parts, strict=True)
    xp = namespace(columns[0])
    return xp.concat(columns), xp.concat(values)
