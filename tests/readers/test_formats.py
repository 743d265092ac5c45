"""The formats that libraries read, and their objects in memory."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from mvbench import InputError
from mvbench.readers import read_files, read_objects
from mvbench.readers.formats.variables import Table
from tests.readers.writing import (
    LABELS,
    LEFT,
    NAMES,
    PRESENT,
    RIGHT,
    SHUFFLE,
    WORDS,
    A,
    B,
    N,
    Y,
    assert_holds,
    cell,
    library,
    load,
    refusal,
)

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
COUNTS = np.random.default_rng(6).poisson(1, size=(N, 11))
TYPES = ["Gene Expression"] * 7 + ["Antibody Capture"] * 3 + ["Multiplexing Capture"]
GENES = [f"G{i}" for i in range(11)]


@pytest.fixture
def annotated():
    anndata = library("anndata")

    def make(values, names, rows=slice(None), **obs):
        frames = [pd.DataFrame(obs, NAMES)[rows], pd.DataFrame(index=list(names))]
        return anndata.AnnData(values[rows], *frames)

    # With pandas 3, some versions of anndata write its new strings only on request.
    with pd.option_context("future.infer_string", False):
        yield make


def test_arrays_in_files_of_their_own(tmp_path):
    np.save(tmp_path / "a.npy", A.T)
    sparse.save_npz(tmp_path / "b.npz", sparse.csc_matrix(B))
    io.mmwrite(tmp_path / "c.mtx", sparse.coo_matrix(COUNTS))
    np.save(tmp_path / "y.npy", WORDS)
    data = load(tmp_path)
    assert_holds(data, (A, B, COUNTS))
    assert [sparse.issparse(view) for view in data.views] == [False, True, True]
    assert_holds(load(tmp_path, views="b.npz+a", labels="y.npy"), (B, A))
    np.save(tmp_path / "d.npy", A[:9])
    assert "d (9×4)" in refusal(tmp_path)


def test_a_npy_file_is_never_unpickled(tmp_path):
    class Witness:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    for name, values in {"a": A, "b": B, "y": Y, "z": cell(Witness())}.items():
        np.save(tmp_path / f"{name}.npy", values)
    assert "ignore=z" in refusal(tmp_path)
    assert_holds(load(tmp_path, ignore="z"))
    assert not (tmp_path / "unpickled").exists()


def test_a_workbook_as_people_keep_it(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as book:
        pd.DataFrame({"About": ["Made in spring", "by us"]}).to_excel(book, sheet_name="README")
        pd.DataFrame([["Table 1"]]).to_excel(book, sheet_name="body", header=False, index=False)
        LEFT.set_axis(NAMES).round(9).to_excel(book, sheet_name="body", startrow=2, startcol=1)
        RIGHT.set_axis(NAMES).round(9).iloc[SHUFFLE].T.to_excel(book, sheet_name="Table 2.1")
        LABELS.set_axis(NAMES).to_excel(book, sheet_name="diet")
        pd.DataFrame().to_excel(book, sheet_name="Sheet3")
    reading = read_files([path], {}, "score")
    assert_holds(reading.data, (A.round(9), B.round(9)))
    assert reading.data.view_names == ("body", "Table 2.1")
    assert set(reading.left_out) == {"README", "Sheet3"}
    assert load(path, ignore="body").view_dims == (7,)


@pytest.mark.parametrize(("start", "end"), [("", ".gz"), ("GSM1_", "")])
def test_a_10x_folder(tmp_path, start, end):
    def write(name, frame):
        frame.to_csv(tmp_path / f"{start}{name}.tsv{end}", sep="\t", header=False, index=False)

    with (gzip.open if end else open)(tmp_path / f"{start}matrix.mtx{end}", "wb") as file:
        io.mmwrite(file, sparse.coo_matrix(COUNTS.T))
    write("barcodes", pd.Series([f"{name}-1" for name in NAMES]))
    write("features", pd.DataFrame({"id": range(11), "name": GENES, "type": TYPES}))
    LABELS.set_axis(NAMES)[::-1].to_csv(tmp_path / "types.csv")
    reading = read_files([tmp_path], {}, "score")
    assert_holds(reading.data, (COUNTS[:, :7], COUNTS[:, 7:10]))
    assert reading.data.kinds == ("rna", "protein")
    assert reading.features == [GENES[:7], GENES[7:10]]
    assert all(map(sparse.issparse, reading.data.views))
    write("barcodes", pd.Series(NAMES[1:]))
    assert "barcodes.tsv" in refusal(tmp_path)


@pytest.mark.slow
def test_anndata_on_disk_and_in_memory(tmp_path, annotated):
    data = annotated(
        sparse.csc_matrix(COUNTS.astype("f4")),
        GENES,
        cell_type=WORDS,
        depth=A[:, 0],
        leiden=Y[::-1],
    )
    data.obsm.update(
        protein_counts=RIGHT.set_axis(data.obs_names), X_umap=A[:, :2], spatial=A[:, 2:]
    )
    data.layers["scaled"], data.uns["made"] = COUNTS / 2, "today"
    data.write_h5ad(path := tmp_path / "cells.h5ad")
    for reading in (read_files([path], {}, "score"), read_objects(data, {}, "score")):
        assert_holds(reading.data, (COUNTS, B))
        assert sparse.issparse(reading.data.views[0])
        assert (reading.data.ids, reading.features) == (NAMES, [GENES, list(RIGHT)])
        assert list(reading.aside) == ["cell_type", "depth", "leiden"]
        assert {"X_umap", "spatial", "layers.scaled", "uns.made"} < set(reading.left_out)
    assert data.X.dtype == "f4"
    assert_holds(load(path, views="layers.scaled+spatial"), (COUNTS / 2, A[:, 2:]))


@pytest.mark.slow
def test_anndata_with_several_types_of_features_or_files(tmp_path, annotated):
    data = annotated(sparse.csr_matrix(COUNTS), GENES)
    data.var["feature_types"] = TYPES
    assert_holds(read_objects(data, {}, "cluster").data, (COUNTS[:, :7], COUNTS[:, 7:10]), None)
    annotated(A, LEFT, label=WORDS).write_h5ad(tmp_path / "adt.h5ad")
    annotated(B, RIGHT)[SHUFFLE].copy().write_h5ad(tmp_path / "rna.h5ad")
    reading = read_files([tmp_path], {}, "score")
    assert_holds(reading.data)
    assert (reading.data.view_names, reading.data.kinds) == (("adt", "rna"), ("features",) * 2)


@pytest.mark.slow
def test_mudata_whose_modalities_lack_cells(tmp_path, annotated):
    parts = {
        "rna": annotated(sparse.csr_matrix(A), LEFT, PRESENT[:, 0], label=WORDS),
        "atac": annotated(B, RIGHT, PRESENT[:, 1], label=WORDS),
    }
    (joint := library("mudata").MuData(parts)).write(path := tmp_path / "cells.h5mu")
    for reading in (read_files([path], {}, "score"), read_objects(joint, {}, "score")):
        assert reading.data.ids == list(joint.obs_names)
        data = reading.data.take(np.array([reading.data.ids.index(name) for name in NAMES]))
        assert_holds(data, (A * PRESENT[:, :1], B * PRESENT[:, 1:]))
        np.testing.assert_array_equal(data.present, PRESENT)


@pytest.mark.slow
def test_r_files(tmp_path):
    rdata = library("rdata")
    rdata.write_rds(tmp_path / "a.rds", {"views": [A, B], "truth": pd.Categorical(WORDS)})
    assert_holds(load(tmp_path / "a.rds"))
    tables = {"a": LEFT, "b": RIGHT, "diet": pd.Categorical(WORDS)}
    rdata.write_rda(tmp_path / "a.RData", tables)
    assert_holds(load(tmp_path / "a.RData"))


@pytest.mark.parametrize(
    ("form", "labels"),
    [("columns", "label"), ("columns", "type")]
    + [(form, "type") for form in ("rows", "triplets", "dense", "flags", "unnamed", "plain")],
)
def test_matrices_and_named_vectors_that_r_wrote_are_matched_by_their_names(form, labels):
    library("rdata")
    data = load(Path(__file__).parent / "files" / "cells.rda", views=f"rna+{form}", labels=labels)
    cells = np.arange(1, 13)
    counts = np.outer(cells, range(1, 8)) % 5
    assert_holds(data, (counts, counts[:, :3] > 0 if form == "flags" else counts[:, :3]), cells % 3)
    assert list(map(sparse.issparse, data.views)) == [True, form not in ("dense", "plain")]


def test_a_lone_sparse_matrix_from_r_is_not_clustered_as_genes():
    lone = Table.around(sparse.csr_matrix(COUNTS.T), GENES, [f"x{i}y" for i in Y * N + SHUFFLE])
    with pytest.raises(InputError, match="samples=columns"):
        read_objects({"a": lone}, {}, "cluster")


def test_a_column_of_vectors_is_a_view(tmp_path):
    library("pyarrow")
    pd.DataFrame({"id": NAMES, "embedding": list(A)}).to_parquet(tmp_path / "a.parquet")
    RIGHT.assign(id=NAMES, label=Y).iloc[SHUFFLE].to_parquet(tmp_path / "b.parquet")
    assert_holds(load(tmp_path))


def test_an_index_is_not_overruled_by_position():
    for frames in ([LEFT, RIGHT.iloc[SHUFFLE]], [LEFT[:-5], RIGHT[5:]]):
        with pytest.raises(InputError, match="id=none"):
            read_objects(frames, {}, "cluster")
    found = read_objects([LEFT, RIGHT.set_axis(SHUFFLE)], {"id": "none"}, "cluster")
    assert_holds(found.data, labels=None)


def test_ids_among_arrays_are_not_overruled_by_position(tmp_path):
    np.savez(tmp_path / "a.npz", X=A, ids=NAMES)
    np.savez(tmp_path / "b.npz", X=B[SHUFFLE], ids=np.array(NAMES)[SHUFFLE])
    assert "b.ids does not list the same IDs in the same order" in refusal(tmp_path)
    np.savez(tmp_path / "b.npz", X=B, ids=NAMES)
    LABELS.assign(id=NAMES).to_csv(tmp_path / "diet.csv", index=False)
    assert_holds(load(tmp_path))
    LABELS.assign(id=NAMES).iloc[SHUFFLE].to_csv(tmp_path / "diet.csv", index=False)
    assert "same order" in refusal(tmp_path)


def test_an_array_follows_a_list_of_ids_but_not_one_of_two_orders(folder):
    path = folder(a=LEFT.assign(id=NAMES).iloc[SHUFFLE], diet=LABELS.assign(id=NAMES)[::-1])
    np.save(path / "b.npy", B)
    assert "b has none" in refusal(path)
    assert_holds(load(folder(ids=pd.DataFrame({"id": NAMES}))))


def test_a_file_of_the_same_name_is_a_copy_only_if_its_size_agrees(folder):
    path = folder(a=LEFT, b=LABELS)
    np.save(path / "b.npy", B)
    assert_holds(load(path))


def test_a_workbook_does_not_vanish_beside_tables(folder):
    with pd.ExcelWriter((path := folder(a=LEFT, b=RIGHT)) / "more.xlsx") as book:
        for name in "cd":
            LEFT.to_excel(book, sheet_name=name)
    assert "ignore=more.xlsx" in refusal(path)


def test_data_frames_in_memory():
    left, right = LEFT.assign(diet=pd.Categorical(WORDS)).set_axis(NAMES), RIGHT.set_axis(NAMES)
    reading = read_objects({"body": left, "rna": right.iloc[SHUFFLE]}, {}, "describe")
    assert_holds(reading.data)
    assert (reading.data.ids, reading.data.view_names) == (NAMES, ("body", "rna"))
    assert reading.aside["diet"].tolist() == WORDS.tolist()
    assert_holds(read_objects([A, left.iloc[:, 4:], RIGHT], {}, "describe").data)
    assert_holds(read_objects(left, {"labels": "none"}, "cluster").data, [A], None)


@pytest.mark.parametrize(
    ("suffix", "module", "extra"),
    [
        ("h5ad", "anndata", "omics"),
        ("h5mu", "mudata", "omics"),
        ("rds", "rdata", "r"),
        ("parquet", "pyarrow.parquet", "parquet"),
    ],
)
def test_a_missing_extra_is_one_line(tmp_path, monkeypatch, suffix, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (path := tmp_path / f"a.{suffix}").write_text("x")
    assert refusal(path) == f"To read a.{suffix}: pip install 'mvbench[{extra}]'"


def test_only_measurements_in_obsm_are_views(annotated):
    data = annotated(COUNTS, GENES, donor=WORDS)
    data.var["modality"] = ["GEX"] * 7 + ["ATAC"] * 4
    proteins = COUNTS[:, :3] + 5
    data.obsm.update(X_adt=proteins, protein_clr=np.log(proteins), scVI=A, hto=COUNTS[:, :2])
    reading = read_objects(data, {}, "describe")
    assert_holds(reading.data, (COUNTS[:, :7], COUNTS[:, 7:], proteins), None)
    assert set(reading.left_out) == {"protein_clr", "scVI", "hto", "obs:donor"}


@pytest.mark.slow
def test_modalities_whose_barcodes_lost_their_suffix(annotated):
    parts = {"rna": annotated(A, LEFT), "adt": annotated(B, RIGHT)[SHUFFLE].copy()}
    parts["rna"].obs_names += "-1"
    assert_holds(read_objects(library("mudata").MuData(parts), {}, "cluster").data, labels=None)


@pytest.mark.parametrize(
    ("column", "kept"),
    [
        (pd.Categorical(["True", "False", "True"]), ["True", "False", "True"]),
        (pd.array([True, False, True], bool), ["True", "False", "True"]),
        (pd.array([True, None, False], "boolean"), ["True", "False"]),
        (pd.array([None, True, False], "boolean"), ["True", "False"]),
        (pd.array([None, 1, 2], "Int64"), [1, 2]),
        (pd.array([None, "a", "b"], "string"), ["a", "b"]),
        (pd.Categorical([None, 2, 3]), [2, 3]),
        (pd.Categorical([None] * 3), []),
        (pd.array([None] * 3, "boolean"), []),
        (pd.to_datetime(["2020-01-31", None, None]).array, ["2020-01-31 00:00:00"]),
    ],
)
def test_a_column_of_any_type_in_obs_is_set_aside(annotated, column, kept):
    data = annotated(A, LEFT, label=WORDS, fact=column.take(np.arange(N) % 3))
    reading = read_objects(data, {}, "score")
    assert_holds(reading.data, [A])
    assert reading.aside["fact"][:3].dropna().tolist() == kept


def test_true_and_false_in_a_sheet_of_facts(folder):
    facts = LABELS.assign(id=NAMES, treated=Y == 1)
    path = folder(a=LEFT.assign(id=NAMES), clinical=facts)
    assert_holds(load(path, labels="diet"), [A])
    assert load(path, labels="treated").class_names == ("False", "True")


@pytest.mark.slow
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_a_backed_object_does_not_lose_its_matrix(tmp_path, annotated, form):
    data = annotated(form(COUNTS), GENES, label=WORDS)
    data.var["feature_types"], data.obsm["other"] = TYPES, B
    data.raw = data
    data.write_h5ad(tmp_path / "a.h5ad")
    library("mudata").MuData({"cells": data}).write(tmp_path / "a.h5mu")
    backed = library("anndata").read_h5ad(tmp_path / "a.h5ad", backed="r")
    joint = library("mudata").read_h5mu(tmp_path / "a.h5mu", backed=True)
    views = [COUNTS[:, :7], COUNTS[:, 7:10], B]
    assert_holds(read_objects(backed, {}, "score").data, views)
    assert_holds(read_objects(backed, {"views": "raw"}, "score").data, [COUNTS])
    assert_holds(read_objects(joint, {}, "score").data, views[:2])
    assert backed.isbacked
    # Whether anndata can slice a sparse matrix on disk depends on the versions installed.
    try:
        part = read_objects(backed[5:], {}, "score").data
    except InputError as error:
        if form is np.array or "without backed=" not in str(error):
            raise
    else:
        assert_holds(part, [view[5:] for view in views], Y[5:])


def test_a_backed_file_without_a_main_matrix(tmp_path, annotated):
    data = annotated(A, LEFT, label=WORDS)
    data.X, data.obsm["other"] = None, B
    data.write_h5ad(tmp_path / "a.h5ad")
    backed = library("anndata").read_h5ad(tmp_path / "a.h5ad", backed="r")
    assert_holds(read_objects(backed, {}, "score").data, [B])


@pytest.mark.parametrize("name", ["", " ", "nan"])
@pytest.mark.parametrize("rows", [[0], [4, N - 1], range(N)])
@pytest.mark.filterwarnings("ignore:Observation names")
def test_a_cell_without_a_name_is_kept(annotated, name, rows):
    ids = [name if i in rows else known for i, known in enumerate(NAMES)]
    for obs, labels in (({}, None), ({"label": WORDS}, Y)):
        data = annotated(A, LEFT, **obs)
        data.obs_names = ids
        data.obsm["other"] = B
        found = read_objects(data, {}, "describe").data
        assert_holds(found, labels=labels)
        assert found.ids == [known.strip() for known in ids]


def test_a_cell_without_a_name_cannot_be_matched(annotated):
    parts = {"rna": annotated(A, LEFT), "adt": annotated(B, RIGHT)[SHUFFLE].copy()}
    parts["rna"].obs_names = [*NAMES[:4], "", *NAMES[5:]]
    with pytest.raises(InputError, match="has a gap at sample 5"):
        read_objects(parts, {}, "cluster")
