from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize

import mvbench
from mvbench_datasets.three_sources import BbcGuardian
from mvbench_methods.dmf import DMF, fitting_layers
from mvbench_methods.dmf.factorisation import (
    best_basis,
    initial_codes,
    positive_combination,
    semi_nmf,
)
from tests.support.blobs import blobs
from tests.support.real_data import golden_file, load_real


@pytest.fixture(scope="module")
def stories():
    return load_real(BbcGuardian())


@pytest.fixture(scope="module")
def one_layer(stories):
    return DMF(6, layers=(50,), random_state=0, n_init=1).fit(stories.views)


def test_factors_are_the_authors(one_layer):
    golden = np.load(golden_file("dmf_3sources.npz"))
    for codes, key in zip(one_layer.embeddings_, ["H_bbc", "H_guardian"], strict=True):
        assert np.linalg.norm(codes.T - golden[key]) < 1e-7 * np.linalg.norm(golden[key])


def test_norms_of_the_factors_are_the_authors(one_layer):
    norms = [np.linalg.norm(codes) for codes in one_layer.embeddings_]
    assert norms == pytest.approx([24.19585327, 25.17302725], rel=1e-7)


@pytest.mark.slow
def test_the_default_is_well_above_chance_on_news_stories(stories):
    labels = DMF(6, random_state=0).fit_predict(stories.views)
    assert normalized_mutual_info_score(stories.labels, labels) > 0.3


def transcription(views, codes, shared, gamma, beta, iterations):
    """Fine-tuning with dense graphs, unreduced views, and both layers of Z updated in turn."""
    data = [normalize(view).T for view in views]
    graphs = []
    for x in data:
        distances = cdist(x.T, x.T)
        near = np.isin(distances.argsort(axis=1).argsort(axis=1), range(1, 6))
        graphs.append((near | near.T) * np.exp(-0.5 * (distances / distances.mean()) ** 2))
    uppers = [np.random.RandomState(0).normal(size=(5, 3))] * len(data)
    codes = [np.mean(codes, axis=0)] * len(data) if shared else list(codes)
    alpha = np.full(len(data), 1 / len(data))
    for _ in range(iterations):
        top, bottom, bases = 0, 0, []
        for v, (x, w) in enumerate(zip(data, graphs, strict=True)):
            old = codes[v]
            lower = x @ np.linalg.pinv(uppers[v] @ old, 1e-10)
            uppers[v] = np.linalg.pinv(lower, 1e-10) @ x @ np.linalg.pinv(old)
            bases.append(lower @ uppers[v])
            p, q = bases[v].T @ x, bases[v].T @ bases[v]
            p_up, p_down, q_up, q_down = (m.clip(0) for m in (p, -p, q, -q))
            if not shared:
                codes[v] = old * np.sqrt((p_up + q_down @ old) / (p_down + q_up @ old))
            top += alpha[v] ** gamma * (p_up + q_down @ codes[v] + beta * old @ w)
            bottom += alpha[v] ** gamma * (p_down + q_up @ codes[v] + beta * old * w.sum(axis=1))
        codes = [h * np.sqrt(top / bottom) for h in codes]
        for v, (x, w, h) in enumerate(zip(data, graphs, codes, strict=True)):
            cost = np.linalg.norm(x - bases[v] @ h) ** (2 if shared else 1)
            cost += beta * np.trace(h @ (np.diag(w.sum(axis=1)) - w) @ h.T)
            alpha[v] = (gamma * cost) ** (1 / (1 - gamma))
        alpha /= alpha.sum()
    return codes, alpha


@pytest.mark.parametrize("shared", [False, True])
def test_fine_tuning_equals_a_direct_transcription(shared):
    views, _ = blobs(30, widths=(8, 40), noise=2)
    params = {"layers": (5, 3), "weight_exponent": 0.5, "graph_weight": 0.2, "pretrain_iter": 10}
    start = [codes.T for codes in DMF(3, max_iter=0, **params).fit(views).embeddings_]
    model = DMF(3, max_iter=8, shared=shared, **params).fit(views)
    codes, alpha = transcription(views, start, shared, 0.5, 0.2, 8)
    np.testing.assert_allclose(model.embeddings_[-1].T, codes[-1], atol=1e-8)
    np.testing.assert_allclose(model.view_weights_, alpha, atol=1e-8)
    assert list(model.candidates_) == ([] if shared else ["view 1"])


@pytest.mark.parametrize("gap", [1, 1e-3, 1e-6, 0])
def test_the_basis_is_the_pseudo_inverses_however_alike_the_codes(gap):
    data, codes = np.random.RandomState(0).uniform(size=(2, 4, 30))
    codes[1] = codes[0] + gap * codes[1]
    expected = data @ np.linalg.pinv(codes, 1e-12)
    np.testing.assert_allclose(best_basis(data, codes), expected, rtol=1e-7)


def leading(data, rank):
    return np.linalg.svd(data)[2][:rank]


def residual(data, codes):
    return np.linalg.norm(data - best_basis(data, codes) @ codes)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_on_positive_data_the_start_is_as_good_as_the_svd(seed, rank):
    data = np.random.RandomState(seed).uniform(size=(7, 20))
    tail = np.linalg.svd(data, compute_uv=False)[rank:]
    codes = initial_codes(leading(data, rank))
    assert residual(data, codes) == pytest.approx(np.linalg.norm(tail))


@given(st.integers(0, 1000), st.integers(1, 5))
def test_updates_keep_the_codes_non_negative_and_never_worsen_the_fit(seed, rank):
    data = np.random.RandomState(seed).normal(size=(7, 20))
    stages = [semi_nmf(data, leading(data, rank), iterations) for iterations in (0, 1, 5)]
    assert all((codes >= 0).all() for codes in stages)
    assert all(residual(data, b) <= residual(data, a) + 1e-9 for a, b in pairwise(stages))


@given(st.integers(0, 1000), st.sampled_from([0, 0.5, 1, 2]))
def test_a_positive_combination_is_found_when_a_linear_program_finds_one(seed, shift):
    rows = np.random.RandomState(seed).normal(size=(4, 15)) + shift
    feasible = linprog(np.zeros(4), -rows.T, -np.ones(15), bounds=(None, None)).success
    assert (positive_combination(rows) is not None) == feasible


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ((169, 100), [(100, 50), (100, 50)]),
        ((784, 64), [(100, 32), (32,)]),
        ((12, 30), [(10,), (10,)]),
        ((240, 6), [(100, 6), (6,)]),
    ],
)
def test_layers_adapt_to_narrow_views(ranks, expected):
    assert fitting_layers((100, 50), ranks, 10) == expected


def test_centred_views_keep_their_codes_within_reach_of_the_final_graph():
    views, truth = blobs(120, (20, 20), n_clusters=4, noise=3)
    model = DMF(4, random_state=0, **DMF.quick_params).fit([x - x.mean(axis=0) for x in views])
    assert model.embeddings_[-1].max() < 2
    assert adjusted_rand_score(truth, model.labels_) > 0.8


def test_an_all_zero_sample_does_not_disturb_the_others():
    views, truth = blobs()
    views[1][0] = 0
    model = DMF(3, random_state=0).fit(views)
    assert not model.embeddings_[1][0].any()
    assert adjusted_rand_score(truth[1:], model.labels_[1:]) == 1


def test_a_view_with_one_direction_is_refused():
    with pytest.raises(mvbench.UnsupportedError, match="view 2"):
        DMF(3).fit([blobs()[0][0], np.ones((60, 4))])


@pytest.mark.parametrize("params", [{"layers": ()}, {"layers": (5, 5)}, {"weight_exponent": 1}])
def test_settings_that_cannot_work_are_refused(params):
    with pytest.raises(mvbench.InputError, match=next(iter(params))):
        DMF(3, **params).fit(blobs()[0])


def test_rounding_does_not_pick_the_second_layers_start():
    rng = np.random.RandomState(0)
    views, order = [rng.poisson(0.3, (60, width)) for width in (200, 150)], rng.permutation(60)
    model = DMF(3, random_state=0, layers=(30, 10), max_iter=5, n_init=1)
    first = model.fit(views).embeddings_[-1][order]
    second = model.fit([view[order] for view in views]).embeddings_[-1]
    np.testing.assert_allclose(first, second, atol=0.01)
