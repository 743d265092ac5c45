"""What SNF and NEMO share: a locally scaled kernel, and a spectral cut that needs no seed."""

import numpy as np

from mvbench.numerics.arrays import Array, fill_diagonal, namespace, partitioned, to_host
from mvbench.numerics.spectral import leading_eigenpairs, normalise_affinity, spectral_embedding
from mvbench_methods.procrustes import polar

MAX_ROTATIONS = 20
EPSILON = float(np.finfo(np.float64).eps)


def local_kernel(distances: Array, n_neighbors: int, width: float) -> Array:
    """W_ij = exp(−d_ij² / 2σ_ij²) / σ_ij, with σ_ij = μ (m_i + m_j + d_ij) / 3, up to a factor.

    m_i is the mean distance to the nearest others, and μ is ``width``. It overwrites ``distances``.
    """
    xp, count = namespace(distances), min(n_neighbors, len(distances) - 1)
    distances /= float(distances.max()) or 1.0
    means = partitioned(distances, count)[:, : count + 1].sum(axis=1) / max(count, 1) + EPSILON
    sigmas = means[:, None] + means
    sigmas += distances
    kernel = xp.square(xp.divide(distances, sigmas, out=distances), out=distances)
    kernel *= -4.5 / width**2
    return xp.divide(xp.exp(kernel, out=kernel), sigmas, out=kernel)


def widest_gap(affinity: Array, max_clusters: int, *, weighted: bool) -> int:
    """The k from 2 with the largest λ_{k+1} − λ_k, or k times that, in the graph without loops."""
    loopless = namespace(affinity).asarray(affinity, copy=True)
    fill_diagonal(loopless, 0)
    # The Laplacian's eigenvalues, ascending.
    values = 1 - to_host(leading_eigenpairs(normalise_affinity(loopless), max_clusters + 1)[0])
    counts = np.arange(2, len(values))
    gaps = np.diff(values)[1:] * (counts if weighted else 1)
    return int(counts[gaps.argmax()]) if len(counts) else 1


def spectral_cut(affinity: Array, n_clusters: int) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the embedding U whose rotation UR they are nearest to (Yu and Shi, 2003)."""
    embedding = to_host(spectral_embedding(normalise_affinity(affinity), n_clusters))
    # R starts as rows of U: the middle one, then each time the least like those chosen.
    chosen, likeness = [round(len(embedding) / 2) - 1], np.zeros(len(embedding))
    while len(chosen) < n_clusters:
        likeness += abs(embedding @ embedding[chosen[-1]])
        chosen.append(int(likeness.argmin()))
    labels = (embedding @ embedding[chosen].T).argmax(axis=1)
    for _ in range(MAX_ROTATIONS - 1):
        rotation = polar(embedding.T @ np.eye(n_clusters)[labels])
        labels, previous = (embedding @ rotation).argmax(axis=1), labels
        if np.array_equal(labels, previous):
            break
    return labels, embedding
