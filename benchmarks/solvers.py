"""The methods that train no network, and the neighbour search."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors

import mvbench
from benchmarks import plain
from benchmarks.measuring import (
    Row,
    beside_baseline,
    in_fresh_process,
    in_turns,
    peak_bytes,
    seconds,
    speed_up,
)
from mvbench.numerics.graphs import neighbour_distances

#: Of LRSSC's ADMM. Every iteration costs the plain version the same.
ITERATIONS = 4


def coreg() -> Iterator[Row]:
    from mvlearn.cluster import MultiviewCoRegSpectralClustering

    data = mvbench.load_dataset("handwritten")
    build = partial(mvbench.get_method, "coreg-spectral", n_clusters=10, random_state=0)
    models = {
        "coreg-spectral on handwritten": build(),
        "With mvlearn's settings": build(variant="pairwise", sweeps=10, scale=False),
    }
    peer = MultiviewCoRegSpectralClustering(10, random_state=0)
    fits = (partial(model.fit, data.views) for model in (*models.values(), peer))
    *times, peers_time = in_turns(*fits, rounds=3)
    for (title, model), time in zip(models.items(), times, strict=True):
        yield speed_up(f"{title}, against mvlearn", (time, peers_time), at_least=10)
        ours, theirs = (
            100 * normalized_mutual_info_score(data.labels, m.labels_) for m in (model, peer)
        )
        basis = f"{ours:.1f}, {theirs:.1f}"
        yield Row("Its NMI less mvlearn's", round(ours - theirs, 1), "", basis, at_least=0)


def lrssc() -> Iterator[Row]:
    views = mvbench.load_dataset("noisy-mnist[size=2000]").views
    build = partial(mvbench.get_method, "lrssc", n_clusters=10, device="cpu", tol=0)
    found = []
    theirs = seconds(lambda: found.append(np.abs(plain.lrssc_coefficients(views, ITERATIONS))))
    for title, mixed, tolerance in (
        (f"{ITERATIONS} iterations of LRSSC at n = 2000, against the plain version", False, 1e-8),
        ("The same with mixed_precision", True, 1e-4),
    ):
        model = build(max_iter=ITERATIONS, mixed_precision=mixed)
        ours = seconds(partial(model.fit, views))
        np.testing.assert_allclose(model.affinity_matrix_, found[0] + found[0].T, atol=tolerance)
        yield speed_up(title, (ours, theirs), at_least=2)


def _points() -> np.ndarray:
    """The size of XRMB's acoustic view. The time does not depend on the values."""
    return np.random.RandomState(0).normal(size=(20_000, 273))


def _peak_of_search() -> int:
    neighbour_distances(_points())
    return peak_bytes()


def neighbours() -> Iterator[Row]:
    points = _points()
    # On unit rows, scikit-learn's Euclidean search is the faster way to cosine neighbours.
    unit = points / np.linalg.norm(points, axis=1, keepdims=True)
    peer = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(unit)
    times = in_turns(lambda: neighbour_distances(points), peer.kneighbors_graph, rounds=3)
    yield speed_up("Neighbours at 20,000 × 273, against scikit-learn", times, at_least=1)
    peak = in_fresh_process(_peak_of_search) / 1e9
    yield Row("Their memory", peak, " GB", "the whole process", at_most=1)


def _graph_views_seconds(name: str) -> float:
    import time

    import mvbench

    data = mvbench.load_dataset(name)
    model = mvbench.get_method("graph-views", n_clusters=data.n_classes)
    start = time.process_time()
    model.fit(data.views)
    return time.process_time() - start


def splitting() -> Iterator[Row]:
    for name in ("secom", "bbc-guardian"):
        times = beside_baseline(_graph_views_seconds, name)
        yield speed_up(f"graph-views on {name}, against mvbench 0.2", times, at_least=1)


PARTS = (coreg, lrssc, neighbours, splitting)
