import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score, silhouette_score

from mvbench import InputError
from mvbench.numerics import judges
from mvbench.numerics.judges import JUDGES, Jury, judge
from tests.support.devices import on_tensors

N = 90
TRUTH = np.arange(N) % 3


def views_of(seed):
    """Features in large units, words, and a view that says nothing."""
    rng = np.random.RandomState(seed)
    words = rng.poisson(0.01 + 0.2 * (np.arange(300) % 3 == TRUTH[:, None]))
    features = 1e4 * (5 * np.eye(6)[TRUTH] + rng.normal(size=(N, 6)))
    return [features, sparse.csr_matrix(words), np.ones((N, 2))]


def spoilt(share, seed):
    rng = np.random.RandomState(seed)
    return np.where(rng.rand(N) < share, rng.randint(3, size=N), TRUTH)


@given(seed=st.integers(0, 999), by=st.sampled_from(JUDGES), missing=st.booleans())
def test_the_truth_wins_whatever_its_clusters_are_called(seed, by, missing):
    present = np.arange(N)[:, None] % 7 != np.arange(3) if missing else None
    others = [spoilt(share, seed + i) for i, share in enumerate((0.4, 0.4, 0.5, 0.6, 1))]
    candidates = [TRUTH, 7 - 3 * TRUTH, *others, np.zeros(N), np.arange(N)]
    scores = judge(views_of(seed), candidates, by, present)
    assert scores[0] == scores[1] > scores[2:].max()
    assert np.isfinite(scores[:-2]).all()
    assert scores[-2:].tolist() == [-np.inf] * 2
    assert np.array_equal(scores, judge(views_of(seed), candidates, by, present))


def ends_information(table):
    return entropy(table.ravel(), np.outer(table.sum(axis=0), table.sum(axis=1)).ravel())


def test_each_judge_agrees_with_its_reference():
    jury = Jury(views_of(0))
    candidates = [spoilt(0.3, 0), TRUTH % 2, np.arange(N) % 12]
    silhouettes = [silhouette_score(jury.points, labels) for labels in candidates]
    assert jury.scores(candidates, "silhouette") == pytest.approx(silhouettes)
    members = [np.eye(labels.max() + 1)[labels] for labels in candidates]
    information = [
        sum(ends_information(x.T @ graph @ x) * graph.sum() / N for graph in jury.graphs)
        / np.sqrt(entropy(x.sum(axis=0)))
        for x in members
    ]
    assert jury.scores(candidates, "block-model") == pytest.approx(information)
    votes = [adjusted_mutual_info_score(candidates[0], other) for other in candidates[1:]]
    assert jury.scores(candidates, "consensus")[0] == pytest.approx(np.mean(votes))


def test_duplicates_and_collapses_do_not_vote():
    jury, wrong = Jury(views_of(0)), spoilt(1, 0)
    candidates = [wrong, spoilt(0.1, 1), spoilt(0.1, 2)]
    packed = [*candidates, *((wrong + shift) % 3 for shift in range(9)), np.zeros(N)]
    assert np.array_equal(*(jury.scores(x, "consensus")[:3] for x in (candidates, packed)))
    assert jury.scores([wrong, wrong], "consensus").tolist() == [0, 0]


def test_a_missing_view_has_no_edges():
    present = np.arange(N)[:, None] % 7 != np.arange(3)
    graphs = Jury(views_of(0), present).graphs
    assert [(graph.getnnz(axis=1) > 0).tolist() for graph in graphs] == present.T[:2].tolist()


def test_the_silhouette_of_many_rows_is_sampled(monkeypatch):
    candidates = [TRUTH, spoilt(0.5, 0)]
    whole = judge(views_of(0), candidates, "silhouette")
    monkeypatch.setattr(judges, "SILHOUETTE_ROWS", 60)
    sampled = judge(views_of(0), candidates, "silhouette")
    assert 0 < abs(sampled - whole).max() < 0.1


@pytest.mark.parametrize("by", JUDGES)
def test_constant_data_and_no_candidates_are_no_error(by):
    assert judge([np.ones((N, 2))], [TRUTH], by).tolist() == [0]
    assert judge(views_of(0), [], by).shape == (0,)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="stability"):
        judge(views_of(0), [TRUTH], "stability")
    with pytest.raises(InputError, match="each of 90 samples"):
        judge(views_of(0), [TRUTH[1:]], "consensus")


@on_tensors
def test_a_jury_on_tensors_gives_the_same_scores(device):
    views = [np.random.RandomState(0).normal(size=(70, width)) for width in (4, 60)]
    candidates = [np.arange(70) % k for k in (2, 5)]
    for by in ("silhouette", "block-model"):
        found = Jury(views, device=device).scores(candidates, by)
        np.testing.assert_allclose(found, Jury(views).scores(candidates, by))
