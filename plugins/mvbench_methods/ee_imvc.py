"""Efficient and effective incomplete multi-view clustering, in its regularised form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

import mvbench
from mvbench.data import Kind, mostly_zero, take_rows
from mvbench.numerics.arrays import Array, inner, like, namespace, to_host, unit_rows, zeros
from mvbench.numerics.kmeans import kmeans_starts
from mvbench.numerics.parameters import Count, Positive, Switch, Weight
from mvbench.numerics.scaling import view_kinds
from mvbench_methods.device_method import Kinds, ScalingMethod
from mvbench_methods.kernels import add_among, leading_vectors, view_kernel
from mvbench_methods.procrustes import polar

#: The values of λ that the authors score with labels.
PRIOR_WEIGHTS = tuple(2.0**power for power in range(-15, 16, 3))
GRID_STARTS = 10
TOLERANCE = 1e-4


def consensus(
    observed: list[Array], present: np.ndarray, pull: Array, max_rounds: int
) -> tuple[Array, list[float]]:
    """H, and the objective in each round. ``observed`` has each H_v, and ``pull`` is λH₀."""
    bases = [namespace(pull).asarray(basis, copy=True) for basis in observed]
    missing = [like(np.flatnonzero(~has), pull) for has in present.T]
    mixture = sum(bases) / len(bases) ** 0.5 + pull
    objective: list[float] = []
    for _ in range(max_rounds):
        shared, aligned = polar(mixture), []
        for basis, rows in zip(bases, missing, strict=True):
            rotation = polar(basis.T @ shared)
            if len(rows):
                basis[rows] = polar(shared[rows] @ rotation.T)
            aligned.append(basis @ rotation)
        traces = np.array([inner(shared, basis) for basis in aligned])
        weights = (traces / (np.linalg.norm(traces) or 1)).tolist()
        mixture = sum(weight * basis for weight, basis in zip(weights, aligned, strict=True)) + pull
        objective.append(inner(shared, mixture))
        if len(objective) > 2 and objective[-1] - objective[-2] <= TOLERANCE * objective[-1]:
            break
    return shared, objective


@dataclass(eq=False, repr=False, kw_only=True)
class EEIMVC(ScalingMethod):
    """Aligns the views' kernel embeddings H_v with a consensus H, and imputes their missing rows.

    max tr(Hᵀ (Σ_v β_v H_v W_v + λ H₀)), with β ≥ 0 and ‖β‖₂ = 1.

    H, each W_v and the missing block of each H_v are orthonormal. The prior H₀ embeds the sum of
    the kernels, and λ is ``prior_weight``. The answer is k-means on the unit rows of H.
    """

    name = "ee-imvc"
    citation = (
        "Liu et al., Efficient and effective regularized incomplete multi-view clustering, "
        "IEEE TPAMI 43(8), 2021"
    )
    precision = "float64, with kernels in float32"
    quick_params: ClassVar[dict[str, Any]] = {"n_init": 10, "offer_grid": False}
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "offer_grid": [False],
        "prior_weight": [0.0, 0.125, 1.0, 8.0],
        "width": [0.5, 1.0, 2.0],
    }

    prior_weight: Weight = 1.0
    #: Of the kernels, in median distances.
    width: Positive = 1.0
    max_rounds: Count = 101
    n_init: Count = 50
    #: Whether the authors' grid of λ, and the other k-means starts, are offered to the oracle.
    offer_grid: Switch = True

    def prepare(
        self, views: list[mvbench.View], present: np.ndarray | None = None, kinds: Kinds = None
    ) -> None:
        mask = np.ones((views[0].shape[0], len(views)), bool) if present is None else present
        bases, prior = self._embed(views, mask, view_kinds(views, kinds, present))

        def solve(weight: float) -> tuple[Array, list[float]]:
            shared, objective = consensus(bases, mask, weight * prior, self.max_rounds)
            return unit_rows(shared), objective

        embedding, objective = solve(self.prior_weight)
        self.embeddings_, self.history_ = [to_host(embedding)], {"objective": objective}
        others = [x for x in PRIOR_WEIGHTS if self.offer_grid and x != self.prior_weight]
        self._grid = {f"prior weight {weight:g}": solve(weight)[0] for weight in others}

    def _embed(
        self, views: list[mvbench.View], present: np.ndarray, kinds: Sequence[Kind]
    ) -> tuple[list[Array], Array]:
        """Each H_v, with zeros in its missing rows, and H₀."""
        bases = [self.placed(np.zeros((len(present), self.n_clusters))) for _ in views]
        total = zeros((len(present), len(present)), bases[0], namespace(bases[0]).float32)
        for view, kind, basis, has in zip(views, kinds, bases, present.T, strict=True):
            rows = np.flatnonzero(has)
            seen = take_rows(view, kind, rows)
            seen = sparse.csr_matrix(seen) if mostly_zero(seen) else seen
            table = self.placed(*self.scaled([seen], [kind]))
            kernel = view_kernel(table, kind, self.width, "float32")
            add_among(total, has, kernel)
            basis[like(rows, basis)] = leading_vectors(kernel, self.n_clusters)
        return bases, leading_vectors(total, self.n_clusters)

    def finish(self) -> None:
        points = self.placed(self.embeddings_[0])
        starts = kmeans_starts(points, self.n_clusters, self.random_state, self.n_init)
        self.labels_ = starts.labels[starts.best]
        self.candidates_ = {name: self.cluster(x, GRID_STARTS) for name, x in self._grid.items()}
        if self.offer_grid:
            others = [i for i in np.argsort(starts.inertias, kind="stable") if i != starts.best]
            self.candidates_ |= {f"start {n}": starts.labels[i] for n, i in enumerate(others, 2)}

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # The sum of the kernels, two kernels while one replaces the other, and working copies.
        kernels = 4 * 5 * shape.n_samples**2
        # The views' embeddings, those of the grid, and the arrays of the k-means starts.
        columns = (3 * len(shape.view_dims) + 15) * (shape.n_classes or 1) + 20 * self.n_init
        return kernels + 8 * shape.n_samples * columns
