"""Format 2: what survives a pack, and what merging, copying and killing do to a folder."""

import lzma
import shutil
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mvbench.store import packs, reading
from mvbench.store.editing import rewrite
from mvbench.store.folder import Store
from mvbench.store.records import Cell, Configuration, Outcome, RunRecord
from tests.support.stored_runs import store_runs

SETUP = Configuration(data="", code="c", params={}, device="cpu", precision="", threads=1)
numbers = st.integers(-1, 300) | st.integers(-(2**63), 2**63 - 1)


def run(seed=0, **outcome):
    cell = Cell(profile="full", dataset="d", method="m")
    outcome = {"status": "ok", "labels": np.array([seed, 0])} | outcome
    return RunRecord(
        cell=cell, seed=seed, edition="e", configuration=SETUP, outcome=Outcome(**outcome)
    )


def seeds(out):
    return sorted(record.seed for record in Store(out).records)


@given(
    st.lists(arrays(np.int64, 30, elements=numbers), min_size=1, max_size=4),
    arrays(np.float32, (30, 2)),
    st.text(),
)
def test_a_run_comes_back_as_it_went_in(tmp_path_factory, labels, embedding, text):
    candidates = {f"{text}\n{i}": x for i, x in enumerate(labels[1:])}
    record = run(labels=labels[0], candidates=candidates, embeddings=[embedding], stderr=text)
    [file] = packs.write_packs(tmp_path_factory.mktemp("runs"), [record])
    [back] = packs.read_pack(file)
    assert [x.tolist() for x in back.outcome.predictions] == [x.tolist() for x in labels]
    np.testing.assert_array_equal(back.outcome.embeddings[0], embedding)
    assert (back.key, back.selected, back.outcome.stderr) == (record.key, record.selected, text)
    assert list(back.outcome.candidates) == list(candidates)


def test_many_commands_leave_few_files(tmp_path):
    for seed in range(40):
        store = Store(tmp_path)
        store.save(run(seed))
        store.compact()
    for seed in range(40, 200):
        store.save(run(seed))
    assert len(list(tmp_path.glob("runs/d/*"))) < 64
    store.compact()
    assert len(list(tmp_path.glob("runs/d/*"))) <= 4
    assert seeds(tmp_path) == list(range(200))


def test_a_kill_at_any_step_of_a_merge_loses_nothing(tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    for seed in range(4):
        Store(tmp_path).save(run(seed))
    unlink, removed = Path.unlink, []

    def one_then_die(file, **options):
        if file.suffix == ".pack" and removed:
            raise Killed
        unlink(file, **options)
        removed.extend([file] * (file.suffix == ".pack"))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", one_then_die)
        with pytest.raises(Killed):
            Store(tmp_path).compact()
    assert (len(removed), seeds(tmp_path)) == (1, [0, 1, 2, 3])
    Store(tmp_path).compact()
    assert (len(list(tmp_path.glob("runs/d/*"))), seeds(tmp_path)) == (1, [0, 1, 2, 3])


def test_a_reader_misses_nothing_while_another_command_merges(tmp_path, monkeypatch):
    writer = Store(tmp_path)
    for seed in range(4):
        writer.save(run(seed))

    def merged_first(file):
        writer.compact()
        return packs.read_pack(file)

    monkeypatch.setattr(reading, "read_pack", merged_first)
    reader = Store(tmp_path)
    assert (sorted(r.seed for r in reader.records), reader.n_left_out) == ([0, 1, 2, 3], 0)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.booleans()), min_size=1, max_size=8))
@pytest.mark.slow
def test_copying_folders_together_keeps_the_last_labels_of_every_run(tmp_path_factory, steps):
    out = tmp_path_factory.mktemp("out")
    expected = {}
    for number, (there, seed, ok) in enumerate(steps):
        store = Store(out / str(there))
        store.save(run(seed, fit_seconds=number) if ok else run(seed, status="failed", labels=None))
        store.compact()
        expected[seed] = number if ok else expected.get(seed)
    for source in list(out.glob("*/runs")) * 2:
        shutil.copytree(source, out / "runs", dirs_exist_ok=True)
    for _ in range(2):
        assert {r.seed: r.outcome.fit_seconds for r in Store(out).records} == expected
        rewrite(out, copy)


def test_files_that_are_newer_or_not_ours_are_left_as_they_are(tmp_path, caplog):
    store_runs(tmp_path, "d", {"a": [1]})
    newer = tmp_path / "runs" / "d" / f"{'0' * 20}.pack"
    newer.write_bytes(lzma.compress(b'{"format": 3}\nanything'))
    foreign = tmp_path / "runs" / "d" / "config.json"
    foreign.write_text("{}")
    store = Store(tmp_path)
    store.set_aside_damaged()
    store.save(replace(store.records[0], seed=1))
    store.compact()
    rewrite(tmp_path, copy)
    assert "is from a newer mvbench" in caplog.text
    assert newer.exists()
    assert foreign.exists()
    assert seeds(tmp_path) == [0, 1]
