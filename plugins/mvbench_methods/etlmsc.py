"""Essential tensor learning for multi-view spectral clustering."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.stats import loguniform

import mvbench
from mvbench.numerics.arrays import Array, inner, like, namespace, to_host, unit_rows
from mvbench.numerics.parameters import Count, Positive
from mvbench.numerics.spectral import eigenpairs
from mvbench_methods.device_method import KMeansMethod
from mvbench_methods.kernels import gaussian_kernel

FIRST_STEP, LAST_STEP = 0.01, 1e11
WALK_STEPS = 1000


def shrunk(slices: Array, amount: float) -> Array:
    """Each of a stack of wide matrices A, with its singular values less ``amount``, or 0."""
    squares, axes = eigenpairs(slices @ slices.conj().swapaxes(1, 2))
    kept = 1 - amount / squares.clip(min=amount**2) ** 0.5
    return (axes * kept[:, None]) @ axes.conj().swapaxes(1, 2) @ slices


def column_squares(spectrum: Array) -> Array:
    """‖T[:, :, j]‖² for each j, by Parseval's theorem, from the real FFT of an n × V × n T."""
    xp, size = namespace(spectrum), spectrum.shape[2]
    parts = spectrum.view(xp.float64)
    # Each frequency stands for its mirror image too, unless it is its own.
    counts = like(np.where(2 * np.arange(len(spectrum)) % size, 2.0, 1.0), spectrum)
    return (counts @ xp.einsum("fvj,fvj->fj", parts, parts)).reshape(size, 2).sum(axis=1) / size


def _is_within(spectrum: Array, tol: float) -> bool:
    """Whether all entries of the tensor are. Their mean square can say no without an FFT."""
    xp, (_, n_views, size) = namespace(spectrum), spectrum.shape
    parts = spectrum.view(xp.float64)
    if inner(parts, parts) > n_views * size**3 * tol**2:
        return False
    return bool(abs(xp.fft.irfft(spectrum, n=size, axis=0)).max() < tol)


def essential_tensor(
    tensor: Array, weight: float, tol: float, max_rounds: int
) -> tuple[Array, int]:
    """The low-rank part Z of an n × V × n tensor P = Z + E, by ADMM, and the number of rounds.

    Both proximal steps commute with the FFT along the first axis, so it is taken only once.
    E and Y / μ are shares of the columns of R = P − Z + Y / μ, so only R and Z are held.
    """
    xp = namespace(tensor)
    target = xp.fft.rfft(tensor, axis=0)
    target = target.reshape(-1).reshape(target.shape)  # torch lays it out by the FFT's axis.
    low_rank = rest = xp.zeros_like(target)
    error_share = multiplier_share = like(np.zeros(len(tensor)), tensor)
    step, rounds, settled = FIRST_STEP, 0, False
    while rounds < max_rounds and not settled:
        new_low_rank = shrunk(rest * (multiplier_share - error_share) + target, 1 / step)
        multiplier = rest * multiplier_share
        new_rest = multiplier + target - new_low_rank
        new_share = 1 - weight / (step * column_squares(new_rest) ** 0.5).clip(min=weight)
        settled = (
            # The multiplier's change is the residual.
            _is_within(new_rest * (1 - new_share) - multiplier, tol)
            and _is_within(new_low_rank - low_rank, tol)
            and _is_within(new_rest * new_share - rest * error_share, tol)
        )
        growth = min(2, LAST_STEP / step)
        low_rank, rest, error_share = new_low_rank, new_rest, new_share
        multiplier_share, step, rounds = (1 - new_share) / growth, step * growth, rounds + 1
    return xp.fft.irfft(low_rank, n=len(tensor), axis=0), rounds


def markov_embedding(transitions: Array, count: int) -> Array:
    """The eigenvectors, of largest absolute eigenvalue, of the symmetric part of Π^½ S Π^(−½)."""
    xp, size = namespace(transitions), len(transitions)
    stationary = like(np.full(size, 1 / size), transitions)
    for _ in range(WALK_STEPS):
        stationary, previous = stationary @ transitions, stationary
        stationary /= float(stationary.sum()) or 1.0
        if abs(stationary - previous).sum() < 1e-13:
            break
    # Nothing keeps the low-rank part, and so this vector, positive.
    roots = stationary.clip(min=1e-8 / size) ** 0.5
    balanced = roots[:, None] * transitions / roots
    values, vectors = eigenpairs(balanced + balanced.T)
    leading = xp.argsort(-abs(values))[:count]
    return vectors[:, leading] * (abs(values[leading]) > 1e-12 * abs(values).max())


@dataclass(eq=False, repr=False, kw_only=True)
class ETLMSC(KMeansMethod):
    """Spectral clustering on the low-rank part of the views' stacked transition matrices.

    min ‖Z‖_TNN + λ Σ_j ‖E[:, j, :]‖_F, with P = Z + E and λ = ``error_weight`` / √n.

    P[:, :, v] is view v's Gaussian kernel with rows that sum to 1. The tensor nuclear norm takes
    an FFT along the samples, so their order is part of the input.
    """

    name = "etlmsc"
    citation = (
        "Wu, Lin and Zha, Essential tensor learning for multi-view spectral clustering, "
        "IEEE TIP 28(12), 2019"
    )
    min_samples = 3
    order_dependent = True
    quick_params: ClassVar[dict[str, Any]] = {"tol": 1e-4}
    developed_on = ("3sources", "bbcsport", "msrc-v1")
    search_space: ClassVar[dict[str, Any]] = {
        "error_weight": loguniform(0.25, 3),
        "width": [0.5, 1.0, 2.0],
    }

    error_weight: Positive = 1.5
    #: Of the kernels, in median distances.
    width: Positive = 1.0
    tol: Positive = 1e-6
    max_rounds: Count = 200

    def prepare(self, views: list[mvbench.View]) -> None:
        kernels = [gaussian_kernel(self.placed(view), self.width) for view in views]
        tensor = namespace(kernels[0]).stack(kernels, axis=1)
        tensor /= tensor.sum(axis=2, keepdims=True)
        weight = self.error_weight / len(tensor) ** 0.5
        tensor, self.n_rounds_ = essential_tensor(tensor, weight, self.tol, self.max_rounds)
        embedding = markov_embedding(tensor.sum(axis=1), self.n_clusters)
        self.embeddings_ = [to_host(unit_rows(embedding))]

    def work(self, shape: mvbench.DataShape) -> float:
        # Twenty rounds whose passes over the tensor wait for memory, and one decomposition.
        n = shape.n_samples
        return n**2 * (sum(d + 4000 for d in shape.view_dims) + 3 * n)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # The kernels, the tensor, six spectra of its size, and three in the stopping test.
        return 8 * 11 * len(shape.view_dims) * shape.n_samples**2
