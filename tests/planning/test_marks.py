"""The marks that a run has before it is made, and the kinds in its key."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import mvbench
from mvbench.evaluation.marks import marks_of
from mvbench.evaluation.published import published_cells
from mvbench.provenance.fingerprint import data_fingerprints
from mvbench.settings import Settings
from mvbench.workflows.leaderboard import Leaderboard


def planned(data, *methods):
    settings = Settings.of(datasets=[data], methods=methods, profile="full", seeds=1, out="out")
    return [run.record for run in Leaderboard(settings).plan()]


def test_a_network_far_below_its_papers_size_is_marked(bench):
    expected = {
        "scmvc": False,
        "scmvc[hidden=(500,500,1000),batch_size=16]": False,
        "scmvc[hidden=(128,)]": True,
        "scmvc[pretrain_epochs=10]": True,
        "divide[warmup_epochs=2,identity_epochs=10]": False,
        "divide[epochs=20]": True,
        "scmvc@tuned": True,
        "fastmice@tuned": False,
    }
    marked = ["shortened" in run.marks for run in planned("breast-cancer", *expected)]
    assert marked == list(expected.values())


def test_the_published_board_marks_miniatures_and_the_lost_weighting():
    masked = [x for x in published_cells() if x.cell.task.track == "missing" and x.seeds]
    assert {x.release for x in masked if "unweighted" in marks_of(x)} == {"0.2"}
    rows = {x.cell.method: marks_of(x) for x in masked if x.release == "0.2"}
    assert all("shortened" in rows[f"{x}@tuned"] for x in ("scmvc", "mflvc", "lsgmc", "divide"))
    assert "unweighted" in rows["graph-sum@tuned"]
    assert not rows["weave@tuned"] & {"shortened", "unweighted"}


@given(st.integers(0, 99))
def test_a_fingerprint_follows_the_content_and_not_its_order_or_storage(seed):
    rng = np.random.RandomState(seed)
    view, labels, rows = rng.poisson(1.0, (20, 6)) / 3, np.arange(20) % 3, rng.permutation(20)
    known = data_fingerprints(mvbench.MultiViewData([view], labels))
    moved = sparse.csr_matrix(view[rows, ::-1])
    assert data_fingerprints(mvbench.MultiViewData([moved], 5 - labels[rows])) == known
    assert data_fingerprints(mvbench.MultiViewData([view], labels % 2)) != known
    view[0, 0] += 1
    assert data_fingerprints(mvbench.MultiViewData([view], labels)) != known


@pytest.mark.slow
def test_tuning_on_a_file_marks_the_same_data_under_its_name(bench):
    data = mvbench.load_dataset("breast-cancer")
    for name, shift in (("copy", 0), ("other", 1)):
        views = {f"view_{i}": view + shift for i, view in enumerate(data.views)}
        np.savez(f"{name}.npz", **views, labels=data.labels)
    assert "tuned here" in planned("copy.npz", "concat-kmeans@tuned")[0].marks

    mvbench.tune("concat-kmeans", "copy.npz", 1, "out", jobs=1)
    assert "tuned here" in planned("breast-cancer", "concat-kmeans@tuned")[0].marks
    assert "tuned here" not in planned("other.npz", "concat-kmeans@tuned")[0].marks


def test_other_kinds_make_another_run_of_a_method_that_is_told_them(bench):
    data = mvbench.MultiViewData([np.eye(9)[:, :4]] * 2, np.arange(9) % 3)
    first, second = (
        planned(replace(data, kinds=(kind,) * 2), "one-cluster", "one-cluster[input=auto]")
        for kind in ("features", "words")
    )
    same = [a.configuration.key == b.configuration.key for a, b in zip(first, second, strict=True)]
    assert same == [True, False]
