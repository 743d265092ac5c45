import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.io import loadmat
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize

import mvbench
from mvbench_methods.dmsc import DMSC, affinity, self_expression
from mvbench_methods.dmsc.expression import constant_start, ridge_coefficients, ridge_start
from mvbench_methods.dmsc.networks import ConvAutoencoder, image_input, table_input
from tests.support.blobs import blobs
from tests.support.real_data import data_file

SHAPES = [(4, 4), (3, 5)]
VIEWS, TRUTH = blobs(widths=(16, 15))
both_networks = pytest.mark.parametrize("shapes", [SHAPES, None], ids=["images", "dense"])


def quick(n_clusters=3, **params):
    return DMSC(n_clusters, **{"random_state": 0, "device": "cpu", **DMSC.quick_params, **params})


@pytest.mark.parametrize(
    ("outlets", "norm", "n_kept", "affinity_norm", "nmi"),
    [
        (("bbc", "guardian", "reuters"), 4.054692, 2630, 13.926656, 0.599),
        (("bbc", "guardian"), 3.793217, 2657, 14.004814, 0.525),
    ],
)
def test_closed_form_gives_the_authors_post_processing(outlets, norm, n_kept, affinity_norm, nmi):
    stories = loadmat(data_file("3sources/3-sources.mat"))
    codes = np.hstack([normalize(stories[name].toarray().astype(float)) for name in outlets])
    coefficients = ridge_coefficients(torch.tensor(codes @ codes.T), 1.0).numpy()
    kept = affinity.keep_largest(coefficients, affinity.released_share(6))
    weights = affinity.sharpened_affinity(affinity.subspace_embedding(kept, 37))
    labels = affinity.discretised_labels(weights, 6, 0)
    assert np.linalg.norm(coefficients) == pytest.approx(norm, abs=1e-6)
    assert np.count_nonzero(kept) == n_kept
    assert np.linalg.norm(weights) == pytest.approx(affinity_norm, abs=1e-6)
    found = normalized_mutual_info_score(stories["truth"].ravel(), labels)
    # The authors' discretisation is not seeded, so only W can be matched exactly.
    assert found == pytest.approx(nmi, abs=0.01)


def test_closed_form_is_a_ridge_regression_on_the_other_samples():
    codes = np.random.RandomState(0).normal(size=(7, 4))
    found = ridge_coefficients(torch.tensor(codes @ codes.T), 0.5).numpy()
    for i, code in enumerate(codes):
        others = np.delete(codes, i, axis=0)
        expected = np.linalg.solve(others @ others.T + 0.5 * np.eye(6), others @ code)
        assert np.allclose(found[i], np.insert(expected, i, 0))


def test_training_the_coefficients_alone_approaches_the_closed_form():
    codes = [torch.tensor(normalize(view)) for view in VIEWS]
    theta, weights = constant_start(codes).requires_grad_(), [1.0, 0.25]
    optimiser = torch.optim.Adam([theta], 1e-3)
    for _ in range(500):
        optimiser.zero_grad()
        sum(self_expression(theta, codes, weights, 1.5)[1].values()).backward()
        optimiser.step()
    exact = ridge_coefficients(codes[0] @ codes[0].T + 0.25 * codes[1] @ codes[1].T, 1.5)
    assert (theta.detach().fill_diagonal_(0) - exact).norm() < 0.01 * exact.norm()
    # Here λ1 exceeds the codes' squared length, so the ridge start is that minimiser itself.
    assert torch.allclose(ridge_start(codes, weights, 1.5, ridge=1.0), exact)


def test_the_ridge_start_ignores_the_scale_of_large_codes():
    starts = [ridge_start([scale * torch.tensor(VIEWS[0])], [1.0], 1.0, 1.0) for scale in (1, 100)]
    assert torch.allclose(*starts)


def test_threshold_by_hand():
    columns = np.array([[1.0, -4, 2, 3], [0, 0, 0, 0], [1, -8, 0, 1]])
    # In the first column, 4 of 10 only reaches the share, so one more entry is kept.
    expected = [[0, -4, 0, 3], [0, 0, 0, 0], [0, -8, 0, 0]]
    assert affinity.keep_largest(columns.T, 0.4).T.tolist() == expected


@settings(max_examples=50, derandomize=True, deadline=None)
@given(arrays(int, (6, 6), elements=st.integers(-9, 9)), st.sampled_from([0, 0.25, 0.5, 0.75]))
def test_threshold_keeps_the_fewest_entries_that_exceed_the_share(matrix, share):
    for kept, column in zip(affinity.keep_largest(matrix, share).T, matrix.T, strict=True):
        if column.any():
            sizes = np.abs(kept[kept != 0])
            assert sizes.sum() > share * np.abs(column).sum() >= sizes[sizes > sizes.min()].sum()
            assert sizes.min() > np.abs(column - kept).max()


def test_released_share():
    assert [affinity.released_share(k) for k in (2, 10, 11, 38, 100)] == [0.4, 0.4, 0.3, 0.1, 0.1]


def test_the_network_has_the_released_sizes():
    network = ConvAutoencoder(32)
    codes = network.encode(255 * torch.rand(2, 1, 32, 32))
    images = network.decode(codes)
    assert (codes.shape, images.shape) == ((2, 1920), (2, 1, 32, 32))
    assert min(codes.min(), images.min()) >= 0
    assert sum(p.numel() for p in network.parameters()) == 2 * (250 + 1800 + 5400) + 60 + 31


def test_inputs_have_the_scale_that_the_weights_assume():
    images = image_input(np.array([[-1.0] * 6, [1.0] * 6]), (2, 3), 8)
    assert torch.allclose(images, torch.tensor([0.0, 255]).reshape(2, 1, 1, 1).expand(2, 1, 8, 8))
    assert table_input(1e6 * VIEWS[0]).square().sum(dim=1).mean() == pytest.approx(1)
    assert not table_input(np.full((7, 3), 0.1)).any()


@both_networks
@pytest.mark.slow
def test_fit_recovers_blobs_and_is_seeded(shapes):
    model, again = (quick().fit(VIEWS, image_shapes=shapes) for _ in range(2))
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert np.array_equal(model.coefficients_, again.coefficients_)
    assert not model.coefficients_.diagonal().any()
    assert model.embeddings_[0].shape == (60, 19)
    for term in ("pre-training", "reconstruction"):
        first, *_, last = filter(np.isfinite, model.history_[term])
        assert last < first


@pytest.mark.slow
def test_passing_rows_in_parts_changes_nothing(monkeypatch):
    whole = quick().fit(VIEWS, image_shapes=SHAPES).history_
    monkeypatch.setattr("mvbench.engine.shapes.CPU_ROWS", 16)
    parts = quick().fit(VIEWS, image_shapes=SHAPES).history_
    assert parts["reconstruction"] == pytest.approx(whole["reconstruction"], rel=1e-2, nan_ok=True)


def test_the_released_settings_start_from_the_constant():
    params = {**DMSC.published_params, "pretrain_epochs": 1, "epochs": 1}
    model = quick(**params).fit(VIEWS, image_shapes=SHAPES)
    assert model.history_["coefficients"][1] == pytest.approx(60 * 59 * 1e-8, rel=1e-4)
    # Adam's first step has the size of its rate.
    assert np.abs(model.coefficients_ - 1e-4).max() == pytest.approx(1e-3, rel=1e-3)


@both_networks
@pytest.mark.parametrize(
    "spoil",
    [
        np.zeros_like,
        np.ones_like,
        lambda v: v[np.arange(60) % 2],
        lambda v: v * (TRUTH > 0)[:, None],
    ],
    ids=["zeros", "constant", "two distinct rows", "zero rows"],
)
@pytest.mark.slow
def test_degenerate_data_gives_labels(shapes, spoil):
    labels = quick().fit_predict([spoil(view) for view in VIEWS], image_shapes=shapes)
    assert labels.shape == (60,)
    assert set(labels) <= {0, 1, 2}


def test_too_few_samples_and_bad_settings_are_refused():
    with pytest.raises(mvbench.UnsupportedError, match="needs over 61 samples"):
        quick(10).fit(VIEWS)
    with pytest.raises(mvbench.InputError, match="multiple of 4"):
        quick(image_size=30).fit(VIEWS)


@pytest.mark.parametrize(
    ("shapes", "adapted"), [(tuple(SHAPES), False), (((4, 4), None), True), (None, True)]
)
def test_the_dense_adaptation_is_labelled(shapes, adapted):
    assert bool(DMSC().remark(mvbench.DataShape(60, (16, 15), 3, shapes))) == adapted
