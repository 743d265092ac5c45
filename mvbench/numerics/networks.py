"""Dense networks. They are built on the CPU, so that a seed gives one start on every device."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from mvbench.numerics.cpu_layers import QuickLinear
from mvbench.numerics.parameters import Activation, Initialisation

#: The most rows that pass through a trained network at once.
BLOCK_SIZE = 4096

_UNITS = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU, "linear": nn.Identity}


def dense_network(
    widths: Sequence[int],
    activation: Activation = "relu",
    output: Activation = "linear",
    init: Initialisation = "fan-in",
    linear: type[nn.Linear] = QuickLinear,
) -> nn.Sequential:
    """Linear layers from ``widths[0]`` inputs to ``widths[-1]`` outputs."""
    layers: list[nn.Module] = []
    for n_inputs, n_outputs in pairwise(widths):
        layer = linear(n_inputs, n_outputs)
        if init == "glorot":
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
        layers += [layer, _UNITS[activation]()]
    layers[-1] = _UNITS[output]()
    return nn.Sequential(*layers)


def normalised_network(widths: Sequence[int], *ending: nn.Module) -> nn.Sequential:
    """Linear layers, with batch normalisation and a ReLU between each and the next."""
    layers: list[nn.Module] = []
    for n_inputs, n_outputs in pairwise(widths):
        layers += [QuickLinear(n_inputs, n_outputs), nn.BatchNorm1d(n_outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-2], *ending)


@torch.no_grad()
def outputs(network: nn.Module, rows: torch.Tensor) -> torch.Tensor:
    """What the network makes of any number of rows, in bounded memory and without gradients."""
    return torch.cat([network(block) for block in rows.split(BLOCK_SIZE)])
