"""The evidence for one clustering, against closed forms, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.metrics import roc_auc_score

from mvbench.clustering import portrait
from mvbench.clustering.covariates import covariates
from mvbench.clustering.evidence import confidence, k_evidence, stability, view_support
from mvbench.clustering.markers import markers
from mvbench.numerics.judges import Jury
from tests.support.blobs import blobs

VIEWS, TRUTH = blobs(90)
JURY = Jury(VIEWS)


def test_the_modularity_of_three_equal_islands():
    partitions = {3: TRUTH, 2: TRUTH.clip(0, 1), 1: 0 * TRUTH}
    found = k_evidence(partitions, JURY)
    assert found["modularity"].tolist() == pytest.approx([0, 4 / 9, 2 / 3])
    assert found["smallest cluster"].tolist() == [90, 30, 30]
    assert np.isnan(found["silhouette"][1])


def test_misplaced_samples_are_the_least_confident():
    labels = np.where(np.arange(90) < 4, (TRUTH + 1) % 3, TRUTH)
    found = confidence(labels, JURY)
    assert found[:4].max() < 0.3 < 0.7 < found[4:].min()
    assert confidence(TRUTH, JURY) == pytest.approx(1)


def test_support_tells_a_view_that_knows_from_noise_and_from_one_that_is_missing():
    noise = np.random.RandomState(0).normal(size=(90, 5))
    present = np.column_stack([np.ones((90, 3), bool), TRUTH > 0])
    jury = Jury([np.ones((90, 2)), VIEWS[0], noise, VIEWS[1]], present)
    found = view_support(TRUTH, jury, ["flat", "good", "noise", "part"])
    assert found["flat"].tolist() == [0, 0, 0]
    assert found["good"].tolist() == pytest.approx([1, 1, 1])
    assert found["noise"].abs().max() < 0.15
    assert found["part"].tolist() == pytest.approx([np.nan, 1, 1], nan_ok=True)


def test_stability_is_the_mean_best_jaccard_index():
    labels = np.array([0, 0, 0, 0, 1, 1, 7])
    refits = [(np.arange(6), np.array([5, 5, 5, 2, 2, 2])), (np.arange(2, 7), np.zeros(5))]
    expected = [(3 / 4 + 2 / 5) / 2, (2 / 3 + 2 / 5) / 2, 1 / 5]
    assert stability(labels, refits).tolist() == pytest.approx(expected)
    assert stability(labels, []).isna().all()


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from([np.array, sparse.csr_matrix]))
def test_planted_markers_come_first_with_their_auc(seed, form):
    counts = np.random.RandomState(seed).poisson(1, (90, 80)).astype(float)
    counts[:, [70, 71, 72]] += 3 * np.eye(3)[TRUTH]
    found = markers(TRUTH, form(counts), [f"g{i}" for i in range(80)])
    for cluster, own in found.groupby("cluster"):
        first, inside, gene = own.iloc[0], cluster == TRUTH, counts[:, 70 + cluster]
        assert first["feature"] == f"g{70 + cluster}"
        assert first["auc"] == pytest.approx(roc_auc_score(inside, gene))
        assert first["mean in cluster"] == pytest.approx(gene[inside].mean())
    assert set(found["cluster"]) == {0, 1, 2}
    assert len(found) <= 11


def test_columns_are_compared_by_their_type():
    rng = np.random.RandomState(0)
    age = rng.normal(60, 5, 90) + 4 * TRUTH
    aside = pd.DataFrame(
        {
            "stage": rng.randint(1, 4, 90).astype(float),
            "age": [*map(str, age[:-1]), ""],
            "subtype": np.array(["b", "a", "c"])[TRUTH],
            "name": [f"p{i}" for i in range(90)],
            "site": "here",
            "empty": np.nan,
        }
    )
    (subtype, years, stage), others = covariates(TRUTH, aside)
    assert others == ["name", "site", "empty"]
    assert (subtype.strength, subtype.ami) == pytest.approx((1, 1))
    assert list(stage.table.columns) == ["1", "2", "3"]
    groups = [age[:-1][TRUTH[:-1] == c] for c in range(3)]
    assert years.table["50%"].tolist() == pytest.approx([*map(np.median, groups)])
    assert years.p == pytest.approx(stats.kruskal(*groups).pvalue * 3 / 2)
    assert covariates(TRUTH, aside[[]]) == ([], [])


def test_a_map_of_part_of_the_samples_keeps_a_rare_cluster(monkeypatch):
    monkeypatch.setattr(portrait, "MAP_SAMPLES", 30)
    labels = (np.arange(3000) < 3).astype(int)
    places = portrait.places_on_map(np.zeros((3000, 2)), labels, 0)
    assert np.bincount(labels[places.index]).tolist() == [27, 3]
