import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from mvbench_methods.ee_imvc import EEIMVC
from mvbench_methods.kernels import (
    gaussian_kernel,
    leading_vectors,
    span_coordinates,
    standardise_kernel,
)
from mvbench_methods.procrustes import polar
from mvbench_methods.simplemkkm import SimpleMKKM
from tests.support.blobs import blobs

both_precisions = pytest.mark.parametrize("dtype", ["float64", "float32"])


@both_precisions
@pytest.mark.parametrize("size", [4, 5, 30, 31])
def test_the_kernel_follows_its_definition_in_any_units(dtype, size):
    points = blobs(size, noise=2)[0][0]
    distances = cdist(points, points)
    expected = np.exp(-(distances**2) / (2 * (0.5 * np.median(distances)) ** 2))
    for view in (points, points + 1e7, points * 1e30, points / 1e30, sparse.csr_matrix(points)):
        np.testing.assert_allclose(gaussian_kernel(view, 0.5, dtype), expected, atol=1e-5)


@both_precisions
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_kernel_has_a_width_when_most_rows_are_equal(dtype, form):
    rows = np.random.RandomState(0).rand(2, 37)
    kernel = gaussian_kernel(form(rows[[0] * 9 + [1]]), dtype=dtype)
    np.testing.assert_allclose(kernel[0], [1] * 9 + [np.exp(-0.5)], atol=1e-4)
    assert not standardise_kernel(gaussian_kernel(form(rows[[0] * 9]), dtype=dtype)).any()


def test_a_kernel_is_centred_first_and_scaled_then():
    kernel = gaussian_kernel(blobs(20)[0][0])
    centred = KernelCenterer().fit_transform(kernel)
    expected = centred / np.sqrt(np.outer(centred.diagonal(), centred.diagonal()))
    np.testing.assert_allclose(standardise_kernel(kernel), expected, atol=1e-12)


@both_precisions
@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize("rank", [2, 12])
def test_the_leading_vectors_are_the_principal_axes_up_to_the_rank(dtype, size, rank):
    points = np.random.RandomState(0).normal(size=(size, rank)) * np.geomspace(1, 0.1, rank)
    axes = linalg.svd(points, full_matrices=False)[0][:, :4]
    axes *= np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
    found = leading_vectors((points @ points.T).astype(dtype), 4)
    np.testing.assert_allclose(found[:, :rank], axes, atol=1e-3)
    assert not found[:, rank:].any()


@both_precisions
@pytest.mark.parametrize("width", [1e-3, 0.05, 1])
def test_coinciding_eigenvalues_are_found_and_the_vectors_repeat(dtype, width):
    views = [np.eye(5)[np.arange(150) % 5], np.random.RandomState(0).rand(150, 20)]
    for view in views:
        kernel = standardise_kernel(gaussian_kernel(view, width, dtype))
        found = leading_vectors(kernel, 4)
        best = linalg.eigvalsh(kernel)[-4:].sum()
        assert np.vdot(found, kernel @ found) == pytest.approx(best, rel=1e-3)
        np.testing.assert_array_equal(leading_vectors(kernel, 4), found)


@given(st.integers(0, 999), st.integers(1, 6), st.integers(1, 6))
def test_polar_is_scipys(seed, rows, columns):
    matrix = np.random.RandomState(seed).normal(size=(rows, columns))
    np.testing.assert_allclose(polar(matrix), linalg.polar(matrix)[0], atol=1e-9)


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([5, 30]))
def test_coordinates_in_the_span_keep_every_inner_product(seed, rank, width):
    rng = np.random.RandomState(seed)
    points = rng.normal(size=(12, rank)) @ rng.normal(size=(rank, width))
    found = span_coordinates(points)
    assert found.shape == (12, rank)
    np.testing.assert_allclose(found @ found.T, points @ points.T, atol=1e-10)


@pytest.mark.parametrize("owner", [SimpleMKKM, EEIMVC])
def test_a_view_that_is_a_kernel_is_taken_as_it_is(owner):
    views = blobs(noise=2)[0]
    given = [7 * rbf_kernel(x, gamma=0.5 / np.median(cdist(x, x)) ** 2) for x in views]
    expected = owner(3, scale=False).fit(views).embeddings_[0]
    found = owner(3).fit(given, kinds=["kernel", "kernel"]).embeddings_[0]
    np.testing.assert_allclose(found, expected, atol=1e-3)
