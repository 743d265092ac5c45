"""The scaling and reduction that the harness offers to every method, as ``input`` and ``pca``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler, normalize

from mvbench.data import DataShape, Kind, MultiViewData, View
from mvbench.errors import InputError
from mvbench.numerics.components import Components
from mvbench.numerics.filling import by_measured_rows, spread_rows
from mvbench.numerics.scaling import LIKE_TEXT, scale_view, scaled_kind, varies
from mvbench.numerics.subspace_iteration import leading_signs

#: Part of the identity of each run on prepared input. Raise it with any change to what this module
#: computes; ``tests/numerics/test_preparation.py`` pins that.
PREPARATION_VERSION = 2


def _zscore(view: View) -> View:
    return StandardScaler(with_mean=not sparse.issparse(view)).fit_transform(view)


def _minmax(view: View) -> View:
    return (MaxAbsScaler() if sparse.issparse(view) else MinMaxScaler()).fit_transform(view)


def _tfidf(view: View) -> View:
    matrix = sparse.csr_matrix(view, copy=True)
    matrix.eliminate_zeros()  # A stored zero would count as an occurrence.
    weighted = TfidfTransformer().fit_transform(matrix)
    return weighted if sparse.issparse(view) else weighted.toarray()


_SCALINGS: dict[str, Callable[[View], View]] = {
    "none": lambda view: view,
    "zscore": _zscore,
    "minmax": _minmax,
    "unit": normalize,
    "tfidf": _tfidf,
}
INPUTS = ("none", "auto", "zscore", "minmax", "unit", "tfidf")


@dataclass(frozen=True)
class Preparation:
    """What is done to each view before a method sees it. It is false if that is nothing.

    >>> data = MultiViewData([np.array([[3.0, 4.0], [0.0, 2.0]])])
    >>> Preparation("unit").apply(data).views[0].tolist()
    [[0.6, 0.8], [0.0, 1.0]]
    """

    input: str = "none"
    pca: int | None = None

    def __post_init__(self) -> None:
        name: Any = "none" if self.input is None else self.input
        count: Any = None if isinstance(self.pca, str) and self.pca == "none" else self.pca
        if not isinstance(name, str) or name not in INPUTS:
            raise InputError(f"input={name!r} is not valid: choose from {', '.join(INPUTS)}.")
        whole = isinstance(count, Integral) and not isinstance(count, bool)
        if count is not None and not (whole and count >= 1):
            raise InputError(f"pca={count!r} is not valid: give a whole number from 1, or none.")
        object.__setattr__(self, "input", str(name))
        object.__setattr__(self, "pca", count and int(count))

    def __bool__(self) -> bool:
        return bool(self.params)

    @property
    def params(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value not in (None, "none")}

    def shape(self, data: MultiViewData) -> DataShape:
        """That of ``apply(data)``, without the work."""
        widths = tuple(map(self._width, data.mask.sum(axis=0).tolist(), data.view_dims))
        if widths == data.view_dims:
            return data.shape
        kept = zip(data.image_shapes or (), widths, data.view_dims, strict=False)
        images = tuple(image if new == old else None for image, new, old in kept)
        return DataShape(data.n_samples, widths, data.n_classes, images if any(images) else None)

    def apply(self, data: MultiViewData) -> MultiViewData:
        """The prepared data. Missing and filled rows take no part, and stay missing or filled."""
        if not self:
            return data
        shape, views, kinds = self.shape(data), [], []
        for view, kind, has, width in zip(
            data.views, data.kinds, data.mask.T, shape.view_dims, strict=True
        ):
            prepare = partial(self._prepared, kind=kind, width=width)
            rows = by_measured_rows(view if has.all() else view[has], prepare)
            views.append(rows if has.all() else spread_rows(rows, has, fill=False))
            kinds.append(self._kind(kind, view) if width == view.shape[1] else "features")
        return replace(data, views=views, kinds=kinds, image_shapes=shape.image_shapes)

    def _kind(self, kind: Kind, view: View) -> Kind:
        """What the scaling makes of a view. Weights of terms or links stay so until centred."""
        if self.input == "none":
            return kind
        centred = self.input == "zscore" and not sparse.issparse(view)
        kept = self.input == "auto" or (kind in LIKE_TEXT and not centred)
        return scaled_kind(kind) if kept else "features"

    def _width(self, n_rows: int, width: int) -> int:
        if self.pca is None or width <= self.pca:
            return width
        return max(min(self.pca, n_rows - 1), 1)

    def _prepared(self, view: View, kind: Kind, width: int) -> View:
        if self.input == "auto":
            view = scale_view(view, kind, keep_sparse=True)
        else:
            view = _SCALINGS[self.input](view)
        if width < view.shape[1]:
            view = _components(view, width)
        # Last, since PCA keeps another share of each view's variance.
        if self.input == "auto" and varies(view):
            view = view / (np.sqrt(_variances(view).sum()) or 1.0)
        return view


def _variances(view: View) -> np.ndarray:
    return StandardScaler(with_mean=False).fit(view).var_


def _components(view: View, count: int) -> np.ndarray:
    scores = Components.of(view, count).scores(view)
    if view.shape[0] < view.shape[1]:
        # The signs of scikit-learn's KernelPCA, with which the tuned networks' seeds were run.
        scores = scores * leading_signs(scores)
    return np.pad(scores, [(0, 0), (0, count - scores.shape[1])])
