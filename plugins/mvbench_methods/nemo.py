"""Neighbourhood-based multi-omics clustering: the views' mean relative similarity, cut."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.stats import uniform

import mvbench
from mvbench.numerics.arrays import Array, like, partitioned, to_host, zeros
from mvbench.numerics.parameters import Count, Positive
from mvbench.numerics.spectral import DENSE_AT_MOST
from mvbench_methods.device_method import DeviceMethod
from mvbench_methods.kernels import add_among, squared_distances
from mvbench_methods.patient_networks import local_kernel, spectral_cut, widest_gap


def relative_similarity(view: Array, n_neighbors: int, width: float) -> Array:
    """R + Rᵀ, where R has each row's largest similarities, ties included, scaled to sum 1."""
    kernel = local_kernel(squared_distances(view), n_neighbors, width)
    rank = max(len(kernel) - n_neighbors, 0)
    kernel *= kernel >= partitioned(kernel, rank)[:, rank, None]
    kernel /= kernel.sum(axis=1, keepdims=True)
    return kernel + kernel.T


def mean_over_shared_views(total: Array, present: np.ndarray) -> Array:
    """Divide each pair's sum by its views. A pair that shares none gets the others' mean."""
    if present.all():
        return total / present.shape[1]
    flags = like(present.astype(np.float32), total)
    shared = flags @ flags.T
    mean = total / shared.clip(min=1)
    n_pairs = int((shared > 0).sum()) - len(mean)
    mean[shared == 0] = (mean.sum() - mean.trace()) / max(n_pairs, 1)
    return mean


@dataclass(eq=False, repr=False)
class NEMO(DeviceMethod):
    """Averages each pair's relative similarity over the views that have both, and cuts that.

    A_ij = mean_v (R_ij^v + R_ji^v),    R_ij^v = W_ij^v / Σ_{h∈N_v(i)} W_ih^v for j ∈ N_v(i)

    W is SNF's kernel on squared distances, and N_v(i) holds 1 / ``neighbor_ratio`` of the view's
    samples. With ``n_clusters=None`` an eigengap gives ``n_clusters_``. Nothing is random.
    """

    name = "nemo"
    citation = (
        "Rappoport and Shamir, NEMO: cancer subtyping by integration of partial multi-omic data, "
        "Bioinformatics 35, 2019"
    )
    chooses_clusters = True
    search_space: ClassVar[dict[str, Any]] = {
        "neighbor_ratio": [3, 6, 12, 24, 48],
        "width": uniform(0.3, 0.5),
    }

    n_clusters: Count | None = 8
    _: KW_ONLY
    neighbor_ratio: Positive = 6
    width: Positive = 0.5
    max_clusters: Count = 15

    def prepare(self, views: list[mvbench.View], present: np.ndarray | None = None) -> None:
        data = mvbench.MultiViewData(views, present=present)
        total = zeros((data.n_samples, data.n_samples), self.placed(np.zeros(1)))
        for view, has in zip(data.views, data.mask.T, strict=True):
            # A sample is its own first neighbour, so fewer than 2 would leave no edge.
            n_neighbors = max(round(has.sum() / self.neighbor_ratio), 2)
            seen = self.placed(view[has])
            add_among(total, has, relative_similarity(seen, n_neighbors, self.width))
        total = mean_over_shared_views(total, data.mask)
        self.n_clusters_ = self.n_clusters or widest_gap(total, self.max_clusters, weighted=True)
        self.labels_, embedding = spectral_cut(total, self.n_clusters_)
        self.affinity_matrix_, self.embeddings_ = to_host(total), [embedding]

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # The sum over the views, four working copies, and three more where a dense solver may run.
        return 40 * shape.n_samples**2 + 24 * min(shape.n_samples, DENSE_AT_MOST) ** 2
