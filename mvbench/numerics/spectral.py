"""Leading eigenvectors and spectral embeddings, of arrays or tensors, dense or sparse."""

from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, like, namespace, to_host
from mvbench.numerics.subspace_iteration import ROUNDING, Product, leading_subspace, settled

#: A dense solver is the fastest up to this size, half of it for a dense matrix, or with at most
#: so many rows for each eigenvector.
DENSE_LIMIT, ROWS_PER_VECTOR = 400, 12
#: Up to this size it is on a card, and anywhere it is the last resort.
DENSE_AT_MOST = 4000
#: Beside the largest entry, one that is this small joins no two components.
NEGLIGIBLE = 1e-13
LANCZOS_RESTARTS = 300


def normalise_affinity(affinity: Array) -> Array:
    """D^(−½) W D^(−½); an isolated sample keeps its row of zeros."""
    if arrays.is_sparse(affinity):
        host = to_host(affinity)
        roots = sparse.diags(_inverse_roots(np.ravel(host.sum(axis=1))))
        return like(roots @ host @ roots, affinity)
    roots = _inverse_roots(arrays.floating(affinity).sum(axis=1))
    return roots[:, None] * affinity * roots


def _inverse_roots(degrees: Array) -> Array:
    return namespace(degrees).where(degrees > 0, degrees, np.inf) ** -0.5


def eigenpairs(matrices: Array) -> tuple[Array, Array]:
    """All eigenvalues of a Hermitian matrix or a stack of them, descending, and the vectors."""
    xp = namespace(matrices)
    if arrays.is_tensor(matrices) or matrices.ndim > 2:
        values, vectors = xp.linalg.eigh(-matrices)
    else:
        # NumPy's would compute in double precision whatever it is given.
        values, vectors = linalg.eigh(-matrices, driver="evd", overwrite_a=True, check_finite=False)
    return -values, vectors


def leading_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """The algebraically largest eigenvalues of a symmetric matrix, descending, and their vectors.

    Every connected component of a graph repeats an eigenvalue, so a sparse matrix is solved
    component by component. Other repeated eigenvalues, and all signs, are ``settled``.
    """
    matrix = arrays.floating(matrix)
    size = matrix.shape[0]
    count = min(count, size)
    if not arrays.is_sparse(matrix):
        return _block_eigenpairs(matrix, count)
    host = to_host(matrix)
    links = abs(host) > NEGLIGIBLE * abs(host).max()
    n_blocks, block_of = connected_components(links, directed=False)
    if n_blocks == 1:
        return _block_eigenpairs(matrix, count)
    found = []
    for block in range(n_blocks):
        rows = np.flatnonzero(block_of == block)
        part = host[rows][:, rows]
        pairs = _block_eigenpairs(like(part, matrix) if len(rows) > DENSE_LIMIT else part, count)
        values, vectors = map(to_host, pairs)
        found += [(value, rows, vector) for value, vector in zip(values, vectors.T, strict=True)]
    # Among equal eigenvalues, the larger components say more about the data.
    digits = np.finfo(host.dtype).precision * 2 // 3
    found.sort(key=lambda pair: (-round(float(pair[0]), digits), -len(pair[1])))
    vectors = np.zeros((size, count), host.dtype)
    for column, (_, rows, vector) in enumerate(found[:count]):
        vectors[rows, column] = vector
    return like(np.array([value for value, _, _ in found[:count]]), matrix), like(vectors, matrix)


def _block_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    size, thin = matrix.shape[0], arrays.is_sparse(matrix)
    limit = DENSE_AT_MOST if arrays.on_card(matrix) else DENSE_LIMIT // (1 if thin else 2)
    if size > max(limit, (5 if thin else ROWS_PER_VECTOR) * count):
        if not arrays.is_tensor(matrix) and (found := lanczos(_product(matrix), matrix, count)):
            return found
        if size > DENSE_AT_MOST or arrays.is_tensor(matrix):
            return iterated(matrix.__matmul__, matrix, count, _bounds(matrix))
    values, vectors = eigenpairs(arrays.as_dense(matrix))
    host = to_host(values)
    # All vectors of a repeated eigenvalue take part in settling those that are wanted.
    precision = ROUNDING * np.finfo(host.dtype).eps * abs(host).max()
    width = int((host >= host[:count][-1] - precision).sum())
    return values[:count], settled(host[:width], vectors[:, :width])[:, :count]


def _product(matrix: Array) -> Product:
    if arrays.is_sparse(matrix):
        return matrix.dot
    # Lanczos's time goes into reading the matrix, and this product reads only one triangle.
    symv = linalg.get_blas_funcs("symv", [matrix])
    columns = matrix if matrix.flags.f_contiguous else np.asfortranarray(matrix.T)
    return lambda vector: symv(1, columns, vector)


def _bounds(matrix: Array) -> tuple[float, float]:
    """± the largest eigenvalue of the absolute values, as a few power steps bound it from above."""
    sizes = like(abs(to_host(matrix)), matrix) if arrays.is_sparse(matrix) else abs(matrix)
    xp, vector = namespace(matrix), like(np.ones(matrix.shape[0]), matrix, matrix.dtype)
    for _ in range(10):
        image = sizes @ vector
        radius = float(xp.max(image / vector)) or 1.0
        vector = image / radius + vector / 10
    return -radius, radius


def lanczos(product: Product, table: Array, count: int) -> tuple[Array, Array] | None:
    """The leading pairs of an operator on the columns of an array, or None if any may be amiss.

    Lanczos can miss copies of a repeated eigenvalue, and which it finds hangs on rounding. So
    nothing is returned if eigenvalues tie, or if one that is large enough is left over.
    """
    size, dtype = table.shape[1], table.dtype
    noise = ROUNDING * float(np.finfo(dtype).eps)
    starts = np.random.RandomState(0).uniform(-1, 1, (2, size)).astype(dtype)

    def solved(operator: Product, count: int, start: np.ndarray, tolerance: float) -> Array:
        wrapped = LinearOperator((size, size), operator, dtype=dtype)
        return eigsh(wrapped, count, which="LA", v0=start, tol=tolerance, maxiter=LANCZOS_RESTARTS)

    def rest(vector: np.ndarray) -> np.ndarray:
        """The operator with what was found moved down, and all scaled to lie near 1."""
        known = vectors @ ((values - values[-1] + scale) * (vector @ vectors))
        return (product(vector) - known - values[-1] * vector) / scale + vector

    with suppress(ArpackError):
        values, vectors = solved(product, count, starts[0], noise**0.75)
        values, vectors = values[::-1], np.ascontiguousarray(vectors[:, ::-1])
        scale = abs(values).max()
        distinct = scale and (-np.diff(values) > noise * scale).all()
        if distinct and solved(rest, 1, starts[1], 1e-3)[0][0] < 1 - noise:
            return values, settled(values, vectors)
    return None


def iterated(
    product: Product, table: Array, count: int, bounds: tuple[float, float | None]
) -> tuple[Array, Array]:
    """The leading pairs of an operator on the columns of a table, by subspace iteration."""
    size = table.shape[1]
    start = np.random.default_rng(0).normal(size=(size, min(count + max(count // 2, 10), size)))
    values, vectors = leading_subspace(
        product, like(start, table, table.dtype), count, 1e-8, bounds=bounds, max_rounds=100
    )
    return values[:count], vectors[:, :count]


def spectral_embedding(normalised: Array, n_components: int) -> Array:
    """The leading eigenvectors of a normalised affinity, with rows scaled to unit length."""
    return arrays.unit_rows(leading_eigenpairs(normalised, n_components)[1])


def laplacian_norm(affinity: sparse.csr_matrix) -> float:
    """The largest eigenvalue of D − W."""
    return float(leading_eigenpairs(laplacian(affinity), 1)[0][0])
