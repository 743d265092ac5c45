"""Robust continuous clustering."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import LinearOperator, cg, splu
from scipy.stats import loguniform

import mvbench
from mvbench.numerics.parameters import Count, Positive, Weight
from mvbench.numerics.spectral import laplacian_norm
from mvbench_methods.device_method import DeviceMethod, Kinds
from mvbench_methods.rcc.graph import (
    SCALING_DEVELOPED_ON,
    Graph,
    Scales,
    Scaling,
    concatenate,
    duplicate_length,
)

#: The most iterations that are spent at one value of μ.
STAGE_LENGTH = 4
#: The factors of a neighbour graph fill in, so beyond this size conjugate gradients are cheaper.
DIRECT_LIMIT = 5000


@dataclass(eq=False, repr=False, kw_only=True)
class RCC(DeviceMethod):
    """Each sample's representative moves towards its neighbours' until clusters coalesce.

    min_U ½‖X − U‖² + (λ/2) Σ_(p,q) w_pq ρ_μ(‖u_p − u_q‖²),  ρ_μ(s) = μs / (μ + s)

    X is the views side by side. The clusters are the components of the edges that end up short,
    so the method chooses their number.
    """

    name = "rcc"
    citation = "Shah and Koltun, Robust continuous clustering, PNAS 114, 2017"
    developed_on = SCALING_DEVELOPED_ON
    search_space: ClassVar[dict[str, Any]] = {
        "scaling": ["variance"],
        "n_components": [100],
        "n_neighbors": [5, 10, 15, 20, 30],
        "threshold_factor": loguniform(0.3, 2),
    }

    scaling: Scaling = "balanced"
    n_components: Count | None = 50
    n_neighbors: Count = 10
    max_iter: Count = 100
    #: μ is lowered early when the objective changes by less than this.
    tol: Weight = 0.1
    solver: Literal["auto", "direct", "iterative"] = "auto"
    #: A factor on ε, the length below which an edge joins its ends.
    threshold_factor: Positive = 1.0

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        points = concatenate(views, self.scaling, self.n_components, kinds, self.device_)
        self.graph_ = Graph.of(self.placed(points), self.n_neighbors)
        lengths = self.graph_.lengths(points)
        distinct = lengths >= duplicate_length(points.shape[1])
        self.scales_ = Scales.of(lengths[distinct], len(lengths))
        if points.shape[1] > len(points):
            # A rotation changes no distance, and leaves n columns to solve for.
            points = linalg.qr(points.T, mode="r")[0][: len(points)].T

        moved = self._coalesce(points)
        self.embeddings_ = [moved]
        threshold = self.threshold_factor * self.scales_.epsilon
        self.labels_ = self.graph_.components(self.graph_.lengths(moved) < threshold)
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.n_iter_ = len(self.history_["objective"])

    def _coalesce(self, points: np.ndarray) -> np.ndarray:
        """Alternate between the edges' strengths l and U, while μ falls."""
        graph, mu, delta = self.graph_, self.scales_.mu, self.scales_.delta
        data_norm = float(linalg.norm(points, 2))
        self.initial_balance_ = balance = data_norm / laplacian_norm(graph.affinity())
        self.history_: dict[str, list[float]] = {"objective": []}
        moved, previous, age = points, 0.0, 0
        for _ in range(self.max_iter):
            squares = graph.lengths(moved) ** 2
            strengths = (mu / (mu + squares)) ** 2
            # At these strengths, l·s + μ(√l − 1)² equals ρ_μ(s).
            penalty = graph.weights @ (mu * squares / (mu + squares))
            objective = float(np.square(points - moved).sum() + balance * penalty) / 2
            self.history_["objective"].append(objective)

            affinity = graph.affinity(strengths)
            system = sparse.identity(len(points)) + balance * laplacian(affinity)
            moved = self._solve(sparse.csc_matrix(system), points, moved)
            age += 1
            if abs(objective - previous) < self.tol or age == STAGE_LENGTH:
                if mu < delta and age < STAGE_LENGTH:
                    break
                mu = max(mu, delta) / 2
                balance, age = data_norm / laplacian_norm(affinity), 0
            previous = objective
        return moved

    def _solve(self, system: sparse.csc_matrix, goal: np.ndarray, start: np.ndarray) -> np.ndarray:
        if self.solver == "direct" or (self.solver == "auto" and len(goal) <= DIRECT_LIMIT):
            # The matrix is positive definite: without pivoting, a symmetric ordering stays sparse.
            factors = splu(
                system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
            )
            return np.ascontiguousarray(factors.solve(goal))
        # All columns form one system with the same spectrum, so each step is one sparse product.
        operator = LinearOperator(
            (goal.size, goal.size), lambda u: (system @ u.reshape(goal.shape)).ravel(), dtype=float
        )
        jacobi = sparse.diags(np.repeat(1 / system.diagonal(), goal.shape[1]))
        solution, _ = cg(operator, goal.ravel(), start.ravel(), rtol=1e-6, M=jacobi)
        return solution.reshape(goal.shape)
