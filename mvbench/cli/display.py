"""What the commands that run grids and make reports print."""

import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from mvbench.cli import conclusion
from mvbench.cli.progress import progress_bar as progress_bar
from mvbench.evaluation.frame import SCOPE, split
from mvbench.planning.runs import PlannedRun
from mvbench.reports.boards import board_text
from mvbench.reports.comparison import comparison_table
from mvbench.reports.terminal import render_board
from mvbench.reports.text_table import TextTable, layout, printable
from mvbench.store.records import Cell
from mvbench.workflows.report import Report
from mvbench.workflows.summary import Summary

#: Output that goes to a file or a pipe has room for every metric.
UNLIMITED_WIDTH = 240
#: With more datasets than this, the overall ranking stands in for their boards.
FEW_DATASETS = 3


def print_run(summary: Summary, report: Report) -> None:
    asked = {record.cell for record in summary.records}
    if len({cell.dataset for cell in asked}) <= FEW_DATASETS:
        _print_boards(_boards_of(asked, report).dropna(subset="data"), report)
        lines = conclusion.dataset_problems(summary)
    else:
        scopes = sorted({(cell.profile, cell.task.track) for cell in asked})
        methods, overall = {cell.method for cell in asked}, report.findings.overall
        lines = [line for x in scopes for line in conclusion.ranking(overall.get(x), methods)]
        lines += conclusion.causes(summary, conclusion.HEIGHT - len(lines) - 3)
    _print_lines([*lines, *conclusion.tally(summary), conclusion.whereabouts(summary.folder)])


def print_summary(summary: Summary) -> None:
    """Of a study."""
    lines = [*conclusion.dataset_problems(summary), *conclusion.tally(summary)]
    _print_lines([*lines, conclusion.whereabouts(summary.folder)])


def print_report(report: Report, folder: Path) -> None:
    for scope in report.findings.scopes:
        if scope["dataset"].nunique() <= FEW_DATASETS:
            _print_boards(scope, report)
        else:
            _print_lines(
                conclusion.ranking(report.findings.overall.get(tuple(scope.iloc[0][SCOPE])))
            )
    print(conclusion.whereabouts(folder))


def print_import(cell: Cell, report: Report, folder: Path) -> None:
    _print_boards(_boards_of([cell], report), report)
    print(conclusion.whereabouts(folder))


def print_table(table: TextTable) -> None:
    print(printable(f"{table.title}\n{layout(table)}"), end="\n\n")


def print_comparison(methods: tuple[str, str], pairs: pd.DataFrame, left_out: pd.DataFrame) -> None:
    table = comparison_table(methods, pairs, left_out)
    print_table(table)
    _print_lines(table.notes)


def _boards_of(cells: Iterable[Cell], report: Report) -> pd.DataFrame:
    results, places = report.findings.results, {(x.profile, x.task, x.dataset) for x in cells}
    return results[pd.MultiIndex.from_frame(results[["profile", "task", "dataset"]]).isin(places)]


def _print_boards(results: pd.DataFrame, report: Report) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else UNLIMITED_WIDTH
    for board in split(results, *SCOPE, "board"):
        print(render_board(board_text(board, report.findings.metrics), width), end="\n\n")


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def print_plan(runs: Sequence[PlannedRun]) -> None:
    cells: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in runs:
        outcome = run.record.outcome
        state = "stored" if outcome.status == "ok" else f"{outcome.status} ({outcome.reason})"
        cell = run.record.cell
        cells[cell.task.board(cell.dataset), cell.method]["to run" if run.job else state] += 1
    rows = [
        [*cell, ", ".join(f"{count} {state}" for state, count in states.items())]
        for cell, states in cells.items()
    ]
    headers = ["dataset", "method", "runs"]
    title = f"{sum(run.job is not None for run in runs)} of {len(runs)} runs would be trained."
    print_table(TextTable(title, headers, rows, headers))
