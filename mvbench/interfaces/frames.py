"""Data frames that a caller gives to a method: paired by index and by column name."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from mvbench.data import paired_by_index
from mvbench.errors import InputError

#: The calls that take views, and whether each is a fit.
TAKE_VIEWS = {"fit": True, "fit_predict": True, "fit_seeds": True, "predict": False}


class TakesFrames:
    """Stands in a class for one of those, so that the function itself only ever gets arrays."""

    def __init__(self, function: Callable[..., Any], *, fits: bool) -> None:
        self.__func__, self._fits = function, fits

    def __get__(self, estimator: Any, owner: type | None = None) -> Callable[..., Any]:
        if estimator is None:
            return self.__func__
        bound = self.__func__.__get__(estimator, owner)

        @wraps(bound)
        def call(*given: Any, **inputs: Any) -> Any:
            views = given[0] if given else inputs.get("views")
            if not isinstance(views, list | tuple):
                return bound(*given, **inputs)
            views = paired_by_index(views, [f"view {i + 1}" for i in range(len(views))])
            columns = [getattr(view, "columns", None) for view in views]
            if not self._fits:
                views = _in_fitted_order(views, getattr(estimator, "_frame_columns", ()))
            arrays = [_as_array(view) for view in views]
            answer = (
                bound(arrays, *given[1:], **inputs)
                if given
                else bound(**inputs | {"views": arrays})
            )
            if self._fits:
                estimator._frame_columns = columns
            return answer

        return call


def _in_fitted_order(views: list[Any], fitted: Sequence[pd.Index | None]) -> list[Any]:
    ordered = list(views)
    for i, (view, columns) in enumerate(zip(views, fitted, strict=False)):
        if columns is None or not isinstance(view, pd.DataFrame) or view.columns.equals(columns):
            continue
        if not (columns.is_unique and view.columns.is_unique):
            raise InputError(f"view {i + 1} repeats a column's name. Order its columns as in fit.")
        if len(lacking := columns.difference(view.columns, sort=False)):
            raise InputError(
                f"view {i + 1} lacks {len(lacking)} of the columns that fit got, such as "
                f"{lacking[0]!r}. Add them, or give an array to pair the columns by position."
            )
        ordered[i] = view[columns]
    return ordered


def _as_array(view: Any) -> Any:
    return view.to_numpy(np.float64, na_value=np.nan) if isinstance(view, pd.DataFrame) else view
