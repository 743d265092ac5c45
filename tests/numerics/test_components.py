import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA

from mvbench.numerics import components
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.components import Components, principal_components
from tests.support.devices import everywhere

FORMS = [np.asarray, sparse.csr_matrix]


@everywhere
@given(st.integers(0, 99), st.integers(5, 30), st.integers(5, 30), st.sampled_from(FORMS))
def test_they_are_scikit_learns(device, seed, n, width, form):
    table = np.random.RandomState(seed).exponential(size=(n, width))
    found = to_host(principal_components(place(form(table), device), 3))
    np.testing.assert_allclose(found, PCA(3, svd_solver="full").fit_transform(table), atol=1e-9)


@everywhere
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(150, 90), (90, 150)])
@pytest.mark.parametrize("centre", [True, False])
def test_large_tables_are_solved_by_their_products(device, form, shape, centre, monkeypatch):
    monkeypatch.setattr(components, "DENSE_SIDE", 0)
    monkeypatch.setattr(components, "SPARSE_SIDE", 0)
    table = np.random.RandomState(0).poisson(0.3, shape)
    left, values, _ = np.linalg.svd(table - centre * table.mean(axis=0))
    placed = place(form(table), device)
    found = Components.of(placed, 5, centre=centre)
    np.testing.assert_allclose(to_host(found.singular_values), values[:5])
    expected = abs(left[:, :5]) * values[:5]
    np.testing.assert_allclose(abs(to_host(found.scores(placed))), expected, atol=1e-5)


@everywhere
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("shape", [(30, 9), (9, 30)])
def test_components_beyond_the_rank_are_zero(device, form, rank, shape):
    rng = np.random.RandomState(0)
    table = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1])) + 0.7
    found = to_host(principal_components(place(form(table), device), 5))
    assert found.any(axis=0).tolist() == [True] * rank + [False] * (5 - rank)


@everywhere
def test_rounding_does_not_choose_among_equal_variances(device):
    table = np.eye(8)[np.arange(80) % 8]
    rounded = table * (1 + 2e-16 * np.random.RandomState(0).randint(-1, 2, table.shape))
    found = to_host(principal_components(place(rounded, device), 3))
    np.testing.assert_allclose(found, principal_components(table, 3), atol=1e-9)
