"""The ADMM solver of multi-view low-rank sparse subspace clustering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from mvbench.numerics.arrays import Array, as_type, fill_diagonal, namespace, products, zeros
from mvbench.numerics.spectral import eigenpairs

PENALTY_GROWTH = 1.5
LARGEST_PENALTY = 1e6

#: What each view's coefficients are pulled towards: the other views', their mean, or the running
#: sum that the authors' release has in place of the mean.
Agreement: TypeAlias = Literal["pairwise", "mean", "released"]


@dataclass(frozen=True)
class Settings:
    """The weights of the objective, and the solver's schedule."""

    #: μ in the first iteration.
    penalty: float
    #: λ₁; the weight of sparsity is λ₂ = 1 − λ₁.
    rank_weight: float
    #: λ₃.
    agreement_weight: float
    tol: float
    max_iter: int


@dataclass(frozen=True)
class Gram:
    """K = F Fᵀ, where the columns of F are orthogonal and their squared norms are ``values``."""

    factor: Array
    values: Array

    def scaled(self, length: float) -> "Gram":
        """The Gram matrix of the same samples, scaled to this root mean square length."""
        ratio = length**2 / (float(self.values.sum()) / len(self.factor) or 1.0)
        return Gram(self.factor * ratio**0.5, self.values * ratio)


def decomposed(matrix: Array) -> Gram:
    values, vectors = eigenpairs(matrix)
    values = values.clip(min=0)
    return Gram(vectors * values**0.5, values)


def linear_gram(points: Array) -> Gram:
    """Inner products. F has min(n, d) columns, so a narrow view is cheap in every iteration."""
    if points.shape[1] >= points.shape[0]:
        return decomposed(products(points, points))
    values, axes = eigenpairs(products(points.T, points.T))
    return Gram(points @ axes, values.clip(min=0))


def shrink_singular_values(matrix: Array, threshold: float, dtype: str = "float64") -> Array:
    """U max(s − τ, 0) Wᵀ, as M − M W min(τ/s, 1) Wᵀ from MᵀM, which is faster than an SVD.

    Only the part that is subtracted, whose norm is at most τ, is computed in ``dtype``.
    """
    if not threshold:
        return matrix
    xp = namespace(matrix)
    work = as_type(matrix, getattr(xp, dtype))
    squares, vectors = eigenpairs(work.T @ work)
    rounding = float(xp.finfo(work.dtype).eps * squares[0])
    vectors *= (threshold**2 / squares.clip(min=max(threshold**2, rounding))) ** 0.25
    return matrix - work @ (vectors @ vectors.T)


class _ViewState:
    """One view's coefficients A, their three copies, and a multiplier for each A = copy."""

    def __init__(self, gram: Gram, exact: bool, dtype: str) -> None:
        self.gram, self.exact, self.dtype, self.started = gram, exact, dtype, False
        size = len(gram.factor)
        self.fit, *self.multipliers = (zeros((size, size), gram.factor) for _ in range(4))
        self.low_rank, self.sparse, self.agreed = self.fit, self.fit, self.fit
        # The multiplier of X = XA, in the coordinates of F.
        self.data_multiplier: Array = 0.0

    def step(self, mu: float, settings: Settings, target: Array, n_targets: int) -> float:
        """Update everything once, and return the residual. ``target`` sums ``n_targets`` terms."""
        y_low_rank, y_sparse, y_agreed = self.multipliers
        fit = self._fit_data(mu) if self.started else self._first_fit(mu)
        gaps = [abs(fit - self.fit).max()]
        self.fit = fit

        self.sparse, threshold = fit + y_sparse / mu, (1 - settings.rank_weight) / mu
        self.sparse -= self.sparse.clip(-threshold, threshold)
        fill_diagonal(self.sparse, 0)
        threshold = settings.rank_weight / mu
        if self.started:
            self.low_rank = shrink_singular_values(fit + y_low_rank / mu, threshold, self.dtype)
        else:
            # The first A has K's eigenvectors, so its singular values are known.
            self.low_rank, self.started = self._first_fit(mu, threshold), True
        pull = 2 * settings.agreement_weight
        self.agreed = (y_agreed + mu * fit + pull * target) / (pull * n_targets + mu)

        copies = (self.low_rank, self.sparse, self.agreed)
        for copy, multiplier in zip(copies, self.multipliers, strict=True):
            gap = fit - copy
            gaps.append(abs(gap).max())
            multiplier += mu * gap
        if self.exact:
            self.data_multiplier += mu * (self.gram.factor.T - self.gram.factor.T @ fit)
        return float(max(gaps))

    def _first_fit(self, mu: float, threshold: float = 0.0) -> Array:
        """A from P = 0, with its singular values κ / (κ + 3μ) less ``threshold``."""
        values = self.gram.values
        gains = 1 / (values + (3 if self.exact else 3 * mu)) - threshold / values.clip(min=1e-300)
        root = self.gram.factor * gains.clip(min=0) ** 0.5
        return root @ root.T

    def _fit_data(self, mu: float) -> Array:
        """A = (K + 3μI)⁻¹(K + 3μP) = P + F (κ + 3μ)⁻¹ Fᵀ(I − P), for the copies' consensus P."""
        y_low_rank, y_sparse, y_agreed = self.multipliers
        pushes = (y_low_rank + y_sparse + y_agreed) / mu
        prior = (self.low_rank + self.sparse + self.agreed - pushes) / 3
        basis = self.gram.factor.T
        error = basis - basis @ prior + self.data_multiplier / mu
        error /= (self.gram.values + (3 if self.exact else 3 * mu))[:, None]
        return prior + self.gram.factor @ error


def solve(
    grams: Sequence[Gram], settings: Settings, agreement: Agreement, exact: bool, dtype: str
) -> tuple[Array, list[float]]:
    """The views' joint coefficients, and the largest violation or change in each iteration.

    ``dtype`` is that of the low-rank step's decomposition.
    """
    states = [_ViewState(gram, exact, dtype) for gram in grams]
    n_views, mu, joint = len(states), settings.penalty, states[0].fit
    kept = 1 / (n_views * settings.agreement_weight) if agreement == "released" else 0
    residuals: list[float] = []
    for _ in range(settings.max_iter):
        gaps = [
            state.step(mu, settings, n_views * joint - state.sparse, n_views - 1)
            if agreement == "pairwise"
            else state.step(mu, settings, joint, 1)
            for state in states
        ]
        joint = kept * joint + sum(state.sparse for state in states) / n_views
        residuals.append(max(gaps))
        if residuals[-1] <= settings.tol:
            break
        mu = min(PENALTY_GROWTH * mu, LARGEST_PENALTY)
    return joint, residuals
