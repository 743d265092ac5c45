"""Views on a scale that an autoencoder can learn from, whatever their units."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import minmax_scale

from mvbench.data import Kind, View
from mvbench.errors import InputError
from mvbench.numerics.components import principal_components
from mvbench.numerics.scaling import (
    dense,
    scale_view,
    unit_variance,
    view_kinds,
)

#: Batch normalisation needs two samples.
FEWEST_SAMPLES = 2


def checked_mask(present: np.ndarray | None, views: Sequence[View]) -> np.ndarray:
    """The samples × views mask that a ``fit`` was given, or one that is all true."""
    shape = (views[0].shape[0], len(views))
    mask = np.ones(shape, bool) if present is None else np.asarray(present, dtype=bool)
    if mask.shape != shape or not mask.any(axis=1).all():
        raise InputError(
            f"present must be a {shape[0]} × {shape[1]} mask that leaves each sample a view."
        )
    return mask


def network_inputs(
    views: Sequence[View],
    kinds: Sequence[Kind] | None = None,
    present: np.ndarray | None = None,
    *,
    n_components: int | None = None,
    scale: bool = True,
) -> list[np.ndarray]:
    """The baselines' scaling of each view, followed by mapping each column onto [0, 1].

    With ``n_components``, the second step is instead a projection on that many principal
    components, scaled as a whole to unit variance. Rows that are not ``present`` take no part
    in either step, and come back as zeros. Without ``scale``, only the projection is done, if any.
    """
    mask, tables = checked_mask(present, views), []
    for view, kind, has in zip(views, view_kinds(views, kinds, present), mask.T, strict=True):
        scaled = scale_view(view[has], kind) if scale else view[has]
        if n_components is None:
            known = minmax_scale(dense(scaled)) if scale else dense(scaled)
        else:
            known = unit_variance(principal_components(scaled, n_components))
        tables.append(table := np.zeros((len(has), known.shape[1]), dtype=np.float32))
        table[has] = known
    return tables
