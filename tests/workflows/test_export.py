"""A dataset as a file for other software."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from scipy import sparse

import mvbench
from mvbench.numerics.scaling import dense

RNG = np.random.RandomState(0)
WHOLE = [RNG.normal(size=(30, 4)) * 1e-7, sparse.random(30, 9, 0.5, "csr", random_state=0)]
LABELS = RNG.permutation(30) % 3
PRESENT = np.arange(30)[:, None] % 7 != [1, 99]
FILES = ["x.mat", "x.npz", "x.csv", "x"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("labels", [False, True])
def test_mvbench_reads_back_what_it_wrote(tmp_path, name, labels):
    data = mvbench.MultiViewData(WHOLE, LABELS, present=PRESENT)
    back = mvbench.load_dataset(
        mvbench.export(data, tmp_path / name, labels=labels, order="dataset")
    )
    assert [dense(x).tolist() for x in back.views] == [dense(x).tolist() for x in data.views]
    assert np.array_equal(back.present, PRESENT)
    assert np.array_equal(back.labels, LABELS) if labels else back.labels is None
    assert {file.name for file in tmp_path.iterdir()} == {name, ".mvbench"}


@pytest.mark.parametrize("name", FILES)
def test_samples_without_a_class_and_a_graph_survive_the_shuffle(tmp_path, name):
    rows, labels = np.arange(30.0), np.where(np.arange(30) < 3, -1, LABELS)
    views, kinds = (
        [rows[:, None] + [0.5, 0.25], np.add.outer(rows, rows) / 64],
        ["features", "kernel"],
    )
    data = mvbench.MultiViewData(views, labels, class_names=["a", "b", "c"], kinds=kinds)
    back = mvbench.load_dataset(mvbench.export(data, tmp_path / name, labels=True))
    order = back.views[0][:, 0].astype(int)
    assert np.array_equal(back.views[1], np.add.outer(order, order) / 64)
    assert np.array_equal(back.labels, labels[order])


@pytest.mark.parametrize("name", ["x.mat", "x.npz"])
def test_it_reads_back_views_whose_shapes_and_values_leave_doubt(tmp_path, name):
    views = [np.column_stack([RNG.normal(size=(30, 39)), LABELS]), RNG.normal(size=(30, 40))]
    file = mvbench.export(mvbench.MultiViewData(views), tmp_path / name, order="dataset")
    back = mvbench.load_dataset(file)
    assert (np.array_equal(back.views, views), back.labels) == (True, None)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("x.mat", "x.mat", "one of the inputs"),
        ("x.mat", "link.mat", "one of the inputs"),
        ("x", "x/view_0.csv", "one of the inputs"),
        ("x", "x/more.csv", "the dataset's own folder"),
        ("x", "x", "one of the inputs"),
        ("x.mat", "y", "a folder already"),
        ("x", "x.xlsx", "unknown type"),
        ("x", "x.mat/below.npz", "no folder to write in"),
    ],
)
def test_no_input_is_overwritten_even_by_force(bench, source, target, message):
    def contents():
        return {file: file.read_bytes() for file in bench.folder.rglob("*") if file.is_file()}

    for name in ("x", "x.mat"):
        mvbench.export(mvbench.MultiViewData(WHOLE, LABELS), name, labels=True)
    bench.write("y/labels.csv", "1")
    os.link("x.mat", "link.mat")
    before, finished = contents(), bench.cli("export", source, "-o", target, "--force")
    assert (message in finished.err, len(finished.err.splitlines())) == (True, 1)
    assert contents() == before


def test_another_file_is_replaced_only_on_request(bench):
    bench.plugin()
    file, command = (
        bench.write("x.npz", "mine"),
        ("export", "tiny", "--plugin", "mine.py", "-ox.npz"),
    )
    assert (bench.cli(*command).status, file.read_text()) == (2, "mine")
    assert "30 samples with 4 + 3 features, without labels" in bench.cli(*command, "--force").out
    assert list(np.load(file)) == ["view_0", "view_1"]


def test_a_second_export_to_a_folder_leaves_no_table_of_the_first(bench):
    mvbench.export(mvbench.MultiViewData(WHOLE, LABELS), "x", labels=True)
    bench.write("x/found.txt", "mine")
    mvbench.export(mvbench.MultiViewData(WHOLE[:1]), "x")
    assert sorted(os.listdir("x")) == ["found.txt", "view_0.csv"]  # noqa: PTH208


def test_the_rows_are_shuffled_alike_in_every_view_and_release(bench):
    rows = np.arange(12)
    data = mvbench.MultiViewData([rows[:, None], -rows[:, None]], rows // 6)
    with np.load(mvbench.export(data, "x.npz", labels=True)) as stored:
        order = stored["view_0"][:, 0]
        assert order.tolist() == [4, 10, 3, 11, 1, 0, 5, 7, 8, 9, 6, 2]
        assert np.array_equal([-stored["view_1"][:, 0], stored["labels"]], [order, order // 6])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("x.mat", ["octave", "--eval", "load x.mat; printf('%.17g ', [X{1} full(X{2}) Y-1]')"]),
        ("x.csv", ["Rscript", "-e", "cat(sprintf('%.17g', t(read.csv('x.csv'))))"]),
        (
            "x",
            [
                "Rscript",
                "-e",
                "x <- lapply(dir('x', full.names=TRUE)[c(2, 3, 1)], read.csv, header=FALSE)",
                "-e",
                "cat(sprintf('%.17g', t(do.call(cbind, x))))",
            ],
        ),
    ],
)
def test_octave_and_r_read_the_same_numbers(bench, name, command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    data = mvbench.MultiViewData(WHOLE, LABELS, present=PRESENT)
    mvbench.export(data, name, labels=True, order="dataset")
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    first = np.where(PRESENT[:, :1], WHOLE[0], np.nan)
    expected = np.column_stack([first, WHOLE[1].toarray(), LABELS])
    np.testing.assert_allclose(np.array(printed.split(), float), expected.ravel(), rtol=1e-15)
