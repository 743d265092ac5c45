"""Simple multiple kernel k-means."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.optimize import LinearConstraint, minimize

import mvbench
from mvbench.numerics.arrays import Array, like, products, to_host, unit_rows, zeros
from mvbench.numerics.parameters import Positive
from mvbench.numerics.scaling import view_kinds
from mvbench_methods.device_method import Kinds, ScalingMethod
from mvbench_methods.kernels import leading_vectors, standardise_kernel, view_kernel


def alignments(kernels: Array, weights: np.ndarray, count: int) -> tuple[Array, np.ndarray]:
    """H, the leading eigenvectors of Σ_v γ_v² K_v, and t_v = tr(Hᵀ K_v H)."""
    mixture = like(weights**2, kernels) @ kernels.reshape(len(kernels), -1)
    basis = leading_vectors(mixture.reshape(kernels.shape[1:]), count)
    return basis, to_host((kernels @ basis * basis).sum(axis=(1, 2)))


def kernel_weights(kernels: Array, count: int, tol: float) -> np.ndarray:
    """The γ on the simplex that minimises J = Σ_v γ_v² t_v, whose gradient is 2 γ_v t_v."""
    n_views, n_samples, _ = kernels.shape
    # A constant view's kernel is zero, and all the weight on it would make J zero.
    varied = np.array([bool(kernel.any()) for kernel in kernels])
    start = varied / max(varied.sum(), 1)
    if varied.sum() < 2:
        return start

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        # In these units J is at most 1 at the start.
        traces = alignments(kernels, weights, count)[1] * varied.sum() / n_samples
        return weights**2 @ traces, 2 * weights * traces

    bounds = [(0, int(free)) for free in varied]
    simplex = LinearConstraint(np.ones(n_views), 1, 1)
    return minimize(
        objective, start, method="SLSQP", jac=True, bounds=bounds, constraints=simplex, tol=tol
    ).x


@dataclass(eq=False, repr=False, kw_only=True)
class SimpleMKKM(ScalingMethod):
    """Kernel k-means on the mixture of the views' kernels that is hardest to cluster.

    min_γ max_H tr(Hᵀ (Σ_v γ_v² K_v) H), with γ on the simplex and H n × k and orthonormal.

    Each K_v is centred and has a unit diagonal. The answer is k-means on the unit rows of H.
    """

    name = "simplemkkm"
    citation = "Liu, SimpleMKKM: simple multiple kernel k-means, IEEE TPAMI, 2022"
    quick_params: ClassVar[dict[str, Any]] = {"tol": 1e-4}
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "kernel": ["gaussian", "cosine"],
        "width": [0.5, 1.0, 2.0],
    }

    kernel: Literal["gaussian", "cosine"] = "gaussian"
    #: Of a Gaussian kernel, in median distances.
    width: Positive = 1.0
    tol: Positive = 1e-9

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        kinds, n_samples = view_kinds(views, kinds), views[0].shape[0]
        kernels = zeros((len(views), n_samples, n_samples), self.placed(np.zeros(1)))
        for v, view in enumerate(self.scaled(views, kinds)):
            kernels[v] = self._kernel(self.placed(view.astype(float, copy=False)), kinds[v])
        self.view_weights_ = kernel_weights(kernels, self.n_clusters, self.tol)
        basis = alignments(kernels, self.view_weights_, self.n_clusters)[0]
        self.embeddings_ = [to_host(unit_rows(basis))]

    def _kernel(self, view: Array, kind: str) -> Array:
        if self.kernel == "gaussian" or kind == "kernel":
            return view_kernel(view, kind, self.width)
        directions = unit_rows(view)
        return standardise_kernel(products(directions, directions))

    def work(self, shape: mvbench.DataShape) -> float:
        # Ten eigenproblems of a hundred products each, which wait for memory.
        return shape.n_samples**2 * (sum(shape.view_dims) + 5000)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # A kernel per view, their mixture, and two working copies.
        return 8 * (len(shape.view_dims) + 3) * shape.n_samples**2
