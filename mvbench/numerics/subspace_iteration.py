"""Leading eigenvectors of a matrix that is only known through its products."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import linalg

from mvbench.numerics.arrays import Array, as_type, first_true, like, namespace, to_host

Product: TypeAlias = Callable[[Array], Array]

#: The filter amplifies one direction by at most this much over another, which float32 can bear.
#: float64 bears its square.
LARGEST_GAIN = 1e4
LARGEST_DEGREE = 30
#: Beside the largest, eigenvalues or residuals within so many units of the last place are equal.
ROUNDING = 100


def leading_subspace(
    product: Product,
    start: Array,
    count: int,
    tolerance: float = 0.02,
    *,
    bounds: tuple[float, float | None] = (-1.0, 1.0),
    max_rounds: int = 20,
) -> tuple[Array, Array]:
    """Eigenvalues, descending, and eigenvectors of a symmetric operator.

    This is subspace iteration with a Chebyshev filter, on the device and in the precision of
    ``start``. Unlike Lanczos it finds repeated eigenvalues, and gains from a good ``start``. One
    pair comes back per column of ``start``. Iteration ends when the first ``count`` have residuals
    below ``tolerance`` times the spread of the eigenvalues, or after ``max_rounds``; the other
    columns only speed that up. The spectrum lies within ``bounds``; the upper one may be None.
    """
    xp, block = namespace(start), start
    precision = ROUNDING * float(xp.finfo(start.dtype).eps)
    for remaining in reversed(range(max_rounds)):
        basis = _orthonormal(block)
        image = product(basis)
        values, rotation = linalg.eigh(to_host(basis.T @ image).astype(np.float64), driver="evd")
        values, rotation = values[::-1], like(rotation[:, ::-1], start, start.dtype)
        block, image = basis @ rotation, image @ rotation
        errors = image[:, :count] - block[:, :count] * like(values[:count], start, start.dtype)
        residual = float(xp.max((errors * errors).sum(axis=0))) ** 0.5
        enough = max(tolerance * (values[0] - values[-1]), precision * abs(values).max())
        if not remaining or residual <= enough:
            break
        # The first Ritz values may lie far below the largest eigenvalue, and with it the gain.
        guess = values[0] + residual * (1 + 100 * (remaining == max_rounds - 1))
        highest = float(guess) if bounds[1] is None else bounds[1]
        block = _filtered(product, block, image, bounds[0], float(values[-1]), highest)
    return like(values, start, start.dtype), settled(values, block)


def settled(values: np.ndarray, vectors: Array) -> Array:
    """The eigenvectors of descending values, rid of the choices that a solver leaves to rounding.

    Those of a repeated eigenvalue become the projections of fixed vectors, made orthonormal in
    turn. Then each one's first largest entry is made positive.
    """
    xp = namespace(vectors)
    precision = ROUNDING * float(xp.finfo(vectors.dtype).eps)
    steps = -np.diff(values) > precision * abs(values).max(initial=0)
    vectors = xp.asarray(vectors, copy=True)
    for group in np.split(np.arange(len(values)), np.flatnonzero(steps) + 1):
        if len(group) > 1:
            space = vectors[:, group[0] : group[-1] + 1]
            fixed = np.random.default_rng(0).normal(size=(len(group), len(space))).T
            space[:] = space @ xp.linalg.qr(space.T @ like(fixed, space, space.dtype))[0]
    return vectors * leading_signs(vectors)


def leading_signs(vectors: Array) -> Array:
    """The sign of each column's largest entry, or of the first of those that tie for that."""
    xp, sizes = namespace(vectors), abs(vectors)
    first = first_true(~(sizes < 0.9999 * xp.max(sizes, axis=0)), 0)
    entries = vectors[first, like(np.arange(len(first)), first)]
    return 1 - 2 * as_type(entries < 0, vectors.dtype)


def _orthonormal(block: Array) -> Array:
    """By a Cholesky factor in double precision, which is several times faster than Householder."""
    xp = namespace(block)
    for _ in range(1 if block.dtype == xp.float32 else 2):
        double = as_type(block, xp.float64)
        gram = to_host(double.T @ double)
        lengths = np.sqrt(gram.diagonal()) + 1e-300
        factor, failed = linalg.lapack.dpotrf(gram / lengths / lengths[:, None])
        if failed or factor.diagonal().min() < 1e-5:
            return xp.linalg.qr(block)[0]
        inverse = linalg.lapack.dtrtri(factor)[0] / lengths[:, None]
        block = as_type(double @ like(inverse, block), block.dtype)
    return block


def _filtered(
    product: Product, block: Array, image: Array, lowest: float, cut: float, highest: float
) -> Array:
    """Apply the Chebyshev polynomial that stays within ±1 on [lowest, cut] and soars above it."""
    span = highest - lowest
    cut = min(max(cut, lowest + 1e-4 * span), highest - 5e-5 * span)
    centre, radius = (cut + lowest) / 2, (cut - lowest) / 2
    gain = LARGEST_GAIN ** (block.dtype.itemsize // 4)
    degree = int(np.arccosh(gain) / np.arccosh((highest - centre) / radius))
    previous, current = block, (image - centre * block) / radius
    for _ in range(min(degree, LARGEST_DEGREE) - 1):
        following = product(current)
        following -= centre * current
        following *= 2 / radius
        following -= previous
        previous, current = current, following
    return current
