"""Which wanted runs the store has already, and which of those it must be told of."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mvbench.planning.requests import Request
from mvbench.planning.runs import PlannedRun
from mvbench.provenance.other_files import are_unchanged
from mvbench.store.folder import Store
from mvbench.store.records import RunRecord, now

log = logging.getLogger("mvbench")


def reused(run: PlannedRun, request: Request, store: Store, force: bool) -> PlannedRun:
    """If a stored outcome still stands, the run has that, and no job."""
    # A run that this machine would skip may have been made on a larger one.
    if force and run.job:
        return run
    for outcome in store.reusable(run.record.configuration, run.record.seed):
        if outcome.loaded and not are_unchanged(outcome.loaded, request.method.home):
            continue
        if not request.options.keep_embeddings:
            return PlannedRun(replace(run.record, outcome=replace(outcome, embeddings=None)))
        if outcome.embeddings is not None or outcome.declined:
            return PlannedRun(replace(run.record, outcome=outcome))
    return run


def only_stored(planned: Sequence[Sequence[PlannedRun]], store: Store) -> list[list[PlannedRun]]:
    """The same without jobs. A method with no run of its present code gets its published ones."""
    present = {
        r.record.cell.method for runs in planned for r in runs if r.record.outcome.predictions
    }
    published: dict[tuple[object, ...], list[RunRecord]] = defaultdict(list)
    for record in store.records:
        if record.release and record.cell.method not in present:
            published[_place(record)].append(record)
    found = [_published_for(runs, published[_place(runs[0].record)]) for runs in planned]
    for release in sorted({run.record.release for runs in found for run in runs}):
        log.info(f"Methods that have changed since release {release} have its published runs.")
    return [
        x or [replace(r, job=None) for r in runs] for x, runs in zip(found, planned, strict=True)
    ]


def _place(record: RunRecord) -> tuple[object, ...]:
    setup = record.configuration
    return replace(record.cell, study=""), record.seed, setup.data, setup.inputs


def _published_for(runs: Sequence[PlannedRun], records: Sequence[RunRecord]) -> list[PlannedRun]:
    """One edition's settings: those made for this very study, or else the board's."""
    cell = runs[0].record.cell
    if not (fitting := [record for record in records if record.cell.study in ("", cell.study)]):
        return []
    newest = max(fitting, key=lambda record: (record.cell == cell, record.selected))
    kept = (r for r in fitting if (r.cell, r.edition) == (newest.cell, newest.edition))
    return [PlannedRun(replace(r, cell=cell)) for r in sorted(kept, key=lambda r: r.setting)]


def unrecorded(runs: Iterable[PlannedRun], store: Store) -> list[RunRecord]:
    """The runs that need no work, but that their cells do not show yet as they now are."""
    shown = {record.key for records in store.cells().values() for record in records}
    return [
        replace(record, selected=now())
        for record in (run.record for run in runs if run.job is None)
        if record.outcome.status != "not run"
        and not (
            (stored := store.stored(record))
            and (record.cell.study or record.key in shown or not record.configuration.data)
            and _essence(stored) == _essence(record)
        )
    ]


def _essence(record: RunRecord) -> tuple[object, ...]:
    outcome = record.outcome
    date = outcome.date if outcome.status == "ok" else None
    said = record.marks, record.remark, record.summary, record.citation, record.baseline
    return outcome.status, outcome.reason, date, said, record.tuned
