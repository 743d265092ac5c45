from itertools import combinations, permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import mvbench
from mvbench.engine import Batch
from mvbench_methods.completer import Completer, information
from tests.support.blobs import blobs
from tests.support.gpu import needs_gpu


def quick(n_clusters=3, **params):
    settings = {"random_state": 0, "device": "cpu", **Completer.quick_params, **params}
    return Completer(n_clusters, **settings)


def hide(views, present, filler=0.0):
    return [np.where(has[:, None], v, filler) for v, has in zip(views, present.T, strict=True)]


def one_missing(n_samples, n_views, period):
    """Of every ``period`` samples, one lacks each view."""
    return np.arange(n_samples)[:, None] % period != np.arange(n_views)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20),
    st.sampled_from([0, 9]),
)
def test_information_of_hard_codes_is_that_of_their_labels(pairs, weight):
    first, second = np.array(pairs).T
    both = np.r_[first, second]
    expected = mutual_info_score(both, np.r_[second, first])
    expected += 2 * weight * stats.entropy(np.bincount(both))
    codes = torch.eye(4, dtype=torch.float64)
    assert information(codes[first], codes[second], weight).item() == pytest.approx(expected)


def test_information_without_a_shared_sample_is_zero_and_differentiable():
    first = torch.tensor([[0.3, 0.7], [0, 0]], requires_grad=True)
    value = information(first, torch.tensor([[0, 0], [0.5, 0.5]]), 9)
    value.backward()
    assert value == 0
    assert first.grad.isfinite().all()


@pytest.mark.parametrize("route_of_cpu", [True, False])
def test_loss_with_missing_views_is_the_sum_over_pairs_on_their_shared_samples(
    route_of_cpu, monkeypatch
):
    present, model = one_missing(12, 3, 4), quick(code_dim=5)
    model.prepare(blobs(12, (4, 3, 5))[0], present)
    model.build([4, 3, 5])
    seen = [view[has] for view, has in zip(model.inputs, present.T, strict=True)]
    own = model.encode(seen)
    monkeypatch.setattr(torch.Tensor, "is_cpu", route_of_cpu)
    terms = model.loss(Batch(model))

    def codes(v, w):
        return own[v][present[present[:, v], w]], own[w][present[present[:, w], v]]

    def prediction_error(v, w):
        guesses = model.predictors_[v](own[v])[present[present[:, v], w], w - (w > v)]
        return (guesses - codes(v, w)[1]).square().mean()

    rebuilt = [model.decoders_[v](own[v]) for v in range(3)]
    expected = {
        "contrast": -sum(information(*codes(v, w), 9) for v, w in combinations(range(3), 2)),
        "prediction": 0.1 * sum(prediction_error(v, w) for v, w in permutations(range(3), 2)),
        "reconstruction": 0.1 * sum(map(torch.nn.functional.mse_loss, rebuilt, seen)),
    }
    torch.testing.assert_close(dict(terms), expected, rtol=1e-4, atol=0)


@pytest.mark.parametrize("widths", [(8, 6), (8, 6, 5)])
@pytest.mark.slow
def test_missing_codes_are_predicted(widths):
    views, labels = blobs(120, widths)
    present = one_missing(120, len(widths), 4)
    model = quick(epochs=25).fit(hide(views, present), present=present)
    assert adjusted_rand_score(labels, model.labels_) == 1
    for codes, has in zip(model.embeddings_, present.T, strict=True):
        means = np.array([codes[has & (labels == c)].mean(axis=0) for c in range(3)])
        assert ((codes[~has] @ means.T).argmax(axis=1) == labels[~has]).mean() > 0.95


@pytest.mark.parametrize("n_components", [None, 4])
def test_absent_rows_are_never_read(n_components):
    views, present = blobs()[0], one_missing(60, 2, 5)
    first, second = (
        quick(epochs=2, n_components=n_components).fit(hide(views, present, fill), present=present)
        for fill in (0.0, 1e6)
    )
    np.testing.assert_array_equal(first.embeddings_, second.embeddings_)


@pytest.mark.parametrize("batch_size", [2, 150])
def test_needs_no_complete_sample_and_not_every_pair(batch_size):
    present = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]], bool)[np.arange(24) % 3]
    views = hide(blobs(24, (8, 6, 5))[0], present)
    model = quick(epochs=2, batch_size=batch_size).fit(views, present=present)
    np.testing.assert_allclose(np.sum(model.embeddings_, axis=2), 1, rtol=1e-5)


def test_predictors_wait_for_the_warm_up_and_candidates_do_not_disturb_training():
    views, _ = blobs()
    model = quick(epochs=5, warmup_epochs=2, candidate_every=2).fit(views)
    assert np.isnan(model.history_["prediction"]).tolist() == [True] * 2 + [False] * 3
    assert list(model.candidates_) == ["epoch 2", "epoch 4"]
    np.testing.assert_equal(model.history_, quick(epochs=5, warmup_epochs=2).fit(views).history_)


@needs_gpu
def test_a_gpu_follows_the_cpu():
    views, labels = blobs(120)
    present = one_missing(120, 2, 4)
    cpu, gpu = (
        quick(device=device, epochs=25).fit(hide(views, present), present=present)
        for device in ("cpu", "cuda")
    )
    assert gpu.history_["contrast"][:3] == pytest.approx(cpu.history_["contrast"][:3], rel=1e-2)
    assert adjusted_rand_score(labels, gpu.labels_) > 0.9


@pytest.mark.parametrize(
    ("present", "params", "error", "reason"),
    [
        (one_missing(60, 2, 2), {}, mvbench.UnsupportedError, "view 1 shares fewer than 2"),
        (one_missing(60, 2, 5), {"warmup_epochs": 99}, mvbench.InputError, "Lower warmup_epochs"),
        (one_missing(59, 2, 5), {}, mvbench.InputError, "60 × 2 mask"),
        (np.zeros((60, 2)), {}, mvbench.InputError, "leaves each sample a view"),
    ],
)
def test_refusals(present, params, error, reason):
    with pytest.raises(error, match=reason):
        quick(**params).fit(blobs()[0], present=present)
