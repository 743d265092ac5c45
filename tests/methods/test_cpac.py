import numpy as np
import pytest
import torch
from sklearn.metrics import adjusted_rand_score

from mvbench.engine import Batch
from mvbench_methods.cpac import CPAC
from mvbench_methods.cpac.autoencoder import Autoencoder
from mvbench_methods.cpac.representatives import Representatives
from mvbench_methods.rcc.graph import Graph
from tests.support.blobs import blobs
from tests.support.gpu import needs_gpu

POINTS = blobs(24, widths=(6,))[0][0]
INPUTS = torch.tensor(POINTS).float()


def quick(**params):
    return CPAC(**{**CPAC.quick_params, "device": "cpu", "random_state": 0, **params})


@pytest.fixture
def model():
    found = quick(mode="admm", hidden=(9,), embedding_dim=4, init_std=0.5, scaling="none")
    found.prepare([POINTS])
    torch.manual_seed(0)
    found.build([6])
    return found


@pytest.fixture
def u(model):
    found = Representatives(model.network_.encoder(INPUTS).detach(), graph())
    with torch.no_grad():
        found.points += torch.randn(24, 4)
        found.multipliers += torch.randn(24, 4)
    model.representatives_ = found
    return found


def graph():
    return Graph.of(POINTS, 10)


@torch.no_grad()
def test_a_pass_over_all_edges_counts_every_sample_once(model, u):
    edges, weights = graph().edges, graph().weights
    codes = model.network_.encoder(INPUTS).detach()
    errors = (model.network_.decoder(codes) - INPUTS).numpy()
    moved = u.points.numpy()
    offsets = moved - codes.numpy()

    def rho(differences, mu):
        return float(mu) / (1 + float(mu) / np.square(differences).sum(axis=1))

    pulls = rho(moved[edges[:, 0]] - moved[edges[:, 1]], u.edge_mu)
    expected = {
        "reconstruction": np.square(errors).sum() / 6,
        "pairwise": u.balance * weights @ pulls / 4,
        "attachment": rho(offsets, u.code_mu).sum() / 4,
        "dual": -(u.multipliers.numpy() * offsets)[edges].sum() / 4,
    }
    terms = model.loss(Batch(model, torch.arange(len(edges))))
    found = {name: term.item() * len(edges) for name, term in terms.items()}
    assert found == pytest.approx(expected, rel=1e-4)


def test_lambda_is_a_ratio_of_spectral_norms(model, u):
    affinity = graph().affinity().toarray()
    laplacian = np.diag(affinity.sum(axis=1)) - affinity
    codes = model.network_.encoder(INPUTS).detach().numpy()
    expected = np.linalg.norm(codes, 2) / np.linalg.norm(laplacian, 2)
    assert u.balance == pytest.approx(expected, rel=1e-5)


def test_the_scales_halve_down_to_their_floors(u):
    u.lower_scales()
    assert (u.code_mu, u.edge_mu) == (1000, u.scales.mu / 2)
    for _ in range(40):
        u.lower_scales()
    assert u.code_mu == u.spread / 2
    assert u.edge_mu == u.scales.delta / 2


def test_fixed_codes_leave_the_network_without_a_gradient(model, u):
    sum(model.loss(Batch(model, torch.arange(5)), fixed_codes=True).values()).backward()
    assert u.points.grad.any()
    assert all(parameter.grad is None for parameter in model.network_.parameters())


def test_pretraining_moves_one_pair_at_a_time_and_then_all(monkeypatch):
    rebuild, seen = Autoencoder.rebuild, []

    def spy(network, inputs, depth, dropout):
        moving = [name for name, values in network.named_parameters() if values.requires_grad]
        seen.append(({name.rsplit(".", 1)[0] for name in moving}, depth, dropout))
        return rebuild(network, inputs, depth, dropout)

    monkeypatch.setattr(Autoencoder, "rebuild", spy)
    quick(pretrain_epochs=1, epochs=1).fit([POINTS])
    outer, inner = {"encoder.0", "decoder.2"}, {"encoder.2", "decoder.0"}
    assert seen == [(outer, 1, 0.2), (inner, 2, 0.2), (outer | inner, 2, 0)]


@pytest.mark.parametrize("params", [{}, {"mode": "admm"}, {"graph_on": "codes"}], ids=str)
@pytest.mark.slow
def test_it_finds_the_clusters_and_their_number(params):
    views, truth = blobs()
    model = quick(pretrain_epochs=20, epochs=40, anneal_every=4, batch_size=128, **params)
    model.fit(views)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.history_["pairwise"][-1] < model.history_["pairwise"][-model.epochs]
    trained = np.isfinite(model.history_["reconstruction"]).sum()
    assert trained == model.epochs // (1 + (model.mode == "admm"))


@pytest.mark.parametrize(
    ("mode", "n_edges", "expected"),
    [
        ("joint", 999, (0.04, 30)),
        ("joint", 1000, (0.01, 30)),
        ("admm", 999, (0.04, 60)),
        ("admm", 1000, (0.04, 10)),
    ],
)
def test_the_released_schedule_depends_on_the_density_of_the_graph(mode, n_edges, expected):
    assert CPAC(mode=mode).schedule(1000, n_edges) == expected


def test_a_relative_rate_is_in_units_of_epsilon():
    views, _ = blobs(20)
    relative = quick(epochs=2).fit(views)
    rate = relative.representative_rate * relative.scales_.epsilon
    absolute = quick(epochs=2, relative_rate=False, representative_rate=rate).fit(views)
    np.testing.assert_array_equal(relative.embeddings_, absolute.embeddings_)


@needs_gpu
@pytest.mark.parametrize("mode", ["joint", "admm"])
def test_a_gpu_follows_the_cpu(mode):
    # Each device has its own generator for dropout.
    cpu, gpu = (
        quick(device=device, mode=mode, dropout=0.0, epochs=2).fit(blobs()[0])
        for device in ("cpu", "cuda")
    )
    for name, losses in cpu.history_.items():
        assert gpu.history_[name] == pytest.approx(losses, rel=0.02, abs=1e-4, nan_ok=True)
