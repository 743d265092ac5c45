import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.io import loadmat
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench.numerics.spectral import normalise_affinity
from mvbench_methods import coreg_spectral
from mvbench_methods.coreg_spectral import CoregSpectral, pulled
from mvbench_methods.kernels import gaussian_kernel
from tests.support.blobs import blobs
from tests.support.real_data import data_file

VARIANTS = ["centroid", "pairwise"]


def lone_fit(views, n_clusters=3, **params):
    return CoregSpectral(n_clusters, random_state=0, **params).fit(views)


@pytest.fixture(scope="module")
def stories():
    file = loadmat(data_file("3sources/3-sources.mat"))
    return [sparse.csr_matrix(file[name], dtype=float) for name in ("bbc", "guardian", "reuters")]


def test_reference_eigenvalues(stories):
    values = linalg.eigvalsh(normalise_affinity(gaussian_kernel(stories[0])))[::-1][:6]
    np.testing.assert_allclose(values, [1, 0.0252, 0.0196, 0.0175, 0.0151, 0.0141], atol=5e-5)


@pytest.mark.parametrize(
    ("variant", "coupling", "three_views", "two_views"),
    [
        ("pairwise", 0.01, 3.433428, 2.242271),
        ("pairwise", 0.5, 12.214307, 5.156280),
        ("centroid", 0.01, 3.445694, 2.306250),
        ("centroid", 0.5, 12.231995, 8.167696),
    ],
)
def test_objectives_of_another_implementation(stories, variant, coupling, three_views, two_views):
    for views, expected in ((stories, three_views), (stories[:2], two_views)):
        model = lone_fit(views, 6, variant=variant, coupling=coupling, scale=False)
        assert model.history_["objective"][-1] == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 999), st.sampled_from(VARIANTS), st.floats(0, 2), st.integers(1, 4))
@pytest.mark.slow
def test_objective_never_falls(seed, variant, coupling, n_views):
    views, _ = blobs(25, [4] * n_views, noise=4, seed=seed)
    objective = lone_fit(views, variant=variant, coupling=coupling).history_["objective"]
    assert np.diff(objective).min() > -1e-10


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("coupling", [0.01, 0.5])
def test_single_precision_agrees_with_double(monkeypatch, variant, coupling):
    views, _ = blobs(120, (8, 6, 5), noise=4)
    exact = lone_fit(views, variant=variant, coupling=coupling)
    monkeypatch.setattr(coreg_spectral, "DOUBLE_UP_TO", 0)
    fast = lone_fit(views, variant=variant, coupling=coupling)
    np.testing.assert_allclose(fast.history_["objective"], exact.history_["objective"], atol=1e-5)
    assert linalg.subspace_angles(fast.embeddings_[0], exact.embeddings_[0]).max() < 1e-3


@pytest.mark.parametrize("size", [50, 450])
def test_repeated_eigenvalues_are_all_found(size):
    rng = np.random.RandomState(0)
    kernel = np.full((size, size), 1 / size)
    pull = linalg.qr(np.c_[np.ones(size), rng.normal(size=(size, 3))], mode="economic")[0]
    found = pulled(kernel, pull, rng.normal(size=(size, 4)))
    np.testing.assert_allclose(found @ found.T, pull @ pull.T, atol=1e-6)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_constant_view_in_single_precision(variant):
    views, labels = blobs(450)
    model = lone_fit([*views, np.ones((450, 2))], variant=variant)
    assert adjusted_rand_score(labels, model.labels_) > 0.95
    np.testing.assert_allclose(model.embeddings_[0].T @ model.embeddings_[0], np.eye(3), atol=1e-6)


def test_the_pairwise_form_offers_its_other_views():
    assert set(lone_fit(blobs()[0], variant="pairwise").candidates_) == {"view 2"}


def test_more_clusters_than_samples_are_refused():
    with pytest.raises(mvbench.UnsupportedError, match="4 samples cannot form 5"):
        lone_fit(blobs(4)[0], 5)
