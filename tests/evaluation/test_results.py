"""What ``results.csv`` says of the data behind each row."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import mvbench
from mvbench.evaluation.scoring import Scorer
from mvbench.selection.registry import Registry
from tests.support.stored_runs import store_runs


def test_rows_on_a_datasets_earlier_content_are_told_from_the_new(bench):
    out = bench.folder / "out"
    store_runs(out, "d", {"early": [1]}, source="before")
    assert "old_data" not in mvbench.report(out)

    store_runs(out, "d", {"late": [2]}, source="after")
    mvbench.report(out)
    rows = bench.results().groupby("method").first()
    assert rows.old_data.to_dict() == {"early": True, "late": False}
    assert rows.data.nunique() == 2


def test_samples_without_a_class_are_not_scored():
    truth, predicted = np.random.RandomState(0).randint(-1, 3, (2, 60))
    expected = adjusted_mutual_info_score(truth[truth >= 0], predicted[truth >= 0])
    assert Scorer.of(Registry()).scores(truth, predicted)["ami"] == pytest.approx(expected)
