from collections import Counter
from itertools import combinations, permutations
from math import log
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from mvbench_metrics import mvbench_metrics

METRICS = {metric.name: metric() for metric in mvbench_metrics()}


def scores(truth, predicted):
    truth, predicted = np.array(truth), np.array(predicted)
    return {name: metric.score(truth, predicted) for name, metric in METRICS.items()}


def entropy(labels):
    return -sum(size / len(labels) * log(size / len(labels)) for size in Counter(labels).values())


def information(truth, predicted):
    return entropy(truth) + entropy(predicted) - entropy(list(zip(truth, predicted, strict=True)))


def groups(labels):
    return [{i for i, label in enumerate(labels) if label == own} for own in set(labels)]


def pairs(labels):
    return {pair for group in groups(labels) for pair in combinations(sorted(group), 2)}


def overlap(first, second):
    return 2 * len(first & second) / (len(first) + len(second))


def by_definition(truth, predicted):
    """Chance is the mean over every order of the predictions."""
    n, classes, clusters = len(truth), groups(truth), groups(predicted)
    together, joined = pairs(truth), pairs(predicted)
    orders = set(permutations(predicted))
    chance_pairs = fmean(len(together & pairs(order)) for order in orders)
    chance_information = fmean(information(truth, order) for order in orders)
    found, most = information(truth, predicted), (entropy(truth) + entropy(predicted)) / 2
    most_pairs = (len(together) + len(joined)) / 2
    matches = permutations(clusters + [set()] * len(classes), len(classes))
    return {
        "nmi": found / most,
        "ami": (found - chance_information) / (most - chance_information),
        "ari": (len(together & joined) - chance_pairs) / (most_pairs - chance_pairs),
        "f1": overlap(together, joined),
        "f1-matched": sum(len(c) * max(overlap(c, k) for k in clusters) for c in classes) / n,
        "purity": sum(max(len(c & k) for c in classes) for k in clusters) / n,
        "accuracy": max(sum(map(len, map(set.intersection, classes, m))) for m in matches) / n,
    }


def labelings(n_groups):
    return st.lists(st.integers(0, n_groups - 1), min_size=6, max_size=6)


@given(labelings(3).filter(lambda labels: len(set(labels)) > 1), labelings(5))
def test_every_metric_follows_its_definition(truth, predicted):
    assert scores(truth, predicted) == pytest.approx(by_definition(truth, predicted), abs=1e-9)


@given(labelings(3), labelings(4), st.permutations([-1, 0, 7, 10**9]), st.permutations(range(6)))
def test_names_of_clusters_and_order_of_rows_do_not_matter(truth, predicted, names, order):
    changed = scores(np.take(truth, order), np.take(names, predicted)[order])
    assert changed == pytest.approx(scores(truth, predicted), abs=1e-9)


@given(st.integers(0, 10**6), st.integers(20, 2000), st.integers(1, 15), st.integers(1, 15))
def test_the_scores_are_scikit_learns(seed, n, n_classes, n_clusters):
    rng = np.random.RandomState(seed)
    truth = rng.choice(n_classes, n, p=rng.dirichlet(np.ones(n_classes)))
    predicted = np.where(rng.rand(n) < rng.rand(), truth % n_clusters, rng.choice(n_clusters, n))
    # The second has the same margins as the first, and another table.
    for labels in (predicted, rng.permutation(predicted)):
        (_, joined), (split, kept) = reference.pair_confusion_matrix(truth, labels)
        expected = {
            "nmi": reference.normalized_mutual_info_score(truth, labels),
            "ami": reference.adjusted_mutual_info_score(truth, labels),
            "ari": reference.adjusted_rand_score(truth, labels),
            "f1": 2 * kept / (2 * kept + joined + split),
        }
        found = scores(truth.astype(np.uint8), labels.astype(np.uint8))
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_an_array_that_is_altered_between_calls_is_scored_anew():
    truth, predicted = np.array([0, 0, 1, 1]), np.array([0, 0, 1, 1])
    assert METRICS["purity"].score(truth, predicted) == 1
    predicted[0] = 1
    assert METRICS["purity"].score(truth, predicted) == 0.75


def test_the_example_of_manning_raghavan_and_schuetze():
    truth = [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 2, 0, 0, 2, 2, 2]
    found = scores(truth, np.repeat([0, 1, 2], [6, 6, 5]))
    assert [found["purity"], found["f1"]] == pytest.approx([12 / 17, 40 / 84])


def test_accuracy_is_not_greedy():
    assert scores([0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0, 0])["accuracy"] == pytest.approx(4 / 7)


@pytest.mark.parametrize(
    "truth",
    [[0, 0, 1, 2, 2], [0] * 5, [0], [0, 1], range(3), range(4), range(5), range(50)],
    ids=str,
)
def test_the_true_partition_scores_one(truth):
    assert scores(truth, 9 - np.array(truth)) == pytest.approx(dict.fromkeys(METRICS, 1))


THIRDS = np.repeat([0, 1, 2], 4)
CHANCE = {"ami": 0, "ari": 0}


def test_one_cluster():
    expected = {"nmi": 0, "f1": 3 / 7, "f1-matched": 1 / 2, "purity": 1 / 3, "accuracy": 1 / 3}
    assert scores(THIRDS, [0] * 12) == pytest.approx(CHANCE | expected, abs=1e-9)


def test_one_class():
    expected = {"nmi": 0, "f1": 3 / 7, "f1-matched": 1 / 2, "purity": 1, "accuracy": 1 / 3}
    assert scores([0] * 12, THIRDS) == pytest.approx(CHANCE | expected, abs=1e-9)


def test_a_cluster_for_each_sample():
    nmi = 2 * log(3) / (log(3) + log(12))
    expected = {"nmi": nmi, "f1": 0, "f1-matched": 2 / 5, "purity": 1, "accuracy": 1 / 4}
    assert scores(THIRDS, range(12)) == pytest.approx(CHANCE | expected, abs=1e-9)


def test_counts_of_pairs_do_not_overflow():
    rows = np.arange(200_000, dtype=np.int32)
    truth, predicted = rows % 2, rows // 2 % 2
    assert METRICS["f1"].score(truth, predicted) == pytest.approx(49_999 / 99_999)
    assert METRICS["ari"].score(truth, predicted) == pytest.approx(0, abs=1e-4)


def test_nmi_alone_ranks():
    assert [name for name, metric in METRICS.items() if metric.ranks] == ["nmi"]
    assert all(metric.higher_is_better for metric in METRICS.values())


@pytest.mark.parametrize(("n", "n_classes", "n_clusters"), [(9000, 2, 2), (4000, 30, 7)])
def test_ami_is_scikit_learns_where_unlikely_overlaps_are_left_out(n, n_classes, n_clusters):
    rng = np.random.RandomState(0)
    truth = rng.choice(n_classes, n, p=rng.dirichlet(np.ones(n_classes)))
    predicted = (truth + (rng.rand(n) < 0.3)) % n_clusters
    expected = reference.adjusted_mutual_info_score(truth, predicted)
    assert METRICS["ami"].score(truth, predicted) == pytest.approx(expected, abs=1e-11)
