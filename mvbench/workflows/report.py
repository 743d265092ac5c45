"""From a folder of runs to its report: read the store, score, evaluate, draw."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.boards import Board, build_boards, method_of
from mvbench.evaluation.cells import Protocol, ScoredCell
from mvbench.evaluation.comparison import Comparison, compare
from mvbench.evaluation.findings import evaluate
from mvbench.evaluation.published import (
    PROFILE,
    published_beside,
    published_cells,
    published_version,
)
from mvbench.evaluation.results import results_table
from mvbench.evaluation.scoring import Scorer
from mvbench.interfaces.metric import Metric
from mvbench.planning.staleness import Staleness, present_methods, staleness
from mvbench.provenance.fingerprint import digest
from mvbench.reports.boards import scope_of, title_of
from mvbench.reports.publish import publish, spare_foreign_files
from mvbench.selection.catalogue import Catalogue, catalogue_of
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry, summary_of
from mvbench.selection.tuned import SUFFIX, tuned_keys
from mvbench.settings import COMPLETE, Settings
from mvbench.store.files import locked
from mvbench.store.folder import Store, holding_runs
from mvbench.store.records import Cell, RunRecord
from mvbench.store.score_cache import read_scores, write_scores
from mvbench.workflows.last_report import Result, hash_inputs, recall, remember

#: From this many cells on, scoring them all for the first time is long enough to be announced.
MANY_CELLS = 100

Stored: TypeAlias = dict[Cell, list[RunRecord]]

log = logging.getLogger("mvbench")


@dataclass(frozen=True)
class Display:
    """What the boards show and rank."""

    rank_variants: bool = False
    no_published: bool = False
    #: The metric that orders them; by default the headline one.
    metric: str | None = None


@dataclass(frozen=True, eq=False)
class Report:
    result: Result
    metrics: Sequence[Metric]
    display: Display

    @property
    def table(self) -> pd.DataFrame:
        return results_table(self.result.cells)

    @cached_property
    def boards(self) -> list[Board]:
        cells, lineage = self.result.cells, self.result.lineage
        return build_boards(cells, self.metrics, lineage, rank_variants=self.display.rank_variants)


def shown_metrics(scorer: Scorer, registry: Registry, wanted: str | None) -> list[Metric]:
    """The one that orders the boards comes first."""
    entries, first = registry.entries("metric"), scorer.metrics[0]
    if wanted is None:
        beside = (m for m in scorer.metrics if entries[m.name].plugin == entries[first.name].plugin)
        wanted = next((metric.name for metric in beside if metric.headline), first.name)
    if wanted not in entries:
        raise unknown_name("metric", wanted, entries)
    return sorted(scorer.metrics, key=lambda metric: metric.name != wanted)


def write_report(
    out: Path,
    registry: Registry,
    display: Display,
    *,
    chosen: Sequence[MethodChoice] = (),
    quiet: bool = False,
    force: bool = False,
) -> Report:
    """Bring the tables and the site up to date. ``chosen`` are the methods that just ran."""
    scorer = Scorer.of(registry)
    metrics = shown_metrics(scorer, registry, display.metric)
    described = [summary_of(metric) for metric in scorer.metrics]
    options = scorer.keys, described, astuple(display)

    def versions(result: Result) -> str:
        rows = {scored.cell.method for scored in result.cells if not scored.published}
        present = present_methods(rows, registry, chosen)
        codes = {row: method.version for row, method in present.items()}
        return digest(codes, tuned_keys(rows, out), asdict(_catalogue(result.cells, registry, out)))

    with locked(out):
        inputs = hash_inputs(out, options)
        if (last := recall(out, inputs)) and last.versions == versions(last.result):
            return Report(last.result, metrics, display)
        store = open_store(out, scorer, quiet)
        result = _build(out, store, scorer, registry, display, chosen, force)
        # Runs are saved without the lock, so some may have come in meanwhile.
        if _follows_from_folder(store, scorer) and hash_inputs(out, options) == inputs:
            remember(out, inputs, versions(result), result)
    return Report(result, metrics, display)


def _build(
    out: Path,
    store: Store,
    scorer: Scorer,
    registry: Registry,
    display: Display,
    chosen: Sequence[MethodChoice],
    force: bool,
) -> Result:
    stored = on_boards(store)
    rows = {cell.method for cell in stored}
    stale = staleness(stored, present_methods(rows, registry, chosen), tuned_keys(rows, out))
    cells = score_stored(stored, stale, store, scorer)
    if scorer.used != scorer.earlier:
        write_scores(out, scorer.used)
    cells += [] if display.no_published else _published(stored, store)
    findings = evaluate(
        cells,
        shown_metrics(scorer, registry, display.metric),
        store.lineage,
        rank_variants=display.rank_variants,
        catalogue=_catalogue(cells, registry, out),
        published_version=published_version() if any(c.profile == PROFILE for c in stored) else "",
    )
    publish(out, cells, findings, force)
    return Result(
        cells=cells,
        lineage=store.lineage,
        overall=[part.overall for part in findings.profiles if part.overall],
        n_left_out=store.n_left_out,
        displaced=_displaced(findings.boards, store, stale),
    )


def _catalogue(cells: Sequence[ScoredCell], registry: Registry, out: Path) -> Catalogue:
    return catalogue_of(registry, {method_of(scored.cell.method) for scored in cells}, out)


def _follows_from_folder(store: Store, scorer: Scorer) -> bool:
    """Not so with a warning to give again, or a run that is outdated by a file elsewhere."""
    elsewhere = any(run.configuration.files or run.outcome.loaded for run in store.records)
    return scorer.complete and not store.n_left_out and not elsewhere


def on_boards(store: Store) -> Stored:
    return {cell: records for cell, records in store.cells().items() if not cell.study}


def score_stored(
    stored: Stored, stale: Staleness, store: Store, scorer: Scorer
) -> list[ScoredCell]:
    if len(stored) >= MANY_CELLS and not scorer.earlier:
        log.info(f"Scoring the stored predictions of {len(stored)} cells. That is done once.")
    cells = scorer.score_cells(list(stored.values()), store.datasets)
    old = {c for c, (run, *_) in stored.items() if not store.is_on_board_data(run)}
    return [
        replace(x, outdated=x.cell in stale.outdated, old_data=bool(x.data) and x.cell in old)
        for x in cells
    ]


def _published(stored: Stored, store: Store) -> list[ScoredCell]:
    """On the folder's boards that have the published data, the rows that it lacks."""
    boards = (
        (cell.profile, cell.task, cell.dataset, first.configuration.data)
        for cell, (first, *_) in stored.items()
        if first.configuration.data and store.is_on_board_data(first)
    )
    return [scored for scored in published_beside(boards) if scored.cell not in stored]


def open_store(out: Path, scorer: Scorer, quiet: bool = False) -> Store:
    store, scorer.earlier = Store(out, quiet=quiet), read_scores(out)
    if store.imported_rows:
        store.reserved |= {scored.cell.method for scored in published_cells()}
    store.report_rejected()
    return store


def _displaced(boards: Sequence[Board], store: Store, stale: Staleness) -> list[str]:
    elsewhere = [
        f"{row.method} on {title_of(board)} ran on other data than the board's. Run it again, or "
        "use `mvbench remove`."
        for board in boards
        for row in board.rows
        if row.standing == "other data"
    ]
    outdated = [
        f"{_named(cell)} was made by another version of the method"
        f"{' or of its tuned setting' * (SUFFIX in cell.method)}"
        f"{' or of the masks' * bool(cell.task.masks)}. Run it again, or see `mvbench rows`."
        for cell in sorted(stale.certain)
    ]
    hiding = [
        f"{_named(cell)} has more seeds under an earlier configuration than under the one shown. "
        "Run those seeds, or remove one of the two."
        for cell in store.hiding_cells()
    ]
    return elsewhere + outdated + hiding


def _named(cell: Cell) -> str:
    scope = scope_of(cell.profile, cell.task.track)
    return f"{cell.method} on {cell.task.board(cell.dataset)} ({scope})"


def rebuild_report(
    out: Path, plugins: Sequence[str | Path], display: Display, force: bool = False
) -> Report:
    spare_foreign_files(holding_runs(out), force=force)
    return write_report(out, Registry(plugins), display, force=force)


def compare_methods(
    methods: tuple[str, str],
    out: Path,
    profile: str | None,
    metric: str | None,
    protocol: Protocol,
    plugins: Sequence[str | Path],
    no_published: bool,
    track: str = COMPLETE.track,
) -> Comparison:
    """By default under ``full``, if the folder has it, and by the boards' metric."""
    registry, track = Registry(plugins), Settings(track=track).track
    scorer = Scorer.of(registry)
    measure = shown_metrics(scorer, registry, metric)[0]
    store = open_store(holding_runs(out), scorer)
    everything = on_boards(store)
    stored = {cell: records for cell, records in everything.items() if cell.task.track == track}
    if everything and not stored:
        others = " or ".join(sorted({cell.task.track for cell in everything}))
        raise InputError(f"{out} has no runs of the track {track}. Give --track {others}.")
    published = [] if no_published else _published(stored, store)
    known = {cell.method for cell in stored} | {scored.cell.method for scored in published}
    for method in sorted(set(methods) - known):
        raise unknown_name("method among the stored runs:", method, known)
    both = {cell: records for cell, records in stored.items() if cell.method in methods}
    stale = staleness(both, present_methods(set(methods), registry), tuned_keys(methods, out))
    both = {cell: records for cell, records in both.items() if store.is_on_board_data(records[0])}
    cells = score_stored(both, stale, store, scorer) + [
        x for x in published if x.cell.method in methods
    ]
    boards = build_boards(cells, scorer.metrics, store.lineage)
    profile = profile or min((board.profile for board in boards), default="")
    if not (chosen := [board for board in boards if board.profile == profile]):
        raise InputError(
            f"{' and '.join(methods)} have no runs of the {profile or 'full or quick'} profile on "
            f"the present data of {out}."
        )
    return compare(chosen, methods, measure, protocol)
