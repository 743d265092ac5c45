"""Principal components, of arrays or tensors. A sparse table is centred without becoming dense."""

from dataclasses import dataclass
from typing import Self

from mvbench.numerics import arrays, spectral
from mvbench.numerics.arrays import Array, as_dense, like, namespace
from mvbench.numerics.subspace_iteration import ROUNDING, leading_signs

#: Up to this many rows or columns, forming the products of all pairs of them is fastest.
DENSE_SIDE, SPARSE_SIDE = 2500, 600


def principal_components(view: Array, n_components: int = 50) -> Array:
    """The view's leading principal components; a narrower view is only centred."""
    table = arrays.as_type(arrays.floating(view), namespace(view).float64)
    if min(table.shape) <= n_components:
        return as_dense(table) - arrays.column_means(table)
    return Components.of(table, n_components).scores(table)


@dataclass(frozen=True, eq=False)
class Components:
    """A table's leading axes, on its device and in its precision, with scikit-learn's signs."""

    mean: Array
    #: In columns. One along which the table varies only by rounding is zero.
    axes: Array
    singular_values: Array

    @classmethod
    def of(cls, table: Array, count: int, *, centre: bool = True) -> Self:
        """At most as many as the table has rows or columns. Uncentred, it is a truncated SVD."""
        table = arrays.floating(table)
        xp, count = namespace(table), min(count, *table.shape)
        mean = centre * arrays.column_means(table)
        # Products of uncentred columns would lose digits.
        rows, offset = (table, mean) if arrays.is_sparse(table) else (table - mean, 0 * mean)
        ones = like([1.0] * table.shape[0], table, table.dtype)
        if wide := table.shape[0] < table.shape[1]:
            squares, left = _gram_eigenpairs(rows.T, offset, ones, count)
            axes = rows.T @ left - offset[:, None] * left.sum(axis=0)
        else:
            squares, axes = _gram_eigenpairs(rows, ones, offset, count)
        # A method that standardises its input would blow rounding error up into a feature.
        noise = ROUNDING * xp.finfo(table.dtype).eps
        shift = table.shape[0] * ((offset**2).sum() + noise * (mean**2).sum())
        real = squares > noise * (squares[0] / 10 + shift)
        values = xp.where(real, squares, 0.0) ** 0.5
        axes = axes / xp.where(real, values if wide else xp.ones_like(values), xp.inf)
        return cls(mean, axes * leading_signs(axes), values)

    def scores(self, table: Array) -> Array:
        """The rows of a table on the same device, along the axes."""
        table = arrays.as_type(table, self.axes.dtype)
        if arrays.is_sparse(table):
            return table @ self.axes - self.mean @ self.axes
        blocks = arrays.row_blocks(table, table.shape[1])
        return namespace(table).concat([(table[rows] - self.mean) @ self.axes for rows in blocks])


def _gram_eigenpairs(table: Array, u: Array, v: Array, count: int) -> tuple[Array, Array]:
    """The leading eigenpairs of AᵀA, for A = table − u vᵀ."""
    columns, thin = table.T, arrays.is_sparse(table)
    # AᵀA = tableᵀ table − w vᵀ − v wᵀ
    w = columns @ u - (u @ u) / 2 * v
    if table.shape[1] <= max(SPARSE_SIDE if thin else DENSE_SIDE, 5 * count):
        host = arrays.to_host(table) if thin else None
        gram = columns @ table if host is None else like((host.T @ host).toarray(), table)
        return spectral.leading_eigenpairs(gram - w[:, None] * v - v[:, None] * w, count)

    def product(block: Array) -> Array:
        shifts = w[:, None] * (v @ block) + v[:, None] * (w @ block)
        return columns @ (table @ block) - shifts.reshape(block.shape)

    found = None if arrays.is_tensor(table) else spectral.lanczos(product, table, count)
    return found or spectral.iterated(product, table, count, (0.0, None))
