"""Saved readings, and formats that plugins add."""

import json
import tomllib

import numpy as np
import pytest

import mvbench
from mvbench.readers import read_files
from tests.readers import test_arrays, test_tables
from tests.readers.writing import LABELS, LEFT, RIGHT, A, B, Y, assert_holds, save_v5, text


def saved(bench, *sources):
    finished = bench.cli("describe", *sources, "--json", "--save", "kept/study.toml")
    assert finished.status == 0, finished.err
    return json.loads(finished.out)


def test_a_manifest_gives_the_same_data_and_can_be_edited(bench):
    for name, table in {"a": LEFT.assign(fold=Y[::-1]), "b+": RIGHT, "diet": LABELS}.items():
        bench.write(f"data/{name}.csv", text(table))
    found = saved(bench, "data")
    assert found["left_out"] == {"a.csv:fold": "numbers or splits the samples"}
    content = (manifest := bench.folder / "kept/study.toml").read_text()
    expected = {"files": ["../data"], "views": ["a.csv", "b+.csv"], "labels": "diet.csv:diet"}
    assert tomllib.loads(content) == expected
    assert mvbench.describe(manifest).content_hash == found["content_hash"]
    assert_holds(mvbench.load_dataset(f"{manifest}[views=a,labels=none]"), [A], None)
    manifest.write_text(content.replace('"a.csv",', "") + 'name = "mine"\n')
    assert_holds(mvbench.load_dataset(manifest), [B])
    assert mvbench.describe(manifest).name == "mine"
    for name, cause in [("kept/study.toml", "has changed"), ("data/a.csv", ".toml")]:
        assert cause in bench.cli("describe", "data", "--save", name).err


@pytest.mark.parametrize("layout", [*test_arrays.LAYOUTS, *test_tables.FOLDERS])
def test_every_layout_can_be_saved(bench, layout):
    if layout in test_arrays.LAYOUTS:
        path = save_v5(bench.folder / "a.mat", test_arrays.LAYOUTS[layout])
    else:
        for name, table in test_tables.FOLDERS[layout].items():
            path = bench.write(
                f"d/{name}.csv", table if isinstance(table, str) else text(table)
            ).parent
    reading = read_files([path], {}, "score")
    assert_holds(read_files([path], reading.options, "score").data)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("files = [", "TOML"),
        ('views = ["a"]', "names no data"),
        ('file = "a"', "'files'"),
        ("files = 1.5", "must be"),
        ('files = "gone.csv"', "no file"),
    ],
)
def test_a_bad_manifest(bench, content, cause):
    with pytest.raises(mvbench.InputError, match=cause):
        mvbench.load_dataset(bench.write("a.toml", content))


def test_a_plugin_adds_a_format(bench):
    bench.write(
        "formats.py",
        """
        import json, numpy, mvbench

        class Json(mvbench.Reader):
            name, suffixes = "json", (".json",)

            def read(self, path):
                return {k: numpy.array(v) for k, v in json.loads(path.read_text()).items()}

        @mvbench.hookimpl
        def mvbench_readers():
            return [Json]
        """,
    )
    bench.write("d/a.JSON", json.dumps({"X": A.T.tolist(), "gt": Y.tolist()}))
    np.save("d/b.npy", B)
    assert_holds(mvbench.load_dataset("d", plugins=["formats.py"]))
    assert "unknown type" in bench.cli("describe", "d/a.JSON").err
    assert "json" in bench.cli("list", "readers", "--plugin", "formats.py").out
