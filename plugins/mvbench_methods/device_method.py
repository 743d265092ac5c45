"""The bases of the methods that train no network: one code for a CPU's arrays and a card's."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

import mvbench
from mvbench.data import Kind
from mvbench.numerics.arrays import Array, computing_on, is_sparse, place
from mvbench.numerics.kmeans import check_cluster_count, kmeans
from mvbench.numerics.parameters import Count, Switch, check_params
from mvbench.numerics.placement import device_for
from mvbench.numerics.scaling import scale_view, view_kinds

Kinds = Sequence[Kind] | None


@dataclass(eq=False, repr=False, kw_only=True)
class DeviceMethod(mvbench.StagedMethod):
    """Computes on ``device_``, which is ``device`` with ``auto`` settled.

    A step computes where its input has been ``placed``. Public results are on the host.
    """

    accepts_sparse = True
    min_samples: ClassVar[int] = 1

    device: str = "auto"

    def fit(self, views: list[mvbench.View], y: None = None, **inputs: Any) -> Self:
        with computing_on(self._settled_device(views)) as self.device_:
            return super().fit(views, **inputs)

    def fit_seeds(
        self, views: list[mvbench.View], seeds: Sequence[int], **inputs: Any
    ) -> Iterator[Self]:
        with computing_on(self._settled_device(views)) as self.device_:
            twins = super().fit_seeds(views, seeds, **inputs)
        return (computing_on(self.device_)(next)(twins) for _ in seeds)

    def _settled_device(self, views: list[mvbench.View]) -> str:
        # The estimate of the work reads the parameters and the views' shapes.
        check_params(type(self), self.get_params())
        return device_for(self, [x if is_sparse(x) else np.asarray(x) for x in views])

    def check_views(self, views: list[mvbench.View]) -> None:
        super().check_views(views)
        check_cluster_count(views[0].shape[0], getattr(self, "n_clusters", None) or 1)

    def broken_limit(self, n_samples: int, n_views: int) -> str:
        if n_samples < self.min_samples:
            return f"needs at least {self.min_samples} samples, and the data has {n_samples}"
        return super().broken_limit(n_samples, n_views)

    def placed(self, table: Array) -> Array:
        return place(table, self.device_)

    def work(self, shape: mvbench.DataShape) -> float:
        """That of comparing every two samples in every view, or in its principal components."""
        most = getattr(self, "n_components", None) or np.inf
        return shape.n_samples**2 * sum(min(width, most) for width in shape.view_dims)


@dataclass(eq=False, repr=False)
class KMeansMethod(DeviceMethod):
    """Ends in k-means, by default on its first embedding."""

    n_clusters: Count = 8
    _: KW_ONLY
    random_state: int | None = None

    def finish(self) -> None:
        self.labels_ = self.cluster(self.embeddings_[0])

    def cluster(self, points: Array, n_init: int = 10) -> np.ndarray:
        return kmeans(self.placed(points), self.n_clusters, self.random_state, n_init)


@dataclass(eq=False, repr=False, kw_only=True)
class ScalingMethod(KMeansMethod):
    """Begins with the baselines' scaling, unless ``scale`` is off."""

    scale: Switch = True

    def scaled(self, views: list[mvbench.View], kinds: Kinds) -> list[mvbench.View]:
        return list(map(scale_view, views, view_kinds(views, kinds))) if self.scale else views
