"""Linear layers that are faster than torch's own on a CPU. They have first derivatives only."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch.autograd.function import once_differentiable

#: For fewer weights than this, the detour through NumPy costs more than it saves.
FEWEST_WEIGHTS = 2**16


class QuickLinear(nn.Linear):
    """Multiplies with NumPy's BLAS, which is up to half as fast again as torch's on AMD processors.

    With several threads the two libraries' pools would spin against each other, so then, as on a
    GPU, it is an ordinary linear layer.
    """

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        suits = rows.is_cpu and self.weight.is_cpu and torch.get_num_threads() == 1
        if not suits or self.weight.numel() < FEWEST_WEIGHTS:
            return super().forward(rows)
        flat = _DenseProduct.apply(rows.reshape(-1, self.in_features), self.weight, self.bias)
        return flat.reshape(*rows.shape[:-1], self.out_features)


class _DenseProduct(torch.autograd.Function):
    """X Wᵀ + b."""

    @staticmethod
    def forward(
        ctx: Any, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor
    ) -> torch.Tensor:
        ctx.save_for_backward(rows, weight)
        # BLAS is faster on W Xᵀ than on X Wᵀ, by more than turning the result costs.
        turned = _numpy_product(weight, rows.T).T
        return torch.add(turned, bias, out=rows.new_empty(turned.shape))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (rows, weight), slope, wanted = ctx.saved_tensors, slopes[0], ctx.needs_input_grad
        return (
            _numpy_product(slope, weight) if wanted[0] else None,
            _numpy_product(slope.T, rows) if wanted[1] else None,
            slope.sum(dim=0) if wanted[2] else None,
        )


def _numpy_product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    product = left.new_empty(len(left), right.shape[1])
    # The training loop names a loss that has overflowed.
    with np.errstate(all="ignore"):
        np.matmul(left.detach().numpy(), right.detach().numpy(), out=product.numpy())
    return product


def first_layer(layer: nn.Module, view: torch.Tensor) -> nn.Module:
    """The fastest form of a linear layer that takes rows of this view."""
    skips_zeros = view.is_cpu and view.count_nonzero() < 0.1 * view.numel()
    return SparseInputLinear(layer) if skips_zeros else layer


class SparseInputLinear(nn.Module):
    """A linear layer with the same start, which skips the zeros of its input."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        assert isinstance(layer, nn.Linear)
        self.weight = nn.Parameter(layer.weight.detach().T.contiguous())
        self.bias = layer.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return _SparseProduct.apply(rows, self.weight) + self.bias


class _SparseProduct(torch.autograd.Function):
    """X W for a constant X. ``embedding_bag`` is torch's fastest sparse product, going forward."""

    @staticmethod
    def forward(ctx: Any, rows: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        values = rows.numpy()
        cells = np.flatnonzero(values != 0)
        ctx.rows = sparse.csr_matrix(
            (values.ravel()[cells], divmod(cells, len(weight))), rows.shape
        )
        return _sparse_product(ctx.rows, weight.detach())

    @staticmethod
    def backward(ctx: Any, *slopes: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, _sparse_product(ctx.rows.T.tocsr(), slopes[0].contiguous())


class SymmetricProduct(torch.autograd.Function):
    """S X for a constant, sparse and symmetric S."""

    @staticmethod
    def forward(ctx: Any, matrix: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
        entries = matrix.values().numpy(), tuple(matrix.indices().numpy())
        ctx.matrix = sparse.csr_matrix(entries, matrix.shape)
        return _sparse_product(ctx.matrix, table.detach().contiguous())

    @staticmethod
    def backward(ctx: Any, *slopes: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, _sparse_product(ctx.matrix, slopes[0].contiguous())


def _sparse_product(matrix: sparse.csr_matrix, dense: torch.Tensor) -> torch.Tensor:
    columns, starts, values = map(torch.from_numpy, (matrix.indices, matrix.indptr, matrix.data))
    return nn.functional.embedding_bag(
        columns, dense, starts[:-1], mode="sum", per_sample_weights=values
    )
