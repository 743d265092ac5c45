"""An estimate, without labels, of the share of a view's edges that join samples of one class."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.data import MultiViewData
from mvbench.numerics.components import principal_components
from mvbench.numerics.graphs import neighbour_affinity, view_graphs
from mvbench.numerics.kmeans import kmeans
from mvbench.numerics.scaling import scale_view
from mvbench.numerics.spectral import leading_eigenpairs, normalise_affinity

#: Larger data is judged by a random sample of this many rows, whose graphs are somewhat worse.
MAX_ROWS = 5000
#: Below this, a 10-neighbour graph is too close to complete to say anything.
MIN_ROWS = 30
RESOLUTIONS = 6


def estimate_graph_quality(data: MultiViewData) -> list[float | None]:
    """For each view, the share of its edges that stay inside the clusters of all views together.

    The number of classes is not known either, so the share is averaged over spectral clusterings
    into 2 to √n clusters. A lone view, which would be its own judge, gets None.
    """
    if len(data.views) < 2 or data.n_samples < MIN_ROWS:
        return [None] * len(data.views)
    # Shuffled, because ties are settled by position and files are often sorted by class.
    rows = np.random.RandomState(0).permutation(data.n_samples)[:MAX_ROWS]
    data = data.take(rows)
    # Squares of the very largest numbers would overflow.
    views = [view / max(abs(view).max() / 1e50, 1) for view in data.views]
    joint = sparse.csr_matrix((len(rows), len(rows)))
    for view, kind, has in zip(views, data.kinds, data.mask.T, strict=True):
        if has.sum() > 1:
            graph = neighbour_affinity(principal_components(scale_view(view[has], kind)))
            put_back = sparse.identity(len(rows), format="csc")[:, has]
            joint += put_back @ normalise_affinity(graph) @ put_back.T
    vectors = leading_eigenpairs(joint, int(np.sqrt(len(rows))))[1]
    counts = np.unique(np.geomspace(2, vectors.shape[1], RESOLUTIONS).round().astype(int))
    clusters = np.array([kmeans(normalize(vectors[:, :k]), k, 0, n_init=2) for k in counts])
    return [
        float(np.mean(clusters[:, edges[:, 0]] == clusters[:, edges[:, 1]])) if len(edges) else None
        for edges in view_graphs(views, data.mask)
    ]
