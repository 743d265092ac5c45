"""Small datasets, and writers for the formats that they are shared in."""

from importlib import import_module
from importlib.util import find_spec

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from mvbench import InputError
from mvbench.readers import read_files
from tests.support.real_data import absent

N = 30
_rng = np.random.default_rng(0)
A, B = _rng.normal(size=(N, 4)), _rng.normal(size=(N, 7))
Y = _rng.permutation(np.arange(N) % 3)
OTHER = _rng.permutation(np.arange(N) % 2)
WORDS = np.array(["ant", "bee", "cricket"])[Y]
IDS = [f"{7 * i + 3:04d}" for i in _rng.permutation(N)]
PRESENT = np.column_stack([np.arange(N) % 5 != 0, np.arange(N) % 5 != 1])
LEFT = pd.DataFrame(A, columns=["height", "mass", "reach", "speed"])
RIGHT = pd.DataFrame(B, columns=[f"g{i}" for i in range(7)])
WIDE = pd.concat([LEFT.add_prefix("v1_"), RIGHT.add_prefix("v10_")], axis=1)
TABLE = WIDE.assign(label=WORDS)
LABELS = pd.DataFrame({"diet": WORDS})
NAMES = [f"S{i}" for i in IDS]
SHUFFLE = np.random.default_rng(3).permutation(N)


def text(frame, **keywords):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **keywords})


def cell(*items, column=False):
    array = np.empty((len(items), 1) if column else (1, len(items)), dtype=object)
    for i, item in enumerate(items):
        array.flat[i] = item
    return array


def save_v5(path, variables):
    io.savemat(path, variables, appendmat=False, do_compression=True)
    return path


def save_v73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, value in variables.items():
            _store(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


def _store(group, name, value):
    if isinstance(value, dict):
        node = group.create_group(name)
        for field, item in value.items():
            _store(node, field, item)
    elif sparse.issparse(value):
        matrix, node = value.tocsc(), group.create_group(name)
        node.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
        node.update(data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8"))
    elif (value := np.asarray(value)).dtype == object:
        refs = group.file["#refs#"]
        stored = [_store(refs.create_group(str(len(refs))), "a", item).ref for item in value.flat]
        node = group.create_dataset(
            name, data=np.reshape(stored, value.shape).T, dtype=h5py.ref_dtype
        )
    elif value.dtype.kind == "U":
        width = max(map(len, value.flat))
        codes = [[ord(letter) for letter in text.ljust(width)] for text in value.flat]
        node = group.create_dataset(name, data=np.array(codes, dtype="u2").T)
        node.attrs["MATLAB_class"] = np.bytes_("char")
    else:
        node = group.create_dataset(name, data=np.atleast_2d(value).T)
    return node


def library(name):
    """A package of an extra."""
    return import_module(name) if find_spec(name) else absent(f"needs {name}")


def load(*paths, need_labels=True, **options):
    return read_files(paths, options, "score" if need_labels else "describe").data


def refusal(*paths, **options):
    with pytest.raises(InputError) as caught:
        load(*paths, **options)
    message = str(caught.value)
    assert "\n" not in message
    assert len(message) < 400
    return message


def assert_holds(data, views=(A, B), labels=Y):
    assert data.view_dims == tuple(view.shape[1] for view in views)
    for found, view in zip(data.views, views, strict=True):
        np.testing.assert_array_equal(found.toarray() if sparse.issparse(found) else found, view)
    np.testing.assert_array_equal(data.labels, labels)
