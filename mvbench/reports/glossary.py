"""What a reader needs in order to understand and cite the report without the repository."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mvbench.evaluation.boards import Board, method_of
from mvbench.evaluation.cells import ScoredCell
from mvbench.evaluation.marks import marks_of
from mvbench.evaluation.releases import releases_of
from mvbench.interfaces.metric import Metric
from mvbench.reports.marks import marked
from mvbench.reports.text_table import TextTable
from mvbench.selection.registry import summary_of


def most_telling(cells: Iterable[ScoredCell]) -> ScoredCell:
    return max(cells, key=lambda scored: (bool(scored.summary), scored.selected))


def described_methods(boards: Sequence[Board]) -> dict[str, ScoredCell]:
    """From the records, so that a method is described wherever its plugin is not installed."""
    cells = defaultdict(list)
    for row in (row for board in boards for row in board.comparable):
        cells[method_of(row.method)].append(row.scored)
    return {name: most_telling(cells[name]) for name in sorted(cells)}


def methods_table(boards: Sequence[Board]) -> TextTable:
    rows = [
        [marked(name, marks_of(scored) & {"imported"}), scored.summary, scored.citation]
        for name, scored in described_methods(boards).items()
    ]
    headers = ["method", "what it does", "source"]
    return TextTable("Methods", headers, rows, headers)


def metrics_table(metrics: Sequence[Metric]) -> TextTable:
    rows = [
        [
            metric.name,
            summary_of(metric),
            "higher" if metric.higher_is_better else "lower",
        ]
        for metric in metrics
    ]
    headers = ["metric", "what it measures", "better"]
    return TextTable("Metrics; the first decides the ranking", headers, rows, headers)


def stamp(boards: Sequence[Board]) -> str:
    """It follows from the runs alone, so that a report can be rebuilt exactly."""
    cells = [row.scored for board in boards for row in board.comparable]
    origins = [scored.origin for scored in cells if scored.origin and not scored.imported]
    if not origins:
        return ""
    versions = sorted({version for origin in origins for version in origin.versions})
    return (
        f"{sum(o.n_runs for o in origins):,} runs by mvbench {', '.join(versions)}".strip()
        + f"; the newest is of {max(origin.newest for origin in origins):%Y-%m-%d}."
        + (f" The published ones belong to {releases}." if (releases := releases_of(cells)) else "")
    )
