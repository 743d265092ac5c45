"""Kinds of file that were once misread without a word, or refused although they are ordinary."""

import gzip
import warnings

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics.pairwise import rbf_kernel

from mvbench import InputError
from mvbench.readers import read_files, read_objects
from tests.readers.writing import (
    LEFT,
    NAMES,
    RIGHT,
    SHUFFLE,
    WIDE,
    WORDS,
    A,
    B,
    N,
    Y,
    assert_holds,
    library,
    load,
    refusal,
    save_v5,
    text,
)

RNG = np.random.default_rng(8)
COUNTS = RNG.poisson(2, size=(N, 11))
GENES = [f"G{i}" for i in range(11)]
CODES = np.array(["1.1", "1.10", "2.1"])[Y]
AMOUNTS = np.exp(RNG.normal(9, 2, 40) + RNG.normal(0, 0.5, (90, 1)) + RNG.normal(0, 0.5, (90, 40)))
LEFT_BY_ID, RIGHT_BY_ID = (x.set_axis(NAMES).rename_axis("id").reset_index() for x in (LEFT, RIGHT))


def cells(values, names=NAMES, **obs):
    return library("anndata").AnnData(values, pd.DataFrame(obs, names), pd.DataFrame(index=GENES))


@pytest.fixture(autouse=True)
def _plain_strings():
    """With pandas 3, some versions of anndata write its new strings only on request."""
    with pd.option_context("future.infer_string", False), warnings.catch_warnings(action="ignore"):
        yield


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("rna", AMOUNTS.round(), "rna"),
        ("tpm", AMOUNTS / 1e3, "rna"),
        ("rna", np.log2(AMOUNTS + 1), "features"),
        ("rna", np.log(AMOUNTS) - 9, "features"),
        ("adt", (AMOUNTS / 100).round(), "protein"),
        ("protein", (AMOUNTS * 100).round(), "abundances"),
        ("atac", (AMOUNTS > 1e5) * 1, "peaks"),
        ("a", AMOUNTS, "abundances"),
        ("a", AMOUNTS[:, :12], "abundances"),
        ("a", load_breast_cancer().data[:, 10:20], "features"),
        ("a", AMOUNTS / AMOUNTS.max(), "abundances"),
        ("a", AMOUNTS * (RNG.random(AMOUNTS.shape) > 0.6), "abundances"),
        ("a", AMOUNTS / AMOUNTS.sum(axis=1, keepdims=True), "abundances"),
        ("a", np.log2(AMOUNTS + 1) * (RNG.random(AMOUNTS.shape) > 0.6), "features"),
        ("a", load_breast_cancer().data, "features"),
        ("a", load_digits().data, "features"),
    ],
)
def test_a_kind_is_guessed_from_names_and_values(name, values, kind):
    gapped = values.astype(float)
    gapped[3, 5] = np.nan
    for table in (values, gapped):
        options = {"labels": "none", "id": "none", "samples": "rows"}
        assert read_objects({name: table}, options, "describe").data.kinds == (kind,)


def test_kinds_can_be_stated(tmp_path):
    path = save_v5(tmp_path / "a.mat", {"X1": COUNTS, "X2": np.eye(N)[SHUFFLE], "Y": Y})
    assert load(path, kinds="words+graph").kinds == ("words", "graph")
    assert load(path, kinds="RNA+auto").kinds == ("rna", "words")
    assert load(path, kinds="features").kinds == ("features", "features")
    assert "X1, X2" in refusal(path, kinds="rna+rna+rna")
    assert "is no kernel" in refusal(path, kinds="kernel")
    assert "negative" in refusal(save_v5(path, {"X": A, "Y": Y}), kinds="rna")


@pytest.mark.parametrize(("headings", "kinds"), [(NAMES, "auto"), (None, "auto+kernel")])
def test_the_columns_of_a_table_of_links_follow_its_matched_rows(folder, headings, kinds):
    kernel = rbf_kernel(A).round(6)
    links = pd.DataFrame(kernel, NAMES, headings or [f"c{i}" for i in range(N)])
    links = links.iloc[SHUFFLE, SHUFFLE].rename_axis("id").reset_index()
    data = load(folder(a=LEFT_BY_ID, b=links), need_labels=False, kinds=kinds)
    assert_holds(data, (A, kernel), None)
    assert data.kinds == ("features", "kernel")


def test_the_text_of_a_named_view_is_coded(folder):
    grade, site = np.array(["high", "low"])[Y % 2], np.array(["x", "y"])[SHUFFLE % 2]
    facts = {"id": NAMES, "mm": A[:, 0], "grade": grade, "shape": WORDS[SHUFFLE], "site": site}
    path = folder(a=RIGHT_BY_ID, clinical=pd.DataFrame(facts).assign(label=WORDS))
    assert_holds(load(path), (B,))
    reading = read_files([path], {"views": "a+clinical"}, "score")
    coded = np.column_stack([A[:, 0], np.eye(2)[Y % 2], np.eye(3)[Y[SHUFFLE]]])
    assert_holds(reading.data, (B, coded))
    assert reading.features[1][:3] == ["mm", "grade=high", "grade=low"]
    assert (reading.data.kinds[1], list(reading.aside)) == ("categories", ["site", "label"])


def test_a_table_of_answers_is_a_view_unless_it_is_like_a_sheet_of_facts():
    answers = pd.DataFrame(np.array(["y", "n"])[COUNTS[:, :4] % 2], columns=list("abcd"))
    assert read_objects([LEFT, answers], {}, "cluster").data.kinds == ("features", "categories")
    facts = answers.rename(columns={"a": "sex"})
    assert read_objects([LEFT, facts], {}, "cluster").data.kinds == ("features",)


def test_a_lone_table_of_answers_is_a_view(folder):
    votes = pd.DataFrame(np.array(["y", "n"])[COUNTS % 2], columns=GENES).assign(party=WORDS)
    assert_holds(load(folder(a=votes), labels="party"), (np.eye(2)[1 - COUNTS % 2].reshape(N, -1),))


@pytest.mark.parametrize("form", ["csv", "file", "turned", "parquet", "xlsx", "npz", "obs"])
def test_classes_that_are_one_number_stay_apart(tmp_path, folder, form):
    table, path = WIDE.assign(cell_type=CODES), tmp_path / f"a.{form}"
    if form == "csv":
        folder(a=table)
    elif form == "file":
        path = folder(a=LEFT, types=table[["cell_type"]].set_axis(["code"], axis=1))
    elif form == "turned":
        turned = RIGHT.set_axis(NAMES).assign(label=CODES).T.rename_axis("gene")
        path = folder(a=text(turned, index=True))
    elif form == "npz":
        np.savez(path, X=A, y=CODES)
    elif form != "obs":
        library("pyarrow")
        table.to_parquet(path) if form == "parquet" else table.to_excel(path, index=False)
    if form == "obs":
        data = read_objects(cells(COUNTS, cell_type=pd.Categorical(CODES)), {}, "score").data
    else:
        data = load(path)
    assert np.array(data.class_names)[data.labels].tolist() == CODES.tolist()


def test_a_whole_number_is_one_class_with_or_without_its_point(folder):
    spelt = [f"{y}.0" if i % 2 else str(y) for i, y in enumerate(Y)]
    assert_holds(load(folder(a=WIDE.assign(label=spelt))))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("copy", [Y, 0.5 - Y / 7, np.eye(3)[Y]], ids=["same", "recoded", "one-hot"])
def test_a_copy_of_the_labels_is_no_feature_wherever_it_stands(tmp_path, form, copy):
    leaky = form(np.column_stack([B[:, :3], copy, B[:, 3:]]))
    data = load(path := save_v5(tmp_path / "a.mat", {"X1": A, "X2": leaky, "Y": Y}))
    assert_holds(data)
    assert "X2:4" in data.notes[-1]
    assert load(path, features="X2:4").view_dims == (4, 8)


def test_a_copy_of_the_labels_among_genes_is_no_feature():
    data = cells(np.insert(COUNTS[:, :10], 4, Y, axis=1), label=WORDS)
    reading = read_objects(data, {}, "score")
    assert_holds(reading.data, (COUNTS[:, :10],))
    assert reading.left_out == {"X:G4": "repeats the labels"}


@pytest.mark.parametrize(
    ("matrix", "features", "kind"),
    [
        ("matrix.mtx", "peaks.bed", "peaks"),
        ("MATRIX.MTX", "Genes.TSV", "rna"),
        ("counts.MTX.GZ", "features.txt", "rna"),
        ("matrix.mtx", "", "features"),
    ],
)
@pytest.mark.parametrize("turned", [False, True])
def test_the_barcodes_beside_a_matrix_are_its_samples(tmp_path, matrix, features, kind, turned):
    with (gzip.open if matrix.endswith("GZ") else open)(tmp_path / matrix, "wb") as file:
        io.mmwrite(file, sparse.coo_matrix(COUNTS.T if turned else COUNTS))
    (tmp_path / "barcodes.tsv").write_text("\n".join(NAMES))
    if features:
        lines = [f"chr1\t{i}000\t{i}500" for i in range(11)] if kind == "peaks" else GENES
        (tmp_path / features).write_text("\n".join(lines))
    for path in (tmp_path, tmp_path / matrix):
        assert_holds(data := load(path, need_labels=False), (COUNTS,), None)
        assert (data.ids, data.kinds, len(data.notes)) == (NAMES, (kind,), 1)


@pytest.mark.parametrize(
    "lists", [("cells.tsv", "gene_names.txt"), ("barcodes.csv", "features.csv")]
)
def test_lists_of_one_column_name_a_matrix_axes(tmp_path, lists):
    io.mmwrite(tmp_path / "matrix.mtx", sparse.coo_matrix(COUNTS.T))
    for name, lines in zip(lists, (NAMES, GENES), strict=True):
        (tmp_path / name).write_text("\n".join(lines))
    for path in (tmp_path, tmp_path / "matrix.mtx"):
        assert_holds(load(path, need_labels=False), (COUNTS,), None)


def test_a_table_about_the_cells_is_no_list_of_them(tmp_path):
    io.mmwrite(tmp_path / "matrix.mtx", sparse.coo_matrix(COUNTS))
    pd.DataFrame({"id": NAMES, "label": Y}).to_csv(tmp_path / "cells.csv", index=False)
    assert_holds(load(tmp_path), (COUNTS,))


@pytest.mark.parametrize("name", ["plate", "Run", "lane"])
def test_numbered_batches_are_set_aside(name):
    reading = read_objects(LEFT.assign(**{name: Y + 1}), {}, "cluster")
    assert_holds(reading.data, (A,), None)
    assert reading.aside[name].tolist() == (Y + 1).tolist()


@pytest.mark.parametrize("version", [2, 3])
def test_cell_rangers_hdf5(tmp_path, version):
    matrix = sparse.csc_matrix(COUNTS.T)
    with h5py.File(tmp_path / "filtered.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "GRCh38")
        group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
        group.update(shape=matrix.shape, barcodes=np.array(NAMES, "S"))
        group["features/name" if version == 3 else "gene_names"] = np.array(GENES, "S")
        if version == 3:
            group["features/feature_type"] = [b"Gene Expression"] * 7 + [b"Antibody Capture"] * 4
    with h5py.File(tmp_path / "plain.h5", "w") as file:
        file.update(X1=A, X2=B, Y=WORDS.astype("S"))
    views = np.hsplit(COUNTS, [7]) if version == 3 else [COUNTS]
    for path in (tmp_path, tmp_path / "filtered.h5"):
        assert_holds(data := load(path, need_labels=False), views, None)
        assert (data.ids, data.kinds) == (NAMES, ("rna", "protein")[: len(views)])
    assert_holds(load(tmp_path / "plain.h5"))


@pytest.mark.parametrize("joint", [False, True])
def test_a_zarr_store(tmp_path, joint):
    library("zarr")
    data = cells(sparse.csr_matrix(COUNTS), label=WORDS)
    (library("mudata").MuData({"rna": data}) if joint else data).write_zarr(tmp_path / "a.zarr")
    assert_holds(load(tmp_path / "a.zarr"), (COUNTS,))
    assert_holds(load((tmp_path / "a.zarr").rename(tmp_path / "store")), (COUNTS,))


@pytest.mark.parametrize("names", [NAMES[15:], NAMES[:15]], ids=["other names", "the same names"])
def test_a_mudata_of_runs_is_one_view(tmp_path, names):
    parts = {
        "one": cells(COUNTS[:15], NAMES[:15], label=WORDS[:15]),
        "two": cells(COUNTS[15:], names, label=WORDS[15:])[:, ::-1].copy(),
    }
    runs = library("mudata").MuData(parts, axis=1)
    runs.write_zarr(path := tmp_path / "runs.zarr")
    for reading in (read_objects(runs, {}, "score"), read_files([path], {}, "score")):
        assert_holds(reading.data, (COUNTS,))
        assert reading.aside["batch"].tolist() == ["one"] * 15 + ["two"] * 15


def test_views_with_no_sample_in_common_are_refused(folder):
    labels = pd.DataFrame({"id": NAMES, "label": WORDS})
    assert "in common" in refusal(folder(a=LEFT_BY_ID[:15], b=RIGHT_BY_ID[15:], labels=labels))


def test_repeated_barcodes_stay_other_cells(tmp_path):
    names = [*NAMES[:-2], *NAMES[:2]]
    parts = {"rna": cells(COUNTS, names, label=WORDS), "prot": cells(COUNTS * 2, names)}
    library("mudata").MuData(parts).write(path := tmp_path / "a.h5mu")
    with warnings.catch_warnings(action="error"):
        assert_holds(data := load(path), (COUNTS, COUNTS * 2))
    assert data.ids == names


@pytest.mark.parametrize("row", [0, 7, N - 1])
@pytest.mark.parametrize("gap", [None, []])
def test_a_null_vector_is_a_missing_view(tmp_path, row, gap):
    library("pyarrow")
    has = np.arange(N) != row
    vectors = [x.tolist() if kept else gap for x, kept in zip(A, has, strict=True)]
    frame = pd.DataFrame({"audio": vectors, "text": B.tolist(), "label": WORDS})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for data in (load(path), read_objects(frame, {}, "score").data):
        assert_holds(data, (A * has[:, None], B))
        np.testing.assert_array_equal(data.present[:, 0], has)
    with pytest.raises(InputError, match="text have 3 to 7 numbers"):
        read_objects(frame.assign(text=[B[0, :3], *B[1:]]), {}, "score")


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize(("count", "labelled"), [(7, True), (12, False), (N, True), (40, True)])
def test_a_stack_of_kernels_is_a_view_for_each(tmp_path, axis, count, labelled):
    kernels = [rbf_kernel(A, gamma=1 / (i + 1)) for i in range(count)]
    path = save_v5(
        tmp_path / "a.mat", {"K": np.stack(kernels, axis), **({"Y": Y} if labelled else {})}
    )
    assert_holds(data := load(path, need_labels=False), kernels, Y if labelled else None)
    assert set(data.kinds) == {"kernel"}


def test_some_samples_may_lack_a_label(tmp_path, folder):
    known = np.arange(N) % 7 > 0
    arrays = save_v5(tmp_path / "a.mat", {"X1": A, "X2": B, "Y": np.where(known, Y - 1, np.nan)})
    table = folder(b=WIDE.assign(label=np.where(known, WORDS, ""))) / "b.csv"
    for data in (load(arrays), load(table)):
        assert_holds(data, labels=np.where(known, Y, -1))
        assert (data.n_classes, "not scored: 5 samples" in data.notes[-1]) == (3, True)
        rows = np.flatnonzero(data.labels != 0)
        np.testing.assert_array_equal(data.take(rows).labels, np.where(known, Y - 1, -1)[rows])


@pytest.mark.parametrize(
    ("first", "second"),
    [("{}-01", "{}-01"), ("{}-01A-11R", "{}-01B-21D"), ("{}_rna.bam", "{}"), ("rna_{}", "{}")],
)
def test_ids_that_differ_by_a_suffix_or_a_prefix_are_matched(folder, first, second):
    ids = [first.format(name) for name in NAMES]
    path = folder(
        a=LEFT_BY_ID.assign(id=ids),
        b=RIGHT_BY_ID.assign(id=[*map(second.format, NAMES)])[::-1],
        clinical=pd.DataFrame({"patient": NAMES, "subtype": WORDS}).iloc[SHUFFLE],
    )
    assert_holds(data := load(path))
    assert data.ids == ids


def test_two_samples_of_one_patient_are_not_matched(folder):
    ids = [f"{name}-01" for name in NAMES[:-1]] + [f"{NAMES[0]}-11"]
    message = refusal(folder(a=LEFT_BY_ID.assign(id=ids), b=RIGHT_BY_ID))
    assert "suffix" in message
    assert ids[-1] in message


@pytest.mark.parametrize(
    "tallies",
    [["__no_feature", "__ambiguous"], ["N_unmapped", "N_noFeature"], ["Unassigned_Ambiguity"]],
)
@pytest.mark.parametrize("turned", [False, True])
def test_an_aligners_tallies_are_no_features(folder, tallies, turned):
    table = pd.DataFrame(COUNTS, NAMES, GENES).assign(**dict.fromkeys(tallies, 900 + SHUFFLE % 7))
    table = table.T.rename_axis("gene") if turned else table.rename_axis("sample")
    assert_holds(load(folder(a=text(table, index=True)), need_labels=False), (COUNTS,), None)


def test_an_id_that_was_kept_from_being_a_formula_is_read_back(folder):
    ids = ["-1A", "=B", "'C", *NAMES[3:]]
    written = pd.DataFrame({"id": ["'-1A", "'=B", *ids[2:]], "label": WORDS})
    assert_holds(data := load(folder(a=LEFT_BY_ID.assign(id=ids), labels=written[::-1])), (A,))
    assert data.ids == ids


def test_a_column_that_names_batches_is_not_taken_for_the_labels(folder):
    reading = read_files([folder(a=LEFT.assign(plate=WORDS))], {}, "cluster")
    assert (reading.data.labels, list(reading.aside)) == (None, ["plate"])


@pytest.mark.parametrize(("summary", "name"), [("sum", "All"), ("sum", ""), ("mean", "")])
def test_a_summary_is_known_by_its_numbers(folder, summary, name):
    foot = pd.DataFrame([{"id": name, **LEFT.agg(summary).round(2)}])
    assert f"is the {summary}" in refusal(folder(a=pd.concat([LEFT_BY_ID, foot])))


def test_a_column_of_totals_is_no_sample(folder):
    table = pd.DataFrame(COUNTS.T, GENES, NAMES).assign(Total=COUNTS.sum(axis=0))
    path = folder(a=text(table.rename_axis("gene"), index=True))
    assert_holds(load(path, need_labels=False), (COUNTS,), None)


def test_tables_are_turned_by_ids_that_differ_by_a_suffix(folder):
    def turned(values, prefix, suffix):
        table = pd.DataFrame(values, [name + suffix for name in NAMES]).add_prefix(prefix)
        return text(table.T, index=True)

    clinical = pd.DataFrame({"patient": NAMES, "subtype": WORDS})[::-1]
    path = folder(a=turned(A, "g", "-01A-11R"), b=turned(B, "p", ".01A.21D"), clinical=clinical)
    assert_holds(load(path))


@pytest.mark.parametrize("classes", [["1", "1.0", "2"], ["1.1", "1.10", "2"], ["a", "b", None]])
def test_the_categories_of_an_annotation_are_its_classes(classes):
    data = cells(COUNTS, annotation=pd.Categorical(np.array(classes)[Y]))
    expected = Y if all(classes) else np.where(Y == 2, -1, Y)
    assert_holds(read_objects(data, {}, "score").data, (COUNTS,), expected)


def test_an_empty_cell_in_a_file_of_labels_is_a_sample(folder):
    known = np.arange(N) % 7 != 3
    path = folder(a=LEFT, labels=pd.DataFrame({"label": np.where(known, WORDS, "")}))
    assert_holds(load(path), (A,), np.where(known, Y, -1))


def test_families_of_genes_are_no_views(folder):
    names = [f"{family}X{i}" for family in "ABCDEFGHIJ" for i in (1, 2)] + list("KLMNOP")
    counts = RNG.poisson(2, (N, 26))
    assert_holds(load(folder(a=pd.DataFrame(counts, columns=names).assign(label=WORDS))), (counts,))


def test_a_stack_of_directed_graphs_is_a_view_for_each(tmp_path):
    links, labels = RNG.random((8, 40, 40)) < 0.05, np.arange(40) % 2
    path = save_v5(tmp_path / "a.mat", {"G": np.moveaxis(links * 1.0, 0, 2), "Y": labels})
    assert "samples=rows" in refusal(path)
    assert_holds(load(path, samples="rows", kinds="graph"), links, labels)
