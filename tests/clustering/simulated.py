"""Measurements of known groups, as instruments and pipelines deliver them."""

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score


def ami(truth, labels):
    return 100 * adjusted_mutual_info_score(truth, labels)


def profiles(rng, truth, width, effect=1.0, share=0.3, spread=1.0):
    """Natural logarithms: each feature's level, and a shift in a share of them for each group."""
    shape = truth.max() + 1, width
    shifts = effect * rng.normal(size=shape) * (rng.rand(*shape) < share)
    return spread * rng.normal(size=width) + shifts[truth]


def counts(rng, logs, depth, unequal=0.3):
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    totals = depth * rng.lognormal(0, unequal, (len(logs), 1))
    return rng.poisson(totals * shares * rng.gamma(10, 0.1, logs.shape)).astype(float)


def intensities(rng, truth, width, loading=0.7, noise=0.5, effect=1.0):
    """Natural logarithms of peak areas, with unequal amounts of each sample."""
    logs = 12 + profiles(rng, truth, width, effect, spread=1.8)
    return logs + rng.normal(0, loading, (len(truth), 1)) + rng.normal(0, noise, logs.shape)


def answers(rng, truth, n_columns, n_levels, wrong=0.1):
    """Codes from 0. Each group has its usual answer to each question."""
    usual = (truth[:, None] + rng.randint(n_levels, size=n_columns)) % n_levels
    return np.where(rng.rand(*usual.shape) < wrong, rng.randint(n_levels, size=usual.shape), usual)
