import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import normalized_mutual_info_score

from mvbench.engine import Batch
from mvbench_datasets.three_sources import ThreeSources
from mvbench_methods.sdsne import SDSNE, transitions
from tests.support.blobs import blobs
from tests.support.real_data import load_real


def normalised(matrix, axis=1):
    roots = np.sqrt(matrix.sum(axis=axis))
    return matrix / np.outer(roots, roots)


@given(st.integers(0, 999), st.integers(2, 12), st.integers(1, 15))
def test_the_graph_is_the_formula(seed, size, count):
    view = np.random.RandomState(seed).normal(size=(size, 3))
    squares = cdist(view, view, "sqeuclidean")
    near = np.exp(-((squares / squares.max()) ** 2) / 0.25)
    near[squares.argsort(axis=1).argsort(axis=1) >= count] = 0
    expected = normalised(normalised((near + near.T) / 2))
    np.testing.assert_allclose(transitions(view, count).toarray(), expected, atol=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
def test_the_loss_is_the_formula(sparse):
    graphs = [transitions(view, 4).toarray() for view in blobs(12)[0]]
    weights = np.eye(12) + 0.1 * np.random.RandomState(0).rand(12, 12)
    states = [graph @ weights @ graph.T for graph in graphs]
    share = 1 / (1 + 0.5)
    fused, expected = share * sum(states) + (1 - share) * weights, 0
    for state in states:
        links = normalised(state, axis=0)
        laplacian = np.diag(np.sqrt(state.sum(axis=0))) - links - links.T
        expected += 0.3 * np.mean(state**2) + np.trace(fused.T @ laplacian @ fused) / 12
    model = SDSNE(size_weight=0.3, self_weight=0.5)
    model.inputs = [torch.tensor(x).to_sparse() if sparse else torch.tensor(x) for x in graphs]
    model.build([12, 12])[0].data = torch.tensor(weights)
    assert model.loss(Batch(model))["loss"].item() == pytest.approx(expected)


def test_each_ending_is_the_others_candidate():
    views, _ = blobs(noise=4)
    spectral, rows = (
        SDSNE(3, random_state=0, device="cpu", epochs=3, kmeans_starts=3, ending=x).fit(views)
        for x in ("spectral", "k-means")
    )
    np.testing.assert_array_equal(spectral.candidates_["epoch 3, k-means"], rows.labels_)
    np.testing.assert_array_equal(rows.candidates_["epoch 3, spectral"], spectral.labels_)


def test_seeds_share_the_training_and_have_the_labels_of_lone_fits():
    views, model = blobs(noise=4)[0], SDSNE(5, device="cpu", epochs=3, kmeans_starts=1)
    first, second = model.fit_seeds(views, [0, 1])
    assert model.shares_seeds()
    assert first.affinity_ is second.affinity_
    assert second.labels_.tolist() == model.set_params(random_state=1).fit_predict(views).tolist()


@pytest.mark.parametrize(("epochs", "nmi"), [(1000, 84.8), (0, 71.7)])
def test_three_sources_scores_as_in_the_authors_log_and_less_untrained(epochs, nmi):
    data = load_real(ThreeSources())
    model = SDSNE(6, random_state=0, device="cpu", epochs=epochs).fit(data.views)
    score = 100 * normalized_mutual_info_score(data.labels, model.labels_)
    assert score == pytest.approx(nmi, abs=0.1)
    assert not epochs or np.argmin(model.history_["loss"]) == 47
