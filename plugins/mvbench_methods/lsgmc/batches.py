"""Batches that keep their share of a graph's edges, however many batches there are."""

import numpy as np

from mvbench.engine import shuffled_batches


def neighbourly_batches(
    edges: np.ndarray, n_samples: int, batch_size: int, share: float, rng: np.random.RandomState
) -> list[np.ndarray]:
    """One pass over the samples, with at least about ``share`` of the edges inside a batch.

    Of m random batches, the two ends of an edge fall in the same with probability 1/m. Where that
    is too rare, small groups of neighbours are drawn first, and go into a batch together.
    """
    batches = shuffled_batches(n_samples, batch_size, rng)
    if len(batches) * share <= 1:
        return batches
    groups = _groups(edges, n_samples, share, rng)
    order = np.argsort(rng.permutation(n_samples)[groups], kind="stable")
    return np.array_split(order, len(batches))


def _groups(
    edges: np.ndarray, n_samples: int, share: float, rng: np.random.RandomState
) -> np.ndarray:
    """Each sample's group. Groups merge in pairs, so that none grows far beyond the others."""
    groups, between = np.arange(n_samples), edges
    while len(between) > (1 - share) * len(edges):
        # An edge is contracted if it comes first, in a random order, at both of its ends.
        between = between[rng.permutation(len(between))]
        places, first = np.arange(len(between)), np.full(n_samples, len(between))
        np.minimum.at(first, between.ravel(), places.repeat(2))
        kept, absorbed = between[(first[between] == places[:, None]).all(axis=1)].T
        merged = np.arange(n_samples)
        merged[absorbed] = kept
        groups, between = merged[groups], merged[between]
        between = between[between[:, 0] != between[:, 1]]
    return groups
