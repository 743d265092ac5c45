import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import mvbench
from mvbench.numerics.view_splitting import MEASURES
from mvbench_datasets.ozone import Ozone
from mvbench_datasets.secom import Secom
from mvbench_datasets.spectf import Spectf
from mvbench_methods.complete_linkage import NARROW, CompleteLinkage, sample_distances
from mvbench_methods.graph_views import GraphViews
from mvbench_metrics.matching import Accuracy
from tests.support.blobs import blobs
from tests.support.real_data import load_real

COUNTS = np.random.RandomState(0).poisson(np.arange(1, 13) / 3, (40, 12)).astype(float)


def test_complete_linkage_does_not_chain():
    # Single linkage would cut the widest gap, which is the last.
    line = np.array([[0.0], [1], [2.2], [3.3], [4.6]])
    assert CompleteLinkage(2).fit_predict([line]).tolist() == [0, 0, 1, 1, 1]


def test_complete_linkage_on_the_smallest_inputs():
    assert CompleteLinkage(1).fit_predict([np.ones((1, 2))]).tolist() == [0]
    assert set(CompleteLinkage(3).fit_predict([np.ones((5, 2))])) == {0, 1, 2}


@pytest.mark.parametrize("method", [CompleteLinkage, GraphViews])
def test_more_clusters_than_samples(method):
    with pytest.raises(mvbench.UnsupportedError, match="40 samples cannot form 41"):
        method(41).fit([COUNTS])


@pytest.mark.parametrize("method", [CompleteLinkage, GraphViews])
@pytest.mark.parametrize("seed", range(3))
def test_blobs_are_recovered(method, seed):
    views, truth = blobs(seed=seed)
    assert adjusted_rand_score(truth, method(3).fit_predict(views)) == 1


@pytest.mark.parametrize("method", [CompleteLinkage, GraphViews])
def test_views_are_joined_whether_sparse_or_dense(method):
    whole = method(3).fit_predict([COUNTS])
    left, right = np.hsplit(COUNTS, 2)
    for views in ([left, right], [left, sparse.csr_matrix(right)], [sparse.csr_matrix(COUNTS)]):
        assert np.array_equal(method(3).fit_predict(views), whole)


def test_a_wide_table_of_counts_has_exact_distances_despite_an_offset():
    table = 1e9 + np.random.RandomState(0).poisson(1, (9, NARROW + 1))
    np.testing.assert_array_equal(sample_distances(table), pdist(table))


def test_each_candidate_is_complete_linkage_on_its_view():
    model = GraphViews(3).fit([COUNTS])
    assert list(model.candidates_) == [f"{m}, view {i}" for m in MEASURES for i in (1, 2, 3)]
    for name, labels in model.candidates_.items():
        alone = CompleteLinkage(3).fit_predict([COUNTS[:, model.views_[name]]])
        assert np.array_equal(labels, alone)


def test_the_answer_has_the_best_silhouette_in_the_whole_table():
    model = GraphViews(3).fit([COUNTS])
    best = max(silhouette_score(COUNTS, labels) for labels in model.candidates_.values())
    assert silhouette_score(COUNTS, model.labels_) == pytest.approx(best)
    assert np.array_equal(model.labels_, model.candidates_[model.chosen_])


def test_one_measure_and_another_number_of_views():
    model = GraphViews(2, measure="sec", n_views=2).fit([COUNTS])
    assert list(model.candidates_) == ["sec, view 1", "sec, view 2"]


@pytest.mark.parametrize(("dataset", "percent"), [(Spectf, 76.03), (Ozone, 90.10), (Secom, 92.21)])
@pytest.mark.slow
def test_single_view_reference(dataset, percent):
    data = load_real(dataset())
    labels = CompleteLinkage(2).fit_predict(data.views)
    assert round(100 * Accuracy().score(data.labels, labels), 2) == percent


def test_spectf_accuracies_by_edge_count():
    data = load_real(Spectf())
    found = GraphViews(2, measure="ec").fit(data.views).candidates_.values()
    percents = [round(100 * Accuracy().score(data.labels, labels), 2) for labels in found]
    assert percents == [76.40, 79.03, 68.91]
