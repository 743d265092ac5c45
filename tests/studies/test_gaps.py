"""The comments on large gaps between a paper's figures and ours."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from mvbench.evaluation.published import published_cells
from mvbench.store.folder import Store
from mvbench.store.records import Cell
from mvbench_studies.citations import cited
from mvbench_studies.reproduction import large_gaps, published_figures

PUBLISHED = Path(__file__).parents[2] / "leaderboards" / "0.2"
COLUMNS = ["dataset", "method", "metric", "difference"]


def cell(dataset, method, study=""):
    return Cell(profile="full", dataset=dataset, method=method, study=study)


def test_every_large_gap_of_the_published_board_has_a_comment_and_no_comment_is_left_over():
    board = {scored.cell: scored for scored in published_cells() if scored.seeds}
    rows = [
        (dataset, method, metric, 100 * board[key].mean(metric, "oracle") - value)
        for _, dataset, method, metric, value in published_figures().to_numpy()
        if (key := cell(dataset, method)) in board
    ]
    gaps = large_gaps(pd.DataFrame(rows, columns=COLUMNS), "full")
    assert set(zip(gaps.dataset, gaps.method, strict=True)) == {
        (dataset, method) for dataset, method, _, size in rows if abs(size) > 10
    }
    assert sorted(gaps.comment) == sorted(cited("gap_comments").comment)


@pytest.mark.parametrize(
    ("profile", "method", "size", "reason"),
    [
        ("quick", "dmf", 41.0, "the quick profile"),
        ("full", "dmf[shared=true]", 41.0, "not the parameters"),
        ("full", "dmf", -11.0, "no comment is recorded"),
        ("full", "lsgmc", 11.0, "no comment is recorded"),
    ],
)
def test_a_gap_that_no_comment_is_about_says_so(profile, method, size, reason):
    sizes = {"nmi": size, "ari": 10.0, "f1": np.nan}
    table = pd.DataFrame([("noisy-mnist", method, *x) for x in sizes.items()], columns=COLUMNS)
    (row,) = large_gaps(table, profile).itertuples()
    assert row.gaps == f"nmi {size:+}"
    assert row.comment.startswith("Not examined")
    assert reason in row.comment


@pytest.fixture(scope="module")
def published():
    store = Store(PUBLISHED)
    return store.cells(), store.datasets


def figures_in(method):
    (comment,) = cited("gap_comments").query("method == @method").comment
    return [float(x) for x in re.findall(r"(?:NMI|ARI) (\d+(?:\.\d)?)", comment)]


def scores(truth, labels):
    return [100 * f(truth, labels) for f in (normalized_mutual_info_score, adjusted_rand_score)]


@pytest.mark.slow
def test_the_comment_on_dcca_follows_its_published_runs(published):
    cells, datasets = published
    single, last = [], []
    for run in cells[cell("noisy-mnist", "dcca")]:
        truth = datasets[run.configuration.data].labels
        found = pd.DataFrame({k: scores(truth, v) for k, v in run.outcome.candidates.items()})
        assert found.idxmax(axis=1).str.endswith("all views").all()
        single.append(found.filter(like=", view").max(axis=1))
        last.append(found.filter(like="epoch 100, view").max(axis=1)[0])
    assert figures_in("dcca") == pytest.approx([*np.mean(single, 0), np.mean(last)], abs=0.051)


@pytest.mark.slow
def test_the_comment_on_dmf_follows_its_published_codes(published):
    cells, datasets = published
    (run,) = cells[cell("noisy-mnist", "dmf", "embeddings")]
    truth = datasets[run.configuration.data].labels
    rotated, noisy = (
        np.mean(
            [scores(truth, KMeans(10, n_init=10, random_state=s).fit_predict(x)) for s in range(5)],
            0,
        )
        for x in run.outcome.embeddings
    )
    # The starts of k-means move these by a point or so.
    assert figures_in("dmf") == pytest.approx([*rotated, noisy[0]], abs=2)
