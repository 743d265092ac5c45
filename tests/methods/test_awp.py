import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.metrics import adjusted_rand_score

from mvbench_datasets.literature import BbcSport, Msrc
from mvbench_methods.awp import AWP, heat_graph, rotate_to_labels
from tests.support.real_data import load_real
from tests.support.scores import accuracy_and_nmi


def test_the_graph_of_three_points_on_a_line():
    graph = heat_graph(np.array([[0.0], [1.0], [5.0]]), 1, "euclidean").toarray()
    near, far = np.exp(-1 / 8), np.exp(-16 / 8) / 2
    np.testing.assert_allclose(graph, [[0, near, 0], [near, 0, far], [0, far, 0]])


def test_rotated_indicators_give_their_partition_at_the_least_residual():
    sizes = np.array([9, 16, 25])
    truth = np.repeat(range(3), sizes)
    bases = np.eye(3)[truth] / np.sqrt(sizes) @ ortho_group.rvs(3, 2, random_state=0)
    model = AWP(3, random_state=0)
    model.embeddings_, model.device_ = list(bases), "cpu"
    model.finish()
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.history_["objective"][-1] == pytest.approx(2 * np.sqrt(2**2 + 3**2 + 4**2))


@given(st.integers(0, 999), st.integers(1, 4), st.integers(2, 6))
def test_the_sum_of_residuals_never_rises(seed, n_views, count):
    bases = np.linalg.qr(np.random.RandomState(seed).normal(size=(n_views, 40, count)))[0]
    objective = rotate_to_labels(bases, np.ones((n_views, count)), 300)[1]
    assert len(objective) < 300
    assert (np.diff(objective) < 1e-10).all()


@pytest.mark.parametrize(("dataset", "expected"), [(Msrc, (83.3, 72.1)), (BbcSport, (80.7, 75.3))])
def test_the_scores_of_another_implementation(dataset, expected):
    data = load_real(dataset())
    labels = AWP(data.n_classes, random_state=0).fit_predict(data.views)
    assert accuracy_and_nmi(data.labels, labels) == pytest.approx(expected, abs=2)
