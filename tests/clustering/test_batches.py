"""Clusters that follow a batch are refused, and a batch that is named is corrected."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import mvbench
from mvbench.clustering.batches import corrected, refuse_batches
from mvbench.clustering.normalisation import normalised
from tests.clustering.simulated import ami, profiles

TRUTH, RUNS = np.arange(120) % 3, np.arange(120) // 60


def measured(rng, truth, runs, width, shift=2.5):
    logs = profiles(rng, truth, width, 1.5, 0.5) + profiles(rng, runs, width, shift, 0.8)
    return logs + rng.normal(size=logs.shape)


def without_batches(views, runs):
    prepared = normalised(mvbench.MultiViewData(views), "auto")
    return corrected(prepared, pd.DataFrame({"run": runs}), "Run", 0).data


@pytest.mark.parametrize(
    "name", ["batch", "Batch_ID", "seq_run", "orig.ident", "rna:lane", "sequencingDate", "sample"]
)
def test_clusters_that_follow_a_batch_are_refused(name):
    aside = pd.DataFrame({name: np.array(["a", None])[RUNS]})
    for labels in (RUNS, 2 * TRUTH + RUNS, np.where(TRUTH == 0, 3 * RUNS, TRUTH)):
        with pytest.raises(mvbench.InputError, match=f"--batch {name} to .* --batch none"):
            refuse_batches(labels, aside)


def test_only_a_column_of_batches_that_is_followed_stops_anything():
    uneven = np.random.RandomState(0).rand(120) < np.array([0.3, 0.5, 0.7])[TRUTH]
    columns = {"cell_type": TRUTH, "tumour_site": TRUTH, "batch": uneven, "sample": range(120)}
    aside = pd.DataFrame(columns | {"lane": 1})
    refuse_batches(TRUTH, aside)
    with pytest.raises(mvbench.InputError, match="column 'batch'"):
        refuse_batches(uneven, aside)


@pytest.mark.parametrize(("n", "n_runs"), [(18, 2), (50, 2), (300, 5)])
def test_the_types_are_found_across_batches(n, n_runs):
    rng, truth, runs = np.random.RandomState(n), np.arange(n) % 3, np.arange(n) * n_runs // n
    views = [measured(rng, truth, runs, width) for width in (60, 12)]
    views[1][::5] = np.nan
    data = without_batches(views, runs)
    model = mvbench.get_method("weave", n_clusters=3, random_state=0)
    assert ami(truth, model.fit(data.views, present=data.present).labels_) > 95


def test_batches_of_unlike_make_up_keep_their_types_together():
    rng, runs = np.random.RandomState(0), np.arange(400) // 200
    truth = np.concatenate(
        [rng.choice(4, 200, p=p) for p in ([0.7, 0.2, 0.1, 0], [0.1, 0.2, 0.3, 0.4])]
    )
    data = without_batches([measured(rng, truth, runs, 60, shift=1)], runs)
    model = mvbench.get_method("weave", n_clusters=4, random_state=0)
    assert ami(truth, model.fit(data.views).labels_) > 95


def test_it_repeats_and_leaves_global_state_alone():
    views = [measured(np.random.RandomState(0), TRUTH, RUNS, 10)]
    before = np.random.get_state()[1].tolist()
    torch.set_num_threads(2)
    try:
        first, second = (without_batches(views, RUNS).views[0] for _ in range(2))
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)
    assert first.tolist() == second.tolist()
    assert np.random.get_state()[1].tolist() == before


@pytest.mark.slow
def test_the_command_writes_nothing_until_it_is_told_what_to_do(bench):
    table = pd.DataFrame(measured(np.random.RandomState(0), TRUTH, RUNS, 30)).add_prefix("g")
    table.insert(9, "shift", RUNS)
    table.assign(batch=np.array(["a", "b"])[RUNS]).to_csv("data.csv", index=False)
    command = "cluster", "data.csv", "-k", 3, "-o", "out.csv"
    refused = bench.cli(*command, "--report", "page")
    assert (refused.status, Path("out.csv").exists(), Path("page").exists()) == (2, False, False)
    assert "Did you mean 'batch'" in bench.cli(*command, "--batch", "btach").err
    assert "names no batches" in bench.cli(*command, "--batch", "g1").err
    for column, right in [("none", False), ("batch", True), ("shift", True)]:
        assert bench.cli(*command, "--batch", column).status == 0
        assert (ami(TRUTH, pd.read_csv("out.csv")["cluster"]) > 95) == right


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [6, 120])
def test_narrow_coded_and_constant_views_can_be_corrected(n):
    rng, runs = np.random.RandomState(0), np.arange(n) % 2
    views = [
        rng.normal(size=(n, 1)) + 9 * runs[:, None],
        rng.randint(2, size=(n, 2)),
        np.ones((n, 2)),
    ]
    found = without_batches(views, runs)
    assert not found.notes, "nothing came out as NaN"
    assert abs(found.views[0][runs == 1].mean() - found.views[0][runs == 0].mean()) < 4.5
    assert found.present is None
