"""Views as files for other software. Programs and ``mvbench export`` get the same layout."""

import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.data import View
from mvbench.errors import UnsupportedError
from mvbench.numerics.scaling import dense

#: Each format, and how its file's name ends. ``csv`` is a folder.
SUFFIXES = {"npz": ".npz", "mat": ".mat", "csv": ""}
#: MATLAB reads no larger variable from a file of version 5.
MAT_BYTES = 2**31
#: In a MAT file's header or an archive's comment, where it is no variable and no copy has it.
_STAMP = b"by mvbench: samples=rows, labels=%b;"
_MAT_HEADER = 116


def write_views(
    path: Path, form: str, views: Sequence[View], labels: np.ndarray | None = None
) -> None:
    """Samples are in rows, and every number reads back exactly."""
    if form == "mat":
        _write_mat(path, views, labels)
        return
    arrays: dict[str, Any] = {f"view_{i}": view for i, view in enumerate(views)}
    known: dict[str, Any] = {} if labels is None else {"labels": labels}
    if form == "npz":
        with path.open("wb") as file:
            np.savez(file, **{name: dense(view) for name, view in arrays.items()}, **known)  # type: ignore[arg-type]
        with zipfile.ZipFile(path, "a") as archive:
            archive.comment = _STAMP % (b"labels" if known else b"none")
        return
    path.mkdir()
    for name, view in arrays.items():
        _write_rows(path / f"{name}.csv", [view])
    if labels is not None:
        _write_rows(path / "labels.csv", [labels[:, None]])


def write_one_table(path: Path, views: Sequence[View], labels: np.ndarray | None) -> None:
    """All views side by side, told apart by the prefixes of their headings."""
    header = [f"view{i}_{j}" for i, view in enumerate(views) for j in range(view.shape[1])]
    if labels is None:
        _write_rows(path, views, header)
    else:
        _write_rows(path, [*views, labels[:, None]], [*header, "label"])


def _write_rows(path: Path, parts: Sequence[View], header: Sequence[str] = ()) -> None:
    with path.open("w", encoding="ascii", newline="") as file:
        file.write(f"{','.join(header)}\n" if header else "")
        for start in range(0, parts[0].shape[0], 256):
            block = np.hstack([dense(part[start : start + 256]) for part in parts])
            text = "".join(f"{','.join(map(repr, row))}\n" for row in block.tolist())
            # R and MATLAB spell it so.
            file.write(text.replace(".0,", ",").replace(".0\n", "\n").replace("nan", "NaN"))


def _write_mat(path: Path, views: Sequence[View], labels: np.ndarray | None) -> None:
    from scipy.io import savemat

    size = sum(12 * x.nnz if sparse.issparse(x) else 8 * x.size for x in views)
    if size >= MAT_BYTES:
        raise UnsupportedError(
            f"the views take {size / 1e9:.1f} GB, and a MAT file holds {MAT_BYTES / 1e9:.1f}; "
            "use npz or csv"
        )
    cell = np.empty((1, len(views)), dtype=object)
    for i, view in enumerate(views):
        cell[0, i] = view if sparse.issparse(view) else dense(view)
    known = {} if labels is None else {"Y": labels[:, None] + 1.0}
    with path.open("wb") as file:
        savemat(file, {"X": cell, **known})
        stamp = _STAMP % (b"Y" if known else b"none")
        file.seek(0)
        file.write((b"MATLAB 5.0 MAT-file, " + stamp).ljust(_MAT_HEADER))


def stamped_options(paths: Sequence[Path]) -> dict[str, str]:
    """How to read a file that was written here. Shapes alone may not tell where its samples are."""
    ends = b""
    if len(paths) == 1 and paths[0].suffix.lower() in (".mat", ".npz"):
        # Whoever reads the data reports a file that cannot be opened.
        with suppress(OSError), paths[0].open("rb") as file:
            ends = file.read(_MAT_HEADER)
            file.seek(-_MAT_HEADER, 2)
            ends += file.read()
    found = re.search(_STAMP % rb"(\w+)", ends)
    return {"samples": "rows", "labels": found[1].decode()} if found else {}
