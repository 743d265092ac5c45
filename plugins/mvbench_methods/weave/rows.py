"""Reading the views some rows at a time: a million may not fit in double precision."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, MultiViewData, View
from mvbench.data import Kind
from mvbench.numerics.scaling import dense

BATCH_CELLS, BATCH_ROWS = 2**28, 250_000
#: A draw takes at least so many of the samples that have each view.
ROWS_OF_EACH_VIEW = 5
#: What some rows of an n × n view are.
NO_LONGER_SQUARE: dict[Kind, Kind] = {"graph": "words", "kernel": "embedding"}


def sliceable(views: Any, present: Any) -> tuple[list[View], np.ndarray]:
    """Arrays and CSR matrices of the type that they came in, and the mask."""
    try:
        tables = [sparse.csr_matrix(x) if sparse.issparse(x) else np.asarray(x) for x in views]
        fine = not any(map(np.iscomplexobj, tables))
        tables = [x.astype(float) if fine and not _is_plain(x.dtype) else x for x in tables]
        mask = np.ones((tables[0].shape[0], len(tables)), dtype=bool)
        fine &= all(x.ndim == 2 and x.shape[0] == len(mask) and 0 not in x.shape for x in tables)
    except (TypeError, ValueError, IndexError):
        fine = False
    if fine and isinstance(views, list | tuple) and np.shape(present) in ((), mask.shape):
        return tables, mask if present is None else mask & np.asarray(present, dtype=bool)
    # This names what is wrong.
    data = MultiViewData(views, present=present)
    return data.views, data.mask


def _is_plain(dtype: np.dtype) -> bool:
    return dtype.kind in "biuf" and dtype.isnative and dtype.itemsize <= 8


def drawn(
    views: Sequence[View], present: np.ndarray, size: int, rng: np.random.RandomState
) -> np.ndarray:
    """About ``size`` row numbers, among which no view is missing altogether."""
    order = rng.permutation(len(present))
    known = present & ~np.isnan(np.hstack([dense(view[:, :1]) for view in views]))
    return np.concatenate([order[:size], *(order[x[order]][:ROWS_OF_EACH_VIEW] for x in known.T)])


def taken(
    views: Sequence[View], present: np.ndarray, kinds: Sequence[Kind], rows: np.ndarray
) -> MultiViewData:
    """``rows`` are sorted and distinct. A view keeps all columns, by which the rest are placed."""
    if len(rows) == len(present):
        return MultiViewData(list(views), present=present, kinds=kinds)
    try:
        kinds = [NO_LONGER_SQUARE.get(kind, kind) for kind in kinds]
        return MultiViewData([view[rows] for view in views], present=present[rows], kinds=kinds)
    except InputError as error:
        raise InputError(f"Counting only the {len(rows):,} samples drawn: {error}") from error


def batches(
    views: Sequence[View], present: np.ndarray, means: Sequence[np.ndarray]
) -> Iterator[tuple[list[View], np.ndarray]]:
    """Some rows of the views, with no empty cell, and which views those samples have."""
    width = sum(view.shape[1] for view in views if not sparse.issparse(view))
    step = int(np.clip(BATCH_CELLS // max(width, 1), 1, BATCH_ROWS))
    for start in range(0, len(present), step):
        tables, mask = [view[start : start + step] for view in views], present[start:][:step].copy()
        for v, (table, mean) in enumerate(zip(tables, means, strict=True)):
            values = table.data if sparse.issparse(table) else table
            if values.dtype.kind != "f" or np.isfinite(values).all():
                continue
            if np.isinf(values).any():
                sample = start + (abs(table) == np.inf).nonzero()[0][0] + 1
                raise InputError(
                    f"View {v + 1} has infinite values, the first in sample {sample:,}, and needs "
                    "numbers, or NaN to mark them as missing."
                )
            tables[v], gaps = _completed(table, mean)
            mask[:, v] &= gaps < table.shape[1]
        if not (has_any := mask.any(axis=1)).all():
            raise InputError(f"Sample {start + has_any.argmin() + 1:,} has no view. Remove it.")
        yield tables, mask


def _completed(table: View, mean: np.ndarray) -> tuple[View, np.ndarray]:
    """An empty cell gets the fitted mean, so that no sample's cluster depends on its batch.

    Also returns each row's count of them.
    """
    if not sparse.issparse(table):
        return np.where(gaps := np.isnan(table), mean, table), gaps.sum(axis=1)
    gaps, filled = np.isnan(table.data), table.copy()
    filled.data[gaps] = mean[table.indices[gaps]]
    return filled, np.bincount(table.tocoo().row[gaps], minlength=table.shape[0])
