"""Co-regularised spectral clustering, in its pairwise and centroid forms."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.stats import loguniform

import mvbench
from mvbench.numerics.arrays import Array, as_type, inner, like, namespace, to_host, unit_rows
from mvbench.numerics.parameters import CountOrZero, Weight
from mvbench.numerics.spectral import leading_eigenpairs, normalise_affinity
from mvbench.numerics.subspace_iteration import leading_subspace
from mvbench_methods.device_method import Kinds, ScalingMethod
from mvbench_methods.kernels import gaussian_kernel

#: Beyond this many samples the time goes into reading the kernels, which float32 halves.
DOUBLE_UP_TO = 400
#: The iteration converges faster with some vectors beyond those that are wanted.
SPARE_VECTORS = 6

#: A sweep updates each U_v, and gives the embeddings to cluster and the pairs that should agree.
Sweep = tuple[list[Array], Iterable[tuple[Array, Array]]]


def _times(kernel: Array, block: Array) -> Array:
    return as_type(kernel @ as_type(block, kernel.dtype), block.dtype)


def pulled(kernel: Array, pull: Array, start: Array) -> Array:
    """As many leading eigenvectors of kernel + pull pullᵀ as ``start`` has columns."""
    size, count = start.shape
    spare = np.random.RandomState(0).normal(size=(size, min(SPARE_VECTORS, size - count)))
    return leading_subspace(
        lambda block: _times(kernel, block) + pull @ (pull.T @ block),
        namespace(start).concat([start, like(spare, start)], axis=1),
        count,
        1e-6,
        bounds=(0.0, None),
        max_rounds=100,
    )[1][:, :count]


def centroid(embeddings: list[Array]) -> Array:
    """The leading eigenvectors of Σ_v U_v U_vᵀ, without forming it."""
    joined = namespace(embeddings[0]).concat(embeddings, axis=1)
    squares, axes = leading_eigenpairs(joined.T @ joined, embeddings[0].shape[1])
    return joined @ axes / squares**0.5


@dataclass(eq=False, repr=False, kw_only=True)
class CoregSpectral(ScalingMethod):
    """One spectral embedding U_v per view, each pulled towards the others or towards a centroid.

    pairwise:  max Σ_v tr(U_vᵀ L_v U_v) + λ Σ_{v<w} ‖U_vᵀ U_w‖²_F
    centroid:  max Σ_v tr(U_vᵀ L_v U_v) + λ Σ_v ‖U_vᵀ U*‖²_F

    L_v is a normalised Gaussian kernel, λ is ``coupling``, and every U has orthonormal columns.
    The answer is k-means on the unit rows of U*, or of the first view's U_v.
    """

    name = "coreg-spectral"
    citation = "Kumar, Rai and Daumé III, Co-regularized multi-view spectral clustering, NIPS 2011"
    precision = "float64, with large kernels in float32"
    quick_params: ClassVar[dict[str, Any]] = {"sweeps": 2}
    developed_on = ("bbcsport",)
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "variant": ["centroid", "pairwise"],
        "coupling": loguniform(0.005, 1),
    }

    variant: Literal["centroid", "pairwise"] = "centroid"
    coupling: Weight = 0.5
    sweeps: CountOrZero = 5

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        dtype = "float64" if views[0].shape[0] <= DOUBLE_UP_TO else "float32"
        kernels = [
            normalise_affinity(gaussian_kernel(self.placed(view), dtype=dtype))
            for view in self.scaled(views, kinds)
        ]
        double = namespace(kernels[0]).float64
        bases = [as_type(leading_eigenpairs(x, self.n_clusters)[1], double) for x in kernels]
        sweep = self._pairwise if self.variant == "pairwise" else self._centroid
        answers, objective = bases if self.variant == "pairwise" else [centroid(bases)], []
        for _ in range(self.sweeps):
            answers, pairs = sweep(kernels, bases)
            association = sum(inner(u, _times(k, u)) for k, u in zip(kernels, bases, strict=True))
            agreement = sum(float(((first.T @ second) ** 2).sum()) for first, second in pairs)
            objective.append(association + self.coupling * agreement)
        self.embeddings_, self.history_ = list(map(to_host, answers)), {"objective": objective}

    def finish(self) -> None:
        self.labels_, *others = (self.cluster(unit_rows(basis)) for basis in self.embeddings_)
        self.candidates_ = {f"view {v}": labels for v, labels in enumerate(others, start=2)}

    def _pairwise(self, kernels: list[Array], bases: list[Array]) -> Sweep:
        # The first view gives the answer, so it goes last and sees the newest of the others.
        for v in [*range(1, len(bases)), 0] if len(bases) > 1 else []:
            others = namespace(bases[v]).concat(bases[:v] + bases[v + 1 :], axis=1)
            bases[v] = pulled(kernels[v], self.coupling**0.5 * others, bases[v])
        return bases, combinations(bases, 2)

    def _centroid(self, kernels: list[Array], bases: list[Array]) -> Sweep:
        centre = centroid(bases)
        for v, kernel in enumerate(kernels):
            bases[v] = pulled(kernel, self.coupling**0.5 * centre, bases[v])
        return [centre], product(bases, [centre])

    def work(self, shape: mvbench.DataShape) -> float:
        products = 10 * (1 + self.sweeps) * (self.n_clusters + SPARE_VECTORS)
        return shape.n_samples**2 * sum(d + products for d in shape.view_dims)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # A kernel per view, and two working copies for the median or the dense solver.
        return 8 * (len(shape.view_dims) + 2) * shape.n_samples**2
