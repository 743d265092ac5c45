"""A sample's level in a table of logarithms: how much of it was loaded, or else what it is."""

import numpy as np
from sklearn.metrics import silhouette_score

from mvbench.numerics.kmeans import kmeans

#: The samples' and the features' levels are estimated from each other so many times.
ROUNDS = 5
#: Levels fall into groups from this silhouette on. Cutting an even spread gives about 0.63.
GROUPED, MOST_GROUPS = 0.7, 6
#: A table holds more than noise if its first eigenvalue is so many times that of noise.
ABOVE_NOISE = 1.3
#: Levels are judged on about so many rows and columns.
_EXCERPT = 1000


def sample_levels(logs: np.ndarray) -> np.ndarray:
    """A column with each row's shift from the features' means. NaN is a value that is not known."""
    known, levels = np.ma.masked_invalid(logs), np.zeros((len(logs), 1))
    for _ in range(ROUNDS):
        levels = (known - (known - levels).mean(axis=0)).mean(axis=1, keepdims=True).filled(0)
    return levels


def differ_only_in_level(logs: np.ndarray) -> bool:
    """Whether the levels fall into groups and the rest is noise, as with sizes of one shape."""
    logs = logs[:: 1 + len(logs) // _EXCERPT, :: 1 + logs.shape[1] // _EXCERPT]
    levels = sample_levels(logs)
    rest = np.ma.masked_invalid(logs - levels)
    scores = ((rest - rest.mean(axis=0)) / rest.std(axis=0)).filled(0)
    # Marchenko and Pastur (1967) give the largest singular value of noise.
    if np.linalg.norm(scores, 2) ** 2 > ABOVE_NOISE * np.sqrt(scores.shape).sum() ** 2:
        return False
    counts = range(2, min(MOST_GROUPS, len(np.unique(levels)) // 5) + 1)
    return any(silhouette_score(levels, kmeans(levels, k, 0, 2)) > GROUPED for k in counts)
