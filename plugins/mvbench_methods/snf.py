"""Similarity network fusion: each view's network diffuses through the others' until they agree."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from scipy.stats import uniform
from sklearn.preprocessing import StandardScaler

import mvbench
from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, as_type, namespace
from mvbench.numerics.graphs import neighbour_matrix
from mvbench.numerics.parameters import Count, CountOrZero, Positive, Switch
from mvbench_methods.device_method import DeviceMethod
from mvbench_methods.kernels import squared_distances
from mvbench_methods.patient_networks import local_kernel, spectral_cut, widest_gap


def normalised(network: Array) -> Array:
    """N(W): ½ on the diagonal and ½ in the rest of each row, then symmetric. It overwrites W."""
    arrays.fill_diagonal(network, 0)
    totals = network.sum(axis=1, keepdims=True)
    network /= 4 * (totals + (totals == 0))
    network = network + network.T
    arrays.fill_diagonal(network, 0.5)
    return network


def strongest(network: Array, count: int) -> Array:
    """S: each row's ``count`` largest entries, the diagonal among them, scaled to sum 1."""
    columns = arrays.smallest(-network, min(count, len(network)))
    weights = arrays.take_from_rows(network, columns)
    weights /= weights.sum(axis=1, keepdims=True)
    return arrays.like(neighbour_matrix(columns, weights).sorted_indices(), network)


def fuse(networks: list[Array], n_neighbors: int, rounds: int) -> Array:
    """Rounds of P_v ← N(S_v · mean_{w≠v} P_w · S_vᵀ), then N(mean_v P_v). It overwrites the P_v."""
    xp = namespace(networks[0])
    steps = [strongest(network, n_neighbors) for network in networks]
    for _ in range(rounds):
        # N forgets any factor, so sums do for means.
        total = sum(networks[1:], networks[0])
        for v, step in enumerate(steps):
            others = xp.subtract(total, networks[v], out=networks[v])
            networks[v] = normalised(step @ (step @ others).T)
    return normalised(as_type(sum(networks[1:], networks[0]), xp.float64))


@dataclass(eq=False, repr=False)
class SNF(DeviceMethod):
    """Fuses a similarity network P_v per view by cross-diffusion, and cuts the result.

    P_v ← N(S_v · mean_{w≠v} P_w · S_vᵀ)

    S_v keeps each sample's ``n_neighbors`` strongest links in view v, and N normalises. With
    ``n_clusters=None`` the widest eigengap gives ``n_clusters_``. Nothing is random.
    """

    name = "snf"
    citation = (
        "Wang et al., Similarity network fusion for aggregating data types on a genomic scale, "
        "Nature Methods 11, 2014"
    )
    min_views = 2
    chooses_clusters = True
    precision = "float64, with the diffusion in float32"
    quick_params: ClassVar[dict[str, Any]] = {"rounds": 10}
    search_space: ClassVar[dict[str, Any]] = {
        "standardise": [False],
        "n_neighbors": [10, 15, 20, 30],
        "width": uniform(0.3, 0.5),
        "rounds": [2, 5, 10, 20],
    }

    n_clusters: Count | None = 8
    _: KW_ONLY
    n_neighbors: Count = 20
    width: Positive = 0.5
    rounds: CountOrZero = 20
    standardise: Switch = True
    max_clusters: Count = 5

    def prepare(self, views: list[mvbench.View]) -> None:
        fused = fuse(list(map(self._network, views)), self.n_neighbors, self.rounds)
        self.n_clusters_ = self.n_clusters or widest_gap(fused, self.max_clusters, weighted=False)
        self.labels_, embedding = spectral_cut(fused, self.n_clusters_)
        self.affinity_matrix_, self.embeddings_ = arrays.to_host(fused), [embedding]

    def _network(self, view: mvbench.View) -> Array:
        if self.standardise:
            # Centring would change no distance.
            view = StandardScaler(with_mean=False).fit_transform(view)
        distances = squared_distances(self.placed(view)) ** 0.5
        network = normalised(local_kernel(distances, self.n_neighbors, self.width))
        return as_type(network, namespace(network).float32)

    def work(self, shape: mvbench.DataShape) -> float:
        # A sparse product runs at about a fifth of a dense one's rate.
        diffusion = 10 * self.rounds * self.n_neighbors * len(shape.view_dims)
        return shape.n_samples**2 * (sum(shape.view_dims) + diffusion)

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # A network per view in single precision, and four working copies in double.
        return (4 * len(shape.view_dims) + 32) * shape.n_samples**2
