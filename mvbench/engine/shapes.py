"""Parts of a step that a card needs in fixed shapes, and that a CPU does faster without.

A graph cannot hold a shape that depends on values. So a card masks what a CPU leaves out.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from mvbench.numerics.cpu_layers import SymmetricProduct

#: Rows per pass through convolutions on a CPU, where larger feature maps fall out of the cache.
CPU_ROWS = 128


def kept_edges(ends: Tensor, n_rows: int) -> tuple[Tensor, Tensor]:
    """Of 2 × m edges, those with both ends below ``n_rows``, and their count.

    The others are left out, or become loops, which have no length.
    """
    inside = (ends < n_rows).all(dim=0)
    if ends.is_cpu:
        return ends[:, inside], inside.sum()
    loops = torch.arange(len(inside), device=ends.device) % n_rows
    return torch.where(inside, ends, loops), inside.sum()


def on_present(layers: nn.Module, rows: Tensor, present: Tensor | None) -> Tensor:
    """A ``Sequential``'s output in training, with zeros for the rows that are not ``present``.

    Those take no part in batch normalisation, whose running statistics are not to be relied on.
    """
    if present is None:
        return layers(rows)
    if rows.is_cpu and present.sum() > 1:
        found = layers(rows[present])
        return found.new_zeros(len(rows), *found.shape[1:]).index_put((present,), found)
    shares = present[None].to(rows.dtype) / present.sum().clamp(min=1)
    for layer in layers.children():
        if isinstance(layer, nn.BatchNorm1d):
            centred = rows - shares @ rows
            gain = layer.weight * (shares @ centred.square() + layer.eps).rsqrt()
            rows = torch.addcmul(layer.bias, centred, gain)
        else:
            rows = layer(rows)
    return rows * present.view(-1, *[1] * (rows.dim() - 1))


def in_parts(layers: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """``layers(rows)``, for layers that take each row alone."""
    if not rows.is_cpu or len(rows) <= CPU_ROWS:
        return layers(rows)
    return torch.cat([layers(part) for part in rows.split(CPU_ROWS)])


def left_factor(matrix: Tensor) -> Tensor:
    """A symmetric matrix of mostly zeros, for ``left_product``. A card takes it dense."""
    return matrix.to_sparse() if matrix.is_cpu else matrix


def left_product(factor: Tensor, table: Tensor) -> Tensor:
    """``factor @ table``, with a gradient for the table alone."""
    return SymmetricProduct.apply(factor, table) if factor.is_sparse else factor @ table
