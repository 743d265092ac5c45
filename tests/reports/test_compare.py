import re

import numpy as np
import pytest

import mvbench
from tests.support.stored_runs import store_runs


@pytest.fixture
def out(bench):
    folder = bench.folder / "out"
    store_runs(folder, "a", {"x": [1, 2, 3], "y": [2, 4, 6, 49]})
    store_runs(folder, "b", {"x": [10], "y": [14]})
    store_runs(folder, "c", {"x": [10, 10], "y": [16, 16]})
    store_runs(folder, "d", {"x": [0], "y": "cannot"})
    store_runs(folder, "e", {"z": [0]})
    return folder


def test_seeds_are_paired_within_a_dataset_and_datasets_overall(out):
    table = mvbench.compare("x", "y", out, metric="accuracy").set_index("dataset")
    assert table.pairs.to_dict() == {"a": 3, "b": 1, "c": 2, "all datasets": 3}
    assert table.difference.tolist() == pytest.approx([0.02, 0.04, 0.06, 0.04])
    # Student's quantile for 2 degrees of freedom, times the standard error.
    half = 4.302653 * np.array([0.01, np.nan, np.nan, 0.02]) / np.sqrt(3)
    np.testing.assert_allclose(table.high - table.difference, half, rtol=1e-6)
    np.testing.assert_allclose(table.difference - table.low, half, rtol=1e-6)


def test_the_released_columns_stay_and_the_metric_is_the_boards(out):
    table = mvbench.compare("x", "y", out)
    assert list(table.columns) == [
        *("dataset", "first", "second", "pairs", "difference", "low", "high"),
        *("first marks", "second marks", "profile", "protocol", "metric"),
        *("wins", "ties", "losses", "wilcoxon p"),
    ]
    assert table.iloc[-1, -6:].tolist() == ["blind", "ami", 3, 0, 0, 2 / 2**3]


def test_a_dataset_on_which_one_has_no_score_is_named(bench, out, caplog):
    told = "Left out, since y has no score there (skipped): d\n"
    mvbench.compare("y", "x", out)
    assert told in caplog.text
    assert told in bench.cli("compare", "x", "y", "--out", out).out


def test_the_command_prints_it_in_percent(bench, out):
    printed = bench.cli("compare", "x", "y", "--out", out, "--metric", "accuracy").out
    assert "Blind accuracy in percent (full profile)" in printed
    assert "-0.5 to +4.5" in printed
    assert printed.count("too few pairs") == 2
    assert "x wins 3, ties 0 and loses 0. Wilcoxon's signed-rank test gives p = 0.25." in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x yy", "Did you mean 'y'?"),
        ("x z", "no dataset and seed in common"),
        ("x y --metric NMl", "Did you mean 'nmi'?"),
        ("x y --protocol best", "protocol"),
        ("x y --profile quick", "no runs of the quick profile"),
        ("x y --out nowhere", "holds no runs"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(bench, out, arguments, message):
    finished = bench.cli("compare", "--out", out, *arguments.split())
    assert finished.status == 2
    assert message in finished.err


def test_marks_and_equal_differences_are_told(bench):
    store_runs(bench.folder / "out", "a", {"x": [1, 1, 1]}, marks=("developed",))
    store_runs(bench.folder / "out", "a", {"y": [3, 3, 3]})
    printed = bench.cli("compare", "x", "y", "--out", "out", "--metric", "accuracy").out
    assert re.search(r"99.0 ‡ +97.0 +\+2.0 +same in every pair", printed)
    assert "‡ its settings" in printed
