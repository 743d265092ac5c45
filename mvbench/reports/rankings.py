"""What holds over several boards, as tables: a ranking, its scores, and a block."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from mvbench.evaluation import significance
from mvbench.evaluation.frame import each, scored_by, taking_part
from mvbench.evaluation.ranking import Ranking, has_setting
from mvbench.evaluation.standings import fit_times
from mvbench.interfaces.metric import Metric
from mvbench.reports import addresses, columns
from mvbench.reports.boards import VARIANTS
from mvbench.reports.marks import legend, signs
from mvbench.reports.quantities import counted, percent, scope_of
from mvbench.reports.text_table import Column, Entry, TextTable

RATINGS = (
    "The ratings are Bradley and Terry's: every two methods meet once on each dataset, and 400 "
    "points are odds of 10 to 1. The intervals come from resampling the datasets."
)
ALIKE = "≈"
#: The block of the datasets that declare none.
OTHERS = "Other datasets"


def title_of(ranking: Ranking) -> str:
    rows = f" of {ranking.setting} rows" * (ranking.setting != "both")
    datasets = counted(len(ranking.datasets), f"{ranking.collection} dataset".strip())
    scope = scope_of(ranking.profile, ranking.track)
    return f"blind {ranking.metric.name}{rows} on {datasets} ({scope})"


@lru_cache(maxsize=1)
def listed(ranking: Ranking) -> pd.DataFrame:
    """Its rows as a table lists them. Each part of a page asks for them."""
    return columns.distinct(ranking.table).sort_values("mostly_imputed", kind="stable")


def name_of(ranking: Ranking, row: Any) -> Entry:
    """With the numbers of its cells that were imputed."""
    n_untried = row.n_not_run - row.n_skipped
    counts = {"failed": row.n_failed, "skipped": row.n_skipped, "not run": n_untried}
    gaps = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    return columns.name_entry(ranking.profile, row, aside=gaps)


def interval(row: Any) -> str:
    if math.isnan(row.low):
        return "–"
    # Datasets that all give one order resample to one rating, which is no sign of precision.
    return "no spread" if row.high - row.low < 1 else f"{row.low:.0f} to {row.high:.0f}"


def ranking_table(ranking: Ranking, meetings: pd.DataFrame | None = None) -> TextTable:
    """``meetings`` is the leader's record against each row."""
    rows, cells = listed(ranking), ranking.cells
    least, extent = rows["low"].min(), rows["high"].max() - rows["low"].min()

    def bar(row: Any) -> Entry:
        ends = ((row.low - least) / extent, (row.high - least) / extent) if extent > 0 else None
        return Entry(interval(row), bar=ends)

    times, notes = columns.time_column(fit_times(cells).reindex(rows.index))
    against: list[Column] = []
    if meetings is not None and len(meetings):
        records = {
            x.Index: f"{x.wins}–{x.ties}–{x.losses}" + f" {ALIKE}" * x.alike for x in each(meetings)
        }
        against = [("leader's wins–ties–losses", [records.get(name, "–") for name in rows.index])]
        notes[:0] = [f"{ALIKE} it cannot be told from the leader"] * bool(meetings["alike"].any())
    return TextTable.of(
        f"Overall ranking: {title_of(ranking)}",
        columns.place_column(rows["place"]),
        ("method", [name_of(ranking, row) for row in each(rows)]),
        ("rating", map("{:.0f}".format, rows["rating"])),
        ("95% interval", map(bar, each(rows))),
        (f"mean {ranking.metric.name}", map(percent, rows["mean_score"])),
        ("mean rank", map("{:.2f}".format, rows["mean_rank"])),
        ("wins", map(str, rows["wins"])),
        times,
        *((str(masks), map(percent, own[rows.index])) for masks, own in _by_masks(cells).items()),
        *against,
        notes=[*legend(cells, pooled=True), *imputation(ranking), *notes],
    )


def ranking_csv(ranking: Ranking) -> str:
    rows = ranking.table.sort_values("mostly_imputed", kind="stable")
    by_masks = {str(x): own[rows.index].tolist() for x, own in _by_masks(ranking.cells).items()}
    # A solver's further digits differ between processors.
    whole = {name: rows[name].round().tolist() for name in ("rating", "low", "high")}
    return columns.csv_of(
        rows.rename(columns={"mean_score": "mean", "mean_rank": "average rank"}),
        *("method", *whole, "mean", "average rank", "wins", "imputed", "marks"),
        *("datasets", "profile", "metric", "track", "failed", "not run", "mostly imputed"),
        *by_masks,
        method=rows.index.tolist(),
        datasets=len(ranking.datasets),
        profile=ranking.profile,
        metric=ranking.metric.name,
        track=ranking.track,
        **whole | by_masks,
    )


def ranking_records(ranking: Ranking) -> list[dict[str, Any]]:
    """For JSON."""
    return [
        {
            "method": row.Index,
            "rating": row.rating,
            "rating_low": None if math.isnan(row.low) else row.low,
            "rating_high": None if math.isnan(row.high) else row.high,
            f"mean_{ranking.metric.name}": row.mean_score,
            "mean_rank": row.mean_rank,
            "wins": row.wins,
            "n_datasets": len(ranking.datasets),
            "n_imputed": row.n_imputed,
            "n_failed": row.n_failed,
            "n_not_run": row.n_not_run,
            "mostly_imputed": row.mostly_imputed,
            "place": None if row.mostly_imputed else int(row.place),
            "marks": sorted(row.marks),
        }
        for row in each(ranking.table)
    ]


def scores_table(ranking: Ranking) -> TextTable:
    """With the variants below the ranked rows."""
    offered, cells = ranking.offered, ranking.cells
    wanted = offered["variant"] & has_setting(offered, ranking.setting)
    methods = listed(ranking).index.tolist()
    if wanted.any():
        variants = taking_part(offered[wanted & offered["board"].isin(cells["board"])])
        variants = scored_by(variants, ranking.metric).assign(twin="", imputed=False)
        cells, methods = pd.concat([cells, variants]), [*methods, *variants["method"].unique()]
    table = _grid(cells, methods)
    title = f"Blind {ranking.metric.name} in percent"
    return replace(table, title=title, notes=[*table.notes, *imputation(ranking)[:1]])


def block_name(cells: pd.DataFrame) -> str:
    return str(cells["task"].iloc[0].board(cells["block"].iloc[0] or OTHERS))


def block_table(cells: pd.DataFrame, ranks: pd.DataFrame, metric: Metric) -> TextTable:
    """Of what ``block_ranks`` gave. The ranked come first, then the incomplete, then variants."""
    methods, first = block_order(cells[cells["twin"] == ""], ranks), cells.iloc[0]
    table, average = _grid(cells.assign(imputed=False), methods), ranks.mean(axis="columns")
    _, places = columns.place_column(average.round(9).rank(method="min").reindex(methods))
    averages = [f"{average[method]:.2f}" if method in average else "–" for method in methods]
    scope = scope_of(first["profile"], first["track"])
    return TextTable(
        f"{block_name(cells)}: blind {metric.name} in percent ({scope})",
        ["#", "method", "average rank", *table.headers[1:]],
        [[x, row[0], y, *row[1:]] for x, y, row in zip(places, averages, table.rows, strict=True)],
        notes=[*table.notes, *[VARIANTS] * bool(cells["variant"].any())],
    )


def block_order(cells: pd.DataFrame, ranks: pd.DataFrame) -> list[str]:
    variant = dict(zip(cells["method"].tolist(), cells["variant"].tolist(), strict=True))
    n_scores = Counter(cells["method"][cells["score"].notna()].tolist())
    others = variant.keys() - ranks.index.tolist()
    return [*ranks.index, *sorted(others, key=lambda name: (variant[name], -n_scores[name], name))]


def block_csv(cells: pd.DataFrame, ranks: pd.DataFrame, metric: Metric) -> str:
    table = cells.set_index("method").loc[block_order(cells, ranks)].reset_index()
    ranked_as = table["twin"].where(table["twin"] != "", table["method"])
    table = table.assign(average_rank=ranked_as.map(ranks.mean(axis="columns")))
    return columns.csv_of(
        table,
        *("method", "average rank", "dataset", "mean", "marks", "status"),
        *("profile", "protocol", "metric", *columns.task_headers(cells)),
        protocol="blind",
        metric=metric.name,
    )


def block_verdict(ranks: pd.DataFrame) -> str:
    n_methods, n_datasets = ranks.shape
    if (p_value := significance.friedman(ranks)) is None:
        return (
            f"Too few datasets or methods for a test: it needs {significance.MIN_DATASETS} "
            f"datasets and {significance.MIN_METHODS} methods with every cell, and this block "
            f"has {n_datasets} and {n_methods}."
        )
    found = f"Friedman's test over {n_methods} methods and {n_datasets} datasets gives "
    if p_value >= significance.ALPHA:
        return found + f"p = {p_value:.2g}: the ranks cannot be told from chance."
    return (
        f"{found}p = {p_value:.2g}. By Nemenyi's test, average ranks differ if they are "
        f"over {significance.critical_difference(n_methods, n_datasets):.2f} apart."
    )


def _grid(cells: pd.DataFrame, methods: Sequence[str]) -> TextTable:
    """Methods by boards. A cell has its score, coloured by its rank there, or why it has none."""
    cells = cells.reset_index(drop=True)
    rivals = cells["merit"].mask(cells["imputed"] | cells["variant"]).groupby(cells["board"])
    shades = (rivals.rank() - 1) / (rivals.transform("count") - 1).clip(lower=1)
    entries, headers, labels, imported = {}, {}, {x: x for x in methods}, defaultdict(str)
    one_task = len(set(cells["task"].tolist())) == 1
    for x, shade in zip(each(cells), shades.fillna(0).round(2).tolist(), strict=True):
        if x.state == "ok":
            entry = Entry(percent(x.score), signs=signs(x.marks), shade=shade)
        elif x.imputed:
            cause = f"{x.state}: {columns.cause_of(x)}"
            entry = Entry(percent(x.score), aside="imputed", cause=cause)
        else:
            entry = Entry(x.state, cause=columns.cause_of(x))
        entries[x.method, x.board], headers[x.board] = entry, x.dataset if one_task else x.board
        if x.twin:
            labels[x.twin] = f"{x.twin} = {x.method}"
        if "imported" in x.marks:
            imported[x.twin or x.method] = signs(frozenset(["imported"]))
    profile = cells["profile"].iloc[0]
    body = [
        [Entry(labels[name], signs=imported[name], link=addresses.of_method(profile, name))]
        + [entries.get((name, board), Entry("–")) for board in headers]
        for name in methods
    ]
    return TextTable("", ["method", *headers.values()], body, notes=legend(cells))


def _by_masks(cells: pd.DataFrame) -> pd.DataFrame:
    """Where views are removed: the mean score under each convention and rate."""
    tasks = sorted(task for task in set(cells["task"]) if task.masks)
    means = {x.masks: cells[cells["task"] == x].groupby("method")["score"].mean() for x in tasks}
    return pd.DataFrame(means)


def imputation(ranking: Ranking) -> list[str]:
    notes = []
    if ranking.table["n_imputed"].any():
        failed, reference = ranking.fallbacks.trivial or "one cluster", ranking.fallbacks.reference
        default = "default " * (ranking.setting == "tuned")
        absent = f"{default}{reference}'s" if reference else "the worst"
        notes.append(f"Imputed: a failed cell takes {failed}'s score, and any other gap {absent}.")
    if ranking.table["mostly_imputed"].any():
        notes.append("– set apart at the end, with no place: over half of its cells are imputed")
    if (n_boards := ranking.n_boards) > len(ranking.datasets):
        notes.append(f"A dataset's rates share its weight. Wins are among {n_boards} boards.")
    return notes
