"""What is to be clustered, from wherever it comes, with the names and facts that go with it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvbench import readers
from mvbench.data import MultiViewData
from mvbench.errors import InputError
from mvbench.planning.loading import load
from mvbench.readers.formats.variables import is_whole
from mvbench.readers.names import (
    kind_of,
    listing,
    suggests_ids,
    suggests_labels,
    suggests_row_numbers,
)
from mvbench.readers.options import Typed
from mvbench.selection.datasets import DatasetChoice, UserFiles, choose_dataset
from mvbench.selection.registry import Registry

ANNOTATED = (".h5ad", ".h5mu")
log = logging.getLogger("mvbench")


@dataclass(frozen=True, eq=False)
class Samples:
    name: str
    data: MultiViewData
    #: For each view, its features' names.
    features: Sequence[Sequence[str]]
    #: For each view, what its type or name says that it measures; None for a registered dataset,
    #: whose recipe has normalised it.
    kinds: Sequence[str] | None
    #: What is known of each sample besides its views. No method sees it.
    aside: pd.DataFrame
    files: Sequence[Path] = ()
    #: Whether it came as an AnnData or a MuData.
    annotated: bool = False


def read_samples(given: Any, registry: Registry, options: Typed | None = None) -> Samples:
    """``options`` are the readers', for objects. A path carries its own, in brackets."""
    listed = isinstance(given, list | tuple) and not all(map(_is_path, given))
    if listed and not options and _are_bare_views(given):
        return _of_views(given)
    annotated = hasattr(given, "obs_names")
    if listed or annotated or isinstance(given, Mapping | pd.DataFrame):
        reading = readers.read_objects(given, options or {}, "cluster")
        if listed and not options and len(reading.aside.columns) and _are_numbers(given):
            names = listing(reading.aside.columns)
            log.warning(f"Not taken as features: {names}. To keep all columns, give arrays.")
        return replace(_of_reading("data", reading), annotated=annotated)
    if options:
        raise InputError("options= is for objects. Those of a file go in brackets after its path.")
    if isinstance(given, MultiViewData):
        return _bare("data", given)
    return samples_of(choose_dataset(given, registry, clustering=True))


def samples_of(choice: DatasetChoice) -> Samples:
    if not isinstance(choice.source, UserFiles):
        return replace(_bare(choice.label, load(choice)), kinds=None)
    reading, files = choice.source.read(), list(dict.fromkeys(choice.input_files))
    data = choice.alterations.apply(reading.data)
    samples = replace(_of_reading(choice.name, reading), data=data)
    if data.view_names != reading.data.view_names:
        samples = replace(_bare(choice.name, data), aside=reading.aside)
    return replace(
        samples, files=files, annotated=any(f.suffix.lower() in ANNOTATED for f in files)
    )


def _of_reading(name: str, reading: readers.Reading) -> Samples:
    return Samples(name, reading.data, reading.features, reading.kinds, reading.aside)


def _of_views(views: Sequence[Any]) -> Samples:
    frames = {i: view for i, view in enumerate(views) if isinstance(view, pd.DataFrame)}
    index = next((frame.index for frame in frames.values()), pd.RangeIndex(0))
    ids = None if index.equals(pd.RangeIndex(len(index))) else [*map(str, index)]
    arrays = {i: x.to_numpy(na_value=np.nan) for i, x in frames.items() if x.isna().any(axis=None)}
    bare = _bare("data", MultiViewData([arrays.get(i, x) for i, x in enumerate(views)], ids=ids))
    named = {i: [*map(str, frame.columns)] for i, frame in frames.items()}
    return replace(bare, features=[named.get(i, x) for i, x in enumerate(bare.features)])


def _bare(name: str, data: MultiViewData) -> Samples:
    features = [[str(i + 1) for i in range(width)] for width in data.view_dims]
    aside = pd.DataFrame(index=pd.RangeIndex(data.n_samples))
    if data.labels is not None:
        aside["labels"] = np.array(data.class_names)[data.labels]
    return Samples(name, data, features, [*map(kind_of, data.view_names)], aside)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | PathLike)


def _are_bare_views(views: Sequence[Any]) -> bool:
    """Whether every column is a feature, and the rows pair up as they stand."""
    frames = [view for view in views if isinstance(view, pd.DataFrame)]
    return _are_numbers(views) and all(
        frame.index.equals(frames[0].index) and not _has_ids_or_labels(frame) for frame in frames
    )


def _are_numbers(views: Sequence[Any]) -> bool:
    types = (dtype for x in views if isinstance(x, pd.DataFrame) for dtype in x.dtypes)
    return not any(hasattr(view, "obs_names") for view in views) and all(
        map(pd.api.types.is_numeric_dtype, types)
    )


def _has_ids_or_labels(frame: pd.DataFrame) -> bool:
    """A name alone does not say so: y may be a coordinate, and "class" or "name" a counted word."""
    for position, name in enumerate(map(str, frame.columns)):
        ids, labels = suggests_ids(name) or suggests_row_numbers(name), suggests_labels(name)
        if not (ids or labels) or not _is_whole(column := frame.iloc[:, position]):
            continue
        if position in (0, frame.shape[1] - 1) or not _is_whole(frame):
            return True
        if ids and column.is_unique:
            return True
    return False


def _is_whole(values: pd.Series | pd.DataFrame) -> bool:
    return is_whole(values.to_numpy(float, na_value=np.nan))
