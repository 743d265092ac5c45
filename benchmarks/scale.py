"""The time and memory of weave, up to a million samples."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

import mvbench
from benchmarks.fashion import fashion_copies, noisy_fashion
from benchmarks.measuring import Row, beside_baseline, seconds, speed_up
from benchmarks.weave import TWELVE


def _fit_weave(file: str) -> tuple[float, int, np.ndarray]:
    """The CPU's time, the peak of memory, and the labels."""
    import time

    import numpy as np

    import mvbench
    from benchmarks.measuring import peak_bytes

    views = list(np.load(file).values())
    model = mvbench.get_method("weave", n_clusters=10, random_state=0)
    model.set_params(**{name: "cpu" for name in model.get_params() if name == "device"})
    start = time.process_time()
    model.fit(views)
    return time.process_time() - start, peak_bytes(), model.labels_


def _beside_release(
    what: str, views: list[np.ndarray], labels: np.ndarray, gigabytes: float
) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        np.savez(file := f"{folder}/views.npz", *views)
        (time, peak, found), (old_time, old_peak, old) = beside_baseline(_fit_weave, file)
    yield speed_up(f"weave on {what}, against release 0.2", (time, old_time), at_least=2)
    ours, theirs = (100 * normalized_mutual_info_score(labels, x) for x in (found, old))
    yield Row("NMI lost", round(theirs - ours, 1), "", f"{ours:.1f}, {theirs:.1f}", at_most=1)
    basis = f"the whole process; {old_peak / 1e9:.1f} GB in 0.2"
    yield Row("Its memory", peak / 1e9, " GB", basis, at_most=gigabytes)


def weave() -> Iterator[Row]:
    times = {}
    for name in TWELVE:
        data = mvbench.load_dataset(name)
        model = mvbench.get_method("weave", n_clusters=data.n_classes, random_state=0, device="cpu")
        times[name] = seconds(partial(model.fit, data.views))
    slowest = max(times, key=times.__getitem__)
    yield Row("weave on the slowest of twelve datasets", times[slowest], " s", slowest, at_most=5)


def fashion() -> Iterator[Row]:
    data = noisy_fashion(70_000)
    yield from _beside_release("70,000 pairs of images", data.views, data.labels, 4)


def million() -> Iterator[Row]:
    yield from _beside_release("a million generated pairs of images", *fashion_copies(10**6), 8)


def _muon_labels(views: list[np.ndarray]) -> np.ndarray:
    """muon's usual steps, and one run of Leiden: no time goes into finding a resolution for k."""
    import muon
    import numba
    import scanpy
    from anndata import AnnData

    numba.set_num_threads(1)
    modalities = {}
    for v, view in enumerate(views):
        modalities[str(v)] = cells = AnnData(view.astype(np.float32))
        cells.var_names = [f"{v}-{name}" for name in cells.var_names]
        scanpy.pp.pca(cells, n_comps=50)
        scanpy.pp.neighbors(cells, n_neighbors=20)
    joint = muon.MuData(modalities)
    muon.pp.neighbors(joint)
    scanpy.tl.leiden(joint, flavor="igraph", n_iterations=2)
    return np.asarray(joint.obs["leiden"].cat.codes)


def muon() -> Iterator[Row]:
    model = mvbench.get_method("weave", n_clusters=10, random_state=0, device="cpu")
    # Imports and numba's first compiling are not timed.
    _muon_labels(noisy_fashion(10_000).views)
    data, found = noisy_fashion(70_000), []
    times = [
        seconds(lambda: found.append(model.fit_predict(data.views))),
        seconds(lambda: found.append(_muon_labels(data.views))),
    ]
    yield speed_up("weave on 70,000 pairs, against muon's WNN and Leiden", times, at_least=3)
    ours, theirs = (100 * normalized_mutual_info_score(data.labels, labels) for labels in found)
    basis = f"{ours:.1f}, and {theirs:.1f} with {found[1].max() + 1} clusters"
    yield Row("Its NMI less muon's", round(ours - theirs, 1), "", basis)


PARTS = (weave, fashion, muon, million)
