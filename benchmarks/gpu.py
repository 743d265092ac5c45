"""The targets for one H100 or H200, all with default settings. The quickest come first."""

import os
import sys
import traceback
from collections.abc import Iterator
from itertools import islice
from math import nan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

import mvbench
from benchmarks import plain
from benchmarks.measuring import (
    ROOT,
    NotMeasured,
    Row,
    beside_baseline,
    in_checkout,
    seconds,
    speed_up,
)
from mvbench.numerics.arrays import computing_on, place, to_host
from mvbench.numerics.neighbour_search import nearest_neighbours
from mvbench_methods import mvbench_methods
from mvbench_methods.lsgmc import LSGMC

SEEDS = range(5)
CONTRASTIVE = ("mflvc", "gcfagg", "scmvc", "divide", "completer")
THESIS = ("lsgmc", "lsgmc+", "dcca", "dccae", "lrssc", "dmsc")


def five_fits(device: str, dataset: str = "noisy-mnist", epochs: int = 100) -> Iterator[Row]:
    views = mvbench.load_dataset(dataset).views
    model = LSGMC(10, device=device, epochs=1)
    # A first fit starts the libraries, and finds the graph that the plain loop is given.
    warm = model.twin(0).fit(views)

    def fit_plainly() -> None:
        for seed in SEEDS:
            loop = plain.lsgmc_epochs(views, warm.edges_, warm.view_weights_, device)
            for epoch, encode in enumerate(islice(loop, epochs), 1):
                if epoch % model.candidate_every == 0 or epoch == epochs:
                    codes = encode()
                    for points in (*codes, np.hstack(codes)):
                        KMeans(10, n_init=10, random_state=seed).fit(points)

    model.set_params(epochs=epochs)
    fits: list[LSGMC] = []
    times = seconds(lambda: fits.extend(model.fit_seeds(views, SEEDS))), seconds(fit_plainly)
    print("lsgmc: not captured:", fits[0].uncaptured_)
    yield speed_up(f"5 whole fits of lsgmc on {dataset}, against the plain loop", times, 10)


def neighbours(device: str, size: int = 10**6) -> Iterator[Row]:
    points = place(_blobs(size)[0][0], device)
    with computing_on(device):
        nearest_neighbours(points[:10_000], 20)
        time = seconds(lambda: to_host(nearest_neighbours(points, 20)[0][:1]))
    yield Row(f"Exact 20 neighbours of {size:,} × 50", time, " s", "generated", at_most=2.5)


def _labels(names: list[str], device: str) -> list[list[int]]:
    import mvbench

    views, found = mvbench.load_dataset("msrc-v1").views[:2], []
    for name in names:
        model = mvbench.get_method(name, device=device)
        given = {"n_clusters": 7, "random_state": 0, **model.quick_params}
        model.set_params(**{k: v for k, v in given.items() if k in model.get_params()})
        found.append(model.fit_predict(views).tolist())
    return found


def repeats(device: str) -> Iterator[Row]:
    names = [x.name for x in mvbench_methods() if "device" in x().get_params()]
    first, second = (in_checkout(ROOT, _labels, names, device) for _ in range(2))
    differing = [name for name, a, b in zip(names, first, second, strict=True) if a != b]
    what = f"Of {len(names)} methods, those whose labels differ in a second process"
    yield Row(what, len(differing), "", ", ".join(differing), at_most=0)


def _whole_fit(name: str, device: str, params: dict[str, Any]) -> float:
    import time

    import mvbench

    views = mvbench.load_dataset("handwritten").views
    model = mvbench.get_method(name, n_clusters=10, random_state=0, device=device)
    type(model)(10, device=device, **model.quick_params).fit(views)
    start = time.perf_counter()
    model.set_params(**params).fit(views)
    seconds = time.perf_counter() - start
    print(f"{name}: not captured:", getattr(model, "uncaptured_", "any stage"))
    return seconds


def contrastive(device: str, names: tuple[str, ...] = CONTRASTIVE, **params: Any) -> Iterator[Row]:
    for name in names:
        times = beside_baseline(_whole_fit, name, device, params)
        yield speed_up(f"A fit of {name} on handwritten, against release 0.2", times, 5)


def _timed_run(**options: Any) -> tuple[float, int]:
    """The seconds, and the runs that failed."""
    tables = []
    with TemporaryDirectory() as folder:
        out = Path(folder, "out")
        time = seconds(lambda: tables.append(mvbench.run(out=out, no_published=True, **options)))
    failed = tables[0].query("status not in ('ok', 'skipped')")
    return time, len(failed.drop_duplicates(["dataset", "method", "seed"]))


def thesis(device: str) -> Iterator[Row]:
    datasets = ["noisy-mnist", "mnist-usps", "bbc-guardian"]
    time, failed = _timed_run(datasets=datasets, methods=list(THESIS), seeds=5, profile="full")
    yield Row("Six of the thesis's methods, 90 runs", time, " s", f"{failed} failed", at_most=90)


def _blobs(size: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Two views of 50 columns, with 20 clusters that overlap."""
    points, labels = make_blobs(size, 100, centers=20, cluster_std=15, random_state=0)
    return np.hsplit(points.astype(np.float32), 2), labels


def million(device: str, size: int = 10**6) -> Iterator[Row]:
    views, truth = _blobs(size)
    card, host = (
        mvbench.get_method("weave", n_clusters=20, random_state=0, device=x)
        for x in (device, "cpu")
    )
    time = seconds(lambda: card.fit(views))
    yield Row(f"weave on {size:,} samples of two views", time, " s", "generated", at_most=15)
    with threadpool_limits(os.cpu_count()):
        host.fit(views)
    ours, theirs = (100 * normalized_mutual_info_score(truth, x.labels_) for x in (card, host))
    yield Row("Its NMI below the CPU's", theirs - ours, "", f"{ours:.1f}, {theirs:.1f}", at_most=1)


def never_slower(device: str) -> Iterator[Row]:
    # The second has the warmer caches, so that is the baseline.
    times = [_timed_run(device=name)[0] for name in ("auto", "cpu")]
    yield speed_up("run --all, against --device cpu", times, at_least=1)


def gpu() -> Iterator[Row]:
    if not torch.cuda.is_available():
        raise NotMeasured("torch sees no GPU")
    broken = []
    for target in (five_fits, neighbours, repeats, thesis, contrastive, million, never_slower):
        try:
            for row in target("cuda"):
                yield row
                # A missed speed is a figure like any other.
                broken += [target.__name__] if target is repeats and row.value else []
        except (NotMeasured, mvbench.UnavailableError) as reason:
            yield Row(target.__name__, nan, "", f"not measured: {reason}")
        except Exception:  # Time on a card is short, so the other targets go on.
            traceback.print_exc()
            broken.append(target.__name__)
    if broken:
        sys.exit(f"These went wrong: {', '.join(broken)}.")


PARTS = (gpu,)
