"""Matrix Market with the lists that name its axes, and Cell Ranger's HDF5 files."""

import gzip
import re
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import io, sparse

from mvbench.errors import InputError
from mvbench.readers.formats.contents import Contents
from mvbench.readers.formats.memory import NUMBER
from mvbench.readers.formats.single_cell import views_by_type
from mvbench.readers.formats.variables import Table

MATRIX_MARKET = (".mtx", ".mtx.gz")
_LISTS = (
    re.compile(r"(.*?)(barcodes?|cells?)(_?names|_?ids)?\.(tsv|txt|csv)(\.gz)?"),
    re.compile(r"(.*?)(features?|genes?|peaks?)(_?names|_?ids)?\.(tsv|txt|csv|bed)(\.gz)?"),
)
#: Under any other name, a file with several columns is a table in its own right.
_OWN = re.compile(r".*(barcodes|features|genes|peaks)\.(tsv|txt|bed)(\.gz)?")
_RNA = "Gene Expression"


def companions(path: Path) -> list[Path]:
    """The barcodes beside a matrix, and its features if they are there, with its prefix or none."""
    if not (own := path.name.lower()).endswith(MATRIX_MARKET):
        return []
    found = []
    for pattern in _LISTS:
        matches = {
            file: pattern.fullmatch(file.name.lower()) for file in sorted(path.parent.iterdir())
        }
        prefixes = {file: match[1].rstrip("_.-") for file, match in matches.items() if match}
        fitting = [file for file, prefix in prefixes.items() if own.startswith(prefix)]
        own_names = [file for file in fitting if _OWN.fullmatch(file.name.lower())]
        fitting = own_names or [file for file in fitting if _has_one_column(file)]
        if not fitting:
            break
        # A multiome's peaks.bed lists only some of what its features.tsv does.
        found.append(
            max(fitting, key=lambda file: (len(prefixes[file]), "feat" in file.name.lower()))
        )
    return found


def _has_one_column(file: Path) -> bool:
    with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rb") as lines:
        return bool(re.fullmatch(rb"[^\t,;]+", lines.readline()))


def load_mtx(path: Path, contents: Contents) -> Any:
    # SciPy would take only a lower-case .gz for compression.
    source = gzip.open if path.suffix in (".GZ", ".Gz") else str
    rows, columns, entries, *_ = io.mminfo(source(path))
    contents.budget.spend((2 * entries + rows + columns) * NUMBER, path.name)
    matrix = sparse.coo_matrix(io.mmread(source(path)))
    if not (files := companions(path)):
        return matrix.tocsr()
    if matrix.dtype.kind == "i" and matrix.data.min(initial=0) >= 0:
        matrix.data = matrix.data.astype(np.min_scalar_type(matrix.data.max(initial=0)))
    cells, *genes = (_listed(file, matrix.shape) for file in files)
    matrix = (matrix.T if len(cells) == columns else matrix).tocsr()
    features = genes[0] if genes else pd.DataFrame(np.arange(matrix.shape[1]) + 1)
    if matrix.shape != (len(cells), len(features)):
        lengths = (
            f"{file.name} lists {len(x)}" for file, x in zip(files, [cells, *genes], strict=True)
        )
        raise InputError(
            f"{path.name} is {rows} × {columns}, but {' and '.join(lengths)}. Use one run's."
        )
    names, types = features.get(1, features[0]), features.get(2, [_RNA] * len(features))
    if not genes:
        types = [path.name.partition(".")[0]] * len(features)
    elif ".bed" in files[1].name.lower() or "peaks" in files[1].name.lower():
        places = (
            features.iloc[:, :3].agg("-".join, axis=1).str.replace("-", ":", n=int(2 in features))
        )
        names, types = places, ["Peaks"] * len(features)
    return views_by_type(matrix, cells[0], names, types)


def _listed(file: Path, sizes: tuple[int, int]) -> pd.DataFrame:
    """A list of names, without the comments and the heading that some programs put above it."""
    skipped = "#" if ".bed" in file.name.lower() else None
    names = pd.read_table(file, header=None, dtype=str, na_filter=False, comment=skipped)
    headed = len(names) not in sizes and re.fullmatch(
        r"(?i)x|v1|(barcode|cell|gene|feature|peak|chr)\D*", str(names.iloc[0, 0])
    )
    return names.iloc[1:].reset_index(drop=True) if headed else names


def matrices_in(file: h5py.File) -> list[h5py.Group]:
    """One group since Cell Ranger 3, and before that one for each genome."""
    groups = (node for node in file.values() if isinstance(node, h5py.Group))
    return [group for group in groups if {"barcodes", "data", "indptr"} <= group.keys()]


def tables_of(groups: list[h5py.Group]) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for group in groups:
        parts = group["data"][()], group["indices"][()], group["indptr"][()]
        matrix = sparse.csr_matrix(parts, shape=tuple(group["shape"][()][::-1]))
        matrix.check_format(full_check=True)
        if "features" in group:
            names, types = (
                group["features"][key].asstr("utf-8")[()] for key in ("name", "feature_type")
            )
        else:
            names = group["gene_names"].asstr("utf-8")[()]
            types = [f"{group.name[1:]} {_RNA}" if groups[1:] else _RNA] * len(names)
        tables |= views_by_type(matrix, group["barcodes"].asstr("utf-8")[()], names, types)
    return tables
