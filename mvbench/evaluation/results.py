"""A folder's own scores in long form, as ``results.csv`` and ``sweeps.csv`` hold them."""

from collections.abc import Sequence

import pandas as pd

from mvbench.evaluation.cells import PROTOCOLS, ScoredCell
from mvbench.settings import COMPLETE, Task

_OUTCOME = ("metric", "value", "status", "fit_seconds")
RESULT_COLUMNS = ("dataset", "method", "seed", "profile", "protocol", *_OUTCOME)
SWEEP_COLUMNS = ("dataset", "method", "setting", "seed", "profile", *_OUTCOME)
TASK_COLUMNS = ("track", "masks", "rate")
_OF_TRACKS = (*TASK_COLUMNS, "removed", "n_clusters")
_OF_DATA = ("data", "old_data")


def results_table(cells: Sequence[ScoredCell]) -> pd.DataFrame:
    """One row per seed, protocol and metric, and one for each run that is not ok."""
    rows: list[tuple[object, ...]] = []
    for scored in (scored for scored in cells if not scored.published):
        dataset, method, profile = scored.cell.dataset, scored.cell.method, scored.cell.profile
        task = task_entries(scored.cell.task)
        origin = scored.imported, scored.identity, scored.old_data
        for s in scored.seeds:
            end = "ok", s.fit_seconds, *task, s.removed, s.n_clusters, *origin
            rows += [
                (dataset, method, s.seed, profile, protocol, metric, value, *end)
                for protocol in PROTOCOLS
                for metric, value in s.under(protocol).items()
            ]
        for gap in scored.gaps:
            unknown = gap.status, None, *task, None, None, *origin
            rows.append((dataset, method, gap.seed, profile, None, None, None, *unknown))
    table = pd.DataFrame(rows, columns=[*RESULT_COLUMNS, *_OF_TRACKS, "imported", *_OF_DATA])
    numbers = dict.fromkeys(["value", "fit_seconds", "rate", "removed", "n_clusters"], float)
    return table.astype(numbers | {"seed": int}).drop(columns=_needless(cells))


def sweeps_table(cells: Sequence[ScoredCell]) -> pd.DataFrame:
    """One row per setting, seed and metric, and one for each run of a sweep that is not ok."""
    rows: list[tuple[object, ...]] = []
    for scored in (scored for scored in cells if not scored.published):
        for run in sorted(scored.sweep, key=lambda run: (run.number, run.seed)):
            cell = scored.cell
            end = *task_entries(cell.task), scored.identity, scored.old_data
            place = cell.dataset, cell.method, run.setting, run.seed, cell.profile
            found = [(*place, *score, "ok", run.fit_seconds, *end) for score in run.scores.items()]
            rows += found or [(*place, None, None, run.status, None, *end)]
    table = pd.DataFrame(rows, columns=[*SWEEP_COLUMNS, *TASK_COLUMNS, *_OF_DATA])
    return table.drop(columns=_needless(cells), errors="ignore")


def task_entries(task: Task) -> tuple[str, str | None, float | None]:
    """In the order of ``TASK_COLUMNS``."""
    return task.track, task.convention or None, task.rate or None


def _needless(cells: Sequence[ScoredCell]) -> list[str]:
    """The columns that would say the same in every row."""
    own = [scored for scored in cells if scored.data and not scored.published]
    data = {(x.cell.profile, x.cell.dataset, x.identity) for x in own}
    needed = {
        _OF_TRACKS: any(scored.cell.task != COMPLETE for scored in cells),
        ("imported",): any(scored.imported for scored in own),
        _OF_DATA: any(x.old_data for x in own) or len(data) > len({place[:2] for place in data}),
    }
    return [name for names, is_needed in needed.items() if not is_needed for name in names]
