"""DMSC's autoencoders, and the scale of input that each expects."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from mvbench.data import View
from mvbench.numerics.networks import dense_network
from mvbench.numerics.scaling import dense

#: The released loss weights assume grey levels from 0 to this.
WHITE = 255.0
CODE_CHANNELS = 30


def image_input(view: View, shape: tuple[int, int], size: int) -> torch.Tensor:
    """n × 1 × size × size grey levels, with the view's range stretched to 0–255."""
    pixels = dense(view)
    pixels = (pixels - pixels.min()) * (WHITE / (np.ptp(pixels) or 1.0))
    images = torch.tensor(pixels, dtype=torch.float32).reshape(-1, 1, *shape)
    return nn.functional.interpolate(images, (size, size), mode="bilinear", antialias=True)


def table_input(view: View) -> torch.Tensor:
    """The view centred, with rows of mean squared length 1."""
    table = dense(view)
    # Centring a constant column leaves rounding error, which the division would blow up.
    table = (table - table.mean(axis=0)) * (np.ptp(table, axis=0) > 0)
    length = np.linalg.norm(table) / np.sqrt(len(table))
    return torch.tensor(table / (length or 1.0), dtype=torch.float32)


class Autoencoder(nn.Module):
    """Maps samples to flat codes, one per row, and back."""

    def encode(self, samples: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def decode(self, codes: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


class ConvAutoencoder(Autoencoder):
    """The released network: three convolutions each way, with a ReLU after every one."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.side = size // 4
        self.down = nn.ModuleList(
            [
                nn.Conv2d(1, 10, 5, stride=2),
                nn.Conv2d(10, 20, 3, padding=1),
                nn.Conv2d(20, CODE_CHANNELS, 3, stride=2),
            ]
        )
        self.up = nn.ModuleList(
            [
                nn.ConvTranspose2d(CODE_CHANNELS, 20, 3, stride=2),
                nn.ConvTranspose2d(20, 10, 3, padding=1),
                nn.ConvTranspose2d(10, 1, 5, stride=2),
            ]
        )
        for parameter in self.parameters():
            if parameter.dim() == 1:
                nn.init.zeros_(parameter)
            else:
                nn.init.xavier_uniform_(parameter)
                parameter.data = parameter.data.to(memory_format=torch.channels_last)

    def encode(self, samples: torch.Tensor) -> torch.Tensor:
        # The release pads unevenly, which torch's layers cannot do by themselves.
        maps = self.down[0](nn.functional.pad(samples, (1, 2, 1, 2))).relu()
        maps = self.down[1](maps).relu()
        maps = self.down[2](nn.functional.pad(maps, (0, 1, 0, 1))).relu()
        return maps.permute(0, 2, 3, 1).flatten(1)

    def decode(self, codes: torch.Tensor) -> torch.Tensor:
        maps = codes.reshape(-1, self.side, self.side, CODE_CHANNELS).permute(0, 3, 1, 2)
        maps = self.up[0](maps)[..., :-1, :-1].relu()
        maps = self.up[1](maps).relu()
        return self.up[2](maps)[..., 1:-2, 1:-2].relu()


class DenseAutoencoder(Autoencoder):
    """The adaptation for views that are not images, with a linear code and output.

    Codes have unit length: otherwise shrinking them would meet the self-expression term for free.
    """

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.down = dense_network(widths, init="glorot")
        self.up = dense_network(widths[::-1], init="glorot")

    def encode(self, samples: torch.Tensor) -> torch.Tensor:
        return nn.functional.normalize(self.down(samples), eps=1e-3)

    def decode(self, codes: torch.Tensor) -> torch.Tensor:
        return self.up(codes)
