"""From predictions that were made elsewhere to a row on a board."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvbench.errors import InputError
from mvbench.evaluation.scoring import Scorer
from mvbench.planning.loading import prepare
from mvbench.planning.namesakes import Namesakes
from mvbench.provenance.fingerprint import digest
from mvbench.reports.publish import spare_foreign_files
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.predictions import read_predictions
from mvbench.selection.registry import Registry
from mvbench.selection.row_order import order_of, rows_in
from mvbench.settings import PROFILES, Settings
from mvbench.store.editing import rewrite
from mvbench.store.folder import Store
from mvbench.store.outputs import is_noted
from mvbench.store.records import Cell, Configuration, Outcome, RunRecord
from mvbench.workflows.exporting import export_note
from mvbench.workflows.report import Report, write_report
from mvbench.workflows.rows import check_imported_name, check_row_name

#: In place of the hash of a method's code. No hash can equal it, so no run is ever reused from it.
VERSION = "imported"

log = logging.getLogger("mvbench")


def import_row(
    predictions: Any, dataset: Any, name: str, order: str | None, settings: Settings
) -> tuple[Cell, Report]:
    """Nothing is written until all is checked."""
    out, registry = settings.folder, Registry(settings.plugins)
    check_row_name(name)
    Scorer.of(registry)
    store = Store(out, quiet=True)
    check_imported_name(name, store, registry)
    namesakes = Namesakes(store)
    choice = namesakes.placed(choose_dataset(dataset, registry))
    data, described = prepare(choice, PROFILES[settings.profile])
    cell = Cell(profile=settings.profile, dataset=choice.label, method=name)
    seeds = read_predictions(predictions, data, f"{cell.dataset} ({cell.profile} profile)")
    beside = [Path(predictions).expanduser().parent] if isinstance(predictions, str | Path) else []
    nearby = {Path(), out.parent, *beside}
    exported = is_noted(nearby, "export", export_note(data, "shuffled"))
    order = order or order_of(seeds, data.labels, exported)
    back = np.argsort(rows_in(order, data.n_samples))
    records = _records(cell, described.identity, [pd.factorize(x[back])[0] for x in seeds])
    earlier = {run.edition for run in store.records if run.cell == cell}
    replaced = earlier - {records[0].edition}
    _spare_board(store, cell, described.identity)
    if replaced and not settings.force:
        raise InputError(
            f"{name} has other predictions on {cell.dataset} already. Replace them with --force, "
            "or choose another name."
        )
    spare_foreign_files(out, records)
    if order == "shuffled":
        log.info("The rows are taken as those of a shuffled export, and are put back in order.")
    namesakes.remember()
    store.adopt(cell.profile, {cell.dataset: described})
    store.save(*(record for record in records if not store.stored(record)))
    if replaced:
        rewrite(out, lambda run: None if run.cell == cell and run.edition in replaced else run)
    profiles = {x.profile for x in store.cells() if x.dataset == cell.dataset and not x.study}
    if others := sorted(profiles - {cell.profile}):
        log.info(f"The rows of the {others[0]} profile are on another board; see --profile.")
    return cell, write_report(settings, registry)


def _records(cell: Cell, data: str, seeds: Sequence[np.ndarray]) -> list[RunRecord]:
    inputs = digest([labels.tolist() for labels in seeds])
    configuration = Configuration(data=data, code=VERSION, inputs=inputs)
    return [
        RunRecord(
            cell=cell,
            seed=seed,
            edition=configuration.key,
            configuration=configuration,
            marks=("imported",),
            summary="Imported: predictions that were made elsewhere.",
            outcome=Outcome(status="ok", labels=labels),
        )
        for seed, labels in enumerate(seeds)
    ]


def _spare_board(store: Store, cell: Cell, data: str) -> None:
    """An import moves no board to other data, which would unrank the rows that are on it."""
    for other, (first, *_) in store.cells().items():
        beside = other != cell and (other.profile, other.dataset) == (cell.profile, cell.dataset)
        if beside and first.configuration.data not in ("", data) and store.is_on_board_data(first):
            raise InputError(
                f"The board {cell.dataset} in {store.folder.parent} is on other data of that name. "
                "Give the data that its rows ran on, or use another --out."
            )
