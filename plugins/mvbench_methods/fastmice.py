"""Fast multi-view clustering via ensembles."""

from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder, normalize
from sklearn.utils import check_random_state

import mvbench
from mvbench.numerics.anchors import kmeans_anchors
from mvbench.numerics.arrays import Array, place, to_host, unit_rows
from mvbench.numerics.graphs import neighbour_matrix
from mvbench.numerics.kmeans import kmeans
from mvbench.numerics.neighbour_search import nearest_neighbours
from mvbench.numerics.parameters import Count, Share
from mvbench.numerics.scaling import LIKE_TEXT, dense, view_kinds
from mvbench.numerics.spectral import leading_eigenpairs
from mvbench_methods.device_method import Kinds, ScalingMethod

#: Anchors are the centres of a random sample this many times their number, after a few steps.
SAMPLES_PER_ANCHOR = 10
ANCHOR_STEPS = 5


def anchor_graph(
    points: Array, anchors: Array, n_neighbors: int, cosine: bool
) -> sparse.csr_matrix:
    """Each sample's weights on its nearest anchors, scaled to unit length.

    A weight is the cosine, or a Gaussian of the distance whose width is the mean such distance.
    """
    metric = "cosine" if cosine else "euclidean"
    nearest, found = nearest_neighbours(points, n_neighbors, metric, among=anchors)
    distances = to_host(found)
    if cosine:
        weights = np.where(distances < 1 - 1e-12, 1 - distances, 0)
    else:
        exponents = (distances / (distances.mean() or 1.0)) ** 2 / 2
        # Relative to the nearest anchor, so that an outlier's weights do not all underflow.
        weights = np.exp(exponents[:, :1] - exponents)
    graph = neighbour_matrix(nearest, normalize(weights), len(anchors))
    graph.eliminate_zeros()
    return graph


def transfer_cut(graph: sparse.csr_matrix, count: int, device: str = "cpu") -> Array:
    """The spectral embedding, in unit rows, of the samples of a bipartite graph B.

    The eigenproblem is solved on the small side, for the graph Bᵀ D⁻¹ B, and B carries its
    solution over to the samples.
    """
    by_row, by_column = (np.ravel(graph.sum(axis=axis)) for axis in (1, 0))
    used = np.flatnonzero(by_column)
    if not len(used):
        return place(np.zeros((graph.shape[0], 1)), device)
    normalised = (
        sparse.diags(np.where(by_row > 0, by_row, np.inf) ** -0.5)
        @ graph[:, used]
        @ sparse.diags(by_column[used] ** -0.5)
    )
    vectors = leading_eigenpairs(place(normalised.T @ normalised, device), count)[1]
    return unit_rows(place(normalised, device) @ vectors)


@dataclass(eq=False, repr=False, kw_only=True)
class FastMICE(ScalingMethod):
    """The consensus of many cheap clusterings, each on a random part of the data.

    A member draws 1 to V views, a share of each one's features, and k to 2k clusters, and cuts the
    graph that joins the samples to those views' anchors. The answer is the cut, into k, of the
    graph that joins the samples to all members' clusters. ``members_`` holds their labels.
    """

    name = "fastmice"
    citation = (
        "Huang, Wang and Lai, Fast multi-view clustering via ensembles: towards scalability, "
        "superiority, and simplicity, IEEE TKDE 2023"
    )
    quick_params: ClassVar[dict[str, Any]] = {"n_members": 8, "n_anchors": 400}
    developed_on = ("bbc-guardian",)
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "metric": ["auto", "cosine"],
        "n_neighbors": [3, 5, 7, 10],
        "n_anchors": [200, 500, 1000],
        "feature_share": [(0.2, 0.8), (0.6, 1.0)],
    }

    n_members: Count = 20
    #: A member divides its anchors and its neighbours among its views.
    n_anchors: Count = 1000
    n_neighbors: Count = 5
    #: A member keeps a share of each view's features that is uniform between these two.
    feature_share: tuple[Share, Share] = (0.2, 0.8)
    #: ``auto`` is the cosine for views of words, peaks or links.
    metric: Literal["auto", "euclidean", "cosine"] = "auto"

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        kinds = view_kinds(views, kinds)
        text = [kind in LIKE_TEXT for kind in kinds]
        self._views = [
            self.placed(sparse.csr_matrix(view, dtype=float) if is_text else dense(view))
            for view, is_text in zip(self.scaled(views, kinds), text, strict=True)
        ]
        self._cosine = text if self.metric == "auto" else [self.metric == "cosine"] * len(views)

    def finish(self) -> None:
        rng = check_random_state(self.random_state)
        self.members_ = np.column_stack([self._member(rng) for _ in range(self.n_members)])
        incidence = sparse.csr_matrix(OneHotEncoder().fit_transform(self.members_))
        embedding = transfer_cut(incidence, self.n_clusters, self.device_)
        self.embeddings_, self.labels_ = [to_host(embedding)], self.cluster(embedding)

    def _member(self, rng: np.random.RandomState) -> np.ndarray:
        views, cosine = self._views, self._cosine
        n_samples = views[0].shape[0]
        group = rng.permutation(len(views))[: rng.randint(1, len(views) + 1)]
        n_anchors = ceil(min(self.n_anchors, n_samples) / len(group))
        n_neighbors = ceil(self.n_neighbors / len(group))
        graphs = []
        for v in group:
            width = views[v].shape[1]
            kept = max(ceil(rng.uniform(*self.feature_share) * width), 1)
            points = views[v][:, np.sort(rng.permutation(width)[:kept])]
            if cosine[v]:
                points = unit_rows(points)
            sample = points[rng.permutation(n_samples)[: SAMPLES_PER_ANCHOR * n_anchors]]
            anchors = kmeans_anchors(sample, n_anchors, rng, init="random", max_iter=ANCHOR_STEPS)
            graphs.append(anchor_graph(points, anchors, n_neighbors, cosine[v]))
        count = min(rng.randint(self.n_clusters, 2 * self.n_clusters + 1), n_samples)
        embedding = transfer_cut(sparse.hstack(graphs, format="csr"), count, self.device_)
        return kmeans(embedding, count, rng.randint(2**31 - 1), n_init=1)

    def work(self, shape: mvbench.DataShape) -> float:
        n_anchors = min(self.n_anchors, shape.n_samples)
        rows = shape.n_samples + ANCHOR_STEPS * min(SAMPLES_PER_ANCHOR * n_anchors, shape.n_samples)
        return self.n_members * n_anchors * rows * float(np.mean(shape.view_dims)) / 2
