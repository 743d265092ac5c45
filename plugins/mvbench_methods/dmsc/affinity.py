"""From DMSC's coefficient matrix C to labels."""

import warnings

import numpy as np
from sklearn.cluster import spectral_clustering

from mvbench.numerics.arrays import Array, like, namespace, to_host, unit_rows
from mvbench.numerics.spectral import eigenpairs


def released_share(n_clusters: int) -> float:
    """ρ: 0.4 up to 10 clusters, and 0.1 less for every further 10."""
    return max(4 - (n_clusters - 1) // 10, 1) / 10


def keep_largest(coefficients: Array, share: float) -> Array:
    """Keep each column's largest entries, until their sizes sum to over ``share`` of its total."""
    xp, sizes = namespace(coefficients), abs(coefficients)
    ranked = -xp.sort(-sizes, axis=0, stable=False)
    running = ranked.cumsum(0)
    # Entries of one size are kept or dropped together.
    least = xp.max(ranked * (running > share * running[-1]), axis=0)
    return coefficients * (sizes >= least)


def subspace_embedding(coefficients: Array, rank: int) -> Array:
    """F = U √|Λ| with unit rows, for the ``rank`` eigenvalues of (C + Cᵀ)/2 largest in size."""
    values, vectors = eigenpairs((coefficients + coefficients.T) / 2)
    top = like(np.argsort(-abs(to_host(values)), kind="stable")[:rank], values)
    return unit_rows(vectors[:, top] * abs(values[top]) ** 0.5)


def sharpened_affinity(embedding: Array) -> Array:
    """W = max(F Fᵀ, 0)⁸, scaled so that its largest entry is 1."""
    cosines = embedding @ embedding.T
    affinity = (cosines * (cosines > 0)) ** 8
    return affinity / (affinity.max() or 1.0)


def discretised_labels(affinity: Array, n_clusters: int, random_state: int | None) -> np.ndarray:
    """Spectral clustering with Yu and Shi's discretisation: scikit-learn's, as in the release."""
    if n_clusters == 1:
        return np.zeros(len(affinity), dtype=np.int64)
    with warnings.catch_warnings():
        # One component per cluster is the best case here, not a fault.
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        labels = spectral_clustering(
            to_host(affinity),
            n_clusters=n_clusters,
            assign_labels="discretize",
            random_state=random_state,
        )
    return np.unique(labels, return_inverse=True)[1]
