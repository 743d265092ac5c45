"""Semi-NMF: M ≈ Z H with H ≥ 0 and Z of any sign. Samples are columns here, as in the papers."""

import numpy as np
from scipy.optimize import nnls

from mvbench.numerics.arrays import Array, inner, like, namespace, row_squares, to_host
from mvbench.numerics.spectral import eigenpairs

EPSILON = float(np.finfo(np.float64).eps)


def best_basis(data: Array, codes: Array) -> Array:
    """Z = M H†, the least-squares basis for given codes."""
    values, axes = eigenpairs(codes @ codes.T)
    # The normal equations are several times faster than an SVD, but square the condition number.
    if values[-1] <= 1e-7 * values[0]:
        return data @ namespace(codes).linalg.pinv(codes, rtol=max(codes.shape) * EPSILON)
    return (data @ codes.T) @ (axes / values @ axes.T)


def gradient_parts(projected: Array, gram: Array, codes: Array) -> tuple[Array, Array]:
    """P⁺ + Q⁻H and P⁻ + Q⁺H, for P = ZᵀM and Q = ZᵀZ: what raises H, and what lowers it."""
    positive = projected.clip(min=0)
    return (-gram).clip(min=0) @ codes + positive, gram.clip(min=0) @ codes + (positive - projected)


def squared_error(data: Array, projected: Array, gram: Array, codes: Array) -> float:
    """‖M − Z H‖², from P and Q."""
    return max(float(row_squares(data).sum()) + inner(codes, gram @ codes - 2 * projected), 0)


def semi_nmf(data: Array, vectors: Array, max_iter: int, flat: bool = False) -> Array:
    """H after Ding, Li and Jordan's updates, from M's leading right singular ``vectors``."""
    codes, previous = like(initial_codes(to_host(vectors), flat), data), np.inf
    for iteration in range(1, max_iter + 1):
        basis = best_basis(data, codes)
        products = basis.T @ data, basis.T @ basis
        up, down = gradient_parts(*products, codes)
        codes *= (up / down.clip(min=EPSILON)) ** 0.5
        if iteration % 10 in (9, 0):
            error = squared_error(data, *products, codes) ** 0.5
            if iteration % 10 == 0 and previous - error <= 1e-5 * max(1, previous):
                break
            previous = error
    return codes


def initial_codes(vectors: np.ndarray, flat: bool = False) -> np.ndarray:
    """Gillis and Kumar's start: the leading right singular vectors, lifted to be non-negative.

    When the lift lies in the span of those vectors, the start is as good as the truncated SVD.
    Centred data has no such lift, and gets a constant one, as all data does if ``flat``.
    """
    sizes = np.abs(vectors).sum(axis=0)
    used = sizes > 1e-6 * sizes.mean()
    rows = vectors[:, used]
    rows[-rows.min(axis=1) > rows.max(axis=1)] *= -1
    lift = None if flat else rows[0] if rows[0].min() > 1e-12 else positive_combination(rows)
    lift = np.ones(rows.shape[1]) if lift is None else lift
    amounts = np.maximum((-rows / lift).max(axis=1), 0)
    codes = np.zeros(vectors.shape)
    codes[:, used] = np.maximum(rows + np.outer(amounts, lift), 0)
    return codes


def positive_combination(rows: np.ndarray) -> np.ndarray | None:
    """Bᵀy for the shortest y with Bᵀy ≥ 1, up to scale; None if there is no such y.

    Unlike a vertex from a linear program, the shortest y is unique, so it depends on neither the
    solver nor the order of the samples. Lawson and Hanson's reduction to non-negative least
    squares finds it.
    """
    system = np.vstack([rows, np.ones(rows.shape[1])])
    goal = np.append(np.zeros(len(rows)), 1.0)
    weights, residual = nnls(system, goal, maxiter=30 * max(system.shape))
    combination = rows.T @ (rows @ weights)
    return combination / combination.min() if residual > 1e-7 and combination.min() > 0 else None
