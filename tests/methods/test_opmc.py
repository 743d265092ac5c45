import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from mvbench_datasets.literature import Handwritten
from mvbench_methods.opmc import OPMC
from tests.support.blobs import blobs
from tests.support.real_data import load_real
from tests.support.scores import accuracy_and_nmi


def published_rounds(views, labels, count, rounds):
    """The paper's updates of W_v, C_v and Y, and the loss that they leave."""
    codes = list(np.random.RandomState(0).rand(len(views), count, count))
    for _ in range(rounds):
        indicator, costs = np.eye(count)[labels], 0
        for v, view in enumerate(views):
            basis = linalg.polar(codes[v].T @ indicator.T @ view)[0]
            codes[v] = linalg.pinv(indicator) @ view @ basis.T
            costs += cdist(view, codes[v] @ basis, "sqeuclidean")
        labels = costs.argmin(axis=1)
    return labels, costs.min(axis=1).sum()


@given(st.integers(0, 999), st.sampled_from([(5, 6), (2, 7), (30, 40)]), st.integers(1, 3))
def test_a_round_is_the_papers_for_narrow_and_wide_views(seed, widths, rounds):
    rng = np.random.RandomState(seed)
    views = [1 + rng.normal(size=(60, d)) for d in widths]
    labels, loss = published_rounds(views, np.random.RandomState(0).randint(4, size=60), 4, rounds)
    model = OPMC(4, random_state=0, n_init=1, max_rounds=rounds, standardise=False).fit(views)
    assert model.labels_.tolist() == labels.tolist()
    assert model.loss_ == pytest.approx(loss / 2)


def test_an_empty_cluster_has_its_centre_at_the_origin():
    # This seed starts all three samples in cluster 1.
    model = OPMC(2, random_state=17, n_init=1, max_rounds=1).fit([np.array([[1.0], [9], [11]])])
    assert model.labels_.tolist() == [0, 1, 1]
    assert model.loss_ == pytest.approx(1 + 2**2 + 4**2)


def test_the_loss_is_the_mean_over_views_of_standardised_samples():
    views, truth = blobs()
    joined = np.hstack([zscore(view, axis=1, ddof=1) for view in views])
    scatter = sum(joined[truth == c].var(axis=0).sum() * 20 for c in range(3))
    assert OPMC(3, random_state=0).fit(views).loss_ == pytest.approx(scatter / 2)


@pytest.mark.slow
def test_the_papers_loss_and_scores_on_handwritten():
    data = load_real(Handwritten())
    model = OPMC(10, random_state=0, n_init=20).fit(data.views)
    assert 6.05e4 < model.loss_ < 6.35e4
    assert accuracy_and_nmi(data.labels, model.labels_) == pytest.approx((90.3, 82.7), abs=2)
