"""Listing, renaming and removing a folder's rows."""

import io
import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

from mvbench.store.folder import Store
from mvbench.store.records import now
from tests.support.stored_runs import store_runs


@pytest.fixture
def out(bench):
    """`x` has the versions x and x2, of which the later is shown on `a`."""
    folder = bench.folder / "out"
    store_runs(folder, "a", {"x": [1, 1], "y": [9]})
    store_runs(folder, "b", {"x": [2], "y": [8]})
    store = Store(folder)
    [first] = [r for r in store.records if (r.cell.dataset, r.cell.method) == ("a", "y")]
    setup, cell = replace(first.configuration, code="2x"), replace(first.cell, method="x")
    store.save(replace(first, cell=cell, edition="2", configuration=setup, selected=now()))
    return folder


def listed(bench):
    rows = json.loads(bench.cli("rows", "--out", "out", "--json").out)
    return [(x["row"], x["version"], x["datasets"], x["n_runs"], x["n_shown"]) for x in rows]


def accuracies(bench):
    table = bench.results().query("metric == 'accuracy' and protocol == 'blind' and seed == 0")
    return table.set_index(["method", "dataset"]).value.to_dict()


def test_rows_lists_each_version(bench, out):
    both = ["a", "b"]
    assert listed(bench) == [
        ("x", "x", both, 3, 1),
        ("x", "2x", ["a"], 1, 1),
        ("y", "y", both, 2, 2),
    ]
    assert bench.cli("rows", "--out", "out").out.splitlines()[3].split()[:3] == [
        "x",
        "2x",
        "unknown",
    ]


def test_a_version_can_be_kept_as_a_row_of_its_own(bench, out):
    assert "in 3 runs" in bench.cli("rename", "x", "=old", "--version", "x", "--out", "out").out
    found = accuracies(bench)
    assert {key: found[key] for key in found if key[0] != "y"} == {
        ("'=old", "a"): 0.99,
        ("'=old", "b"): 0.98,
        ("x", "a"): 0.91,
    }
    assert bench.cli("report", "--out", "out", "--strict").status == 0


@pytest.mark.slow
def test_removing_a_version_brings_back_the_one_before(bench, out):
    assert "Would remove 4" in bench.cli("remove", "x", "--out", "out", "--dry-run").out
    assert "Removed 1" in bench.cli("remove", "x", "--out", "out", "--version", "2").out
    assert accuracies(bench)["x", "a"] == 0.99
    bench.cli("remove", "y", "--out", "out", "-d", "b")
    bench.cli("remove", "x", "--out", "out")
    assert accuracies(bench) == {("y", "a"): 0.91}
    assert bench.cli("remove", "y", "--out", "out").status == 0
    assert listed(bench) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rename x y", "has a row y already"),
        ("rename xx z", "Did you mean 'x'?"),
        ("rename x \x1b", "cannot name a row"),
        ("remove x --version 7", "Choose from: 2x, x."),
        ("remove x --version=", "is not one version"),
        ("remove x --version 2x -d b", "dataset of x"),
        ("remove x --out nowhere", "holds no runs"),
    ],
)
def test_a_change_that_cannot_be_made_changes_nothing(bench, out, arguments, message):
    before = bench.record_files()
    command, *rest = arguments.split()
    finished = bench.cli(command, "--out", "out", *rest)
    assert (finished.status, bench.record_files()) == (2, before)
    assert message in finished.err


@pytest.mark.slow
def test_rows_of_format_1_are_renamed_and_packed_with_their_scores(bench):
    shutil.copytree(Path(__file__).parents[1] / "store" / "stored" / "format-1", "out")
    bench.cli("report", "--out", "out")
    before = bench.results()
    assert bench.cli("rename", "dcca[epochs=2]", "dcca-short", "--out", "out").status == 0
    assert "are in 2." in bench.cli("pack", "--out", "out").out
    bench.cli("rename", "dcca-short", "dcca[epochs=2]", "--out", "out")
    assert bench.results().equals(before)
    assert not list(bench.folder.glob("out/runs/*/*.json"))


@pytest.mark.parametrize(
    ("answer", "options", "left"), [("n", [], 3), ("", [], 3), ("y", [], 2), ("", ["--yes"], 2)]
)
def test_remove_asks_first_on_a_terminal(bench, out, monkeypatch, answer, options, left):
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO(answer))
    terminal.isatty = lambda: True
    finished = bench.cli("remove", "y", "--out", "out", *options)
    assert ("Delete 2 runs of y" in finished.err + finished.out) == (not options)
    assert (finished.status, len(listed(bench))) == (left - 2, left)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rename x z --version x", "remove x -d a -d b"])
def test_a_change_that_was_killed_is_finished_by_repeating_it(bench, out, command):
    def change(folder):
        return bench.cli(*command.split(), "--out", folder).status

    def dying(real):
        def step(path, *given, **named):
            done = real(path, *given, **named)
            if ".pack" in (path.suffix, *(Path(x).suffix for x in given)) and not next(lives):
                raise KeyboardInterrupt
            return done

        return step

    assert change(shutil.copytree(out, "whole")) == 0
    for n_steps in count():
        folder, lives = shutil.copytree(out, f"killed{n_steps}"), count(n_steps, -1)
        with mock.patch.multiple(Path, replace=dying(Path.replace), unlink=dying(Path.unlink)):
            if change(folder) == 0:
                break
        assert change(folder) == 0
        assert bench.results(folder).equals(bench.results("whole"))
        assert len(bench.all_records(folder)) == len(bench.all_records("whole"))
        assert change(folder) == 2
    assert n_steps > 2
