"""The scaling and reduction that the baselines apply to a view."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, maxabs_scale, minmax_scale

from mvbench.data import Kind, View, kind_by_values, mostly_zero
from mvbench.numerics.filling import by_measured_rows, filled_rows

#: The kinds whose rows are weighted by tf-idf, and compared by their angle.
LIKE_TEXT = ("words", "peaks", "graph")


def dense(view: View) -> np.ndarray:
    """The view as a dense float64 array."""
    return np.asarray(view.toarray() if sparse.issparse(view) else view, dtype=np.float64)


def varies(view: View) -> bool:
    """Whether any two samples differ."""
    return view.shape[0] > 1 and bool((view.max(axis=0) != view.min(axis=0)).sum())


def view_kinds(
    views: Sequence[View], kinds: Sequence[Kind] | None = None, present: np.ndarray | None = None
) -> Sequence[Kind]:
    """``kinds``; or for a method that was called without them, what the values say."""
    if kinds is not None:
        return kinds
    mask = (
        [~filled_rows(view) for view in views] if present is None else np.asarray(present, bool).T
    )
    return [kind_by_values(view, has) for view, has in zip(views, mask, strict=True)]


def scale_view(view: View, kind: Kind | None = None, *, keep_sparse: bool = False) -> View:
    """Scale a view as its kind asks, without labels. ``docs/input.md`` has the rules.

    A sparse view stays so if it is mostly zero, or on request; it is then not centred.
    """
    kind = kind or view_kinds([view])[0]
    if kind == "kernel":
        return view
    if kind == "categories":
        return maxabs_scale(view) if sparse.issparse(view) else minmax_scale(view)
    if kind in LIKE_TEXT:
        return by_measured_rows(view, _weighted_terms)
    if kind == "rna":
        return by_measured_rows(view, lambda x: _weighted_terms(_logarithms(x, of_shares=True)))
    if kind in ("protein", "abundances"):
        return by_measured_rows(view, partial(_logarithms, of_shares=False))
    return by_measured_rows(view, partial(_evened, keep_sparse=keep_sparse))


def scaled_kind(kind: Kind) -> Kind:
    """What a view is after ``scale_view``."""
    if kind in ("protein", "abundances"):
        return "features"
    return "words" if kind in ("rna", "peaks") else kind


def _weighted_terms(view: View) -> View:
    matrix = sparse.csr_matrix(view, dtype=np.float64, copy=True)
    matrix.eliminate_zeros()
    counts = bool(((matrix.data == np.round(matrix.data)) & (matrix.data > 0)).all())
    weighted = TfidfTransformer(sublinear_tf=counts).fit_transform(matrix)
    return weighted if sparse.issparse(view) else weighted.toarray()


def _logarithms(view: View, *, of_shares: bool) -> View:
    """log(1 + x / s), where s is 10⁻⁴ of the sample's total, or its values' geometric mean."""
    matrix = sparse.csr_matrix(view, dtype=np.float64, copy=True)
    matrix.eliminate_zeros()
    lengths = np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    if of_shares:
        sizes = np.bincount(rows, matrix.data)[rows] / 1e4
    else:
        sizes = np.exp(np.bincount(rows, np.log(matrix.data))[rows] / lengths[rows])
    matrix.data = np.log1p(matrix.data / sizes)
    return matrix if sparse.issparse(view) else matrix.toarray()


def _evened(view: View, *, keep_sparse: bool) -> View:
    if sparse.issparse(view) and (keep_sparse or mostly_zero(view)):
        scaler = StandardScaler(with_mean=False).fit(view)
        return scaler.transform(view) if _uneven(np.sqrt(scaler.var_)) else view
    table = dense(view)
    return StandardScaler().fit_transform(table) if _uneven(table.std(axis=0)) else table


def _uneven(deviations: np.ndarray) -> bool:
    median, high = np.percentile(deviations, [50, 90])
    return bool(high > 4 * median)


def unit_variance(embedding: np.ndarray) -> np.ndarray:
    """Centre an embedding and scale it as a whole, so that each view weighs the same."""
    centred = embedding - embedding.mean(axis=0)
    return centred / (centred.std() or 1.0)
