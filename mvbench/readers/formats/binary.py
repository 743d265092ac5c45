"""The formats that one library call reads. Nothing in them is ever unpickled."""

import math
import re
import zipfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import h5py
import numpy as np
import pandas as pd
from numpy.lib import format as npy
from scipy import sparse

from mvbench.errors import InputError
from mvbench.readers.formats import cell_ranger
from mvbench.readers.formats.contents import Contents
from mvbench.readers.formats.mat73 import members
from mvbench.readers.formats.memory import NUMBER
from mvbench.readers.formats.variables import Table


def _library(module: str, extra: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"To read {path.name}: pip install 'mvbench[{extra}]'") from error


def load_npy(path: Path, contents: Contents) -> np.ndarray:
    with path.open("rb") as file:
        return _measured(file, path, contents)()


def load_npz(path: Path, contents: Contents) -> Any:
    if not zipfile.is_zipfile(path):
        raise InputError(f"{path.name} is truncated, or is not a NumPy archive from numpy.savez.")
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if member.endswith(".npy")]
        readers = {name[:-4]: _measured(archive.open(name), path, contents) for name in members}
        if {"format", "shape", "data"} <= readers.keys():
            return sparse.load_npz(path).tocsr()
        return {name: read() for name, read in readers.items()}


def _measured(file: IO[bytes], path: Path, contents: Contents) -> Callable[[], np.ndarray]:
    """Charge an array to the budget, and return what reads it."""
    first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    contents.budget.spend(math.prod(shape) * (dtype.itemsize + NUMBER), path.name)

    def read() -> np.ndarray:
        if dtype.hasobject:
            return np.empty(0, dtype=object)  # Holds its name, so that ignore= can leave it out.
        file.seek(0)
        values = npy.read_array(file, allow_pickle=False)
        return np.char.decode(values, "utf-8", "backslashreplace") if dtype.kind == "S" else values

    return read


def load_parquet(path: Path, contents: Contents) -> pd.DataFrame:
    size = _library("pyarrow.parquet", "parquet", path).read_metadata(path)
    contents.budget.spend(2 * size.num_rows * size.num_columns * NUMBER, path.name)
    return pd.read_parquet(path)


def load_anndata(path: Path, contents: Contents) -> Any:
    joint = path.suffix.lower() == ".h5mu"
    library = _library("mudata" if joint else "anndata", "omics", path)
    with h5py.File(path, "r") as file:
        _charge(file, path, contents)
    return _widened(library.read_h5mu(path) if joint else library.read_h5ad(path))


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in (".zgroup", "zarr.json"))


def load_zarr(path: Path, contents: Contents) -> Any:
    store = _library("zarr", "omics", path).open_group(path, mode="r")
    if "obs" not in store:
        raise InputError(f"{path.name} is a zarr store, but not of an AnnData or a MuData.")
    _charge(store, path, contents)
    data = _library("mudata" if "mod" in store else "anndata", "omics", path).read_zarr(path)
    if store.attrs.get("axis") == 1 and data.axis != 1:  # mudata writes it, but does not read it.
        data = type(data)(data.mod, axis=1)
    return _widened(data)


def load_hdf5(path: Path, contents: Contents) -> Any:
    """Cell Ranger's layout, AnnData's, or else plain arrays."""
    with h5py.File(path, "r") as file:
        if {"obs", "var"} <= file.keys():
            return load_anndata(path, contents)
        _charge(file, path, contents)
        groups = cell_ranger.matrices_in(file)
        return cell_ranger.tables_of(groups) if groups else _arrays(file)


def is_from_cell_ranger(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path, "r") as file:
        return bool(cell_ranger.matrices_in(file))


def _arrays(node: Any) -> Any:
    if isinstance(node, h5py.Group):
        return {name: _arrays(member) for name, member in members(node)}
    return (
        np.asarray(node.asstr("utf-8")[()], str)
        if h5py.check_string_dtype(node.dtype)
        else node[()]
    )


def _charge(group: Any, path: Path, contents: Contents) -> None:
    """Charge a group of HDF5 or zarr to the budget."""
    for node in map(group.get, group):
        if hasattr(node, "keys"):
            _charge(node, path, contents)
        elif node is not None:
            contents.budget.spend(3 * math.prod(node.shape or ()) * node.dtype.itemsize, path.name)


def _widened(data: Any) -> Any:
    """Here, so that the narrower numbers are freed before the next copy is made."""
    for part in data.mod.values() if hasattr(data, "mod") else [data]:
        if sparse.issparse(getattr(part, "X", None)):
            part.X = part.X.tocsr()
            part.X.data = part.X.data.astype(np.float64, copy=False)
    return data


def load_r(path: Path, contents: Contents) -> Any:
    rdata, names = _library("rdata", "r", path), {}

    class Converter(rdata.conversion.SimpleConverter):  # type: ignore[name-defined]
        """Notes the names of texts and factors, which rdata drops. They are the samples' IDs."""

        def _convert_next(self, data: Any) -> Any:
            value = super()._convert_next(data)
            if isinstance(value, np.ndarray | pd.Categorical) and hasattr(data, "attributes"):
                found = rdata.conversion.convert_attrs(data, self._convert_next)
                names[id(value)] = value, found.get("names")
            return value

    parsed = rdata.parser.parse_file(path)
    try:
        return _from_r(Converter().convert(parsed), names)
    except (AssertionError, NotImplementedError, ValueError) as error:
        raise InputError(
            f"{path.name} holds an object that cannot be read, such as a function or a matrix "
            "inside a data frame. Save a list of matrices, data frames and vectors."
        ) from error


def _from_r(value: Any, names: dict[int, tuple[Any, Any]]) -> Any:
    if isinstance(value, list):
        return [_from_r(item, names) for item in value]
    if isinstance(value, dict):
        items = {str(name): _from_r(item, names) for name, item in value.items()}
        rows = {tuple(item.index) for item in items.values() if isinstance(item, pd.DataFrame)}
        # A bare vector in a list of tables follows the order of rows that they all have.
        for name, item in items.items():
            if len(rows) == 1 and isinstance(item, np.ndarray) and item.shape == (len(*rows),):
                items[name] = pd.DataFrame({name: item}, list(*rows))
        return items
    if isinstance(value, SimpleNamespace) and re.fullmatch(".g.Matrix", vars(value)["class"][0]):
        return _with_names(_r_matrix(value), *value.Dimnames)
    if (ids := names.get(id(value), (None, None))[1]) is not None:
        return pd.Series(value, ids)
    if isinstance(value, pd.Categorical):
        return np.array(["" if pd.isna(level) else str(level) for level in value])
    if hasattr(value, "to_pandas"):
        if value.ndim == 2 and value.dims[0] not in value.coords:
            return _with_names(value.values, None, value.coords.get(value.dims[1]))
        return value.to_pandas().rename_axis(index=None) if value.ndim <= 2 else value.values
    return np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else value


def _r_matrix(value: SimpleNamespace) -> Any:
    """A general matrix of the package Matrix: by columns, rows or triplets, or dense."""
    slots, shape = vars(value), tuple(value.Dim)
    x = slots["x"] if "x" in slots else np.ones(len(slots.get("i", slots.get("j", ()))))
    if "p" not in slots:
        listed = "i" in slots
        return (
            sparse.csr_matrix((x, (value.i, value.j)), shape)
            if listed
            else x.reshape(shape[::-1]).T
        )
    make = sparse.csc_matrix if "i" in slots else sparse.csr_matrix
    matrix = make((x, slots.get("i", slots.get("j")), value.p), shape)
    matrix.check_format(full_check=True)
    return matrix.tocsr()


def _with_names(matrix: Any, rows: Any, columns: Any) -> Any:
    if rows is None and columns is None:
        return matrix
    rows, columns = (
        np.arange(size) + 1 if own is None else np.asarray(own)
        for size, own in zip(matrix.shape, (rows, columns), strict=True)
    )
    return Table.around(matrix, rows, columns, role="view")
