import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.sparse.csgraph import laplacian
from sklearn import manifold
from sklearn.preprocessing import normalize

from mvbench.numerics import spectral
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.scaling import dense
from mvbench.numerics.subspace_iteration import leading_subspace
from tests.support.devices import everywhere

FORMS = [np.asarray, sparse.csr_matrix]
LARGE = spectral.DENSE_LIMIT + 20


def random_graph(size, seed=0, degree=8):
    rng = np.random.RandomState(seed)
    weights = np.triu(rng.uniform(size=(size, size)) < degree / size, 1) * rng.uniform(1, 2, size)
    return weights + weights.T


def ring(size):
    step = np.roll(np.eye(size), 1, axis=1)
    return step + step.T


def assert_leading(matrix, count, device):
    values, vectors = map(to_host, spectral.leading_eigenpairs(place(matrix, device), count))
    expected = linalg.eigvalsh(dense(matrix))[::-1][:count]
    np.testing.assert_allclose(values, expected, atol=1e-8)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-7)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-7)


@everywhere
@given(
    seed=st.integers(0, 999),
    size=st.integers(1, 30),
    count=st.integers(1, 35),
    form=st.sampled_from(FORMS),
)
def test_eigenpairs_of_small_graphs_with_isolated_samples(device, seed, size, count, form):
    assert_leading(form(random_graph(size, seed, degree=1.5)), count, device)


@everywhere
@pytest.mark.parametrize("form", FORMS)
def test_eigenpairs_of_a_large_graph(device, form):
    assert_leading(form(random_graph(LARGE)), 6, device)


@everywhere
@pytest.mark.parametrize("form", FORMS)
def test_repeated_eigenvalues_have_the_same_vectors_however_they_are_rounded(device, form):
    """A ring has all but its first eigenvalue twice."""
    graph = ring(LARGE) + sum(np.roll(np.eye(LARGE), step, axis=1) for step in (20, -20))
    errors = 2e-16 * np.random.RandomState(0).normal(size=graph.shape)
    assert_leading(form(graph), 5, device)
    rounded = place(form(graph * (1 + errors + errors.T)), device)
    found = to_host(spectral.leading_eigenpairs(rounded, 5)[1])
    np.testing.assert_allclose(found, spectral.leading_eigenpairs(graph, 5)[1], atol=1e-5)


@everywhere
def test_subspace_iteration_in_single_precision_finds_every_component(device):
    graph = spectral.normalise_affinity(sparse.block_diag([random_graph(70, s) for s in range(4)]))
    start = place(np.random.RandomState(0).normal(size=(280, 14)).astype(np.float32), device)
    product = place(graph.astype(np.float32), device).__matmul__
    values, vectors = map(to_host, leading_subspace(product, start, 8, tolerance=1e-3))
    true_values, true_vectors = linalg.eigh(graph.toarray())
    np.testing.assert_allclose(values[:8], true_values[:-9:-1], atol=1e-4)
    assert linalg.subspace_angles(vectors[:, :4], true_vectors[:, -4:]).max() < 0.01


@pytest.mark.parametrize("form", FORMS)
def test_every_component_gives_its_own_direction(form):
    sizes = [LARGE, 30, 30, 5, 5]
    normalised = spectral.normalise_affinity(form(linalg.block_diag(*map(ring, sizes))))
    rows = spectral.spectral_embedding(normalised, len(sizes))
    same_component = linalg.block_diag(*(np.ones((size, size)) for size in sizes))
    np.testing.assert_allclose(rows @ rows.T, same_component, atol=1e-6)


def test_among_too_many_components_the_largest_are_kept():
    graph = sparse.block_diag([ring(size) for size in (3, 9, 4, 8)], format="csr")
    rows = spectral.spectral_embedding(spectral.normalise_affinity(graph), 2)
    np.testing.assert_allclose(linalg.norm(rows, axis=1), np.repeat([0, 1, 0, 1], [3, 9, 4, 8]))


@pytest.mark.parametrize("form", FORMS)
def test_the_embedding_is_that_of_scikit_learn_with_unit_rows(form):
    graph = random_graph(60)
    found = spectral.spectral_embedding(spectral.normalise_affinity(form(graph)), 4)
    expected = normalize(
        manifold.spectral_embedding(graph, n_components=4, drop_first=False, random_state=0)
    )
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-6)


@given(seed=st.integers(0, 999), form=st.sampled_from(FORMS))
def test_normalising_leaves_isolated_samples_at_zero(seed, form):
    graph = random_graph(12, seed, degree=1.5)
    expected = np.diag(graph.any(axis=1)) - laplacian(graph, normed=True)
    np.testing.assert_allclose(
        dense(spectral.normalise_affinity(form(graph))), expected, atol=1e-12
    )


@pytest.mark.parametrize(
    ("graph", "norm"), [(ring(8), 4), (1 - np.eye(5), 5), (np.zeros((3, 3)), 0)]
)
def test_laplacian_norms_that_have_a_closed_form(graph, norm):
    assert spectral.laplacian_norm(sparse.csr_matrix(graph)) == pytest.approx(norm)


@pytest.mark.parametrize(("n_parts", "weakest"), [(6, -40), (60, -14), (420, -12)])
@pytest.mark.slow
def test_parts_that_barely_touch_are_solved(n_parts, weakest):
    weights = np.ones(10 * n_parts - 1)
    weights[9::10] = np.logspace(weakest, weakest + 8, n_parts - 1)
    matrix = sparse.csr_matrix(
        spectral.normalise_affinity(sparse.diags([weights, weights], [-1, 1]))
    )
    values, vectors = spectral.leading_eigenpairs(matrix, 4)
    np.testing.assert_allclose(values, 1, atol=1e-5)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-8)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-5)
