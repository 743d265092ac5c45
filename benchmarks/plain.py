"""What the suite is measured against: the same mathematics, written the obvious way."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import nn

from mvbench.numerics.networks import dense_network
from mvbench.numerics.scaling import dense

HIDDEN, CODE, BATCH = (1024, 1024, 1024), 10, 800


def networks(widths: Sequence[int]) -> tuple[list[nn.Module], list[nn.Module]]:
    """The thesis's encoders and decoders."""
    network = partial(dense_network, activation="sigmoid", linear=nn.Linear)
    encoders: list[nn.Module] = [network([d, *HIDDEN, CODE]) for d in widths]
    return encoders, [network([CODE, *HIDDEN, d]) for d in widths]


def correlation(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    white = []
    for codes in (first.double(), second.double()):
        centred = (codes - codes.mean(dim=0)) / (len(codes) - 1) ** 0.5
        covariance = centred.T @ centred + 1e-4 * torch.eye(CODE, device=codes.device)
        factor = torch.linalg.cholesky(covariance)
        white.append(torch.linalg.solve_triangular(factor, centred.T, upper=False))
    return torch.linalg.svdvals(white[0] @ white[1].T).sum()


def lsgmc_epochs(
    views: Sequence[np.ndarray], edges: np.ndarray, weights: Sequence[float], device: str
) -> Iterator[Callable[[], list[np.ndarray]]]:
    """Train LSGMC on two views without end, and after each epoch yield what reads the codes."""
    inputs = [torch.tensor(dense(view), dtype=torch.float32, device=device) for view in views]
    graph, n = torch.tensor(edges, device=device), len(inputs[0])
    encoders, decoders = networks([view.shape[1] for view in inputs])
    model = nn.ModuleList([*encoders, *decoders]).to(device)
    optimiser = torch.optim.RMSprop(model.parameters(), 1e-3, weight_decay=1e-5)

    @torch.no_grad()
    def encode() -> list[np.ndarray]:
        return [f(view).cpu().numpy() for f, view in zip(encoders, inputs, strict=True)]

    while True:
        for rows in torch.randperm(n, device=device).split(BATCH):
            place = torch.full((n,), -1, device=device)
            place[rows] = torch.arange(len(rows), device=device)
            ends = place[graph]
            start, end = ends[(ends >= 0).all(dim=1)].T
            batch = [view[rows] for view in inputs]
            codes = [encoder(x) for encoder, x in zip(encoders, batch, strict=True)]
            loss = -correlation(*codes)
            for decoder, z, x, weight in zip(decoders, codes, batch, weights, strict=True):
                loss = loss + nn.functional.mse_loss(decoder(z), x)
                loss = loss + weight * (z[start] - z[end]).square().sum(dim=1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        yield encode


def lrssc_coefficients(views: Sequence[np.ndarray], iterations: int) -> np.ndarray:
    """The centroid variant at its default weights, with a solve and an SVD per view and step."""
    mu, rank_weight, agreement = 100.0, 0.1, 0.7
    grams = [view @ view.T for view in views]
    n = len(grams[0])
    copies, multipliers = np.zeros((2, len(views), 3, n, n))
    centre = np.zeros((n, n))
    for _ in range(iterations):
        for gram, copy, multiplier in zip(grams, copies, multipliers, strict=True):
            pull = mu * copy.sum(axis=0) - multiplier.sum(axis=0)
            fit = np.linalg.solve(gram + 3 * mu * np.eye(n), gram + pull)
            left, values, right = np.linalg.svd(fit + multiplier[0] / mu)
            copy[0] = left * np.maximum(values - rank_weight / mu, 0) @ right
            shifted = fit + multiplier[1] / mu
            copy[1] = np.sign(shifted) * np.maximum(np.abs(shifted) - (1 - rank_weight) / mu, 0)
            np.fill_diagonal(copy[1], 0)
            copy[2] = (2 * agreement * centre + mu * fit + multiplier[2]) / (2 * agreement + mu)
            multiplier += mu * (fit - copy)
        centre, mu = copies[:, 1].mean(axis=0), 1.5 * mu
    return centre
