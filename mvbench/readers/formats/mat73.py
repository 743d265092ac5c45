"""MAT files of version 7.3, which are HDF5 files with every array's axes reversed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from mvbench.readers.formats.contents import Unread
from mvbench.readers.formats.memory import NUMBER, OBJECT, Budget

OPAQUE = Unread("a MATLAB object, which cannot be read: convert it with cellstr or double")


def load_mat73(path: Path, budget: Budget) -> dict[str, Any]:
    with h5py.File(path, "r") as file:
        roots = {name: node for name, node in members(file) if not name.startswith("#")}
        for node in roots.values():
            _measure(node, budget, path.name)
        return {name: _plain(node) for name, node in roots.items()}


def members(group: h5py.Group) -> Iterator[tuple[str, Any]]:
    # Data behind a link to another file would escape the content hash.
    for name in group:
        if isinstance(group.get(name, getlink=True), h5py.HardLink):
            yield name, group[name]


def _is_cell(node: h5py.Dataset) -> bool:
    return h5py.check_ref_dtype(node.dtype) is not None


def _elements(cell: h5py.Dataset) -> Iterator[Any]:
    file = cell.file
    return (file[reference] for reference in np.ravel(cell[()]))


def _measure(node: Any, budget: Budget, what: str) -> None:
    if isinstance(node, h5py.Group):
        budget.spend(int(node.attrs.get("MATLAB_sparse", 0)) * NUMBER, what)
        for _, member in members(node):
            _measure(member, budget, what)
    elif _is_cell(node):
        budget.spend(node.size * OBJECT, what)
        for element in _elements(node):
            _measure(element, budget, what)
    else:
        budget.spend(node.size * (node.dtype.itemsize + NUMBER), what)


def _plain(node: Any) -> Any:
    if "MATLAB_object_decode" in node.attrs:
        return OPAQUE
    if "MATLAB_sparse" in node.attrs:
        return _sparse(node)
    if isinstance(node, h5py.Group):
        return {name: _plain(member) for name, member in members(node)}
    is_text = node.attrs.get("MATLAB_class") in (b"char", "char")
    if node.attrs.get("MATLAB_empty"):
        return np.empty(0, dtype=str if is_text else float)
    if _is_cell(node):
        return [_plain(element) for element in _elements(node)]
    values = _numbers(node).T
    if is_text:
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
    return values


def _numbers(node: h5py.Dataset) -> np.ndarray:
    values = np.asarray(node[()])
    return (
        values["real"] + 1j * values["imag"] if values.dtype.names == ("real", "imag") else values
    )


def _sparse(group: h5py.Group) -> Any:
    starts = group["jc"][()].astype(np.int64)
    shape = (int(group.attrs["MATLAB_sparse"]), len(starts) - 1)
    if "data" not in group:
        return sparse.csc_matrix(shape)
    rows = group["ir"][()].astype(np.int64)
    matrix = sparse.csc_matrix((_numbers(group["data"]), rows, starts), shape=shape)
    matrix.check_format(full_check=True)
    return matrix
