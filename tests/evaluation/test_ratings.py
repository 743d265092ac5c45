"""Ratings against closed forms, another algorithm, and simulated known strengths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mvbench.evaluation import ratings
from mvbench.evaluation.ratings import PRIOR_DRAWS


def rate(scores):
    return ratings.rate(scores, list(scores.columns))


def simulated(truth, n_datasets, seed):
    """Scores with Gumbel noise follow the Bradley-Terry model exactly."""
    noise = np.random.RandomState(seed).gumbel(size=(len(truth), n_datasets))
    return pd.DataFrame(np.log(10) / 400 * np.asarray(truth)[:, None] + noise)


def test_two_methods_differ_by_the_log_odds_of_their_record():
    scores = pd.DataFrame([[1, 1, 1, 0, 5], [0, 0, 0, 1, 5]], ["a", "b"])
    half = 200 * np.log10((3.5 + PRIOR_DRAWS / 2) / (1.5 + PRIOR_DRAWS / 2))
    assert rate(scores)["rating"].tolist() == pytest.approx([1000 + half, 1000 - half], abs=0.01)


def test_the_fit_agrees_with_zermelos_iteration():
    scores = simulated(np.linspace(700, 1300, 6), 9, seed=0)
    values = scores.to_numpy()
    won = (values[:, None] > values).sum(axis=2) + PRIOR_DRAWS / 10 * (1 - np.eye(6))
    strengths = np.ones(6)
    for _ in range(2000):
        strengths = won.sum(axis=1) / ((won + won.T) / (strengths[:, None] + strengths)).sum(axis=1)
    expected = 400 * np.log10(strengths)
    found = rate(scores).sort_index()
    assert found["rating"].to_numpy() == pytest.approx(1000 + expected - expected.mean(), abs=0.02)


def test_known_strengths_are_recovered():
    truth = np.linspace(1300, 700, 7)
    table = rate(simulated(truth, 2000, seed=1))
    assert table["rating"].to_numpy() == pytest.approx(truth, abs=20)


def test_the_intervals_cover_the_truth():
    truth = np.linspace(750, 1250, 8)
    tables = [rate(simulated(truth, 17, seed)).sort_index() for seed in range(50)]
    covered = [(table["low"] <= truth) & (truth <= table["high"]) for table in tables]
    assert 0.93 <= np.mean(covered) <= 0.98


@settings(max_examples=10, deadline=None, derandomize=True)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(0, 3)))
def test_any_table_is_rated_finitely_and_in_order(values):
    table = rate(pd.DataFrame(values))
    assert np.isfinite(table["rating"]).all()
    by_rank = table["rating"].iloc[np.argsort(pd.DataFrame(values).rank().mean(axis=1))]
    assert by_rank.is_monotonic_increasing
    assert table["low"].notna().all() == (min(values.shape) > 1)


def test_perfect_separation_is_finite_however_many_rows_there_are():
    table = rate(pd.DataFrame(np.repeat(np.arange(40)[:, None], 17, axis=1)))
    assert table["rating"].is_monotonic_increasing
    assert np.isfinite(table).all(axis=None)
    assert (table["high"] - table["low"]).max() < 1
