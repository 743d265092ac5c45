"""Results in an AnnData or a MuData, where scanpy and muon look for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from mvbench.clustering.samples import Samples
from mvbench.errors import InputError
from mvbench.store.outputs import OutputFile

ANNOTATED = (".h5ad", ".h5mu")


@dataclass(frozen=True, eq=False)
class Results:
    key: str
    #: Any ``id``, ``cluster``, and any ``confidence``.
    table: pd.DataFrame
    embedding: np.ndarray
    #: For ``uns``.
    facts: Mapping[str, Any]


def check_writable(path: Path, samples: Samples) -> None:
    _library(path)
    if path.parent.is_dir() and any(map(path.parent.samefile, samples.folders)):
        raise InputError(
            f"{path} would be read as part of its folder's data from now on. Write it elsewhere."
        )
    if _source(path, samples):
        return
    if _is_joint(path) and (ids := _ids(samples)).has_duplicates:
        raise InputError(
            f"The ID {ids[ids.duplicated()][0]!r} repeats, and a .h5mu joins its views by their "
            "IDs. Make them unique, or write a .csv."
        )
    if not _is_joint(path) and samples.data.present is not None:
        raise InputError(f"Some samples lack a view, which {path.name} cannot say. Write a .h5mu.")


def write(path: Path, file: OutputFile, samples: Samples, results: Results) -> str:
    """A copy of the input if that is one file of this format, and else its views and facts."""
    library = _library(path)
    # anndata 0.12 cannot write the strings of pandas 3. Its warnings are about the user's names.
    older = pd.option_context("future.infer_string", False, "mode.string_storage", "python")
    with older, catch_warnings(action="ignore"):
        if source := _source(path, samples):
            cells = (library.read_h5mu if _is_joint(path) else library.read_h5ad)(source)
        else:
            cells = _as_mudata(samples) if _is_joint(path) else _as_anndata(samples)
            # A MuData lists the samples that its first view lacks last, so even rows need names.
            results = replace(results, table=results.table.assign(id=_ids(samples)))
        key = add_results(cells, results)
        # Strings that the input holds in anndata's newer form are written back in it.
        newer = import_module("anndata").settings.override(allow_write_nullable_strings=True)
        with newer:
            file.write(cells.write_h5mu if _is_joint(path) else cells.write_h5ad)
    return key


def add_results(cells: Any, results: Results) -> str:
    """Under the first of KEY, KEY_2, ... that replaces nothing. Other samples get NaN."""
    if not hasattr(cells, "obs_names"):
        raise InputError(f"Results go into an AnnData or a MuData, not a {type(cells).__name__}.")
    rows, table = _rows(cells.obs_names, results.table), results.table
    taken = {*cells.obs.columns, *cells.obsm, *cells.uns}
    keys = (results.key + f"_{number}" * (number > 1) for number in count(1))
    key = next(x for x in keys if taken.isdisjoint([x, f"{x}_confidence", f"X_{x}"]))
    names, codes = np.unique(table["cluster"], return_inverse=True)
    categories = pd.Index([*map(str, names)], dtype=object)
    cells.obs[key] = pd.Categorical.from_codes(np.where(rows < 0, -1, codes[rows]), categories)
    if "confidence" in table:
        cells.obs[f"{key}_confidence"] = table["confidence"].reindex(rows).to_numpy()
    cells.obsm[f"X_{key}"] = pd.DataFrame(results.embedding).reindex(rows).to_numpy()
    cells.uns[key] = {name: _storable(x) for name, x in results.facts.items() if x is not None}
    return key


def _storable(fact: Any) -> Any:
    if isinstance(fact, pd.DataFrame):
        return {name: column.to_numpy() for name, column in fact.reset_index().items()}
    return np.array(fact, dtype=object) if isinstance(fact, list) else fact


def _rows(names: pd.Index, table: pd.DataFrame) -> np.ndarray:
    """For each of the names, its row of the table, or −1."""
    ids = _names(table.get("id", table.index))
    # The readers take the spaces off an ID.
    if not ids.isin(names).all():
        ids, names = ids.str.strip(), _names(names).str.strip()
    if list(ids) == list(names) or ("id" not in table and len(table) == len(names)):
        return np.arange(len(table))
    if not ids.is_unique or not ids.isin(names).any():
        raise InputError("The obs_names do not tell which of the clustered samples each one is.")
    return ids.get_indexer(names)


def _is_joint(path: Path) -> bool:
    return path.suffix.lower() == ".h5mu"


def _library(path: Path) -> Any:
    try:
        return import_module("mudata" if _is_joint(path) else "anndata")
    except ImportError as error:
        raise InputError(f"To write {path.name}: pip install 'mvbench[omics]'") from error


def _source(path: Path, samples: Samples) -> Path | None:
    files = [file for file in samples.files if file.suffix.lower() != ".toml"]
    return files[0] if len(files) == 1 and files[0].suffix.lower() == path.suffix.lower() else None


def _names(names: Any) -> pd.Index:
    return pd.Index([*map(str, names)], dtype=object)


def _ids(samples: Samples) -> pd.Index:
    return _names(range(samples.data.n_samples) if samples.data.ids is None else samples.data.ids)


def _facts(samples: Samples) -> pd.DataFrame:
    aside = samples.aside.set_axis(_storable_names(samples.aside.columns), axis=1)
    columns = {
        name: column.to_numpy()
        if pd.api.types.is_numeric_dtype(column)
        else pd.Categorical(column.map(str, na_action="ignore").replace("", None).to_numpy(object))
        for name, column in aside.items()
    }
    return pd.DataFrame(columns, _ids(samples))


def _storable_names(names: Iterable[object]) -> pd.Index:
    """In HDF5 a slash would start a group and a dot is the group, and anndata keeps ``_index``."""
    from anndata.utils import make_index_unique

    texts = (str(name).replace("/", "|") for name in names)
    return make_index_unique(_names(x + "_" * (x in ("", ".", "_index")) for x in texts))


def _as_anndata(samples: Samples) -> Any:
    """The views side by side, told apart by ``feature_types`` as in Cell Ranger's files."""
    import anndata
    from anndata.utils import make_index_unique

    # Joined by row number, since IDs may repeat.
    rows, names = _names(range(samples.data.n_samples)), _names(samples.data.view_names)
    parts = {name: _view(samples, i, rows) for i, name in enumerate(make_index_unique(names))}
    cells = anndata.concat(parts, axis=1, label="feature_types")
    cells.obs = _facts(samples)
    cells.var_names_make_unique()
    return cells


def _as_mudata(samples: Samples) -> Any:
    import mudata

    data, facts = samples.data, _facts(samples)
    parts = {
        name: _view(samples, i, facts.index)[data.mask[:, i]].copy()
        for i, name in enumerate(_storable_names(data.view_names))
    }
    with mudata.set_options(pull_on_update=False):
        cells = mudata.MuData(parts)
    for name, column in facts.reindex(cells.obs_names).items():
        cells.obs[name] = column
    return cells


def _view(samples: Samples, i: int, rows: pd.Index) -> Any:
    import anndata

    features = pd.DataFrame(index=_names(samples.features[i]))
    return anndata.AnnData(samples.data.views[i], pd.DataFrame(index=rows), features)
