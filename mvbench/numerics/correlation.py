"""The correlation objective of deep CCA."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

#: A canonical correlation that is a smaller share of them all gets only part of its gradient.
SMALLEST_SHARE = 1e-6


def total_correlation(codes: Sequence[Tensor], ridge: float = 1e-4) -> Tensor:
    """The sum of the canonical correlations of a batch's codes, in float64.

    For V views it is summed over the pairs of views and divided by V − 1, so that it weighs the
    same against each view's other losses whatever V is.

    They are the singular values of T_vw = R_v⁻¹ Σ_vw R_w⁻ᵀ, for the Cholesky factors Σ = R Rᵀ.
    With P the polar factor of T, their sum is ⟨P, T⟩. Its gradient is P for T_vw, and −½ T Pᵀ for
    T_vv (Andrew et al., 2013). So no factorisation is differentiated, and dead or constant units
    do no harm. All pairs are computed together.
    """
    n_views, width = len(codes), max(view.shape[1] for view in codes)
    padded = [_widened(view, width) for view in codes]
    views = torch.stack(padded).double().mT
    centred = (views - views.mean(dim=2, keepdim=True)) / max(len(codes[0]) - 1, 1) ** 0.5
    with torch.no_grad():
        covariances = centred @ centred.mT
        variances = covariances.diagonal(dim1=1, dim2=2)
        # Beside large variances the ridge is lost in rounding; this share of them is not.
        variances += ridge + 1e-14 * variances.sum(dim=1, keepdim=True)
        roots = [torch.linalg.cholesky_ex(covariance).L for covariance in covariances]
    parts = zip(roots, centred, strict=True)
    white = torch.cat([torch.linalg.solve_triangular(r, x, upper=False) for r, x in parts])
    blocks = (white @ white.T).view(n_views, width, n_views, width).transpose(1, 2)
    with torch.no_grad():
        v, w = torch.triu_indices(n_views, n_views, 1, device=blocks.device)
        polar = torch.zeros_like(blocks)
        polar[v, w] = _polar_factors(blocks[v, w])
        polar = polar + polar.transpose(0, 1).mT
        value = (polar * blocks).sum()
        polar.diagonal().copy_(-(blocks @ polar.mT).sum(dim=1).permute(1, 2, 0))
    # Every pair stands twice among the blocks.
    return (value + (polar * (blocks - blocks.detach())).sum()) / (2 * (n_views - 1))


def _widened(codes: Tensor, width: int) -> Tensor:
    missing = width - codes.shape[1]
    return torch.nn.functional.pad(codes, (0, missing)) if missing else codes


def _polar_factors(matrices: Tensor) -> Tensor:
    """U Wᵀ for each U diag(s) Wᵀ, by Newton–Schulz iteration. An SVD would make the host wait."""
    norms = torch.linalg.matrix_norm(matrices, keepdim=True)
    matrices = matrices / norms.clamp(min=1e-300)
    for scale in _scales():
        gram = torch.bmm(matrices.mT, matrices)
        matrices = torch.baddbmm(matrices, matrices, gram, beta=1.5 * scale, alpha=-0.5 * scale**3)
    return matrices


def _scales() -> Iterator[float]:
    """Those that take singular values from [l, 1] to 1 in the fewest rounds: 18, not 40."""
    low = SMALLEST_SHARE
    while low < 1 - 1e-12:
        # The smallest and the largest then land on the same value.
        yield (scale := (3 / (1 + low + low**2)) ** 0.5)
        low = 1.5 * scale * low - 0.5 * (scale * low) ** 3
