"""A ranking within each kind of data."""

import pandas as pd

from mvbench.evaluation.frame import each
from mvbench.evaluation.ranking import Ranking
from mvbench.evaluation.standings import by_kind
from mvbench.reports import columns
from mvbench.reports.marks import legend, marked
from mvbench.reports.quantities import percent
from mvbench.reports.rankings import OTHERS, imputation, listed
from mvbench.reports.text_table import TextTable

PODIUM = ("first", "second", "third")


def _kinds(ranking: Ranking) -> dict[str, pd.DataFrame]:
    """Each one's standings, by method. Empty unless there are several, and several methods."""
    if ranking.cells["block"].nunique() < 2 or len(ranking.merits) < 2:
        return {}
    standings = by_kind(ranking)
    names = sorted(standings.index.unique("block"), key=lambda name: (not name, name))
    return {name: standings.loc[[name]].droplevel("block") for name in names}


def podium_table(ranking: Ranking) -> TextTable | None:
    if not (kinds := _kinds(ranking)):
        return None
    cells, marks, rows, named = ranking.cells, ranking.table["marks"], [], set[str]()
    for name, standings in kinds.items():
        named.update((best := standings["rank"][: len(PODIUM)]).index)
        podium = (f"{marked(x, marks[x])} ({best[x]:.1f})" for x in best.index)
        datasets = cells.loc[cells["block"] == name, "dataset"].unique()
        rows.append([name or OTHERS, *podium, ", ".join(datasets)])
    headers = ["kind of data", *PODIUM[: len(ranking.merits)], "datasets"]
    notes = legend(cells[cells["method"].isin(named)], pooled=True)
    title = f"The best mean ranks in blind {ranking.metric.name}"
    return TextTable(title, headers, rows, headers, notes)


def kind_tables(ranking: Ranking) -> dict[str, tuple[TextTable, str]]:
    """For each kind, the table of all its methods, and the same as CSV."""
    found, names = {}, listed(ranking)[["method", "label", "marks"]]
    for block, standings in _kinds(ranking).items():
        kind, rows = block or OTHERS, standings.join(names.set_index("method")).reset_index()
        cells = ranking.cells[ranking.cells["block"] == block]
        entries = [
            columns.name_entry(ranking.profile, x, f"{x.n_imputed} imputed" * bool(x.n_imputed))
            for x in each(rows)
        ]
        scores = cells.groupby(["dataset", "method"])["score"].mean()
        imputed = imputation(ranking)[:1] if cells["imputed"].any() else []
        table = TextTable.of(
            f"{kind}: blind {ranking.metric.name} in percent",
            columns.place_column(rows["rank"].round(9).rank(method="min")),
            ("method", entries),
            ("mean rank", map("{:.1f}".format, rows["rank"])),
            (f"mean {ranking.metric.name}", map(percent, rows["score"])),
            *((x, map(percent, scores[x][rows["method"]])) for x in cells["dataset"].unique()),
            notes=[*legend(cells, pooled=True), *imputed],
        )
        headers = "method", "rank", "mean", "imputed", "marks", "kind", "metric"
        found[kind] = table, columns.csv_of(rows, *headers, kind=kind, metric=ranking.metric.name)
    return found
