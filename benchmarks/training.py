"""The deep methods on a CPU."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch

import mvbench
from benchmarks import plain
from benchmarks.fashion import noisy_fashion
from benchmarks.measuring import (
    Row,
    beside_baseline,
    in_fresh_process,
    in_turns,
    peak_bytes,
    speed_up,
)
from mvbench.engine.loop import Training
from mvbench_methods import mvbench_methods
from mvbench_methods.dccae import DCCAE
from mvbench_methods.encoder_method import EncoderMethod
from mvbench_methods.lsgmc import LSGMC

#: So that no k-means run falls into an epoch that is timed.
ENDLESS: dict[str, Any] = {"random_state": 0, "epochs": 10**6, "candidate_every": 10**6}


def epochs_of(model: EncoderMethod, views: list[mvbench.View]) -> Iterator[int]:
    """Each ``next`` trains one epoch. The first, which allocates, is already done."""
    model.prepare(views)
    epochs = Training(model).epochs()
    next(epochs)
    return epochs


def rate() -> Iterator[Row]:
    data = mvbench.load_dataset("noisy-mnist")
    epochs = epochs_of(LSGMC(device="cpu", **ENDLESS), data.views)
    rows, weights, out = torch.rand(800, 1024), torch.rand(1024, 1024), torch.empty(800, 1024)
    epoch, *products = in_turns(
        epochs.__next__,
        lambda: [torch.mm(rows, weights, out=out) for _ in range(50)],
        lambda: [np.matmul(rows.numpy(), weights.numpy(), out=out.numpy()) for _ in range(50)],
        rounds=5,
    )
    # Three products per layer: forward, and two gradients. The input needs no gradient.
    multiplications = sum(
        6 * sum(a * b for a, b in pairwise([d, *plain.HIDDEN, plain.CODE])) - d * plain.HIDDEN[0]
        for d in data.view_dims
    )
    ours = 2 * multiplications * data.n_samples / epoch
    for library, time in zip(("torch", "NumPy"), products, strict=True):
        bare = 2 * 50 * 800 * 1024**2 / time
        basis = f"{ours / 1e9:.1f} against {bare / 1e9:.1f} GFLOP/s; {epoch:.2f} s an epoch"
        what = f"LSGMC on noisy-mnist, of {library}'s matrix-product rate"
        yield Row(what, 100 * ours / bare, "%", basis, at_least=85)


def sparse() -> Iterator[Row]:
    views, model = mvbench.load_dataset("bbc-guardian").views, LSGMC(device="cpu", **ENDLESS)
    ours = epochs_of(model, views)
    theirs = plain.lsgmc_epochs(views, model.edges_, model.view_weights_, "cpu")
    times = in_turns(ours.__next__, theirs.__next__, rounds=21)
    yield speed_up("An epoch of LSGMC on bbc-guardian, against the plain loop", times, at_least=1.5)


def dccae() -> Iterator[Row]:
    from cca_zoo.deep import DCCAE as Peer

    data = mvbench.load_dataset("noisy-mnist")
    inputs = [torch.tensor(view, dtype=torch.float32) for view in data.views]
    peer = Peer(plain.CODE, *plain.networks(data.view_dims))
    optimiser = peer.configure_optimizers()

    def peers_epoch() -> None:
        # Without Lightning's trainer and a data loader, which would only add to its time.
        for rows in torch.randperm(data.n_samples).split(plain.BATCH):
            optimiser.zero_grad()
            peer.loss({"views": [view[rows] for view in inputs]})["objective"].backward()
            optimiser.step()

    ours = epochs_of(DCCAE(device="cpu", **ENDLESS), data.views)
    times = in_turns(ours.__next__, peers_epoch, rounds=5)
    yield speed_up(
        "An epoch of DCCAE on noisy-mnist, against cca-zoo with its Adam", times, at_least=1
    )


def _at_size(size: int) -> tuple[float, int, float]:
    """Seconds per epoch, memory beyond the libraries', and the share of edges in an epoch."""
    model = LSGMC(device="cpu", **ENDLESS)
    # Training imports more of torch, which is no part of what grows.
    epochs_of(LSGMC(device="cpu", hidden=(2,), **ENDLESS), [np.eye(20)] * 2)
    libraries = peak_bytes()
    epochs = epochs_of(model, noisy_fashion(size).views)
    [epoch] = in_turns(epochs.__next__, rounds=max(20_000 // size, 1))
    batches = model.main_stage().draw(size, np.random.RandomState(0))
    inside = sum(np.isin(model.edges_, np.asarray(rows)).all(axis=1).mean() for rows in batches)
    return epoch, peak_bytes() - libraries, float(inside)


def growth() -> Iterator[Row]:
    small, large = (in_fresh_process(_at_size, size) for size in (4000, 40_000))
    what = "LSGMC at 40,000 samples against 4,000:"
    times, sizes = (
        f"{large[0]:.3g} s, {small[0]:.3g} s",
        f"{large[1] / 1e9:.2f} GB, {small[1] / 1e9:.2f} GB",
    )
    yield Row(f"{what} time per epoch", large[0] / small[0], "×", times, at_most=12)
    yield Row(f"{what} memory", large[1] / small[1], "×", sizes, at_most=12)
    shares = f"{large[2]:.1%}, {small[2]:.1%}"
    yield Row(f"{what} share of edges per epoch", large[2] / small[2], "×", shares, at_least=1)


def _step_times(cases: list[tuple[str, bool]]) -> list[float]:
    """The CPU time from a fit's first step to its last, with each step's least in three fits."""
    import time
    from unittest import mock

    import numpy as np
    import torch

    import mvbench

    views = [view[::4] for view in mvbench.load_dataset("handwritten").views[:2]]
    backward, fits, found = torch.Tensor.backward, list[list[float]](), []

    def timed(loss: torch.Tensor) -> None:
        fits[-1].append(time.process_time())
        backward(loss)

    for name, quick in cases:
        model = mvbench.get_method(name, random_state=0, device="cpu")
        params = model.get_params() | (dict(model.quick_params) if quick else {})
        # Every stage gets a few epochs. One of CPAC's has many more steps than the others'.
        short = {key: 2 for key in params if key.endswith("_epochs")}
        short |= {"epochs": 1 if name == "cpac" else 4, "tune_steps": 2, "consensus_every": 2}
        short |= {"candidate_every": 99, "kmeans_starts": 1}
        model.set_params(**params | {key: value for key, value in short.items() if key in params})
        fits.clear()
        with mock.patch.object(torch.Tensor, "backward", timed):
            for _ in range(3):
                fits.append([])
                model.fit(views)
        found.append(float(np.diff(fits).min(axis=0).sum()))
    return found


def epochs() -> Iterator[Row]:
    names = [x.name for x in mvbench_methods() if issubclass(x, mvbench.Network)]
    cases = [(name, quick) for name in names for quick in (False, True)]
    # The two sides take turns, so that a busy spell does not fall on one alone.
    least = np.min([beside_baseline(_step_times, cases) for _ in range(2)], axis=0)
    for (name, quick), times in zip(cases, least.T.tolist(), strict=True):
        what = f"Epochs of {name} at its {'quick' if quick else 'default'} size, against 0.2"
        yield speed_up(what, times, at_least=0.95)


PARTS = (rate, sparse, dccae, growth, epochs)
