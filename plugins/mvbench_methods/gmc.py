"""Graph-based multi-view clustering: a fused graph whose components are the clusters."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import norm
from sklearn.preprocessing import normalize

import mvbench
from mvbench.numerics.arrays import Array, place, row_squares, to_host
from mvbench.numerics.graphs import neighbour_matrix
from mvbench.numerics.neighbour_search import nearest_neighbours
from mvbench.numerics.parameters import Count, Positive, Switch
from mvbench.numerics.scaling import dense
from mvbench.numerics.spectral import leading_eigenpairs
from mvbench_methods.device_method import KMeansMethod


def standardise_rows(view: Array) -> Array:
    """Z-score each sample. Of fewer than 3 features that would keep a sign at most."""
    if view.shape[1] < 3:
        return view
    # Shifting by a member first makes a constant row exactly zero.
    centred = view - view[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    deviations = (row_squares(centred)[:, None] / (view.shape[1] - 1)) ** 0.5
    return centred / (deviations + (deviations == 0))


def project_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Project the stored entries of each row, of which it needs one, onto the simplex."""
    lengths = np.diff(matrix.indptr)
    stored = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full(stored.shape, -np.inf)
    padded[stored] = matrix.data
    # The projection ignores a shift, and a large one would swallow the 1 below.
    padded -= padded.max(axis=1, keepdims=True)
    sums = np.cumsum(-np.sort(-padded, axis=1), axis=1)
    threshold = ((sums - 1) / np.arange(1, stored.shape[1] + 1)).max(axis=1, keepdims=True)
    projected = matrix.copy()
    projected.data = np.maximum(padded - threshold, 0)[stored]
    projected.eliminate_zeros()
    return projected


class Neighbourhoods:
    """Each sample's p + 1 nearest others in one view. The last only sets the scale of the rest."""

    def __init__(self, view: Array, n_neighbors: int) -> None:
        columns, distances = map(to_host, nearest_neighbours(view, n_neighbors + 1))
        # SciPy cannot index by an array that borrows a tensor's memory.
        self.columns, self.costs = columns.copy(), distances**2
        self.rows = np.indices(self.columns.shape)[0]
        self.rounding = 1e-12 * (to_host(row_squares(view))[:, None] + self.costs[:, -1:])

    def graph(self, pull: sparse.csr_matrix | None = None) -> sparse.csr_matrix:
        """s_ij = (e_i,p+1 − e_ij)₊ / Σ_h (e_i,p+1 − e_ih), where e_ij = ‖x_i − x_j‖² − pull_ij.

        A row whose neighbours all tie says nothing about them, and stays empty.
        """
        costs = self.costs if pull is None else self.costs - dense(pull[self.rows, self.columns])
        margins = costs[:, -1:] - costs
        margins[abs(margins) <= self.rounding] = 0
        totals = margins.sum(axis=1, keepdims=True)
        return self.matrix(np.maximum(margins, 0) / np.where(totals > 0, totals, np.inf))

    def matrix(self, weights: np.ndarray) -> sparse.csr_matrix:
        graph = neighbour_matrix(self.columns, weights).sorted_indices()
        graph.eliminate_zeros()
        return graph


def mean_graph(graphs: list[sparse.csr_matrix], spare: sparse.csr_matrix) -> sparse.csr_matrix:
    """The views' mean; a row that is empty in all of them, as among duplicates, is ``spare``'s."""
    mean = sparse.csr_matrix(sum(graphs) / len(graphs))
    return mean + sparse.diags((mean.getnnz(axis=1) == 0).astype(float)) @ spare


def fuse(
    mean: sparse.csr_matrix, weights: np.ndarray, embedding: np.ndarray, penalty: float
) -> sparse.csr_matrix:
    """Row i minimises Σ_v ‖u − s_i^v + λ d_i / (2 V w_v)‖² on the simplex over its neighbours.

    ``mean`` is the mean of the graphs s^v, and d_ij = ‖f_i − f_j‖² for the rows of the embedding.
    """
    rows = np.repeat(np.arange(mean.shape[0]), np.diff(mean.indptr))
    lengths = sum((axis[rows] - axis[mean.indices]) ** 2 for axis in embedding.T)
    target = mean.copy()
    target.data -= penalty * np.mean(1 / weights) / (2 * len(weights)) * lengths
    return project_rows(target)


def laplacian_embedding(graph: sparse.csr_matrix, count: int, device: str = "cpu") -> np.ndarray:
    """The eigenvectors of the ``count`` smallest eigenvalues of the symmetrised Laplacian."""
    # Lanczos measures its error relative to the eigenvalue, so those near 0 are moved to 1.
    shifted = sparse.identity(graph.shape[0]) - laplacian((graph + graph.T) / 2)
    return to_host(leading_eigenpairs(place(shifted, device), count)[1])


@dataclass(eq=False, repr=False, kw_only=True)
class GMC(KMeansMethod):
    """Learns a graph S_v per view, weights w_v, and a fused graph U with k connected components.

    min Σ_v [Σ_ij ‖x_i^v − x_j^v‖² s_ij^v + β Σ_i ‖s_i^v‖² + w_v ‖U − S_v‖²_F] + 2λ tr(Fᵀ L_U F)

    Rows of the graphs lie on the simplex, F is n × k and orthonormal, and β is whatever gives each
    row ``n_neighbors`` entries. λ starts at ``penalty``, and is doubled or halved until U has k
    components. If it never has, ``converged_`` is false and the answer is k-means on F.
    """

    name = "gmc"
    citation = "Wang, Yang and Liu, GMC: graph-based multi-view clustering, IEEE TKDE 32(6), 2020"
    accepts_sparse = False
    min_samples = 3
    search_space: ClassVar[dict[str, Any]] = {
        "standardise": [True, False],
        "n_neighbors": [5, 10, 15, 20, 30],
    }

    n_neighbors: Count = 15
    penalty: Positive = 1.0
    max_rounds: Count = 20
    standardise: Switch = True

    def prepare(self, views: list[mvbench.View]) -> None:
        tables = (self.placed(dense(view)) for view in views)
        tables = (standardise_rows(table) if self.standardise else table for table in tables)
        near = [Neighbourhoods(table, min(self.n_neighbors, len(table) - 2)) for table in tables]
        spare = normalize(sum(view.matrix(np.ones(view.costs.shape)) for view in near), "l1")

        fused = normalize(mean_graph([view.graph() for view in near], spare), "l1")
        embedding = laplacian_embedding(fused, self.n_clusters, self.device_)
        weights, penalty = np.full(len(views), 1 / len(views)), self.penalty
        self.history_: dict[str, list[float]] = {"penalty": [], "components": []}
        for _ in range(self.max_rounds):
            graphs = [view.graph(2 * w * fused) for view, w in zip(near, weights, strict=True)]
            weights = np.array([0.5 / max(norm(fused - graph), 1e-8) for graph in graphs])
            fused = fuse(mean_graph(graphs, spare), weights, embedding, penalty)
            found, components = connected_components(fused, directed=False)
            self.history_["penalty"].append(penalty)
            self.history_["components"].append(found)
            if found > self.n_clusters:
                # Any k of the components would do as eigenvectors, so the last ones are kept.
                penalty /= 2
                continue
            embedding = laplacian_embedding(fused, self.n_clusters, self.device_)
            if found == self.n_clusters:
                break
            penalty *= 2

        self.graph_, self.view_weights_, self.embeddings_ = fused, weights, [embedding]
        self.converged_, self._components = found == self.n_clusters, components

    def finish(self) -> None:
        self.labels_ = self._components if self.converged_ else self.cluster(self.embeddings_[0])
