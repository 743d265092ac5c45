"""Abundances and intensities, as logarithms from which each sample's loading is removed."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.clustering.zeros import are_low_counts
from mvbench.data import View
from mvbench.numerics.counts import checked_counts, patterns
from mvbench.numerics.levels import differ_only_in_level, sample_levels
from mvbench.numerics.scaling import dense

#: A feature that all like samples lack is put so many deviations under its mean.
ABSENT = 3


def log_abundances(view: View) -> np.ndarray:
    """From values that are not logged yet."""
    counts = checked_counts(view)
    if not are_low_counts(counts):
        table = counts.toarray()
        return _levelled(np.log2(np.where(table > 0, table, np.nan)))
    # In units of a count of 1, at a typical sample's depth.
    shares = normalize(counts, "l1").toarray()
    unit = np.median(shares.min(axis=1, where=shares > 0, initial=1))
    return _levelled(np.log2(1 + shares / unit))


def log_intensities(view: View) -> np.ndarray:
    """From logarithms, with 0 for what was not detected."""
    table = dense(view)
    return _levelled(np.where(table != 0, table, np.nan))


def _levelled(logs: np.ndarray) -> np.ndarray:
    """All samples at one level, and each NaN at its feature's, or lower if like samples lack it.

    So values that are missing at random add no noise, and those that mark a group still do.
    """
    known, loading = np.ma.masked_invalid(logs), sample_levels(logs)
    if not differ_only_in_level(logs):
        known = known - loading
    if not known.mask.any() or min(logs.shape) < 2:
        return known.filled(0)
    drop = ABSENT * np.ma.median(known.std(axis=0)) * _shared_lack(np.isfinite(logs), loading)
    return np.where(known.mask, known.mean(axis=0).filled(0) - drop, known.data)


def _shared_lack(detected: np.ndarray, loading: np.ndarray) -> np.ndarray:
    """From 0 to 1: how much more often than others the samples like this one lack a feature."""
    vectors, weights = patterns(sparse.csr_matrix(detected, dtype=float))
    # Faint samples lack the same faint features, and are no group for that.
    trend = np.vander(loading.ravel(), 3)
    vectors = vectors - trend @ np.linalg.lstsq(trend, vectors, rcond=None)[0]
    excess = (vectors * weights) @ (vectors.T @ detected)
    return (-excess * len(detected) / np.maximum(detected.sum(axis=0), 1)).clip(0, 1)
