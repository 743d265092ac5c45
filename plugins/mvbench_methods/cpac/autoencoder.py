"""CPAC's stacked denoising autoencoder."""

from collections.abc import Sequence

import torch
from torch import nn

from mvbench.numerics.networks import dense_network


class Autoencoder(nn.Module):
    """A dense encoder through ``widths`` and its mirror image; the code and output are linear."""

    def __init__(self, widths: Sequence[int], init_std: float) -> None:
        super().__init__()
        self.depth = len(widths) - 1
        self.encoder = dense_network(widths)
        self.decoder = dense_network(widths[::-1])
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=init_std)
                nn.init.zeros_(layer.bias)

    def pair(self, depth: int) -> nn.Module:
        """An encoding layer, counted from the outside, and its mirror image."""
        return nn.ModuleList([self.encoder[2 * depth - 2], self.decoder[-2 * depth]])

    def rebuild(self, inputs: torch.Tensor, depth: int, dropout: float) -> torch.Tensor:
        """Pass through the ``depth`` outermost pairs of layers only."""
        for layer in list(self.encoder)[: 2 * depth] + list(self.decoder)[-2 * depth :]:
            if dropout and isinstance(layer, nn.Linear):
                inputs = nn.functional.dropout(inputs, dropout)
            inputs = layer(inputs)
        return inputs
