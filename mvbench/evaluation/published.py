"""The published board's scores, which the package carries so that it needs no clone."""

import lzma
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from mvbench.evaluation.cells import ScoredCell
from mvbench.provenance.fingerprint import digest
from mvbench.settings import Task

#: ``python -m maintenance.publish`` writes it from the records. The newest release is last.
FILE = Path(__file__).with_name("published.json.xz")
PROFILE = "full"

CELLS = TypeAdapter(list[ScoredCell])


def published_cells() -> list[ScoredCell]:
    return list(_cells_in(FILE))


@cache
def _cells_in(file: Path) -> list[ScoredCell]:
    cells = CELLS.validate_json(lzma.decompress(file.read_bytes()))
    return [replace(scored, published=True) for scored in cells]


def published_beside(own: Iterable[tuple[str, Task, str, str]]) -> list[ScoredCell]:
    """The published cells of some boards, each given by profile, task, dataset and its identity."""
    if not (boards := {tuple(board) for profile, *board in own if profile == PROFILE}):
        return []
    return [x for x in published_cells() if (x.cell.task, x.cell.dataset, x.identity) in boards]


def board_version(cells: Iterable[ScoredCell]) -> str:
    """The day of the newest run, and a hash of which runs there are. Empty without a run."""
    ran = sorted((scored for scored in cells if scored.origin), key=lambda scored: scored.cell)
    dates = [scored.origin.newest for scored in ran if scored.origin]
    runs = [
        (repr(x.cell), x.identity, x.code, [seed.seed for seed in x.seeds], date.timestamp())
        for x, date in zip(ran, dates, strict=True)
    ]
    return f"{max(dates):%Y-%m-%d}-{digest(runs)[:7]}" if ran else ""


def published_version(shown: Iterable[ScoredCell]) -> str:
    """That of the published boards of these cells' releases. Empty if they have none."""
    releases = {scored.release for scored in shown}
    return board_version(x for x in published_cells() if x.release in releases)
