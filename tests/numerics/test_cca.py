import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from sklearn.cross_decomposition import CCA

from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.cca import canonical_variates
from tests.support.devices import on_tensors


def related_views(widths, seed=0):
    rng = np.random.RandomState(seed)
    shared = rng.normal(size=(60, 2)) * [3, 1]
    return [5 + shared @ rng.normal(size=(2, d)) + rng.normal(size=(60, d)) for d in widths]


def test_the_correlations_are_those_of_the_authors_code():
    i, j = np.mgrid[1:21, 1:4]
    views = [np.sin(i * j), np.cos(i * j / 2) + np.sin(i * (j + 1)) / 2]
    _, correlations = canonical_variates(views, 3, 1e-4)
    assert correlations == pytest.approx([0.54166278, 0.43246306, 0.25664417], abs=1e-8)


@given(
    seed=st.integers(0, 999),
    widths=st.tuples(st.integers(1, 6), st.integers(1, 6)),
    count=st.integers(1, 8),
)
def test_variates_are_white_and_meet_at_the_principal_angles(seed, widths, count):
    views = related_views(widths, seed)
    angles = linalg.subspace_angles(*(view - view.mean(axis=0) for view in views))
    expected = np.cos(angles)[::-1][:count]
    variates, correlations = canonical_variates(views, count, 0)
    np.testing.assert_allclose(correlations, expected, atol=1e-7)
    own, cross = np.eye(len(expected)), np.diag(expected)
    covariance = np.cov(np.hstack(variates).T)
    np.testing.assert_allclose(covariance, np.block([[own, cross], [cross, own]]), atol=1e-7)


def test_variates_are_those_of_scikit_learn():
    views = related_views((5, 4))
    expected = CCA(2, tol=1e-14, max_iter=5000).fit_transform(*views)
    for found, wanted in zip(canonical_variates(views, 2, 0)[0], expected, strict=True):
        agreement = np.corrcoef(found.T, wanted.T).diagonal(2)
        np.testing.assert_allclose(abs(agreement), 1, atol=1e-6)


def test_linear_images_of_one_view_correlate_fully():
    (view,) = related_views((3,))
    maps = np.random.RandomState(1).normal(size=(3, 3, 3))
    variates, correlations = canonical_variates(list(view @ maps), 3, 0)
    np.testing.assert_allclose(correlations, 1)
    np.testing.assert_allclose(variates[1:], [variates[0]] * 2, atol=1e-7)


@pytest.mark.parametrize("rows", [1, 2, 60])
def test_constant_and_wide_views_stay_finite(rows):
    wide, other = (view[:rows] for view in related_views((70, 4)))
    for views in ([wide, other], [np.ones((rows, 3)), other]):
        variates, correlations = canonical_variates(views, 3, 1e-4)
        assert np.isfinite(variates).all()
        assert (abs(correlations) <= 1).all()


@on_tensors
def test_tensors_give_what_arrays_give(device):
    views = np.hsplit(np.random.RandomState(0).normal(size=(40, 12)), [3, 7])
    variates, correlations = canonical_variates([place(x, device) for x in views], 2, 0.1)
    expected = canonical_variates(views, 2, 0.1)
    np.testing.assert_allclose(to_host(correlations), expected[1])
    np.testing.assert_allclose(abs(to_host(variates[2])), abs(expected[0][2]))
