"""The settings that tuning draws, and how a tuned one comes back."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mvbench
from mvbench.interfaces.spaces import parse_per_cluster
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.selection.trials import draw_trials, seconds, trial_text
from mvbench.selection.tuned import seen_in_tuning, tuned_params
from mvbench.store.tuned import TunedSetting, add_tuned


class Spaced(mvbench.Method):
    name = "spaced"
    search_space = {
        "rate": stats.loguniform(1e-4, 1),
        "depth": stats.randint(1, 4),
        "layers": [(mvbench.PerCluster(2), 8), [mvbench.PerCluster(1, -1)]],
        "kind": [int, "2k"],
    }

    def __init__(self, n_clusters=8, rate=0.1, depth=1, layers=(), kind=None):
        self.n_clusters, self.rate, self.depth = n_clusters, rate, depth
        self.layers, self.kind = layers, kind


@pytest.fixture(scope="module")
def choice():
    registry = Registry()
    return lambda wanted: choose_method(wanted, registry)


def setting(params, datasets=()):
    facts = {"trial": 1, "n_trials": 2, "profile": "tuning", "mean_ami": 0.5, "version": ""}
    return TunedSetting(params=params, datasets=list(datasets), **facts)


@given(st.integers(1, 30))
@pytest.mark.slow
def test_the_default_comes_first_and_more_trials_only_add(choice, count):
    method = choice(Spaced)
    trials = draw_trials(method, count)
    assert trials == draw_trials(method, 30)[:count]
    assert (trials[0], len(set(map(trial_text, trials)))) == ({}, count)
    assert all(1e-4 <= x["rate"] <= 1 and type(x["depth"]) is int for x in trials[1:])


@pytest.mark.slow
def test_an_estimator_with_no_space_gets_every_preparation_once(choice):
    trials = draw_trials(choice("sklearn.cluster:KMeans"), 100)
    drawn = {(trial["input"], trial["pca"]) for trial in trials[1:]}
    assert (len(trials), drawn) == (7, set(product(["company", "root"], [10, 20, 50])))
    # Here, since the hash of a library's class takes seconds.
    with pytest.raises(mvbench.MvbenchError, match="KMeans takes one table"):
        mvbench.cluster([np.eye(4)], 2, "sklearn.cluster:KMeans")


@pytest.mark.parametrize("name", ["dcca", "completer", "gcfagg"])
def test_the_budget_decides_whether_a_papers_size_is_tried(choice, name):
    method, paper = choice(name), mvbench.get_method(name).hidden
    (shortened, *small), (default, *large) = (draw_trials(method, 18, x) for x in (3, 3000))
    assert (shortened, default) == (method.declared.quick_params, {})
    assert len(small) == len(large) == 17
    assert max(seconds(method, trial) for trial in small) <= 3
    assert [paper in (x["hidden"] for x in trials) for trials in (small, large)] == [False, True]


def test_what_the_user_set_stays_in_every_trial(choice):
    assert {trial["depth"] for trial in draw_trials(choice(Spaced(depth=7)), 9)} == {7}
    with pytest.raises(mvbench.InputError, match="one value"):
        draw_trials(choice("concat-kmeans[n_init=1|2]"))


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"rat": [1]}, "Did you mean 'rate'?"),
        ({"rate": []}, "must be a list"),
        ({"rate": 0.1}, "must be a list"),
        ({"kind": "abc"}, "must be a list"),
        ({"n_clusters": [2]}, "never tuned"),
        ([["rate"]], "must be a dictionary"),
        ({"input": ["zscores"]}, "zscore"),
        ({"rate": np.array(3)}, "must be a list"),
        ({"rate": stats.loguniform}, "cannot be drawn from"),
        ({"rate": stats.loguniform(0, 1)}, "cannot be drawn from"),
        ({1: [2]}, "must be text"),
        ({"depth": [mvbench.PerCluster("2")]}, r"search_space\['depth'\]"),
    ],
)
def test_a_malformed_space_is_refused_with_its_cause(choice, monkeypatch, space, message):
    monkeypatch.setattr(Spaced, "search_space", space)
    with pytest.raises(mvbench.InputError, match=message):
        draw_trials(choice(Spaced))


def test_every_trial_comes_back_from_json_as_it_was(choice):
    for trial in draw_trials(choice(Spaced)):
        stored = setting(json.loads(trial_text(trial)))
        assert tuned_params("spaced", Spaced, stored) == trial
    gone = setting({"layers": ["3k+1", 2]})
    assert tuned_params("spaced", Spaced, gone) == {"layers": (mvbench.PerCluster(3, 1), 2)}
    with pytest.raises(mvbench.InputError, match="no longer holds"):
        tuned_params("spaced", Spaced, setting({"kind": "<type 0123>"}))


@given(st.integers(1, 80).map(lambda x: x / 4), st.integers(-3, 3))
def test_a_count_per_cluster_is_read_as_it_is_written(factor, offset):
    value = mvbench.PerCluster(factor, offset)
    assert parse_per_cluster(repr(value)) == value


def test_tuning_on_one_test_dataset_marks_the_row_on_all_of_them():
    collections = {"test-2": ["t1", "t2"]}
    assert seen_in_tuning(setting({}, ["a", "b[x=1]"]), collections) == {"a", "b"}
    assert seen_in_tuning(setting({}, ["a", "t1"]), collections) == {"a", "t1", "t2"}


def test_rows_of_an_array_and_dictionaries_in_any_order_come_back(monkeypatch):
    space = {"layers": np.array([[1, 2], [3, 4]]), "kind": [{"b": (1,), "a": int}]}
    monkeypatch.setattr(Spaced, "search_space", space)
    stored = json.loads(trial_text({name: values[-1] for name, values in space.items()}))
    found = tuned_params("spaced", Spaced, setting(stored))
    assert (found["layers"].tolist(), found["kind"]) == ([3, 4], space["kind"][0])


def test_what_cannot_be_stored_is_asked_for_again_and_a_class_needs_no_plugin(tmp_path):
    fixed = {"kind": float, "layers": "/some/weights.pt"}
    add_tuned(tmp_path, {"spaced": setting(json.loads(trial_text(fixed | {"depth": 3})))})
    registry = Registry()

    def chosen(name, *beside):
        [found] = choose_method(name, registry, tmp_path, beside).settings()
        return found

    assert chosen("spaced@tuned", Spaced(rate=9, **fixed)) == fixed | {"depth": 3}
    assert chosen("spaced@tuned[kind=1,layers=a]", Spaced) == {"kind": 1, "layers": "a", "depth": 3}
    with pytest.raises(mvbench.InputError, match="list its class"):
        chosen("spaced@tuned")
    with pytest.raises(mvbench.InputError, match="absolute path"):
        chosen("spaced@tuned[kind=1]", Spaced)
    with pytest.raises(mvbench.InputError, match="parameters go last"):
        chosen("spaced[kind=1]@tuned", Spaced)


def test_it_is_said_when_the_published_setting_stands_in(tmp_path, caplog):
    with caplog.at_level("INFO", "mvbench"):
        choose_method("cca@tuned", Registry(), tmp_path)
    assert "cca@tuned has the published setting" in caplog.text
