"""SNF, NEMO and WNN beside their Python peers, on the five smaller omics datasets."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from scipy import sparse
from sklearn.cluster import spectral_clustering
from sklearn.metrics import euclidean_distances, normalized_mutual_info_score

import mvbench
from benchmarks.measuring import Row, speed_up
from mvbench.numerics.components import principal_components
from mvbench_methods.nemo import NEMO
from mvbench_methods.snf import SNF
from mvbench_methods.wnn import WNN
from mvbench_methods.wnn.communities import BISECTIONS, SPAN

#: The input of the figures from the authors' code, in docs/methods/agreement.md.
DATASETS = ("breast-tcga", "brca-379", "scgem", "snare", "cite-pbmc[n_components=none]")

Clusterer = Callable[[list[np.ndarray], int], np.ndarray]


def _measured(cluster: Clusterer, data: mvbench.MultiViewData) -> tuple[float, float]:
    """The CPU time, and the NMI in percent."""
    start = time.process_time()
    labels = cluster(data.views, len(data.class_names))
    return time.process_time() - start, 100 * normalized_mutual_info_score(data.labels, labels)


def _ours(model: mvbench.Method, views: list[np.ndarray], n_clusters: int) -> np.ndarray:
    return model.set_params(n_clusters=n_clusters).fit_predict(views)


def _beside(models: dict[str, mvbench.Method], peer_name: str, peer: Clusterer) -> Iterator[Row]:
    datasets = list(map(mvbench.load_dataset, DATASETS))
    sides: list[Clusterer] = [*(partial(_ours, model) for model in models.values()), peer]
    for cluster in sides:
        # Imports and numba's first compiling are not timed.
        _measured(cluster, datasets[1])
    times, scores = np.array([[_measured(side, data) for side in sides] for data in datasets]).T
    for i, title in enumerate(models):
        both = [i, -1]
        yield speed_up(f"{title}, against {peer_name}", times[both].sum(axis=1), at_least=3)
        ratios = times[-1] / times[i]
        yield Row("Its least lead on one dataset", ratios.min(), "×", DATASETS[ratios.argmin()])
        ours, theirs = scores[both].mean(axis=1)
        title, basis = f"Its mean NMI less {peer_name}'s", f"{ours:.1f}, {theirs:.1f}"
        yield Row(title, round(ours - theirs, 1), "", basis, at_least=0)


def snf() -> Iterator[Row]:
    import snf as snfpy

    def peer(views: list[np.ndarray], n_clusters: int) -> np.ndarray:
        fused = snfpy.snf(snfpy.make_affinity(views, K=20, mu=0.5), K=20, t=20)
        return spectral_clustering(fused, n_clusters=n_clusters, random_state=0)

    yield from _beside({"snf": SNF()}, "snfpy", peer)


def nemo() -> Iterator[Row]:
    from imml.cluster import NEMO as Peer

    yield from _beside(
        {"nemo": NEMO()}, "iMML", lambda views, k: Peer(k, random_state=0).fit(views).labels_
    )


def _bandwidth_search(table: np.ndarray, count: int, graph: sparse.csr_matrix) -> np.ndarray:
    """What muon searches for: the cells whose neighbours overlap least, the farthest first."""
    shared = (graph @ graph.T).toarray()
    sizes = graph.getnnz(axis=1)
    distances = euclidean_distances(table)
    costs = len(table) * shared / (sizes[:, None] + sizes - shared) - distances / distances.max()
    costs[shared == 0] = np.inf
    np.fill_diagonal(costs, np.inf)
    return np.argpartition(costs, count, axis=1)[:, :count]


def wnn() -> Iterator[Row]:
    import muon
    import numba
    import scanpy
    from anndata import AnnData

    def peer(views: list[np.ndarray], n_clusters: int) -> np.ndarray:
        modalities = {}
        for v, view in enumerate(views):
            modalities[str(v)] = cells = AnnData(principal_components(view, 30))
            cells.var_names = [f"{v}-{name}" for name in cells.var_names]
            muon.pp.l2norm(cells)
            scanpy.pp.neighbors(cells, n_neighbors=20, use_rep="X")
        joint = muon.MuData(modalities)
        muon.pp.neighbors(joint, n_multineighbors=200 if joint.n_obs > 200 else 100)
        # muon takes no k either, so it gets our bisection, around its usual Leiden.
        low, high = 0.8 / SPAN, 0.8 * SPAN
        for _ in range(BISECTIONS):
            middle = np.sqrt(low * high)
            scanpy.tl.leiden(joint, middle, flavor="igraph", n_iterations=2)
            if (found := joint.obs["leiden"].nunique()) == n_clusters:
                break
            low, high = (middle, high) if found < n_clusters else (low, middle)
        return joint.obs["leiden"].to_numpy()

    def search(points: np.ndarray, **options: Any) -> tuple[Any, ...]:
        # For its own metric muon compiles NN-descent anew in every view of every fit. That would
        # be nearly all of its time, so it gets a quick, exact search by that metric instead.
        if not (given := options["metric_kwds"]):
            return original(points, **options)
        columns, starts = given["neighbors_indices"], given["neighbors_indptr"]
        graph = sparse.csr_matrix((np.ones(len(columns)), columns, starts))
        return _bandwidth_search(given["X"], options["n_neighbors"], graph), None, None

    models: dict[str, mvbench.Method] = {
        "wnn": WNN(random_state=0),
        "With one start, as muon has": WNN(random_state=0, n_init=1),
    }
    numba.set_num_threads(1)
    original = muon._core.preproc.nearest_neighbors
    with mock.patch.object(muon._core.preproc, "nearest_neighbors", search):
        yield from _beside(models, "muon", peer)


PARTS = (snf, nemo, wnn)
