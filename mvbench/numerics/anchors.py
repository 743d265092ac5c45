"""Anchors: a few points that stand in for all samples, so that a graph's size is linear in n."""

from typing import Literal

from mvbench.numerics.arrays import Array, as_dense, floating
from mvbench.numerics.kmeans import Seed, kmeans_starts


def kmeans_anchors(
    points: Array,
    count: int,
    random_state: Seed,
    *,
    init: Literal["k-means++", "random"] = "k-means++",
    n_init: int = 1,
    max_iter: int = 100,
) -> Array:
    """``count`` k-means centres, in rows; the points themselves if there are no more than that."""
    if count >= points.shape[0]:
        return as_dense(floating(points))
    starts = kmeans_starts(points, count, random_state, n_init, init=init, max_rounds=max_iter)
    return starts.centres[starts.best]
