"""Views as instruments deliver them give the right clusters, at any size, scale and share."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import mvbench
from mvbench.clustering.harmonising import harmonised
from mvbench.clustering.normalisation import normalised
from mvbench.numerics.counts import log_tf_idf, patterns
from mvbench.readers import read_objects
from tests.clustering.simulated import ami, answers, counts, intensities, profiles
from tests.support.devices import on_tensors

SEEDS, FORMS = st.integers(0, 10**6), st.sampled_from([np.array, sparse.csr_matrix])
TRUTH = np.arange(90) % 3


def prepared(*views, kinds=(), asked="auto", **options):
    return normalised(mvbench.MultiViewData(list(views), kinds=kinds), asked, **options)


def score(truth, *views, kinds=()):
    data = prepared(*views, kinds=kinds).data
    model = mvbench.get_method("weave", n_clusters=len(set(truth)), random_state=0)
    return ami(truth, model.fit(data.views, present=data.present).labels_)


@settings(max_examples=12)
@given(SEEDS, FORMS, st.sampled_from([1, 30, 70]), st.sampled_from(["protein", "logs", "signed"]))
def test_rows_of_zeros_are_the_same_as_rows_of_nan(seed, form, count, what):
    rng = np.random.RandomState(seed)
    logs, other = intensities(rng, TRUTH, 12), rng.normal(size=(90, 4))
    view = {"protein": counts(rng, logs, 900), "logs": logs, "signed": logs - 12}[what]
    kinds = ["features", "protein" if what == "protein" else "features"]
    unmeasured = rng.permutation(90)[:, None] < count
    zero, nan = (
        prepared(other, form(np.where(unmeasured, x, view)), kinds=kinds).data for x in (0, np.nan)
    )
    assert zero.present.tolist() == nan.present.tolist()
    assert abs(zero.views[1] - nan.views[1]).max() < 1e-12


def test_rows_of_zeros_are_still_known_once_they_are_scaled():
    logs = np.log1p(np.exp(intensities(np.random.RandomState(0), TRUTH, 12)) * (TRUTH > 0)[:, None])
    found = prepared(np.eye(90), (logs - logs.mean(axis=0)) / logs.std(axis=0))
    assert found.data.present[:, 1].tolist() == (TRUTH > 0).tolist()


@pytest.mark.parametrize(
    "view",
    [
        (TRUTH > 0)[:, None] * np.random.RandomState(0).binomial(1, 0.7, (90, 30)),
        (TRUTH > 0)[:, None] * np.random.RandomState(0).gamma(2, size=(90, 1)),
        np.random.RandomState(0).normal(-0.6, size=(90, 8)).clip(0),
    ],
    ids=["mutations", "a dose", "spending"],
)
def test_zeros_that_were_measured_stay(view):
    assert not view.any(axis=1).all()
    found = prepared(np.eye(90), view)
    assert (found.data.present, found.data.views[1].tolist()) == (None, view.tolist())


def test_samples_of_which_nothing_was_measured():
    view = intensities(np.random.RandomState(0), TRUTH, 12)
    view[:2] = 0
    for found in (prepared(view), prepared(view, np.eye(90), takes_mask=False)):
        assert found.data.present is None
        np.testing.assert_allclose(found.data.views[0][:2], [view[2:].mean(axis=0)] * 2)
    view[:9] = 0
    with pytest.raises(mvbench.InputError, match="9 samples have only zeros in every view"):
        prepared(view)
    assert prepared(view, asked="none").data.views[0].tolist() == view.tolist()


@settings(max_examples=8)
@given(SEEDS, FORMS, st.sampled_from([1e-9, 1, 1e4]), st.sampled_from([0, 0.25]))
def test_abundances_do_not_depend_on_their_unit_or_a_samples_loading(seed, form, unit, share):
    rng = np.random.RandomState(seed)
    areas = np.exp(intensities(rng, TRUTH, 80)) * (rng.rand(90, 80) >= share)
    other = form(areas * unit * rng.lognormal(size=(90, 1)))
    first, second = (prepared(x, kinds=["abundances"]).data.views[0] for x in (areas, other))
    np.testing.assert_allclose(first - first.mean(), second - second.mean(), atol=0.01)
    assert score(TRUTH, other, kinds=["abundances"]) > 90


@settings(max_examples=8)
@given(SEEDS, FORMS, st.sampled_from([0.02, 0.2, 0.5]), st.sampled_from([2, 10]), st.booleans())
def test_an_undetected_value_is_no_logarithm(seed, form, share, base, low_ones):
    rng = np.random.RandomState(seed)
    logs = intensities(rng, TRUTH, 150) / np.log(base)
    chance = (logs / logs.std() * low_ones) + rng.normal(size=logs.shape)
    assert score(TRUTH, form(logs * (chance > np.quantile(chance, share)))) > 90


def test_empty_cells_are_undetected_where_faint_features_have_them():
    rng = np.random.RandomState(0)
    logs = intensities(rng, TRUTH, 150)
    faint = logs + rng.normal(size=logs.shape) < np.quantile(logs, 0.2)
    faint[:3] = False
    zero, empty = (prepared(np.where(faint, x, logs)).data.views[0] for x in (0, np.nan))
    np.testing.assert_allclose(zero, empty)
    assert prepared(np.where(rng.rand(90, 150) < 0.2, np.nan, logs)).ways == ["none"]


@pytest.mark.parametrize("zeros", [np.s_[3, 2], np.s_[:, 2]], ids=["a cell", "a column"])
def test_groups_that_differ_only_in_level_keep_it(zeros):
    sizes = 20 + 3 * TRUTH[:, None] + np.random.RandomState(0).normal(0, 0.7, (90, 25))
    amounts = read_objects([np.exp(sizes / 2)], {}, "cluster").data
    assert amounts.kinds == ("features",)
    assert score(TRUTH, *amounts.views, kinds=["abundances"]) > 95
    sizes[zeros] = 0
    assert score(TRUTH, sizes) > 95


def test_a_method_is_not_told_to_normalise_what_is_to_be_left():
    areas = np.exp(intensities(np.random.RandomState(0), TRUTH, 12))
    assert prepared(areas, kinds=["abundances"], asked="none").data.kinds == ("features",)


def test_whole_intensities_of_proteins_are_no_counts_of_antibodies():
    rng = np.random.RandomState(0)
    areas = np.exp(intensities(rng, TRUTH, 80) - 4).round() * (rng.rand(90, 80) > 0.3)
    assert score(TRUTH, areas, kinds=["protein"]) > 95


def test_groups_that_differ_only_in_what_is_detected():
    rng = np.random.RandomState(0)
    absent = (rng.rand(3, 120) < 0.15)[TRUTH] | (rng.rand(90, 120) < 0.1)
    assert score(TRUTH, intensities(rng, TRUTH, 120, effect=0) * ~absent) > 95


@pytest.mark.parametrize("depth", [60, 600, 6000])
def test_the_zeros_of_logged_counts_are_measurements(depth):
    rng = np.random.RandomState(0)
    table = counts(rng, profiles(rng, TRUTH, 100, spread=2.5), depth)
    for values in (table, 1e6 * table / table.sum(axis=1, keepdims=True)):
        assert prepared(np.log2(1 + values), kinds=["features"]).ways == ["none"]


@pytest.mark.parametrize(("n", "width", "k"), [(200, 600, 4), (100, 1500, 2), (300, 400, 7)])
def test_peaks_keep_the_components_that_hold_the_groups(n, width, k):
    rng, truth = np.random.RandomState(n), np.arange(n) % k
    peaks = counts(rng, profiles(rng, truth, width, 1.5, spread=0.7), 200, 0.5)
    assert (patterns(log_tf_idf(peaks))[1] > 0.3).tolist() == [i < k - 1 for i in range(29)]
    rna = counts(rng, profiles(rng, truth % 2, 200), 800)
    assert score(truth, rna, sparse.csr_matrix(peaks), kinds=["rna", "peaks"]) > 95


def test_peaks_that_hold_nothing_do_no_harm():
    rng = np.random.RandomState(0)
    peaks, rna = (counts(rng, profiles(rng, x, 300), 500) for x in (0 * TRUTH, TRUTH))
    assert score(TRUTH, rna, peaks, kinds=["rna", "peaks"]) > 95


@settings(max_examples=5)
@given(SEEDS, st.sampled_from([2, 3, 5]))
def test_categories_count_whatever_their_codes_and_the_numbers_beside_them(seed, levels):
    rng, truth = np.random.RandomState(seed), np.arange(120) % 4
    codes = (answers(rng, truth // 2, 8, levels, 0.05) ** 3).astype(float)
    codes[rng.rand(*codes.shape) < 0.03] = np.nan
    table = np.column_stack([codes, rng.normal(5e4, 2e4, 120), rng.randint(20, 90, 120)])
    expression = profiles(rng, truth % 2, 30, 2, 0.5) + rng.normal(size=(120, 30))
    assert score(truth, expression, table, kinds=["features", "categories"]) > 90


@pytest.mark.parametrize(("n", "width", "wrong"), [(80, 6, 0.1), (200, 6, 0.1), (120, 4, 0)])
def test_answers_that_go_together_count_and_independent_ones_do_no_harm(n, width, wrong):
    rng, truth = np.random.RandomState(n), np.arange(n) % 4
    kinds = ["features", "categories"]
    half, whole = (
        profiles(rng, x, 30, 2, 0.5) + rng.normal(size=(n, 30)) for x in (truth % 2, truth)
    )
    assert score(truth, half, answers(rng, truth // 2, width, 2, wrong), kinds=kinds) > 90
    assert score(truth, whole, rng.randint(3, size=(n, width // 2)), kinds=kinds) > 90


@pytest.mark.parametrize("coding", [(False, True), (1, 2)])
def test_answers_count_without_being_text(coding):
    rng, truth = np.random.RandomState(0), np.arange(120) % 4
    half = profiles(rng, truth % 2, 30, 2, 0.5) + rng.normal(size=(120, 30))
    coded = np.array(coding)[answers(rng, truth // 2, 6, 2)]
    data = read_objects({"a": half, "b": coded}, {}, "cluster").data
    assert score(truth, *data.views, kinds=data.kinds) > 90


def test_answers_about_something_else_do_not_drown_a_clear_view():
    rng, truth = np.random.RandomState(0), np.arange(120) % 4
    whole = profiles(rng, truth, 30, 2, 0.5) + rng.normal(size=(120, 30))
    other = answers(rng, rng.permutation(truth % 2), 6, 2)
    assert score(truth, whole, other, kinds=["features", "categories"]) > 90


@on_tensors
def test_a_device_computes_the_same(device):
    rng = np.random.RandomState(0)
    tables = [sparse.csr_matrix(counts(rng, profiles(rng, TRUTH, 200, 2), 300)) for _ in "ab"]
    here, there = (prepared(*tables, kinds=["rna", "peaks"], device=x) for x in ("cpu", device))
    for first, second in zip(here.data.views, there.data.views, strict=True):
        np.testing.assert_allclose(first, second, atol=1e-4)
    first, second = (harmonised(here.data.views[0], TRUTH, 0, x) for x in ("cpu", device))
    np.testing.assert_allclose(first, second, atol=0.05)
