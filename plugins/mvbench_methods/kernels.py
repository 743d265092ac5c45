"""A view's distances, its kernel matrix, and that matrix's leading eigenvectors."""

import numpy as np

from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, as_type, like, namespace, to_host
from mvbench.numerics.spectral import eigenpairs, leading_eigenpairs


def _noise(matrix: Array) -> float:
    """The share of a matrix's scale below which a result is rounding error."""
    return 100 * float(namespace(matrix).finfo(matrix.dtype).eps)


def squared_distances(view: Array, dtype: str = "float64") -> Array:
    """Between all rows, up to one factor, and exactly 0 between duplicates."""
    xp, points = namespace(view), arrays.floating(view)
    if not arrays.is_sparse(points):
        # Distances come from inner products, in which a large common offset would drown them.
        points = points - like(np.median(to_host(points[:101]), axis=0), points)
    lengths = arrays.row_squares(points) ** 0.5
    factors = xp.full_like(lengths, 1 / (float(lengths.max()) or 1.0))
    points = as_type(arrays.scaled_rows(points, factors), getattr(xp, dtype))
    squares = arrays.products(points, points)
    halves = squares.diagonal() / 2
    squares -= halves
    squares -= halves[:, None]
    squares *= -2
    squares[squares <= 2 * _noise(squares) * halves] = 0
    return squares


def gaussian_kernel(view: Array, width: float = 1.0, dtype: str = "float64") -> Array:
    """exp(−‖x_i − x_j‖² / 2σ²), where σ is ``width`` times the median of all n² distances.

    If most rows are equal, it is the median of the other distances.
    """
    kernel = squared_distances(view, dtype)
    median = _median_root(kernel.reshape(-1)) or _median_root(kernel[kernel > 0]) or 1.0
    kernel *= -0.5 / (width * median) ** 2
    # The floor keeps subnormal numbers out, with which products are slow.
    kernel[kernel < -50] = -50
    return namespace(kernel).exp(kernel, out=kernel)


def _median_root(squares: Array) -> float:
    if not (size := len(squares)):
        return 0.0
    ranked = arrays.partitioned(squares, size // 2)
    return (float(ranked[: (size + 1) // 2].max()) ** 0.5 + float(ranked[size // 2]) ** 0.5) / 2


def standardise_kernel(kernel: Array) -> Array:
    """Centre a kernel of entries up to 1, and scale it to a unit diagonal, in place.

    A sample that lies at the centre, as all do in a constant view, gets a row of zeros.
    """
    means = kernel.mean(axis=1)
    means -= means.mean() / 2
    kernel -= means
    kernel -= means[:, None]
    squares = kernel.diagonal()
    inverse_roots = namespace(kernel).where(squares > _noise(kernel), squares, np.inf) ** -0.5
    kernel *= inverse_roots
    kernel *= inverse_roots[:, None]
    return kernel


def view_kernel(view: Array, kind: str, width: float, dtype: str = "float64") -> Array:
    """The standardised Gaussian kernel, or the view itself, standardised, if it is a kernel."""
    if kind != "kernel":
        return standardise_kernel(gaussian_kernel(view, width, dtype))
    given = arrays.as_dense(view)
    given = given / (float(abs(given).max()) or 1.0)
    return standardise_kernel(as_type(given, getattr(namespace(view), dtype)))


def leading_vectors(kernel: Array, count: int) -> Array:
    """That many eigenvectors in double precision, and zeros beyond the rank."""
    padded = arrays.zeros((len(kernel), count), kernel, namespace(kernel).float64)
    if kernel.diagonal().any():
        values, vectors = leading_eigenpairs(kernel, count)
        padded[:, : len(values)] = vectors * (values > _noise(kernel) * values[0])
    return padded


def span_coordinates(points: Array) -> Array:
    """Dense rows in a basis of their span, its longest axis first. No inner product changes."""
    wide = points.shape[1] > len(points)
    values, vectors = eigenpairs(points @ points.T if wide else points.T @ points)
    rank = int((values > max(points.shape) * np.finfo(float).eps * values[0]).sum())
    rows = vectors[:, :rank] * values[:rank] ** 0.5 if wide else points @ vectors[:, :rank]
    # Rounding would give an all-zero sample a direction.
    return rows * (points != 0).any(axis=1, keepdims=True)


def add_among(total: Array, has: np.ndarray, block: Array) -> None:
    """Add a matrix over the samples that have a view to one over all samples."""
    if has.all():
        total += block
        return
    rows = like(np.flatnonzero(has), total)
    for part in arrays.row_blocks(block, len(rows)):
        total[rows[part, None], rows] += block[part]
