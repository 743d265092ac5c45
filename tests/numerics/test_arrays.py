import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.numerics import arrays
from mvbench.numerics.arrays import as_dense, place, to_host
from tests.support.devices import everywhere, on_tensors


@on_tensors
@given(st.integers(0, 99), st.sampled_from([0, 0.2, 1]))
def test_a_sparse_tensor_multiplies_as_scipy_does(device, seed, density):
    matrix = sparse.random(7, 5, density, "csr", random_state=seed)
    rng, placed = np.random.RandomState(seed), place(matrix, device)
    for right, left in (rng.rand(5, 3), rng.rand(3, 7)), (rng.rand(5), rng.rand(7)):
        np.testing.assert_allclose(to_host(placed @ place(right, device)), matrix @ right)
        np.testing.assert_allclose(to_host(place(left, device) @ placed), left @ matrix)
    np.testing.assert_allclose(to_host(placed[1:3].sum(axis=0)), matrix[1:3].toarray().sum(axis=0))


@on_tensors
def test_gradients_pass_through_a_sparse_product(device):
    matrix = sparse.random(4, 3, 0.6, "csr", random_state=0)
    block = place(np.ones((3, 1)), device).requires_grad_()
    (place(matrix, device) @ block).sum().backward()
    np.testing.assert_allclose(to_host(block.grad), matrix.sum(axis=0).T)


@everywhere
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_unit_rows_are_scikit_learns(device, form):
    table = np.array([[3, 4], [0, 0], [0, -2]])
    found = arrays.unit_rows(place(form(table), device))
    np.testing.assert_allclose(to_host(as_dense(found)), normalize(table))


def test_on_the_cpu_even_a_tensor_becomes_an_array():
    assert isinstance(place(torch.ones(2, requires_grad=True), torch.device("cpu")), np.ndarray)
