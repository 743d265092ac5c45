"""Labelling data that has no labels."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mvbench
from tests.support.blobs import blobs


@pytest.mark.slow
def test_cluster_keeps_the_order_and_the_ids(bench):
    views, labels = blobs()
    ids = ["=1+1", *(f"{i:04}" for i in np.random.RandomState(0).permutation(59))]
    for name, view in zip("ab", views, strict=True):
        pd.DataFrame(view, pd.Index(ids, name="id")).add_prefix(name).to_csv(f"{name}.csv")
    finished = bench.cli("cluster", "a.csv", "b.csv", "-k", 3, "-o", "labels.csv")
    written = pd.read_csv("labels.csv", dtype={"id": str})

    assert finished.status == 0
    assert written["id"].tolist() == ["'=1+1", *ids[1:]]
    assert adjusted_rand_score(labels, written["cluster"]) == 1
    assert bench.cli("cluster", "a.csv", "b.csv", "-o", "chosen.csv").status == 0
    assert adjusted_rand_score(labels, pd.read_csv("chosen.csv")["cluster"]) == 1

    for arguments, message in [
        (("-k", 3, "-o", "a.csv"), "one of the inputs"),
        (("-k", 61), "from 1 to the 60 samples"),
        (("-m", "concat-kmeans"), "-k"),
    ]:
        refused = bench.cli("cluster", "a.csv", "b.csv", *arguments)
        assert refused.status == 2
        assert message in refused.err
    assert "mvbench cluster" in bench.cli("run", "-d", "a.csv+b.csv[labels=none]", "-m", "cca").err


@pytest.mark.slow
def test_constraints_follow_the_shuffle():
    class Obedient(mvbench.Method):
        name = "obedient"

        def fit(self, views, y=None, must_link=None, present=None):
            self.labels_ = np.isin(np.arange(len(views[0])), must_link) + 2 * ~present[:, 1]
            return self

    second = np.ones((9, 1))
    second[4] = np.nan
    labels = mvbench.cluster([np.eye(9), second], method=Obedient, must_link=[[1, 7]])
    assert labels.tolist() == [0, 1, 0, 0, 2, 0, 0, 1, 0]


@pytest.mark.slow
def test_auto_finds_k_and_shows_its_neighbours(bench):
    views, labels = blobs(72, n_clusters=4)
    np.savez("data.npz", a=views[0], b=views[1])
    finished = bench.cli("cluster", "data.npz", "-k", "Auto", "-m", "concat-kmeans", "--details")
    written = pd.read_csv(io.StringIO(finished.out))

    assert list(written) == ["cluster", "confidence"]
    assert adjusted_rand_score(labels, written["cluster"]) == 1
    assert "k = 4 has the highest modularity of k = 2 to 12." in finished.err
    assert re.findall(r"^ +(\d+) ", finished.err, re.MULTILINE) == list("23456")


@pytest.mark.slow
def test_auto_looks_further_while_the_best_k_is_near_the_last():
    views, labels = blobs(224, n_clusters=14)
    found = mvbench.analyse(views, "auto", "concat-kmeans[n_init=3]", jobs=1)
    assert (found.k, found.k_evidence.index.max()) == (14, 23)
    assert adjusted_rand_score(labels, found.labels) == 1


@pytest.mark.slow
def test_a_method_that_can_choose_k_does():
    found = mvbench.analyse(blobs(90)[0], "auto", "snf", jobs=1)
    assert found.notes == ["snf chose k = 3 itself."]
    assert found.k_evidence["clusters found"].to_dict() == {2: 2, 3: 3, 4: 4, 5: 5}


@pytest.mark.slow
def test_a_refit_gets_its_own_rows_with_their_constraints(tmp_path):
    class Checks(mvbench.Method):
        name = "checks"

        def fit(self, views, y=None, must_link=None):
            rows = views[0][:, 0]
            assert len(must_link) > 2
            assert (rows[must_link].sum(axis=1) == 19).all()
            self.labels_ = rows // 10
            return self

    pairs = np.column_stack([np.arange(10), np.arange(19, 9, -1)])
    found = mvbench.analyse([np.arange(20.0)[:, None]], None, Checks, must_link=pairs, jobs=1)
    text = found.report(tmp_path, refits=3).read_text(encoding="utf-8")
    assert "fitted 3 more times" in text
    assert text.count('<td>1.00</td><td class="text">stable</td>') == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-k", "three"), "a whole number, auto, or a rising range"),
        (("-k", "9-4"), "a rising range"),
        (("-k", "2-99999999999"), "from 1 to the 60 samples"),
        (("-k", "2-5", "-m", "rcc"), "cannot be told the number"),
        (("-k", "auto", "-m", "cca[n_clusters=3]"), "contradicts"),
        (("-k", 3, "--normalise", "c=rna"), "Unknown view 'c'"),
        (("-k", 3, "--report", "data.npz/page"), "data.npz is no folder"),
        (("-k", 3, "--report", "."), "index.html is not mvbench's"),
        (("-k", 3, "-o", "index.html"), "index.html is not mvbench's"),
        (("-k", 3, "--batch", "run"), "no column 'run'"),
    ],
)
def test_a_bad_request_is_one_line_and_changes_nothing(bench, arguments, message):
    np.savez("data.npz", *blobs()[0])
    own = bench.write("index.html", "mine")
    refused = bench.cli("cluster", "data.npz", *arguments)
    assert (refused.status, refused.out, own.read_text()) == (2, "", "mine")
    assert message in refused.err.splitlines()[-1]
