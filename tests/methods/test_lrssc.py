import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mvbench
from mvbench_datasets.three_sources import STORIES, BbcGuardian
from mvbench_methods.lrssc import LRSSC, STORY_LENGTH, VARIANTS
from mvbench_methods.lrssc.solver import shrink_singular_values
from tests.support.blobs import blobs
from tests.support.real_data import data_file, golden_file, load_real

#: Variant → iterations, and the affinity's norm for two and three views, from the authors' code.
RELEASED = {
    "pairwise": (20, {2: 8.497152899, 3: 8.057559428}),
    "centroid": (20, {2: 29.42965974, 3: 15.31276568}),
    "kernel-pairwise": (11, {2: 0.1209836359, 3: 0.1214413124}),
    "kernel-centroid": (5, {2: 0.02776432329, 3: 0.02097188684}),
}


def fit(views, n_clusters=3, **params):
    return LRSSC(n_clusters, **{"device": "cpu", "random_state": 0, **params}).fit(views)


def outlets(n_views):
    stories = loadmat(data_file(STORIES.path))
    return [stories[outlet] for outlet in ("bbc", "guardian", "reuters")[:n_views]]


@pytest.fixture(scope="module", params=[(v, n) for v in RELEASED for n in (2, 3)], ids=str)
def released(request):
    variant, n_views = request.param
    views, widths = outlets(n_views), (50, 5, 10)[:n_views]
    model = fit(views, 6, variant=variant, centroid_rule="released", kernel_width=widths, n_init=1)
    return model, n_views


@pytest.mark.slow
def test_iterations_and_norm_are_the_authors(released):
    model, n_views = released
    iterations, norms = RELEASED[model.variant]
    assert model.n_iter_ == iterations
    assert np.linalg.norm(model.affinity_matrix_) == pytest.approx(norms[n_views], rel=1e-9)


@pytest.mark.slow
def test_affinity_is_the_authors(released):
    model, n_views = released
    key = model.variant.replace("-", "_") + "_2views" * (n_views == 2)
    golden = np.load(golden_file("mlrssc_3sources.npz"))[key]
    assert np.linalg.norm(model.affinity_matrix_ - golden) < 1e-9 * np.linalg.norm(golden)


@pytest.mark.slow
def test_mixed_precision_stays_near_the_authors(released):
    model, n_views = released
    mixed = clone(model).set_params(mixed_precision=True).fit(outlets(n_views))
    error = np.linalg.norm(mixed.affinity_matrix_ - model.affinity_matrix_)
    assert 0 < error < 1e-3 * np.linalg.norm(model.affinity_matrix_)
    assert mixed.n_iter_ == model.n_iter_
    assert (mixed.precision_in_use(), model.precision_in_use()) == ("mixed", "float64")


@pytest.mark.slow
def test_the_default_finds_the_topics_of_news_stories():
    data = load_real(BbcGuardian())
    data = data.take(np.random.RandomState(0).permutation(data.n_samples))
    found = [fit(data.views, 6, random_state=seed).labels_ for seed in range(5)]
    assert np.mean([normalized_mutual_info_score(data.labels, each) for each in found]) >= 0.52


def soft(matrix, threshold):
    return np.sign(matrix) * np.maximum(np.abs(matrix) - threshold, 0)


def svt(matrix, threshold):
    left, values, right = np.linalg.svd(matrix)
    return left * soft(values, threshold) @ right


def transcription(views, rule, exact, mu, l1, l3, iterations):
    """The updates as the paper states them, with a linear solve and an SVD in every step."""
    n_views, n = len(views), len(views[0])
    low, sparse, agreed, y_low, y_sparse, y_agreed = np.zeros((6, n_views, n, n))
    y_data = [np.zeros_like(view.T) for view in views]
    centre, eye = np.zeros((n, n)), np.eye(n)
    for _ in range(iterations):
        others = sparse.sum(axis=0) - sparse
        for v, x in enumerate(views):
            b = mu * (low[v] + sparse[v] + agreed[v]) - y_low[v] - y_sparse[v] - y_agreed[v]
            k = x @ x.T * (mu if exact else 1)
            a = np.linalg.solve(k + 3 * mu * eye, k + b + exact * x @ y_data[v])
            sparse[v] = soft(a + y_sparse[v] / mu, (1 - l1) / mu) * (1 - eye)
            low[v] = svt(a + y_low[v] / mu, l1 / mu)
            target, count = (others[v], n_views - 1) if rule == "pairwise" else (centre, 1)
            agreed[v] = (2 * l3 * target + mu * a + y_agreed[v]) / (2 * l3 * count + mu)
            y_low[v] += mu * (a - low[v])
            y_sparse[v] += mu * (a - sparse[v])
            y_agreed[v] += mu * (a - agreed[v])
            y_data[v] += mu * (x.T - x.T @ a)
        centre = sparse.mean(axis=0) + (rule == "released") * centre / (n_views * l3)
        mu *= 1.5
    return np.abs(centre) + np.abs(centre).T


@pytest.mark.parametrize("form", ["noisy", "exact"])
@pytest.mark.parametrize("rule", ["pairwise", "mean", "released"])
def test_the_shortcuts_equal_a_direct_transcription(rule, form):
    views, _ = blobs(18, widths=(5, 18, 30))
    choice = {"variant": rule} if rule == "pairwise" else {"centroid_rule": rule}
    weights = {"penalty": 2.0, "rank_weight": 0.4, "agreement_weight": 0.8}
    model = fit(views, form=form, tol=0, max_iter=9, **choice, **weights)
    expected = transcription(views, rule, form == "exact", *weights.values(), 9)
    np.testing.assert_allclose(model.affinity_matrix_, expected, atol=1e-10)


@given(st.integers(0, 1000), st.integers(1, 8), st.sampled_from([0, 0.01, 1, 3, 100]))
def test_shrinking_equals_the_svd_formula(seed, rank, threshold):
    left, right = np.random.RandomState(seed).normal(size=(2, 8, rank))
    matrix = left @ right.T
    found = shrink_singular_values(matrix, threshold)
    np.testing.assert_allclose(found, svt(matrix, threshold), atol=1e-9)


def test_all_variants_adds_candidates_and_keeps_the_answer():
    views, truth = blobs()
    alone = {variant: fit(views, variant=variant) for variant in VARIANTS}
    model = fit(views, all_variants=True)
    offered = {model.variant: model.labels_, **model.candidates_}
    assert len(model.candidates_) == 3
    for variant, single in alone.items():
        assert not single.candidates_
        np.testing.assert_array_equal(offered[variant], single.labels_)
        assert adjusted_rand_score(truth, single.labels_) == 1


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"variant": "kernel"}, mvbench.InputError, "variant"),
        ({"variant": "kernel-pairwise", "form": "exact"}, mvbench.InputError, "linear variant"),
        ({"all_variants": True, "kernel_width": (1, 2, 3)}, mvbench.InputError, "one per view"),
        (
            {"centroid_rule": "released", "agreement_weight": 0.3},
            mvbench.UnsupportedError,
            "diverges",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused(params, error, message):
    with pytest.raises(error, match=message):
        fit(blobs()[0], **params)


def test_an_empty_affinity_is_not_clustered():
    with pytest.raises(mvbench.UnsupportedError, match="no sample"):
        fit([np.eye(10)])


def test_views_too_short_for_the_weights_are_brought_to_the_length_of_a_story():
    views, truth = blobs()
    lifted = [STORY_LENGTH * view / np.sqrt(np.square(view).sum(axis=1).mean()) for view in views]
    model = fit([1e-3 * views[0], 1e-5 * views[1]])
    np.testing.assert_allclose(model.affinity_matrix_, fit(lifted).affinity_matrix_, atol=1e-10)
    assert adjusted_rand_score(truth, model.labels_) == 1
