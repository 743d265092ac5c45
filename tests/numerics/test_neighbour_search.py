import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from mvbench import InputError
from mvbench.numerics import arrays, neighbour_search
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.neighbour_search import METRICS, nearest_neighbours
from tests.support.blobs import blobs
from tests.support.devices import everywhere, on_tensors

SEEDS, FORMS = st.integers(0, 999), st.sampled_from([np.asarray, sparse.csr_matrix])
#: The last is large enough for a shortlist.
SIZES = st.integers(2, 40) | st.just(601)


def search(points, count, device, metric="euclidean", among=None):
    among = None if among is None else place(among, device)
    return map(to_host, nearest_neighbours(place(points, device), count, metric, among=among))


@everywhere
@given(SEEDS, SIZES, FORMS, st.sampled_from(METRICS))
def test_it_is_scikit_learns(device, seed, n, form, metric):
    points, queries = np.split(np.random.RandomState(seed).normal(size=(n + 7, 6)), [n])
    peer = NearestNeighbors(metric=metric).fit(points)
    for (rows, distances), expected in (
        (search(form(points), 5, device, metric), peer.kneighbors(None, min(5, n - 1))),
        (search(form(queries), 5, device, metric, points), peer.kneighbors(queries, min(5, n))),
    ):
        np.testing.assert_array_equal(rows, expected[1])
        np.testing.assert_allclose(distances, expected[0], atol=1e-12)


@everywhere
@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e7)])
def test_neither_scale_nor_offset_nor_an_outlier_matters(device, scale, offset):
    points = np.random.RandomState(0).normal(size=(700, 4))
    points[0] = 1e6
    rows, _ = search(scale * points + offset, 5, device)
    np.testing.assert_array_equal(rows[1:], cdist(points, points).argsort(axis=1)[1:, 1:6])


@everywhere
@given(SEEDS, SIZES, FORMS, st.sampled_from([np.float32, np.float64]))
def test_ties_go_by_a_fixed_shuffle_however_the_points_are_rounded(device, seed, n, form, dtype):
    rng = np.random.RandomState(seed)
    grid = rng.randint(4, size=(n, 3))
    squares = cdist(grid, grid, "sqeuclidean") + 99 * np.eye(n)
    turn = np.random.RandomState(0).permutation(n).argsort()
    expected = (n * squares + turn).argsort(axis=1)[:, : min(9, n - 1)]
    rounded = 0.3 * grid * (1 + np.finfo(dtype).eps * rng.randint(-1, 2, grid.shape))
    rows, _ = search(form(rounded.astype(dtype)), 9, device)
    np.testing.assert_array_equal(rows, expected)


@everywhere
def test_tables_side_by_side_are_one_table(device):
    points = np.random.RandomState(0).normal(size=(60, 9))
    parts = [place(x, device) for x in (points[:, :4], sparse.csr_matrix(points[:, 4:]))]
    expected = NearestNeighbors(n_neighbors=5, metric="cosine").fit(points).kneighbors()[1]
    np.testing.assert_array_equal(to_host(nearest_neighbours(parts, 5, "cosine")[0]), expected)


@everywhere
def test_by_the_cosine_zeros_are_at_1_from_all_and_parallel_rows_at_0(device):
    _, distances = search(np.array([[0, 0], [0, 0], [1, 3], [7, 21]]), 3, device, "cosine")
    np.testing.assert_allclose(distances, [[1, 1, 1]] * 2 + [[0, 1, 1]] * 2, rtol=1e-12)


@on_tensors
def test_a_shortlist_in_half_precision_misses_nothing(device, monkeypatch):
    monkeypatch.setattr(arrays, "on_card", arrays.is_tensor)
    points = blobs(1500, (20,), n_clusters=10, noise=0.5)[0][0]
    rows, _ = search(points, 10, device)
    np.testing.assert_array_equal(rows, NearestNeighbors().fit(points).kneighbors(None, 10)[1])


def test_the_search_in_cells_finds_nearly_all_neighbours(monkeypatch):
    monkeypatch.setattr(neighbour_search, "EXACT_LIMIT", 100)
    points, new = np.split(blobs(3200, (12,), n_clusters=10, noise=2)[0][0], [3000])
    peer = NearestNeighbors(n_neighbors=10).fit(points)
    for found, true in (
        (nearest_neighbours(points, 10, exact=False), peer.kneighbors()),
        (nearest_neighbours(new, 10, among=points, exact=False), peer.kneighbors(new)),
    ):
        assert (found[0][:, :, None] == true[1][:, None, :]).any(axis=2).mean() > 0.97


def test_an_unknown_metric_is_named():
    with pytest.raises(InputError, match="manhattan"):
        nearest_neighbours(np.eye(3), 1, "manhattan")
