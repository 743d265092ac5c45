import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from mvbench import InputError
from mvbench.numerics import arrays
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.kmeans import kmeans, kmeans_starts
from tests.support.devices import everywhere

SEEDS, FORMS = st.integers(0, 100), st.sampled_from([np.asarray, sparse.csr_matrix])


@everywhere
@given(SEEDS, st.integers(1, 6), FORMS, st.sampled_from(["k-means++", "random"]))
def test_it_is_scikit_learns(device, seed, n_clusters, form, init):
    points = np.random.RandomState(seed).normal(size=(150, 3)) + 2
    peer = KMeans(n_clusters, init=init, n_init=3, random_state=seed).fit(points)
    starts = kmeans_starts(place(form(points), device), n_clusters, seed, 3, init=init)
    assert starts.labels[starts.best].tolist() == peer.labels_.tolist()
    assert starts.inertias[starts.best] == pytest.approx(peer.inertia_)
    np.testing.assert_allclose(to_host(starts.centres[starts.best]), peer.cluster_centers_)


@everywhere
def test_blocks_of_rows_change_nothing(device, monkeypatch):
    points = place(np.random.RandomState(0).normal(size=(300, 3)), device)
    whole = kmeans(points, 4, 0)
    monkeypatch.setattr(arrays, "CPU_BLOCK", 1)
    monkeypatch.setattr(arrays, "CARD_BLOCK", 1)
    assert kmeans(points, 4, 0).tolist() == whole.tolist()


@everywhere
@given(SEEDS, st.integers(1, 3), st.sampled_from([np.float32, np.float64]))
def test_rounding_errors_do_not_split_equal_points(device, seed, distinct, dtype):
    rng, truth = np.random.RandomState(seed), np.arange(40) % distinct
    errors = np.finfo(dtype).eps * rng.normal(size=(40, 3))
    points = (rng.normal(size=(distinct, 3))[truth] * (1 + errors)).astype(dtype)
    assert adjusted_rand_score(truth, kmeans(place(points, device), 5, seed, n_init=2)) == 1


@everywhere
@given(SEEDS, st.integers(2, 5))
def test_among_equally_good_partitions_rounding_does_not_choose(device, seed, n_clusters):
    rng, corners = np.random.RandomState(seed), np.eye(6)[np.arange(60) % 6]
    turned = corners @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    labels = kmeans(place(turned.astype(np.float32), device), n_clusters, seed)
    assert labels.tolist() == kmeans(corners, n_clusters, seed).tolist()


@everywhere
def test_a_cluster_that_starts_empty_is_refilled(device):
    points = np.repeat([[0.0], [1.0], [5.0]], [50, 1, 1], axis=0)
    starts = kmeans_starts(place(points, device), 3, 0, 5, init="random")
    np.testing.assert_allclose(starts.inertias, 0, atol=1e-12)


def test_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        kmeans(np.array([[0.0], [np.nan]]), 2, 0)
