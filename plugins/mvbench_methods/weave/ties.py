"""Choices among values that may tie. A rule makes them, since every machine rounds differently."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvbench.numerics.arrays import Array, first_true, like, namespace, to_host

#: Scores that differ by less than this share, or beliefs and nats by less than this, are equal.
EQUAL = 1e-4
#: Points on the sphere that are closer than this are copies.
COPY = 2e-6
DIRECTIONS = 4


def first_best(scores: Sequence[float] | np.ndarray) -> int:
    """The position of the first score that equals the highest."""
    highest = np.max(scores)
    return int(np.argmax(np.asarray(scores) >= highest - EQUAL * abs(highest)))


def likeliest(beliefs: Array) -> np.ndarray:
    """For each sample, the first cluster whose belief or log-odds equals the highest."""
    highest = namespace(beliefs).max(beliefs, axis=1, keepdims=True)
    return to_host(first_true(beliefs >= highest - EQUAL, 1))


def copy_numbers(points: Array) -> np.ndarray:
    """One number for the rows that are copies, counted by first appearance.

    Copies are those that no gap parts along a few fixed directions. Rounding the coordinates would
    part the copies that lie on either side of a step.
    """
    directions = np.random.RandomState(0).normal(size=(points.shape[1], DIRECTIONS))
    directions /= np.linalg.norm(directions, axis=0)
    numbers = np.zeros(len(points), dtype=np.int64)
    for places in to_host(points @ like(directions, points, points.dtype)).T:
        order = np.lexsort([places, numbers])
        parted = (np.diff(places[order]) > COPY) | (np.diff(numbers[order]) > 0)
        numbers[order] = np.concatenate([[0], parted.cumsum()])
    return pd.factorize(numbers)[0]


def shared(weights: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Each row's weights by rank, where neighbours at one distance share theirs equally."""
    starts = np.diff(distances, axis=1, prepend=-np.inf) > EQUAL * distances
    runs = starts.cumsum() - 1
    means = np.bincount(runs, np.tile(weights, len(distances))) / np.bincount(runs)
    return means[runs].reshape(distances.shape)
