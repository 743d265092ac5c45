"""A folder's own scores in long form, as ``results.csv`` and ``sweeps.csv`` hold them."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import pandas as pd

from mvbench.evaluation.cells import PROTOCOLS, ScoredCell
from mvbench.settings import COMPLETE, Task

_OUTCOME = ("metric", "value", "status", "fit_seconds")
RESULT_COLUMNS = ("dataset", "method", "seed", "profile", "protocol", *_OUTCOME)
SWEEP_COLUMNS = ("dataset", "method", "setting", "seed", "profile", *_OUTCOME)
#: They follow the others, and only in a folder with a track other than the complete one.
TASK_COLUMNS = ("track", "masks", "rate")
#: They come last, and only where a name stands for more than one dataset.
DATA_COLUMNS = ("data", "old_data")

Entries: TypeAlias = tuple[str | int | float | None, ...]


def results_table(cells: Sequence[ScoredCell]) -> pd.DataFrame:
    columns = result_columns(cells)
    types = {"seed": int, "value": float, "fit_seconds": float}
    if _has_tracks(cells):
        types |= {"rate": float, "removed": float, "n_clusters": float}
    return pd.DataFrame(result_rows(cells), columns=columns).astype(types)


def result_columns(cells: Sequence[ScoredCell]) -> tuple[str, ...]:
    of_tracks = (*TASK_COLUMNS, "removed", "n_clusters") * _has_tracks(cells)
    origin = ("imported",) * _has_imported(cells) + DATA_COLUMNS * _has_old_data(cells)
    return RESULT_COLUMNS + of_tracks + origin


def sweep_columns(cells: Sequence[ScoredCell]) -> tuple[str, ...]:
    return SWEEP_COLUMNS + TASK_COLUMNS * _has_tracks(cells) + DATA_COLUMNS * _has_old_data(cells)


def result_rows(cells: Sequence[ScoredCell]) -> list[Entries]:
    """One row per seed, protocol and metric, and one for each run that is not ok."""
    rows: list[Entries] = []
    tracks, imports, changed = _has_tracks(cells), _has_imported(cells), _has_old_data(cells)
    for scored in (scored for scored in cells if not scored.published):
        dataset, method, profile = scored.cell.dataset, scored.cell.method, scored.cell.profile
        task = task_entries(scored.cell.task)
        origin = (scored.imported,) * imports + (scored.identity, scored.old_data) * changed
        for s in scored.seeds:
            end = ("ok", s.fit_seconds) + (*task, s.removed, s.n_clusters) * tracks + origin
            rows += [
                (dataset, method, s.seed, profile, protocol, metric, value, *end)
                for protocol in PROTOCOLS
                for metric, value in s.under(protocol).items()
            ]
        unknown = (*task, None, None) * tracks + origin
        rows += [
            (dataset, method, gap.seed, profile, None, None, None, gap.status, None, *unknown)
            for gap in scored.gaps
        ]
    return rows


def sweep_rows(cells: Sequence[ScoredCell]) -> list[Entries]:
    """One row per setting, seed and metric, and one for each run of a sweep that is not ok."""
    rows: list[Entries] = []
    tracks, changed = _has_tracks(cells), _has_old_data(cells)
    for scored in (scored for scored in cells if not scored.published):
        for run in sorted(scored.sweep, key=lambda run: (run.number, run.seed)):
            cell = scored.cell
            end = task_entries(cell.task) * tracks + (scored.identity, scored.old_data) * changed
            place = cell.dataset, cell.method, run.setting, run.seed, cell.profile
            found = [(*place, *score, "ok", run.fit_seconds, *end) for score in run.scores.items()]
            rows += found or [(*place, None, None, run.status, None, *end)]
    return rows


def task_entries(task: Task) -> Entries:
    """In the order of ``TASK_COLUMNS``."""
    return task.track, task.convention or None, task.rate or None


def _has_imported(cells: Iterable[ScoredCell]) -> bool:
    return any(scored.imported and not scored.published for scored in cells)


def _has_old_data(cells: Iterable[ScoredCell]) -> bool:
    own = [scored for scored in cells if scored.data and not scored.published]
    data = {(x.cell.profile, x.cell.dataset, x.identity) for x in own}
    return any(x.old_data for x in own) or len(data) > len({place[:2] for place in data})


def _has_tracks(cells: Iterable[ScoredCell]) -> bool:
    return any(scored.cell.task != COMPLETE for scored in cells)
