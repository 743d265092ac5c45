"""What several pages have."""

import shlex
from typing import Any, TypeAlias

import pandas as pd

from mvbench.evaluation.names import method_of
from mvbench.evaluation.standings import costs
from mvbench.reports.assets import Assets
from mvbench.reports.marks import legend, marked
from mvbench.selection.catalogue import Catalogue
from mvbench.selection.tuned import HEADLINES, TEST_LIMIT
from mvbench.settings import COMPLETE

#: What a template is filled with.
Content: TypeAlias = dict[str, Any]


def rerun(results: pd.DataFrame, catalogue: Catalogue) -> str:
    """The command that trains cells of one profile and track. Empty if all are imported."""
    if not (own := [x.cell for x in results.loc[results["present"], "cell"] if not x.imported]):
        return ""
    words, task = ["mvbench", "run", "--profile", own[0].profile], own[0].task
    words += ["--track", task.track] * (task != COMPLETE)
    words += ["--masks", task.convention] * bool(task.convention)
    for flag, values in (
        ("--rate", [str(cell.task.rate) for cell in own if cell.task.rate]),
        ("-d", [cell.dataset for cell in own]),
        ("-m", [cell.method for cell in own]),
    ):
        words += [word for value in dict.fromkeys(values) for word in (flag, value)]
    if any(x.dataset in catalogue.collections.get(name, ()) for x in own for name in HEADLINES):
        words += ["--timeout", str(TEST_LIMIT)]
    # A name with a colon says itself where its class is.
    names = {method_of(cell.method) for cell in own}
    found = all(":" in name or catalogue.about(name).shipped for name in names)
    return shlex.join(words + ["--plugin", "FILE"] * (not found))


def costs_figure(cells: pd.DataFrame, name: str, title: str, metric: str, assets: Assets) -> str:
    """Its path; empty without two methods to show."""
    if len(points := costs(cells)) < 2:
        return ""
    shown, gaps = cells["method"].isin(points.index), cells.loc[cells["state"] != "ok", "method"]
    notes = legend(cells[shown], pooled=True)
    others = cells[~shown & ~cells["method"].isin(gaps) & (cells["twin"] == "")]
    others = others[others["most_clusters"] > 1]
    for why, methods in (
        ("some of their fits ran on other hardware", others.dropna(subset="seconds")),
        ("imported rows have no times", others[others["seconds"].isna()]),
    ):
        if len(methods):
            notes.append(f"Left out, since {why}: {', '.join(methods['method'].unique())}.")
    labels = (
        f"seconds per fit on {points['hardware'].iloc[0]}, geometric mean",
        f"mean {metric} (%)",
    )
    points = points.set_axis([*map(marked, points.index, points["marks"])])
    drawn = points[["score", "seconds", "beaten"]]
    return assets.figure(f"{name}-time", "costs", drawn, [title, *labels, *notes])
