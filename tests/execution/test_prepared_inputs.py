"""``input`` and ``pca``, from the command line to the views that a method gets."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

import mvbench
from mvbench.execution.prepared_inputs import PreparedInputs
from mvbench.numerics.preparation import Preparation
from mvbench.planning import runs, staleness
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.store.records import Outcome

METHODS = """
class Picky(Base):
    name = "picky"
    def before(self, views):
        assert [view.shape[1] for view in views] == [2, 2]
        assert np.allclose([view.var(axis=0).sum() for view in views], 1)
    def fit(self, views, y=None):
        super().fit(views)
        for view in views:
            view[:] = 0
        return self
    def remark(self, shape):
        return f"widths {shape.view_dims}"
    def memory_bytes(self, shape):
        return 10**15 * (max(shape.view_dims) > 2)

class Staged(mvbench.StagedMethod):
    name = "staged"
    def prepare(self, views):
        assert np.allclose(np.linalg.norm(views[0], axis=1), 1)
        self.labels_ = np.arange(len(views[0])) % 3

class Owner(Base):
    name = "owner"
    def __init__(self, n_clusters=8, random_state=None, input="mine"):
        super().__init__(n_clusters, random_state)
        self.input = input
    def before(self, views):
        assert self.input == "zscore" and views[0].shape[1] == 1 and views[0].mean() < 1e-9
"""


@pytest.mark.slow
def test_a_method_gets_prepared_views_that_no_earlier_run_has_spoilt(bench):
    bench.plugin(METHODS)
    wanted = ["picky[input=auto,pca=2]", "staged[input@tiny=unit]", "owner[input=zscore,pca=1]"]
    bench.trained("-d", "tiny", "--seeds", 2, *(x for name in wanted for x in ("-m", name)))
    records = {record.cell.method: record for record in bench.records()}
    assert [record.outcome.reason for record in bench.records()] == [""] * 6
    assert records[wanted[0]].remark == "widths (2, 2)"
    assert records[wanted[0]].configuration.params.items() >= {("input", "auto"), ("pca", 2)}


@pytest.mark.slow
def test_defaults_reuse_the_plain_runs_and_a_new_preparation_outdates_only_the_others(
    bench, monkeypatch
):
    bench.plugin()
    options = ("-d", "tiny", "--seeds", 1, "-m", "plain")
    assert bench.trained(*options) == [("plain", 0)]
    assert bench.trained(*options, "-m", "plain[input=none,pca=none]") == []
    sweep = "plain[input=none|zscore]"
    assert bench.trained(*options, "-m", sweep) == [(sweep, 0)]

    def outdated():
        strict = bench.cli("report", "--out", "out", "--strict")
        return [line.split()[1] for line in strict.err.splitlines() if "another version" in line]

    assert outdated() == []
    for module in (runs, staleness):
        monkeypatch.setattr(module, "PREPARATION_VERSION", 99)
    assert outdated() == [sweep]
    assert bench.trained(*options, "-m", sweep) == [(sweep, 0)]
    assert outdated() == []


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("input=z", "plain: input='z' is not valid: choose from none, auto, zscore"),
        ("input=unit|3", "input=3 is not valid"),
        ("pca=0", "pca=0 is not valid"),
        ("pca=0.9", "pca=0.9 is not valid"),
        ("pca@tiny=true", "pca=True is not valid"),
        ("pca__whiten=true", "pca__whiten"),
        ("inputs=unit", "inputs"),
    ],
)
def test_a_bad_value_is_refused_before_any_work(bench, setting, cause):
    bench.plugin()
    finished = bench.run("-d", "tiny", "-m", f"plain[{setting}]")
    assert finished.status == 2
    assert cause in finished.err
    assert not bench.record_files()


@pytest.mark.parametrize("name", ["concat-kmeans", "gmc"])
def test_get_method_prepares_the_views_as_a_run_does(name):
    assert mvbench.get_method(f"{name}[input=none]", pca=None).name == name
    data = mvbench.load_dataset("breast-cancer").take(np.arange(0, 569, 4))
    model = mvbench.get_method(f"{name}[input=unit]", pca=2, n_clusters=5)
    model = pickle.loads(pickle.dumps(clone(model).set_params(n_clusters=4)))
    model.n_clusters, model.random_state = 3, 0
    bare = mvbench.get_method(name, n_clusters=3).set_params(**model.estimator.get_params())
    expected = bare.fit_predict(Preparation("unit", 2).apply(data).views)
    assert np.array_equal(model.fit_predict(data.views), expected)
    assert (len(set(model.labels_)), model.n_clusters, hasattr(model, "predict")) == (3, 3, False)
    [setting] = choose_method(model, Registry()).settings()
    assert setting == {"n_clusters": 3, "input": "unit", "pca": 2}


def test_debug_and_check_prepare_too(bench):
    bench.plugin(METHODS)
    for method, fails in (("staged[input=unit]", False), ("staged", True)):
        checked = bench.cli("check", "--plugin", "mine.py", method)
        assert ("no plain fit succeeded" in checked.out) == fails, checked
    debugged = bench.cli("debug", "--plugin", "mine.py", "-d", "tiny", "-m", "staged[input=unit]")
    assert debugged.status == 0, debugged


def test_the_cache_is_bounded_and_charges_every_fit_alike():
    data = mvbench.MultiViewData([np.random.RandomState(0).normal(size=(10, 4))])
    cache = PreparedInputs(data, spare_bytes=data.views[0].nbytes)
    first, second, third = (Preparation(name) for name in ("unit", "zscore", "minmax"))
    ready = cache.get(first)
    cache.get(second)
    assert cache.get(first) is ready
    assert ready.charged(Outcome(status="ok", fit_seconds=2)).fit_seconds == 2 + ready.seconds > 2
    cache.get(second), cache.get(third)
    again = cache.get(first)
    assert again is not ready
    assert np.array_equal(again.data.views[0], ready.data.views[0])
    assert cache.get(Preparation()).data is data
