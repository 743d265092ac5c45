"""The table of classes against clusters, from which most metrics follow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Contingency:
    #: How many samples of each class, in the rows, are in each cluster. None of either is empty.
    counts: np.ndarray
    class_sizes: np.ndarray
    cluster_sizes: np.ndarray
    n_samples: int

    @classmethod
    def of(cls, truth: np.ndarray, predicted: np.ndarray) -> Self:
        if len(truth) != len(predicted):
            raise ValueError(f"There are {len(predicted)} predictions for {len(truth)} samples.")
        (rows, height), (columns, width) = _numbered(truth), _numbered(predicted)
        counts = np.bincount(rows * width + columns, minlength=height * width)
        counts = counts.reshape(height, width)
        classes, clusters = counts.sum(axis=1), counts.sum(axis=0)
        if not (classes.all() and clusters.all()):
            counts = counts[classes > 0][:, clusters > 0]
            classes, clusters = classes[classes > 0], clusters[clusters > 0]
        counts.flags.writeable = False
        return cls(counts, classes, clusters, len(truth))

    @cached_property
    def entropies(self) -> tuple[float, float, float]:
        """Of the classes, of the clusters, and of both together."""
        parts = self.class_sizes, self.cluster_sizes, self.counts[self.counts > 0]
        shares = [sizes / self.n_samples for sizes in parts]
        classes, clusters, both = (-float((own * np.log(own)).sum()) for own in shares)
        return classes, clusters, both


def _numbered(labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Numbers from 0, and how many there can be. Small labels are such, which spares a sort."""
    labels = np.asarray(labels)
    if (
        labels.dtype.kind in "iu"
        and len(labels)
        and 0 <= labels.min() <= (top := labels.max()) < 256
    ):
        return labels.astype(np.intp), int(top) + 1
    groups, numbers = np.unique(labels, return_inverse=True)
    return numbers, len(groups)
