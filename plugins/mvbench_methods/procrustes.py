"""The solution of the orthogonal Procrustes problem."""

import numpy as np
from scipy import linalg

from mvbench.numerics.arrays import Array, namespace


def polar(matrix: Array) -> Array:
    """The Q that maximises tr(Qᵀ M), with orthonormal columns, or rows if M is wide."""
    try:
        left, _, right = namespace(matrix).linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        # The slower driver converges on the singular matrices that defeat NumPy's.
        left, _, right = linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left @ right
