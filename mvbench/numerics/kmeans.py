"""k-means, the last step of most methods, for arrays or tensors and with all starts side by side.

The draws and the steps are scikit-learn's, so one seed gives its labels, except where distances
differ only by rounding: such a tie goes to the first centre, and to the first start.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from mvbench.errors import InputError, UnsupportedError
from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, as_type, like, namespace, to_host

Seed: TypeAlias = int | np.random.RandomState | None

#: A start ends when its centres' squared moves sum to less than this share of the mean variance.
TOLERANCE = 1e-4
#: Values within so many units of the last place tie.
ROUNDING = 32


@dataclass(frozen=True, eq=False)
class Starts:
    """Where each start has ended. Only the centres stay on the points' device."""

    labels: np.ndarray
    #: The sums of squared distances to the centres.
    inertias: np.ndarray
    centres: Array
    #: The start with the least inertia.
    best: int


def check_cluster_count(n_samples: int, n_clusters: int) -> None:
    if n_clusters > n_samples:
        raise UnsupportedError(f"{n_samples} samples cannot form {n_clusters} clusters")


def kmeans(points: Array, n_clusters: int, random_state: Seed, n_init: int = 10) -> np.ndarray:
    """The best of ``n_init`` k-means runs. Fewer distinct points than clusters give fewer."""
    starts = kmeans_starts(points, n_clusters, random_state, n_init)
    return starts.labels[starts.best]


def kmeans_starts(
    points: Array,
    n_clusters: int,
    random_state: Seed,
    n_init: int = 10,
    *,
    init: Literal["k-means++", "random", "partition"] = "k-means++",
    max_rounds: int = 300,
) -> Starts:
    """``n_init`` runs of Lloyd's algorithm, from greedy k-means++ or from points drawn evenly.

    From the means of a random ``partition``, an empty cluster is not refilled, but has its centre
    at the origin.
    """
    table, rng = _Table(points), check_random_state(random_state)
    xp, n = table.xp, len(table.squares)
    check_cluster_count(n, n_clusters)
    parts = []
    block = arrays.CARD_BLOCK if arrays.on_card(points) else arrays.CPU_BLOCK
    step = max(block // (n_clusters * max(n // 2, 2 * table.rows.shape[1], 1)), 1)
    for done in range(0, n_init, step):
        count = min(step, n_init - done)
        if init == "partition":
            drawn = like(rng.randint(n_clusters, size=(count, n)), table.squares)
            centres = _means(*table.sums(drawn, n_clusters), -table.mean)
        elif init == "random":
            drawn = [rng.choice(n, n_clusters, False, np.full(n, 1 / n)) for _ in range(count)]
            centres = table.at(like(np.array(drawn), table.squares))
        else:
            centres = table.at(_spread(table, count, n_clusters, rng))
        parts.append(_descend(table, centres, max_rounds, refill=init != "partition"))
    labels, inertias, centres = (xp.concat(part) for part in zip(*parts, strict=True))
    inertias = to_host(inertias)
    best = int(np.argmax(inertias <= inertias.min() + float(table.blur.sum())))
    return Starts(to_host(labels), inertias, centres + table.mean, best)


class _Table:
    """Points about their mean, unless they are sparse."""

    def __init__(self, points: Array) -> None:
        points = arrays.floating(points.detach() if hasattr(points, "detach") else points)
        self.xp = namespace(points)
        mean, precision = arrays.column_means(points), ROUNDING * self.xp.finfo(points.dtype).eps
        self.mean = 0 * mean if arrays.is_sparse(points) else mean
        self.rows = points if arrays.is_sparse(points) else points - mean
        self.squares = arrays.row_squares(self.rows)
        variance = float(self.squares.mean() - ((mean - self.mean) ** 2).sum())
        if not np.isfinite(variance):
            raise InputError("k-means got values that are NaN, infinite or too large to square.")
        self.settled = TOLERANCE * variance / max(points.shape[1], 1)
        #: How far rounding may have moved each point's squared distances.
        self.blur = precision * (self.squares + precision * (self.mean**2).sum() / 16)

    def at(self, chosen: Array) -> Array:
        return arrays.as_dense(self.rows[chosen.reshape(-1)]).reshape(*chosen.shape, -1)

    def excess(self, centres: Array, blocks: Sequence[slice]) -> Iterator[Array]:
        """‖x − c‖² − ‖x‖², by start, centre and point, for each block of the points."""
        flat = centres.reshape(-1, centres.shape[2])
        doubled, squares = -2 * flat, arrays.row_squares(flat)[:, None]
        for rows in blocks:
            values = doubled @ (self.rows[rows] if len(blocks) > 1 else self.rows).T
            values += squares
            yield values.reshape(*centres.shape[:2], -1)

    def distances(self, chosen: Array) -> Array:
        """The squares, from the chosen points to all, and 0 to their copies."""
        [squares] = self.excess(self.at(chosen), [slice(None)])
        squares += self.squares
        squares *= squares > self.blur
        return squares

    def assign(self, centres: Array) -> tuple[Array, Array]:
        """For each start, each point's nearest centre, and its squared distance."""
        xp, labels, least = self.xp, [], []
        blocks = arrays.row_blocks(self.squares, 2 * centres.shape[0] * centres.shape[1])
        for rows, values in zip(blocks, self.excess(centres, blocks), strict=True):
            least.append(xp.min(values, axis=1))
            labels.append(arrays.first_true(values <= (least[-1] + self.blur[rows])[:, None], 1))
        return xp.concat(labels, axis=1), xp.concat(least, axis=1) + self.squares

    def sums(self, labels: Array, count: int) -> tuple[Array, Array]:
        """For each start, each cluster's sum and size."""
        n_starts, n = labels.shape
        if arrays.is_tensor(labels):
            # A product repeats exactly, where a card's scattered additions do not.
            clusters = like(np.arange(count)[:, None], labels)
            sums: Array = 0
            sizes: Array = 0
            for rows in arrays.row_blocks(self.squares, n_starts * count):
                members = (labels[:, None, rows] == clusters).flatten(0, 1)
                sums = sums + as_type(members, self.rows.dtype) @ self.rows[rows]
                sizes = sizes + members.sum(axis=1)
        else:
            slots = (labels + count * np.arange(n_starts)[:, None]).T.ravel()
            entries = np.ones(len(slots), self.rows.dtype), slots, n_starts * np.arange(n + 1)
            sums = arrays.as_dense(sparse.csc_array(entries, (n_starts * count, n)) @ self.rows)
            sizes = np.bincount(slots, minlength=n_starts * count)
        shape = n_starts, count, -1
        return self.xp.reshape(sums, shape), self.xp.reshape(sizes, shape)


def _spread(table: _Table, n_starts: int, count: int, rng: np.random.RandomState) -> Array:
    """Greedy k-means++: of a few points drawn by their squared distance, the most useful."""
    xp, n, tries = table.xp, len(table.squares), 2 + int(np.log(count))
    draws = like(rng.random_sample((n_starts, 1 + (count - 1) * tries)), table.squares)
    starts, blur = like(np.arange(n_starts), draws), table.blur.sum()
    chosen = [as_type(n * draws[:, 0], xp.int64)]
    nearest = table.distances(chosen[0][:, None])[:, 0]
    for first in range(1, draws.shape[1], tries):
        # In whole numbers, since a card's running sum of floats does not repeat.
        totals = nearest.sum(axis=1, keepdims=True, dtype=xp.float64)
        weights = as_type(nearest / xp.where(totals > 0, totals, 1.0) * 2**40, xp.int64)
        sums, totals = weights.reshape(-1).cumsum(0), weights.sum(axis=1, keepdims=True)
        back = as_type((1 - draws[:, first : first + tries]) * totals, xp.int64)
        tried = xp.searchsorted(sums, sums[n - 1 :: n, None] - back) % n
        after = xp.minimum(table.distances(tried), nearest[:, None])
        left = after.sum(axis=2)
        best = arrays.first_true(left <= xp.min(left, axis=1, keepdims=True) + blur, 1)
        chosen.append(tried[starts, best])
        nearest = after[starts, best]
    return xp.stack(chosen, axis=1)


def _means(sums: Array, sizes: Array, if_empty: Array) -> Array:
    means = sums / as_type(sizes + (sizes == 0), sums.dtype)
    return namespace(sums).where(sizes > 0, means, if_empty)


def _descend(
    table: _Table, centres: Array, max_rounds: int, *, refill: bool
) -> tuple[Array, Array, Array]:
    """Lloyd's rounds. A start that has settled drops out."""
    xp, count = table.xp, centres.shape[1]
    moving = like(np.arange(len(centres)), centres)
    for _ in range(max_rounds):
        before = centres[moving]
        labels, squares = table.assign(before)
        sums, sizes = table.sums(labels, count)
        if refill and not sizes.all():
            sums, sizes = table.sums(_refilled(labels, squares, sizes, table.blur), count)
        after = _means(sums, sizes, before if refill else -table.mean)
        centres[moving] = after
        moving = moving[((after - before) ** 2).sum(axis=(1, 2)) > table.settled]
        if not len(moving):
            break
    labels, squares = table.assign(centres)
    return labels, (squares * (squares > 0)).sum(axis=1, dtype=xp.float64), centres


def _refilled(labels: Array, squares: Array, sizes: Array, blur: Array) -> Array:
    """Each empty cluster takes one of the points that lie farthest from their centres."""
    filled, empty = to_host(labels), to_host(sizes)[:, :, 0] == 0
    lengths = to_host(squares * (squares > 4 * blur))
    for start in np.flatnonzero(empty.any(axis=1) & lengths.any(axis=1)):
        shares = (lengths[start] / lengths[start].max()).round(4)
        farthest = np.argsort(-shares, kind="stable")[: min(empty[start].sum(), (shares > 0).sum())]
        filled[start, farthest] = np.flatnonzero(empty[start])[: len(farthest)]
    return like(filled, labels)
