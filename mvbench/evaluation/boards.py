"""The boards: which data each is on, who is ranked on it, and in what order."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean
from typing import Literal, TypeAlias, get_args

from mvbench.evaluation import significance
from mvbench.evaluation.cells import DataFacts, ScoredCell
from mvbench.evaluation.releases import apart_by_release, present_makers
from mvbench.evaluation.rows import Row, Standing, summarise
from mvbench.interfaces.metric import Metric
from mvbench.selection.tuned import SUFFIX
from mvbench.settings import Task
from mvbench.store.lineage import Lineage
from mvbench.store.records import Status

#: Why a method has no score on a dataset; "ok" if it has one.
State: TypeAlias = Status | Literal["other data", "not run", "no score"]


@dataclass(frozen=True)
class Lead:
    """The best method of a board, and how far behind the others are."""

    best: Row
    #: Those that the test cannot tell from it, and those that it can.
    alike: Mapping[str, float]
    behind: Mapping[str, float]
    untested: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Board:
    """One dataset under one profile and one task."""

    profile: str
    task: Task
    dataset: str
    #: The first ranks, and every ``Spread`` is in their order.
    metrics: Sequence[str]
    #: Whether the one that ranks is adjusted for chance.
    adjusted: bool
    data: DataFacts | None
    #: With scores or without.
    cells: Sequence[ScoredCell]
    #: The cells with scores: the ranked ones, the variants, then those on other data.
    rows: Sequence[Row]
    #: The state of each method that has a cell.
    states: Mapping[str, State]
    #: The cells, with scores or without, that take no rank because they are variants.
    variants: frozenset[str]
    #: Methods, but for variants, that are on other boards of the profile and track only.
    not_run: Sequence[str]

    @property
    def name(self) -> str:
        return self.task.board(self.dataset)

    @property
    def scope(self) -> tuple[str, str]:
        """Only boards with one profile and one track are ranked together."""
        return self.profile, self.task.track

    @property
    def removed(self) -> float:
        """The share of sample-view cells that the masks removed, as a mean over the seeds."""
        shares = {s.seed: s.removed for row in self.comparable for s in row.scored.seeds}
        return fmean(shares.values()) if shares else 0.0

    @property
    def block(self) -> str:
        """The named block that it is ranked in, if any. With parameters it is other data."""
        return self.data.block if self.data and plain_name(self.dataset) == self.dataset else ""

    def reason(self, method: str) -> str:
        """Why a method has no score here, beyond its state."""
        gaps = (gap for scored in self.cells if scored.cell.method == method for gap in scored.gaps)
        return next((gap.reason for gap in gaps), "")

    @property
    def comparable(self) -> list[Row]:
        """The rows on the board's data, variants included."""
        return [row for row in self.rows if row.standing != "other data"]

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.standing == "ranked"]


def plain_name(label: str) -> str:
    """Of a method or a dataset, without its parameters."""
    return label.partition("[")[0]


def method_of(row: str) -> str:
    """The method that a row is a setting of."""
    return plain_name(row).removesuffix(SUFFIX)


def is_tuned(row: str) -> bool:
    return plain_name(row).endswith(SUFFIX)


def variants_among(methods: Collection[str]) -> frozenset[str]:
    """The rows with parameters whose method has another row."""
    n_rows = Counter(map(plain_name, set(methods)))
    return frozenset(m for m in methods if m != plain_name(m) and n_rows[plain_name(m)] > 1)


def build_boards(
    cells: Iterable[ScoredCell],
    metrics: Sequence[Metric],
    lineage: Lineage,
    *,
    rank_variants: bool = False,
) -> list[Board]:
    """By profile, track and dataset. The first metric ranks."""
    groups: dict[tuple[str, str, str, Task], list[ScoredCell]] = defaultdict(list)
    for scored in cells:
        cell = scored.cell
        groups[cell.profile, cell.task.track, cell.dataset, cell.task].append(scored)
    admitted, makers = [], present_makers(chain(*groups.values()))
    methods: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (profile, track, dataset, _), group in sorted(groups.items()):
        data = _data_of(group, lineage.get(profile, {}).get(dataset, []))
        shown = [apart_by_release(scored, makers) for scored in _admit(group, data)]
        admitted.append(((profile, track), data, shown))
        methods[profile, track] |= {x.cell.method for x in shown if not x.ineligible}
    variants = {s: frozenset() if rank_variants else variants_among(m) for s, m in methods.items()}
    return [
        _board(group, data, _metrics_of(scope[1], metrics), methods[scope], variants[scope])
        for scope, data, group in admitted
    ]


def _metrics_of(track: str, metrics: Sequence[Metric]) -> Sequence[Metric]:
    """Where methods choose the number of clusters, more of them would buy the other scores."""
    if track != "unknown-k":
        return metrics
    return [metrics[0], *(metric for metric in metrics[1:] if metric.adjusted)]


def lead_of(board: Board, metric: str) -> Lead | None:
    """None unless two ranked methods have a score by that metric, which must be the first."""
    scored = [row for row in board.ranked if math.isfinite(row.score)]
    if len(scored) < 2:
        return None
    best, *others = scored
    alike = significance.like_the_best(
        best.scored.values(metric), {row.method: row.scored.values(metric) for row in others}
    )
    gaps = {row.method: abs(best.score - row.score) for row in others}
    return Lead(
        best=best,
        alike={method: gaps[method] for method, same in alike.items() if same},
        behind={method: gaps[method] for method, same in alike.items() if not same},
        untested=[method for method in gaps if method not in alike],
    )


def _data_of(cells: Sequence[ScoredCell], own_data: list[str]) -> DataFacts | None:
    """The folder's present data, or else its newest; the published only if it has none."""
    return max(
        cells,
        key=lambda c: (bool(c.data), not c.published, own_data[-1:] == [c.identity], c.selected),
    ).data


def _admit(cells: Sequence[ScoredCell], data: DataFacts | None) -> list[ScoredCell]:
    """A published cell gives way to the folder's own, and is not shown beside other data."""
    own = {scored.cell.method for scored in cells if not scored.published}
    fitting = ("", data.identity if data else "")
    admitted = (
        c for c in cells if not c.published or (c.cell.method not in own and c.identity in fitting)
    )
    return sorted(admitted, key=lambda scored: scored.cell.method)


def _board(
    cells: Sequence[ScoredCell],
    data: DataFacts | None,
    metrics: Sequence[Metric],
    methods: set[str],
    variants: frozenset[str],
) -> Board:
    def standing(scored: ScoredCell) -> Standing:
        if not data or scored.identity != data.identity:
            return "other data"
        return "variant" if scored.cell.method in variants else "ranked"

    names = [metric.name for metric in metrics]
    rows = [summarise(scored, names, standing(scored)) for scored in cells if scored.seeds]
    states: dict[str, State] = {scored.cell.method: scored.status for scored in cells}
    for row in rows:
        found: State = "no score" if math.isnan(row.score) else "ok"
        states[row.method] = "other data" if row.standing == "other data" else found
    return Board(
        profile=cells[0].cell.profile,
        task=cells[0].cell.task,
        dataset=cells[0].cell.dataset,
        metrics=names,
        adjusted=metrics[0].adjusted,
        data=data,
        cells=cells,
        rows=_rank(rows, metrics[0].higher_is_better),
        states=states,
        variants=variants.intersection(states),
        not_run=sorted(methods - states.keys() - variants),
    )


def _rank(rows: Iterable[Row], higher_is_better: bool) -> list[Row]:
    def place(row: Row) -> tuple[int, float]:
        worse = round(-row.score if higher_is_better else row.score, 12)
        return get_args(Standing).index(row.standing), math.inf if math.isnan(worse) else worse

    ordered = sorted(rows, key=place)
    places = [place(row) for row in ordered]
    return [
        replace(row, rank=places.index(own) + 1) if row.standing == "ranked" else row
        for row, own in zip(ordered, places, strict=True)
    ]
