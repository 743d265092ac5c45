import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize
from sknetwork.clustering import get_modularity

import mvbench
from mvbench.numerics import arrays
from mvbench.selection.registry import Registry
from mvbench_datasets.single_cells import CitePbmc
from mvbench_methods.wnn import WNN
from mvbench_methods.wnn.communities import Communities
from tests.support.blobs import blobs
from tests.support.real_data import load_real


def plain_wnn(views, count, n_candidates):
    """Each cell's weights and neighbours, one cell at a time."""
    points = [normalize(view - view.mean(axis=0)) for view in views]
    ranks = [np.argsort(cdist(x, x), axis=1) for x in points]
    hoods = [[set(row[:count]) for row in rank] for rank in ranks]
    for i in range(len(views[0])):
        kernels, votes = [], []
        for v, x in enumerate(points):
            offset = np.linalg.norm(x[i] - x[ranks[v][i, 1]])
            gaps = np.maximum(np.linalg.norm(x - x[i], axis=1) - offset, 0)
            overlaps = np.array([len(hoods[v][i] & hood) for hood in hoods[v]])
            far = (overlaps > 0) & (overlaps <= sorted(overlaps[overlaps > 0])[count - 1])
            width = np.mean(sorted(gaps[far])[-count:])
            errors = [np.linalg.norm(x[i] - x[rank[i, 1:count]].mean(axis=0)) for rank in ranks]
            theta = np.exp(-np.maximum(errors - offset, 0) / width)
            votes.append(np.exp(np.minimum(theta[v] / (np.delete(theta, v) + 1e-4), 200)).sum())
            kernels.append(np.exp(-gaps / width))
        weights = np.array(votes) / sum(votes)
        pool = {j for rank in ranks for j in rank[i, 1:n_candidates]}
        yield weights, set(sorted(pool, key=(weights @ kernels).__getitem__)[-count:])


@settings(max_examples=10)
@given(st.integers(2, 3), st.integers(3, 10), st.integers(11, 90))
def test_weights_neighbours_and_edges_follow_the_formulas(n_views, count, n_candidates):
    views = blobs(70, range(5, 5 + n_views), noise=3, seed=count)[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "CPU_BLOCK", 1)
        model = WNN(None, n_neighbors=count, n_candidates=n_candidates, n_init=1).fit(views)
    weights, kept = zip(*plain_wnn(views, count, n_candidates), strict=True)
    np.testing.assert_allclose(model.cell_weights_, weights, atol=1e-6)
    assert list(map(set, model.neighbors_)) == list(kept)
    jaccard = np.array([[len(a & b) / len(a | b) for a in kept] for b in kept]) - np.eye(70)
    np.testing.assert_allclose(model.graph_.toarray(), jaccard * (jaccard >= 1 / 15))


def test_each_cell_trusts_the_view_that_tells_its_type_apart():
    rng, truth = np.random.RandomState(0), np.arange(240) % 6
    # Each view sees three of the types as one.
    views = [
        6 * np.eye(10)[seen] + rng.normal(size=(240, 10))
        for seen in (np.minimum(truth, 3), np.maximum(truth, 2))
    ]
    model = WNN(None, random_state=0).fit(views)
    first = model.cell_weights_[:, 0]
    assert first[truth < 3].mean() > 0.7 > 0.3 > first[truth >= 3].mean()
    assert model.n_clusters_ == 6
    assert adjusted_rand_score(truth, model.labels_) > 0.95


@pytest.mark.slow
def test_it_is_close_to_seurat_on_blood_cells():
    """Seurat 5.5.1 gives the RNA a mean weight of 0.180. Its NMI is 94.3, or 75.4 without k."""
    data = load_real(CitePbmc())
    given_k, own_k = (WNN(k, random_state=0).fit(data.views) for k in (6, None))
    assert given_k.view_weights_[0] == pytest.approx(0.180, abs=0.003)
    found = [100 * normalized_mutual_info_score(data.labels, x.labels_) for x in (given_k, own_k)]
    assert found == pytest.approx([94.3, 75.4], abs=2)


def cliques(*sizes, bridges=()):
    graph = linalg.block_diag(*(1 - np.eye(size) for size in sizes))
    for i, j, weight in bridges:
        graph[i, j] = graph[j, i] = weight
    first = np.zeros((len(graph), 1), dtype=int)
    return Communities(sparse.csr_matrix(graph), first, np.random.RandomState(0))


@settings(max_examples=12)
@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.floats(0, 1))
def test_any_number_of_clusters_can_be_had(sizes, share):
    count = max(round(share * sum(sizes)), 1)
    assert set(cliques(*sizes).numbering(count, 0.8, 2)[1]) == set(range(count))


def test_too_many_components_lose_the_smallest_first():
    labels = cliques(3, 8, 4).numbering(2, 0.8, 2)[1]
    assert adjusted_rand_score([0] * 3 + [1] * 8 + [0] * 4, labels) == 1


@pytest.mark.parametrize(("sizes", "expected"), [([1] * 9, 3), ([1, 2, 1, 4, 4, 1, 4, 2, 2], 7)])
def test_starts_end_once_three_have_the_best_partition(sizes, expected):
    search, starts = cliques(4, 4, 4, 4), iter(np.arange(16) // 4 % np.c_[sizes])
    assert search._best(starts, 1).max() + 1 == max(sizes)
    assert len(sizes) - len(list(starts)) == expected


def test_a_singleton_joins_by_its_mean_edge_or_else_by_its_neighbours():
    search = cliques(2, 6, 1, 1, bridges=[(8, 0, 0.2), (8, 2, 0.3), (9, 2, 0.1)])
    joined = search._without_singletons(np.array([1, 1, 3, 3, 3, 3, 3, 3, 0, 2]))
    assert joined.tolist() == [0, 0, 1, 1, 1, 1, 1, 1, 0, 1]
    labels = cliques(3, 6, 1).at(0.8, 1)
    assert labels[-1] == labels[0] != labels[3]


@given(st.integers(0, 99), st.floats(0.1, 3))
def test_modularity_agrees_with_the_librarys(seed, resolution):
    search = cliques(4, 3, 5, bridges=[(0, 4, 0.5), (5, 9, 2)])
    labels = np.random.RandomState(seed).permutation(12) % 4
    expected = get_modularity(search.graph, labels, resolution=resolution)
    assert search.modularity(labels, resolution) == pytest.approx(expected)


@given(st.integers(0, 99))
def test_no_single_move_improves_on_a_start(seed):
    rng = np.random.RandomState(seed)
    upper = np.triu(rng.rand(16, 16) ** 4, 1)
    search = Communities(sparse.csr_matrix(upper + upper.T), np.zeros((16, 1), dtype=int), rng)
    labels = search.at(1, 1)

    def modularity(x):
        same, graph = x[:, None] == x, search.graph.toarray()
        return ((graph - np.outer(graph.sum(0), graph.sum(0)) / graph.sum()) * same).sum()

    moves = [np.where(np.arange(16) == i, to, labels) for i in range(16) for to in set(labels)]
    assert max(map(modularity, moves)) <= modularity(labels) + 1e-8


def test_a_neighbourhood_of_the_cell_alone_is_refused():
    with pytest.raises(mvbench.InputError, match="give 2 or more"):
        WNN(3, n_neighbors=1).fit(blobs()[0])


def test_it_says_that_it_was_developed_on_the_omics_collection():
    assert list(WNN.developed_on) == list(Registry().collections()["omics"])
