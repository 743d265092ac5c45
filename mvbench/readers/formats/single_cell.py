"""AnnData and MuData objects, which state what their parts are.

Set aside are hashtags, CRISPR guides and ``Custom`` features; ``obs``, ``layers`` and ``raw``; and
``obsm`` entries like ``X_pca``, ``spatial`` or a normalised copy of the proteins. A MuData with
``axis=1`` holds runs: they are joined on their common features, and ``batch`` names each cell's.
Empty or repeated names are kept, unless tables must be matched by them. A backed object is read
into memory, and a slice of one is refused where anndata cannot read it.
"""

import re
from dataclasses import replace
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from mvbench.errors import InputError
from mvbench.readers.formats.variables import Table, is_whole
from mvbench.readers.names import kind_of

_DERIVED = re.compile(r"^X_|^_|pca|umap|tsne|lsi|latent|spatial|scvi|harmony|velocity", re.I)
#: Counts that say where a cell came from, or what was done to it.
_TAGS = re.compile(r"multiplexing|crispr|^custom$|hashtag|(\b|_)htos?(\b|_)", re.I)


def tables_in(data: Any, own: str = "") -> tuple[dict[str, Any], list[str]]:
    """The tables by name, and the names of all else. ``own`` is the name of a modality."""
    if getattr(data, "axis", 0) == 1:
        return tables_in(_joined(data), own)
    inside, obs = f"{own}." if own else "", _annotations(data)
    ids = obs.index.rename("id")
    # MuData repeats its modalities' columns under longer names.
    pulled = [
        f"{name}:{key}" for name, part in getattr(data, "mod", {}).items() for key in part.obs
    ]
    obs = obs.drop(columns=pulled, errors="ignore").set_axis(ids)
    tables = {f"{inside}obs": Table.of(obs, role="annotations", upright=True)}
    slots = ("obsp", "varm", "varp", "uns")
    rest = [f"{inside}{slot}.{key}" for slot in slots for key in getattr(data, slot)]
    if hasattr(data, "mod"):
        rest = [name for name in rest if name.removeprefix("varm.") not in data.mod]
        # If no cell is in two modalities, they may spell its name in two ways.
        if len(data.mod) > 1 and data.n_obs == sum(part.n_obs for part in data.mod.values()):
            tables, rest = {}, [*rest, "obs"]
        for name, modality in data.mod.items():
            more, others = tables_in(modality, name)
            tables, rest = tables | more, rest + others
        return tables, rest + [f"obsm.{key}" for key in data.obsm if key not in data.mod]

    stated = [data.var[key].astype(str) for key in ("feature_type", "modality") if key in data.var]
    stated = [x for x in stated if all(map(kind_of, x.unique()))]
    types = data.var.get("feature_types", stated[0] if stated else [own or "X"] * data.n_vars)
    if (main := _main_matrix(data)) is not None:
        parts = views_by_type(main, ids, data.var_names, types)
        tables |= {own if own and len(parts) == 1 else inside + x: parts[x] for x in parts}
    for name, matrix in data.obsm.items():
        features = getattr(matrix, "columns", range(1, matrix.shape[-1] + 1))
        found = _view(matrix, ids, features, name)
        counts = found.kind and not sparse.issparse(matrix) and is_whole(found.matrix)
        # Such as the proteins once more, normalised.
        again = found.kind and found.features in [table.features for table in tables.values()]
        if own or (not counts and (again or _DERIVED.search(name))):
            found.role = "derived"
        tables[inside + name] = found
    spare = {f"layers.{x}": (data.layers[x], data.var_names) for x in filter(None, data.layers)}
    spare |= {} if data.raw is None else {"raw": (_main_matrix(data.raw), data.raw.var_names)}
    for name, (matrix, features) in spare.items():
        tables[inside + name] = replace(_view(matrix, ids, features, inside + name), role="derived")
    return tables, rest


def _joined(data: Any) -> Any:
    """With ``axis=1``, a MuData's parts share their features and hold other cells."""
    parts = dict(data.mod)
    if all(hasattr(part, "mod") for part in parts.values()):
        modalities = dict.fromkeys(name for part in parts.values() for name in part.mod)
        return type(data)(
            {x: _stacked({k: p.mod[x] for k, p in parts.items() if x in p.mod}) for x in modalities}
        )
    whole = _stacked(parts)
    if data.n_obs == whole.n_obs:
        shared = data.obs.set_axis(whole.obs_names)
        whole.obs = whole.obs.join(
            shared[[x for x in shared if x not in whole.obs and ":" not in x]]
        )
    return whole


def _stacked(parts: dict[str, Any]) -> Any:
    """One AnnData of the features that all parts have. ``batch`` names each cell's part."""
    import anndata

    names = pd.Index([name for part in parts.values() for name in part.obs_names])
    label = None if any("batch" in part.obs for part in parts.values()) else "batch"
    ends = None if names.is_unique else "-"
    whole = anndata.concat(parts, label=label, index_unique=ends, merge="same")
    if not whole.n_vars:
        raise InputError("The parts of this MuData have axis=1, but no feature in common.")
    return whole


def _annotations(data: Any) -> pd.DataFrame:
    """``obs``. Where names recur, MuData has a row for each pairing of them, most of them false."""
    names = [part.obs_names for part in getattr(data, "mod", {}).values()]
    if not names or names[0].is_unique or not all(names[0].equals(other) for other in names):
        return data.obs
    if data.obs_names.equals(names[0]):
        return data.obs
    places = np.column_stack([np.ravel(data.obsmap[name]) for name in data.mod])
    true = np.flatnonzero((places == places[:, :1]).all(axis=1) & (places[:, 0] > 0))
    obs = data.obs.iloc[true].set_axis(places[true, 0].astype(int) - 1)
    return obs[~obs.index.duplicated()].reindex(range(len(names[0]))).set_axis(names[0])


def _main_matrix(data: Any) -> Any:
    """``X`` in memory. That of a backed object is still on disk, and its object stays backed."""
    try:
        matrix = data.X
    except KeyError:  # A backed file that has none.
        return None
    except AttributeError as error:  # anndata 0.12 cannot slice it with the newer SciPy.
        raise InputError(
            "This slice of a backed sparse matrix cannot be read. Read the file without backed=."
        ) from error
    if isinstance(matrix, h5py.Dataset):
        return matrix[()]
    return matrix.to_memory() if hasattr(matrix, "to_memory") else matrix


def views_by_type(matrix: Any, ids: Any, features: Any, types: Any) -> dict[str, Table]:
    """A table for each type of feature, such as Gene Expression."""
    types = np.asarray(types, dtype=str)
    parts = {str(name): np.flatnonzero(types == name) for name in pd.unique(types)}
    return {
        name: _view(matrix[:, kept] if len(parts) > 1 else matrix, ids, features[kept], name)
        for name, kept in parts.items()
    }


def _view(matrix: Any, ids: Any, features: Any, name: str) -> Table:
    matrix = matrix.tocsr() if sparse.issparse(matrix) else np.asarray(matrix)
    role = "view" if matrix.dtype.kind in "biuf" and not _TAGS.search(name) else "derived"
    return Table.around(matrix, ids, features, role=role, kind=kind_of(name), upright=True)
