"""A command replaces or deletes only what it wrote."""

import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvbench import InputError
from mvbench.store import outputs
from mvbench.store.outputs import RECEIPTS, Output, OutputFile


def write(path, text, command="table", **options):
    OutputFile.at(path, command, **options).write(text)


def visible(folder):
    files = (x for x in folder.rglob("*") if x.is_file() and x.parent.name != RECEIPTS)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_command_replaces_its_own_file_after_a_move_and_a_clone_too(tmp_path):
    write(tmp_path / "a" / "t.tex", "one\n")
    (tmp_path / "a").rename(tmp_path / "b")
    write(tmp_path / "b" / "t.tex", "two\n")
    clone = shutil.copytree(tmp_path / "b", tmp_path / "c", copy_function=shutil.copy)
    for file in clone.rglob("*.*"):
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    write(clone / "t.tex", "three\n")
    assert visible(tmp_path) == {"b/t.tex": "two\n", "c/t.tex": "three\n"}
    assert len(list((clone / RECEIPTS).iterdir())) == 1


def test_an_edited_file_and_another_commands_are_replaced_only_by_force(tmp_path):
    write(file := tmp_path / "t.csv", "one")
    with pytest.raises(InputError, match="is not mvbench's"):
        write(file, "two", "cluster")
    file.write_text("edited")
    with pytest.raises(InputError, match="has changed since"):
        OutputFile.at(file, "table").check()
    assert file.read_text() == "edited"
    write(file, "two", force=True)
    write(file, "three")
    assert file.read_text() == "three"


@pytest.mark.parametrize("there", ["", "new"])
def test_where_nothing_would_be_lost_nothing_is_refused(tmp_path, there):
    (file := tmp_path / "t.tex").write_text(there)
    write(file, "new")
    assert file.read_text() == "new"


def test_a_link_that_is_named_stays_and_stands_for_its_file(tmp_path):
    (link := tmp_path / "link.tex").symlink_to(file := tmp_path / "paper" / "t.tex")
    write(link, "one")
    write(link, lambda draft: draft.write_text("two"))
    assert (link.is_symlink(), file.read_text()) == (True, "two")
    file.write_text("edited")
    with pytest.raises(InputError, match="has changed since"):
        write(link, "three")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data.csv", "one of the inputs"),
        ("link.csv", "one of the inputs"),
        ("folder", "is a folder"),
        ("pipe", "no ordinary file"),
        ("data.csv/below.csv", "no folder to write in"),
    ],
)
def test_what_not_even_force_replaces(tmp_path, name, message):
    write(data := tmp_path / "data.csv", "data")
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    file = OutputFile.at(tmp_path / name, "table", force=True, inputs=[data])
    for attempt in (file.check, lambda: file.write("new")):
        with pytest.raises(InputError, match=message):
            attempt()
    assert data.read_text() == "data"


@pytest.mark.parametrize("content", ["two", lambda draft: draft.write_text("two")])
def test_a_private_file_stays_private(tmp_path, content):
    write(file := tmp_path / "t.csv", "one")
    file.chmod(0o600)
    write(file, content)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("two", 0o600)


def test_a_check_is_not_misled_by_a_command_that_writes_meanwhile(tmp_path):
    output = Output(tmp_path, "report")
    output.write({"a": "one"})
    earlier = output._listed(())
    output.write({"a": "two"})
    with mock.patch.object(Output, "_listed", side_effect=[earlier, output._listed(())]):
        output.check("a")


def test_two_folders_that_are_merged_know_the_files_of_both(tmp_path):
    for name in "ab":
        Output(tmp_path / name, "report").write({"index": name, name: name})
    shutil.copytree(tmp_path / "a", tmp_path / "b", dirs_exist_ok=True)
    Output(tmp_path / "b", "report").write({"index": "both", "b": "new"})
    assert visible(tmp_path / "b") == {"index": "both", "b": "new"}


@pytest.mark.parametrize("steps", range(4))
def test_a_write_that_was_killed_can_be_repeated(tmp_path, steps):
    for name in "abc":
        (tmp_path / name).write_text("of an earlier release")
    output, real = Output(tmp_path, "report", inherited=lambda _: "abc"), outputs._put
    fates = iter([real] * steps + [mock.Mock(side_effect=KeyboardInterrupt)])
    killing = mock.patch.object(outputs, "_put", lambda *given: next(fates)(*given))
    with killing, pytest.raises(KeyboardInterrupt):
        output.write({"a": "1", "b": "1"})
    output.write({"a": "2", "b": "2"})
    assert visible(tmp_path) == {"a": "2", "b": "2"}


NAMES = st.sampled_from(["a", "b", "sub/c"])


@given(st.lists(st.one_of(NAMES, st.sets(NAMES)), max_size=8))
def test_no_order_of_edits_and_writes_loses_an_edit(tmp_path_factory, steps):
    """A name is the user's edit, and a set of names is a write."""
    folder, theirs, ours = tmp_path_factory.mktemp("out"), {}, {}
    for number, step in enumerate(steps):
        if isinstance(step, str):
            Path(folder, step).parent.mkdir(exist_ok=True)
            Path(folder, step).write_text(theirs.setdefault(step, "mine"))
        elif step & theirs.keys():
            with pytest.raises(InputError):
                Output(folder, "report").write(dict.fromkeys(step, str(number)))
        else:
            Output(folder, "report").write(ours := dict.fromkeys(step, str(number)))
        assert visible(folder) == ours | theirs
