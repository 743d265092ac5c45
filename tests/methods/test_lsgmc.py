"""The DCCA family: one term each, constraints, any number of views, and large data."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench.engine import Batch, shuffled_batches
from mvbench.numerics.graphs import edge_list, mutual_neighbour_edges
from mvbench_methods.cca import CCA
from mvbench_methods.dcca import DCCA
from mvbench_methods.dccae import DCCAE
from mvbench_methods.lsgmc import LSGMC
from mvbench_methods.lsgmc.batches import neighbourly_batches
from mvbench_methods.lsgmc_plus import LSGMCPlus
from tests.support.blobs import blobs

SMALL = {"random_state": 0, "device": "cpu", "hidden": (32,), "epochs": 10, "batch_size": 20}


def small(owner, **params):
    return owner(3, **SMALL | params)


def ready(model, **constraints):
    """Prepared and built, but not trained."""
    model.prepare(blobs()[0], **constraints)
    model.build([8, 6]).to(model.device)
    return model


def test_each_method_adds_one_term():
    terms = [
        list(small(owner).fit(blobs()[0]).history_) for owner in (DCCA, DCCAE, LSGMC, LSGMCPlus)
    ]
    names = ["correlation", "reconstruction", "proximity", "consensus"]
    assert terms == [names[:count] for count in range(1, 5)]


def test_the_answer_is_the_last_epochs_and_the_rest_are_candidates():
    model = small(LSGMC, epochs=7, candidate_every=5).fit(blobs()[0])
    assert list(model.candidates_) == [
        *(f"epoch 5, {part}" for part in ("view 1", "view 2", "all views")),
        *(f"epoch 7, {part}" for part in ("view 1", "view 2")),
    ]


@pytest.mark.parametrize("route_of_cpu", [True, False])
def test_proximity_is_the_mean_squared_length_of_the_batchs_edges(route_of_cpu, monkeypatch):
    model = ready(small(LSGMC))
    monkeypatch.setattr(torch.Tensor, "is_cpu", route_of_cpu)
    rng = np.random.RandomState(0)
    rows, codes = rng.permutation(60)[:25], rng.normal(size=(2, 60, 4))
    lengths = [
        sum(
            w * np.square(z[i] - z[j]).sum()
            for w, z in zip(model.view_weights_, codes, strict=True)
        )
        for i, j in model.edges_
        if i in rows and j in rows
    ]
    batch = Batch(model, torch.tensor(rows))
    batch.codes = list(torch.tensor(codes[:, rows]))
    assert model.proximity(batch).item() == pytest.approx(np.mean(lengths))


def test_constraints_edit_the_graphs():
    views, truth = blobs()
    plain = ready(small(LSGMC)).edges_
    across = [0, np.flatnonzero(truth != truth[0])[0]]
    edited = ready(small(LSGMC), must_link=[across], cannot_link=plain[:3]).edges_
    assert edited.tolist() == edge_list(np.vstack([plain[3:], across])).tolist()
    with pytest.raises(mvbench.InputError, match="must_link and cannot_link"):
        small(LSGMC).fit(views, must_link=[[1, 2]], cannot_link=[[2, 1]])


@pytest.mark.slow
def test_cannot_links_act_though_they_are_no_edges():
    views, truth = blobs(90, noise=1.5)
    edges = set(map(tuple, small(LSGMC, epochs=1).fit(views).edges_.tolist()))
    alike = np.flatnonzero(truth == 0).tolist()
    pairs = np.array([pair for pair in zip(alike, alike[9:], strict=False) if pair not in edges])

    def relative_length(**params):
        model = small(LSGMC, epochs=100, candidate_every=100, proximity_weight=0.01, **params)
        codes = model.fit(views, cannot_link=pairs).embeddings_[0]
        return np.linalg.norm(codes[pairs[:, 0]] - codes[pairs[:, 1]], axis=1).mean() / codes.std()

    assert relative_length() > 1.2 * relative_length(margin=0)


@pytest.mark.parametrize("owner", [CCA, DCCA, DCCAE, LSGMC, LSGMCPlus])
@pytest.mark.slow
def test_four_views(owner):
    views, truth = blobs(120, widths=(8, 6, 7, 9))
    model = CCA(3, random_state=0) if owner is CCA else small(owner, embedding_dim=2, epochs=20)
    assert adjusted_rand_score(truth, model.fit_predict(views)) == 1
    assert len(model.embeddings_) == 4


@pytest.mark.slow
def test_sparse_views_give_the_labels_of_dense_ones():
    views = [sparse.random(60, d, 0.05, "csr", random_state=d) for d in (80, 70)]
    first, second = (small(LSGMC).fit_predict(v) for v in (views, [v.toarray() for v in views]))
    assert first.tolist() == second.tolist()


def inside_share(batches, edges):
    batch_of = np.zeros(sum(map(len, batches)))
    for number, rows in enumerate(batches):
        batch_of[rows] = number
    return np.mean(batch_of[edges[:, 0]] == batch_of[edges[:, 1]])


@given(st.integers(6, 40), st.integers(0, 99))
def test_many_batches_keep_a_fifth_of_the_edges(n_batches, seed):
    rng = np.random.RandomState(seed)
    n = 100 * n_batches + 7
    edges = mutual_neighbour_edges(rng.normal(size=(n, 5))) if n < 1500 else None
    if edges is None:
        edges = edge_list(rng.randint(n, size=(4 * n, 2)))
    batches = neighbourly_batches(edges, n, 100, 0.2, rng)
    assert sorted(np.concatenate(batches)) == list(range(n))
    assert {len(rows) for rows in batches} <= {100, 101, 102}
    assert inside_share(batches, edges) >= 0.19


def test_up_to_five_batches_are_plainly_random():
    edges = np.array([[0, 1]])
    ours = neighbourly_batches(edges, 4000, 800, 0.2, np.random.RandomState(0))
    assert np.array_equal(ours, shuffled_batches(4000, 800, np.random.RandomState(0)))
