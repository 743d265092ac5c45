"""The columns that tables share, each from some rows of the results."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from mvbench.evaluation.cells import Protocol
from mvbench.evaluation.marks import Marks
from mvbench.evaluation.results import TASK_COLUMNS, task_entries
from mvbench.interfaces.metric import Metric
from mvbench.reports import addresses
from mvbench.reports.marks import signs
from mvbench.reports.quantities import duration, percent
from mvbench.reports.spreadsheet import columns_to_csv
from mvbench.reports.text_table import Column, Entry
from mvbench.settings import COMPLETE

#: What a state means, where the run gave no reason.
CAUSES = {
    "skipped": "the method cannot take the data",
    "unavailable": "the data could not be had",
    "failed": "the fit raised an error",
    "timeout": "the fit passed its time limit",
    "not run": "nobody has run it yet",
    "other data": "it ran on another version of the data",
    "no score": "the metric has no value for its runs",
}


def cause_of(row: Any) -> str:
    return str(row.reason or CAUSES[row.state])


def distinct(rows: pd.DataFrame) -> pd.DataFrame:
    """Identical rows are one, with both names as its ``label``, and the marks of both."""
    methods = rows.get("method", rows.index)
    pairs = dict(zip(rows["twin"], zip(methods, rows["marks"], strict=True), strict=True))
    labels = [f"{name} = {pairs[name][0]}" if name in pairs else name for name in methods]
    marks = [
        own | pairs[name][1] if name in pairs else own
        for name, own in zip(methods, rows["marks"], strict=True)
    ]
    return rows.assign(method=methods, label=labels, marks=marks)[rows["twin"] == ""]


def name_entry(profile: str, row: Any, marks: Marks | None = None, aside: str = "") -> Entry:
    """Of a row that ``distinct`` gave."""
    own = signs(row.marks if marks is None else marks)
    return Entry(row.label, aside=aside, signs=own, link=addresses.of_method(profile, row.method))


def place_column(places: Iterable[float]) -> Column:
    return "#", ["–" if math.isnan(place) else f"{place:.0f}" for place in places]


def score_columns(
    rows: pd.DataFrame, metrics: Sequence[Metric], protocol: Protocol = "blind"
) -> list[Column]:
    """Each metric's mean ± standard deviation, in percent; one seed has no deviation."""

    def entry(mean: float, sd: float) -> Entry:
        bar = (0.0, round(mean, 2)) if 0 <= mean <= 1 else None
        return Entry(percent(mean), "" if math.isnan(sd) else percent(sd), bar=bar)

    names = {metric.name: f"{protocol} {metric.name}" for metric in metrics}
    return [(x, [*map(entry, rows[name], rows[f"{name} sd"])]) for x, name in names.items()]


def time_column(rows: pd.DataFrame) -> tuple[Column, list[str]]:
    """With its notes. Where the hardware differs, each time has a tag for it."""
    machines = rows.dropna(subset="seconds")["hardware"].unique()
    tags = {name: f"H{i}" for i, name in enumerate(machines, 1) if len(machines) > 1}
    entries = [
        Entry(duration(seconds), aside=tags.get(hardware, ""))
        for seconds, hardware in zip(rows["seconds"], rows["hardware"], strict=True)
    ]
    notes = [f"Times with ({tag}) are from {name}" for name, tag in tags.items()]
    notes += ["Times from different hardware do not compare, and sort apart."] * bool(tags)
    return ("fit time", entries), notes


def csv_of(rows: pd.DataFrame, *headers: str) -> str:
    """Scores are fractions. A header's spaces are a column's underscores."""
    names, table = {"mean": "score", "status": "state"}, {}
    for header in headers:
        if header in TASK_COLUMNS and "task" in rows:
            table[header] = [task_entries(x)[TASK_COLUMNS.index(header)] for x in rows["task"]]
        else:
            name = header if header in rows else names.get(header, header.replace(" ", "_"))
            table[header] = [*map(signs, rows[name])] if name == "marks" else rows[name].tolist()
    return columns_to_csv(table.items())


def task_headers(rows: pd.DataFrame, *others: str) -> tuple[str, ...]:
    """None in the complete track."""
    return (*TASK_COLUMNS, *others) if (rows["track"] != COMPLETE.track).any() else ()
