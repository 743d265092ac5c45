"""One code for arrays and tensors: a function asks its input where it lies, and computes there.

On the CPU a table is a NumPy array or a SciPy matrix, and torch is not imported. On any other
device it is a tensor or a ``SparseTensor``. ``cpu:0`` counts as another device, so that tests can
run the tensor path without a card.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from array_api_compat import array_namespace, is_torch_array
from array_api_compat import numpy as numpy_namespace
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

#: An array, a SciPy matrix, a tensor or a ``SparseTensor``.
Array: TypeAlias = Any

#: The values that a step holds at once: what a core's cache takes, and what fills a card.
CPU_BLOCK, CARD_BLOCK = 2**20, 2**28


class SparseTensor:
    """A CSR matrix whose products with dense tensors are taken on a device.

    All else is done by SciPy, on ``host``. torch's own sparse product does not repeat exactly.
    """

    ndim = 2

    def __init__(self, matrix: Array, device: Any) -> None:
        self.host, self.device = sparse.csr_matrix(matrix), device
        self.shape = self.host.shape

    @property
    def dtype(self) -> Any:
        return _tensor(self.host.data[:0], "cpu").dtype

    @cached_property
    def T(self) -> "SparseTensor":
        turned = SparseTensor(self.host.T, self.device)
        turned.T = self
        return turned

    @cached_property
    def _parts(self) -> list[Array]:
        host = self.host
        return [_tensor(x, self.device) for x in (host.indices, host.indptr[:-1], host.data)]

    def __matmul__(self, other: Array) -> Array:
        from torch.nn.functional import embedding_bag

        other = as_dense(other)
        columns, starts, values = self._parts
        table = (other if other.ndim == 2 else other[:, None]).contiguous()
        weights = values.to(table.dtype)
        product = embedding_bag(columns, table, starts, mode="sum", per_sample_weights=weights)
        return product if other.ndim == 2 else product[:, 0]

    def __rmatmul__(self, other: Array) -> Array:
        return (self.T @ other.t()).t()

    def __getitem__(self, rows: Any) -> "SparseTensor":
        return SparseTensor(self.host[to_host(rows) if is_tensor(rows) else rows], self.device)

    def sum(self, axis: int | None = None) -> Array:
        return _tensor(np.asarray(self.host.sum(axis)).squeeze(axis), self.device)

    def toarray(self) -> Array:
        return _tensor(self.host.toarray(), self.device)


@contextmanager
def computing_on(device: Any) -> Iterator[str]:
    """The checked name of a device, which computes repeatably in the block."""
    if str(device) == "cpu":
        yield "cpu"
        return
    from mvbench.numerics.devices import deterministic, torch_device

    with deterministic(target := torch_device(str(device))):
        yield str(target)


def place(table: Array, device: Any) -> Array:
    """The table on that device, of the same type of number, and sparse if it was."""
    return to_host(table) if str(device) == "cpu" else _tensor(table, device)


def like(table: Array, other: Array, dtype: Any = None) -> Array:
    """The table where ``other`` lies, and as ``dtype`` of ``other``'s library, if one is given."""
    moved = _tensor(table, other.device) if is_tensor(other) else to_host(table)
    return moved if dtype is None else as_type(moved, dtype)


def _tensor(table: Array, device: Any) -> Array:
    import torch

    if is_sparse(table):
        there = isinstance(table, SparseTensor) and table.device == torch.device(device)
        return table if there else SparseTensor(to_host(table), torch.device(device))
    if not is_tensor(table):
        table = torch.from_numpy(np.require(table, requirements=["C", "W"]))
    return table.to(device)


def to_host(table: Array) -> Array:
    """A NumPy array or a SciPy matrix, of the same type of number."""
    if isinstance(table, SparseTensor):
        return table.host
    if is_tensor(table):
        return table.detach().cpu().numpy()
    return table if is_sparse(table) else np.asarray(table)


def is_tensor(table: Array) -> bool:
    if isinstance(table, np.ndarray):
        return False
    return isinstance(table, SparseTensor) or is_torch_array(table)


def is_sparse(table: Array) -> bool:
    return isinstance(table, (SparseTensor, sparse.spmatrix, sparse.sparray))


def on_card(table: Array) -> bool:
    return is_tensor(table) and table.device.type != "cpu"


def namespace(table: Array) -> Any:
    """NumPy or torch, with the names and arguments of the array API standard."""
    if isinstance(table, SparseTensor):
        table = table[:0].toarray()
    return array_namespace(table) if is_tensor(table) else numpy_namespace


def as_dense(table: Array) -> Array:
    return table.toarray() if is_sparse(table) else table


def as_type(table: Array, dtype: Any) -> Array:
    """Without a copy, if it has that type."""
    if isinstance(table, SparseTensor) and table.dtype != dtype:
        return like(table.host.astype(str(dtype).removeprefix("torch.")), table)
    if table.dtype == dtype:
        return table
    return table.to(dtype) if is_tensor(table) else table.astype(dtype)


def floating(table: Array) -> Array:
    """Single precision stays, all else becomes double, and a sparse table has rows to slice."""
    if not is_tensor(table):
        table = sparse.csr_matrix(table) if is_sparse(table) else np.asarray(table)
    xp = namespace(table)
    return table if table.dtype == xp.float32 else as_type(table, xp.float64)


def zeros(shape: int | tuple[int, ...], other: Array, dtype: Any = None) -> Array:
    """Where ``other`` lies, and of its type unless one is given."""
    where = {"device": other.device} if is_tensor(other) else {}
    return namespace(other).zeros(shape, dtype=other.dtype if dtype is None else dtype, **where)


def fill_diagonal(matrix: Array, value: float) -> None:
    if is_tensor(matrix):
        matrix.fill_diagonal_(value)
    else:
        np.fill_diagonal(matrix, value)


def inner(first: Array, second: Array) -> float:
    """The sum of the products of all entries."""
    return float(first.reshape(-1) @ second.reshape(-1))


def products(rows: Array, others: Array) -> Array:
    """The dense table of each row's inner products with the others."""
    if is_sparse(rows) and not is_tensor(rows):
        return safe_sparse_dot(rows, others.T, dense_output=True)
    return as_dense(rows) @ others.T


def column_means(table: Array) -> Array:
    if is_sparse(table):
        return like(np.ravel(to_host(table).sum(axis=0)) / table.shape[0], table, table.dtype)
    return as_type(table.mean(axis=0, dtype=namespace(table).float64), table.dtype)


def row_squares(table: Array) -> Array:
    """Each row's squared length."""
    if is_sparse(table):
        host = to_host(table)
        return like(np.ravel(host.multiply(host).sum(axis=1)), table)
    return (table * table).sum(axis=1) if is_tensor(table) else np.einsum("ij,ij->i", table, table)


def unit_rows(table: Array) -> Array:
    """Rows of length 1. One that is zero, but for rounding, stays as it is."""
    table = floating(table)
    xp, lengths = namespace(table), row_squares(table) ** 0.5
    return scaled_rows(table, 1 / xp.where(lengths > 10 * xp.finfo(table.dtype).eps, lengths, 1.0))


def scaled_rows(table: Array, factors: Array) -> Array:
    """Each row times its factor."""
    if not is_sparse(table):
        return table * factors[:, None]
    host = sparse.csr_matrix(to_host(table), copy=True)
    host.data *= np.repeat(to_host(factors), np.diff(host.indptr))
    return like(host, table)


def row_blocks(table: Array, width: int, n_rows: int | None = None) -> list[slice]:
    """Slices of the table's rows, or of ``n_rows``, for a step with ``width`` values for each."""
    step = max((CARD_BLOCK if on_card(table) else CPU_BLOCK) // max(width, 1), 64)
    return [
        slice(start, start + step) for start in range(0, max(n_rows or table.shape[0], 1), step)
    ]


def take_from_rows(table: Array, columns: Array) -> Array:
    """From each row of a dense table, the entries that the same row of ``columns`` names."""
    if is_tensor(table):
        return table.gather(1, columns)
    return np.take(table, columns + table.shape[1] * np.arange(len(table))[:, None])


def smallest(table: Array, count: int) -> Array:
    """The columns of each row's ``count`` smallest entries, in no order. Ties fall anyhow."""
    if is_tensor(table):
        return table.topk(count, dim=1, largest=False, sorted=False).indices
    return np.argpartition(table, count - 1, axis=1)[:, :count]


def partitioned(table: Array, position: int) -> Array:
    """Each row with its entry of that rank in place, and none larger before it."""
    return table.sort(dim=-1).values if is_tensor(table) else np.partition(table, position, axis=-1)


def first_true(flags: Array, axis: int) -> Array:
    """The position of the first true entry along an axis, which must have one."""
    xp, size = namespace(flags), flags.shape[axis]
    # NumPy's argmax is slow along any axis but the last, and over few entries.
    countdown = like(np.arange(size, 0, -1, dtype=np.uint8 if size < 256 else np.int32), flags)
    countdown = countdown.reshape(-1, *[1] * (flags.ndim - 1 - axis % flags.ndim))
    return size - as_type(xp.max(flags * countdown, axis=axis), xp.int64)
