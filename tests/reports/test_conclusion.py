"""The screen with which a run on many datasets ends, and the progress before it."""

from pathlib import Path
from unittest import mock

import pytest

from mvbench.cli import conclusion, progress
from mvbench.errors import InputError, MissingExtraError, UnavailableError
from mvbench.store.records import Cell, Configuration, Outcome, RunRecord
from mvbench.workflows.summary import Summary
from tests.support.scored_cells import evaluate, scored


def record(method, dataset, status, reason=""):
    setup = {"params": {}, "device": "cpu", "precision": "float64", "threads": 1}
    return RunRecord(
        cell=Cell(profile="full", dataset=dataset, method=method),
        seed=0,
        edition="",
        configuration=Configuration(data="", code="", **setup),
        outcome=Outcome(status=status, reason=reason),
    )


def summary(records, problems):
    return Summary(
        records=records, n_trained=0, problems=problems, named=frozenset(), folder=Path()
    )


def test_causes_are_grouped_and_failures_come_first():
    records = [record(m, d, "skipped", "needs two views") for m in "ab" for d in "de"]
    records += [record("c", "d", "failed", "it\nbroke"), record("c", "x", "unavailable", "gone")]
    records += [record("c", "e", "ok"), record("c", "f", "not run")]
    assert conclusion.causes(summary(records, {"x": UnavailableError("gone")}), 10) == [
        "c on d – failed: it broke",
        "x is unavailable: gone",
        "a, b on d, e – skipped: needs two views",
        "c on f – not run",
    ]


@pytest.mark.parametrize("room", [6, 12, 40])
def test_however_much_went_wrong_it_fits_and_every_kind_is_there(room):
    records = [record(f"m{i}", "d", "failed", f"error {i} " * 40) for i in range(90)]
    records += [record("slow", "d", "timeout", "too long"), record("m", "d", "skipped", "x" * 300)]
    problems = {f"u{i}": UnavailableError("far " * 70) for i in range(16)} | {
        "v": InputError("bad")
    }
    lines = conclusion.causes(summary(records, problems), room)
    assert len(lines) == room
    assert max(map(len, lines)) <= 100
    for kind in ("v failed: bad", "timeout", "16 datasets are unavailable", "skipped"):
        assert kind in "".join(lines)
    assert f"{94 - room + 1} more causes" in lines[-1]


def test_a_dataset_that_needs_an_extra_is_not_among_those_to_fetch():
    problems = {f"u{i}": UnavailableError("gone") for i in range(9)}
    text = " ".join(conclusion.causes(summary([], {"r": MissingExtraError("pip")} | problems), 6))
    assert text.startswith("r is unavailable: pip 9 datasets are unavailable")


def test_a_long_ranking_keeps_the_best_and_those_that_were_asked_for():
    names = ["long" * 40, *(f"m{i}" for i in range(1, 40))]
    cells = [scored(d, name, [1 - i / 50]) for d in "de" for i, name in enumerate(names)]
    [overall] = evaluate(cells).overall.values()
    lines = conclusion.ranking(overall, {"m39"})
    assert max(map(len, lines)) <= 100
    assert [line.split()[0] for line in lines[3:29]] == [*map(str, range(1, 26)), "40"]
    assert "14 more methods" in lines[29]


def test_a_log_gets_each_failure_and_an_occasional_count(capsys):
    clock = mock.Mock(return_value=0)
    with mock.patch.object(progress, "monotonic", clock), progress.progress_bar() as advance:
        for done in range(1, 501):
            clock.return_value = done
            advance(done, 500, record("m", "d", "failed" if done == 7 else "ok", "why"))
    failure, *counts = capsys.readouterr().err.splitlines()
    assert failure == "[7/500] m on d, seed 0: failed: why"
    assert [line.split()[0] for line in counts] == [f"[{n}/500]" for n in range(50, 501, 50)]
