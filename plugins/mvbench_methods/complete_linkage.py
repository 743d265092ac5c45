"""Complete linkage on all columns: the single-view reference of the graph-view approach."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics.pairwise import euclidean_distances

import mvbench
from mvbench.numerics.kmeans import check_cluster_count
from mvbench.numerics.linkage import cut_by_order
from mvbench.numerics.parameters import Count
from mvbench.numerics.scaling import dense

#: With more columns than this, distances come faster from inner products.
NARROW = 1000


def side_by_side(views: list[mvbench.View]) -> mvbench.View:
    """The views as one table, which is sparse only if all of them are."""
    if all(map(sparse.issparse, views)):
        return sparse.hstack(views, format="csr", dtype=np.float64)
    return np.hstack([dense(view) for view in views])


def sample_distances(table: mvbench.View) -> np.ndarray:
    """Euclidean distances between the rows, in SciPy's condensed order."""
    if not sparse.issparse(table):
        if table.shape[1] <= NARROW:
            return pdist(np.ascontiguousarray(table))
        table = table - table[0]
    # Inner products are exact on counts, so a table of those breaks ties alike in every form.
    return squareform(euclidean_distances(table), checks=False)


def complete_linkage(distances: np.ndarray, n_clusters: int) -> np.ndarray:
    """Exactly ``n_clusters`` clusters, from condensed distances."""
    n_samples = int(np.sqrt(2 * len(distances))) + 1
    check_cluster_count(n_samples, n_clusters)
    if n_clusters == 1:
        return np.zeros(n_samples, dtype=np.int64)
    return cut_by_order(linkage(distances, "complete"), n_clusters)


@dataclass(eq=False, repr=False)
class CompleteLinkage(mvbench.StagedMethod):
    """Agglomerative clustering of the unscaled views, side by side, by their farthest pairs."""

    name = "complete-linkage"
    citation = "The reference in Saha, A graph based approach to multiview clustering, 2013"
    accepts_sparse = True

    n_clusters: Count = 8

    def prepare(self, views: list[mvbench.View]) -> None:
        self.labels_ = complete_linkage(sample_distances(side_by_side(views)), self.n_clusters)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # Sparse views take the most: their distances pass through a square matrix.
        return 20 * shape.n_samples**2 + 8 * shape.n_samples * sum(shape.view_dims)
