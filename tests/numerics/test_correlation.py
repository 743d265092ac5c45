import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from mvbench.numerics.correlation import total_correlation

I_ROW, J_COLUMN = np.mgrid[1:21, 1:4]
FIRST = np.sin(I_ROW * J_COLUMN)
SECOND = np.cos(I_ROW * J_COLUMN / 2) + np.sin(I_ROW * (J_COLUMN + 1)) / 2


def value_and_gradients(*views, dtype=torch.float64, **options):
    codes = [torch.tensor(view, dtype=dtype, requires_grad=True) for view in views]
    value = total_correlation(codes, **options)
    value.backward()
    return value.item(), [code.grad.numpy() for code in codes]


def closed_form(first, second, ridge):
    """Andrew et al.'s value and gradients, by inverse square roots."""
    h1, h2 = first - first.mean(axis=0), second - second.mean(axis=0)
    dof = len(h1) - 1
    w1, w2 = (
        linalg.inv(linalg.sqrtm(h.T @ h / dof + ridge * np.eye(h.shape[1]))) for h in (h1, h2)
    )
    u, s, vt = linalg.svd(w1 @ h1.T @ h2 @ w2 / dof, full_matrices=False)
    a, b = w1 @ u, w2 @ vt.T
    return s.sum(), [(h2 @ b - h1 @ a * s) @ a.T / dof, (h1 @ a - h2 @ b * s) @ b.T / dof]


def test_the_correlations_are_those_of_the_authors_code():
    expected = 0.54166278 + 0.43246306 + 0.25664417
    assert value_and_gradients(FIRST, SECOND)[0] == pytest.approx(expected, abs=2e-8)


def test_the_gradient_has_its_reference_figures():
    _, (first, second) = value_and_gradients(FIRST, SECOND)
    found = [linalg.norm(first), linalg.norm(second), first[0, 0]]
    assert found == pytest.approx([0.48601737, 0.45901419, 0.06404054], abs=1e-8)


@given(
    seed=st.integers(0, 999),
    widths=st.tuples(st.integers(1, 5), st.integers(1, 5)),
    ridge=st.sampled_from([0.0, 1e-4, 0.5]),
)
def test_value_and_gradient_follow_the_closed_form(seed, widths, ridge):
    rng = np.random.RandomState(seed)
    views = [rng.normal(3, 2, size=(25, width)) for width in widths]
    value, gradients = value_and_gradients(*views, ridge=ridge)
    expected, expected_gradients = closed_form(*views, ridge)
    assert value == pytest.approx(expected)
    for found, wanted in zip(gradients, expected_gradients, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-9)


def test_more_views_sum_their_pairs_over_one_less_than_their_number():
    third = np.random.RandomState(0).normal(size=(20, 2))
    pairs = [(FIRST, SECOND), (FIRST, third), (SECOND, third)]
    expected = sum(closed_form(*pair, 1e-4)[0] for pair in pairs) / 2
    assert value_and_gradients(FIRST, SECOND, third)[0] == pytest.approx(expected)
    views = [torch.tensor(view, requires_grad=True) for view in (FIRST, SECOND, third)]
    assert torch.autograd.gradcheck(lambda *codes: total_correlation(codes), views)


def test_codes_far_below_the_ridge_keep_their_gradient():
    views = [1e-6 * FIRST, 1e-6 * SECOND]
    expected = closed_form(*views, 1e-4)[1]
    np.testing.assert_allclose(value_and_gradients(*views)[1], expected, rtol=1e-6)


def test_dead_units_add_nothing():
    dead = np.ones((20, 4))
    value, _ = value_and_gradients(np.hstack([FIRST, dead]), np.hstack([0 * dead, SECOND]))
    assert value == pytest.approx(1.23077001, abs=1e-8)


NOISE = np.random.RandomState(0).normal(size=(2, 30, 10))
DEGENERATE = {
    "dead units": NOISE * (np.arange(10) < 4),
    "a constant view": [np.full((30, 10), 7.0), NOISE[1]],
    "two constant views": np.zeros((2, 30, 10)),
    "identical views": [NOISE[0], NOISE[0]],
    "large copies of one unit": 1e8 * NOISE[:, :, :1].repeat(10, axis=2),
    **{f"a batch of {size}": NOISE[:, :size] for size in (1, 2, 3, 10)},
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("case", DEGENERATE)
def test_stays_finite_and_within_its_range(case, dtype):
    value, gradients = value_and_gradients(*DEGENERATE[case], dtype=dtype)
    rank = min(np.linalg.matrix_rank(view - view.mean(axis=0)) for view in DEGENERATE[case])
    assert 0 <= value <= rank + 1e-6
    assert np.isfinite(gradients).all()
