"""One-pass multi-view clustering, in the form of the k-means that it is equal to."""

from dataclasses import dataclass
from typing import Any, ClassVar

import mvbench
from mvbench.numerics.arrays import namespace
from mvbench.numerics.kmeans import kmeans_starts
from mvbench.numerics.parameters import Count, Switch
from mvbench.numerics.scaling import dense
from mvbench_methods.device_method import KMeansMethod
from mvbench_methods.gmc import standardise_rows
from mvbench_methods.kernels import span_coordinates


@dataclass(eq=False, repr=False, kw_only=True)
class OPMC(KMeansMethod):
    """Factorises all views with one hard partition, from many random starts.

    min (1/V) Σ_v ‖X_v − Y C_v W_v‖²_F, with Y one-hot, C_v k × k, and orthonormal rows in W_v.

    The steps W_v = polar(C_vᵀ Yᵀ X_v) and C_v = M_v W_vᵀ make C_v W_v the cluster means M_v. So a
    round is one of Lloyd's on the joined views, and is computed as such.
    """

    name = "opmc"
    citation = (
        "Liu, Liu, Yang, Liu, Wang, Liang and Shi, One-pass multi-view clustering for large-scale "
        "data, ICCV 2021"
    )
    accepts_sparse = False
    quick_params: ClassVar[dict[str, Any]] = {"n_init": 20}
    search_space: ClassVar[dict[str, Any]] = {"standardise": [True, False]}

    n_init: Count = 100
    max_rounds: Count = 300
    standardise: Switch = True

    def prepare(self, views: list[mvbench.View]) -> None:
        tables = [self.placed(dense(view)) for view in views]
        tables = list(map(standardise_rows, tables)) if self.standardise else tables
        joined = namespace(tables[0]).concat(tables, axis=1) / len(views) ** 0.5
        self._points = span_coordinates(joined) if joined.shape[1] > len(joined) else joined

    def finish(self) -> None:
        # The assignment that ends every start is the last round.
        given = self.n_clusters, self.random_state, self.n_init
        ends = kmeans_starts(self._points, *given, init="partition", max_rounds=self.max_rounds - 1)
        self.labels_, self.loss_ = ends.labels[ends.best].copy(), float(ends.inertias[ends.best])

    def work(self, shape: mvbench.DataShape) -> float:
        n, width = shape.n_samples, sum(shape.view_dims)
        return n * min(n, width) * (30 * self.n_init * self.n_clusters + width * (width > n))

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # Copies of the views, a wide table's decomposition, and each start's labels and centres.
        n, width = shape.n_samples, sum(shape.view_dims)
        per_start = 3 * n + 3 * (shape.n_classes or 1) * min(n, width)
        return 8 * (n * (4 * width + 4 * min(n, width)) + self.n_init * per_start)
