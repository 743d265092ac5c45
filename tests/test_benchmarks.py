"""The benchmark that needs a GPU must be fair, and must not rot while there is none."""

from collections import Counter

import numpy as np
import pytest
import torch

from benchmarks import gpu, plain
from mvbench_methods.lsgmc import LSGMC
from tests.support.blobs import blobs


@pytest.mark.slow
def test_both_sides_of_the_gpu_benchmark_take_the_same_steps(tmp_path, monkeypatch):
    (first, second), labels = blobs(30)
    np.savez(tmp_path / "small.npz", first=first, second=second, labels=labels)
    calls, timed = Counter(), []

    def count(owner, name, what):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *x: calls.update([what]) or original(*x))

    def clock(work):
        calls.clear()
        work()
        timed.append(dict(calls))
        return 12 if "plain steps" in calls else 3

    count(LSGMC, "loss", "steps")
    count(LSGMC, "kmeans", "k-means")
    count(plain, "correlation", "plain steps")
    count(gpu.KMeans, "fit", "k-means")
    monkeypatch.setattr(gpu, "seconds", clock)
    (row,) = gpu.five_fits("cpu", str(tmp_path / "small.npz"), epochs=1)
    assert timed == [{"steps": 5, "k-means": 15}, {"plain steps": 5, "k-means": 15}]
    assert row.cells()[1:4] == ["≥ 10×", "4×", "NO"]


@pytest.mark.slow
def test_the_gpu_benchmarks_of_size_run_on_cpu_tensors():
    *_, lost = rows = [*gpu.neighbours("cpu:0", 300), *gpu.million("cpu:0", 300)]
    assert all(np.isfinite(row.value) for row in rows)
    assert lost.cells()[3] == "yes"


def test_the_plain_loop_maximises_the_canonical_correlations():
    rng = np.random.RandomState(0)
    first = rng.normal(size=(200, plain.CODE))
    second = first @ rng.normal(size=(plain.CODE, plain.CODE)) + rng.normal(size=first.shape)
    bases = [np.linalg.qr(view - view.mean(axis=0))[0] for view in (first, second)]
    found = plain.correlation(torch.tensor(first), torch.tensor(second))
    assert float(found) == pytest.approx(np.linalg.norm(bases[0].T @ bases[1], "nuc"), rel=1e-3)
