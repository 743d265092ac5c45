"""Train the cells that a copy of the published records lacks, the cheapest first.

Those of the test collection come first, under its one time limit. Each run is stored as it ends,
so this may be stopped at any time.
"""

import argparse
import logging
import math
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median

from mvbench.errors import MvbenchError
from mvbench.execution.pools import conditions_for, open_pool
from mvbench.execution.training import carry_out
from mvbench.planning.reuse import reuse
from mvbench.planning.staleness import is_present
from mvbench.planning.targets import Targets
from mvbench.planning.wanted import Request, wanted_runs
from mvbench.selection.choices import Choices, choose
from mvbench.selection.datasets import DatasetChoice
from mvbench.selection.experiment import Experiment
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import HELD_OUT, SUFFIX, TEST_LIMIT
from mvbench.settings import PROFILES, Settings
from mvbench.store.folder import Store
from mvbench.store.records import Cell, RunRecord
from mvbench.store.tuned import PUBLISHED, read_tuned

PROFILE = PROFILES["full"]

log = logging.getLogger("mvbench")


def scored_seeds(records: Sequence[RunRecord]) -> int:
    return sum(record.outcome.status == "ok" and not record.setting for record in records)


def missing(choices: Choices, store: Store, targets: Targets, everything: bool) -> list[Request]:
    """The cells with too few seeds and no time-out, cheapest first, on the data that is at hand.

    Those of methods with a device; with ``everything``, of any method, and outdated ones too.
    """
    cells = store.cells()
    methods = [method for method in choices.methods if everything or method.takes("device")]
    datasets = [dataset for dataset in choices.datasets if _is_at_hand(dataset, store, targets)]
    costs = []
    for dataset, method in product(datasets, methods):
        cell = Cell(profile=PROFILE.name, dataset=dataset.label, method=method.label)
        runs = [run for run in cells.get(cell, []) if not everything or is_present(run, method)]
        out_of_time = any(run.outcome.status == "timeout" for run in runs)
        if scored_seeds(runs) < PROFILE.n_seeds and not out_of_time:
            cost = _seconds(cell, targets.loaded[dataset.label].data.n_samples, cells, store)
            costs.append((cost, Request(dataset, method, range(PROFILE.n_seeds))))
    return [request for _, request in sorted(costs, key=lambda pair: pair[0])]


def train_missing(experiment: Experiment, everything: bool) -> list[RunRecord]:
    settings, choices = experiment.settings, choose(experiment, Registry(experiment.plugins))
    store, targets = Store(settings.folder), Targets(PROFILE)
    with closing(open_pool(settings)) as pool:
        conditions = conditions_for(settings, pool)
        requests = missing(choices, store, targets, everything)
        planned = reuse(requests, wanted_runs(requests, targets, conditions), store, False)
        planned = [runs for runs in planned if any(run.job for run in runs)]
        print(f"Cells to train: {len(planned)}.", flush=True)
        return carry_out([run for runs in planned for run in runs], targets, store, pool, _show)


def experiments(settings: Settings) -> list[Experiment]:
    """The default and the tuned rows, on the test collection and then on all other datasets."""
    registry, tuned = Registry(), read_tuned(PUBLISHED)
    methods = list(registry.entries("method"))
    rows = [*(name + SUFFIX for name in methods if name in tuned), *methods]
    test = registry.collections()[HELD_OUT]
    others = [name for name in registry.entries("dataset") if name not in test]
    return [
        Experiment(datasets=test, methods=rows, settings=replace(settings, timeout=TEST_LIMIT)),
        Experiment(datasets=others, methods=rows, settings=settings),
    ]


def _is_at_hand(dataset: DatasetChoice, store: Store, targets: Targets) -> bool:
    if (target := targets.get(dataset)) is None:
        log.warning(f"{dataset.label} is left out: {targets.problems[dataset.label]}")
        return False
    if store.lineage.get(PROFILE.name, {}).get(dataset.label, [])[-1:] in ([], [target.identity]):
        return True
    log.warning(f"{dataset.label} is left out: it is not the data of the published board.")
    del targets.loaded[dataset.label]  # Or the board would be moved to it.
    return False


def _seconds(
    cell: Cell, n_samples: int, cells: Mapping[Cell, list[RunRecord]], store: Store
) -> tuple[float, int]:
    """A fit's time by the cell's own runs, or else by its row's; unknown ones go last, by size."""

    def per_sample(runs: list[RunRecord]) -> list[float]:
        return [
            run.outcome.fit_seconds / len(store.datasets[run.configuration.data].labels)
            for run in runs
            if run.outcome.fit_seconds is not None
        ]

    row = [other for other in cells if (other.profile, other.method) == (cell.profile, cell.method)]
    rates = per_sample(cells.get(cell, [])) or per_sample([r for c in row for r in cells[c]])
    return n_samples * median(rates or [math.inf]), n_samples


def _show(count: int, total: int, record: RunRecord | None) -> None:
    if record:
        cell, outcome = record.cell, record.outcome
        detail = outcome.reason or f"{outcome.fit_seconds:.1f} s"
        what = f"{cell.method} on {cell.dataset}, seed {record.seed}"
        print(f"{count}/{total} {what}: {outcome.status}, {detail}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m maintenance.missing_cells", description=__doc__)
    parser.add_argument("folder", type=Path, help="the copy, to which the runs are added")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="per run outside test")
    parser.add_argument(
        "--everything",
        action="store_true",
        help="methods without a device, and outdated cells, too",
    )
    given = parser.parse_args()
    try:
        settings = Settings(
            profile=PROFILE.name, out=given.folder, device=given.device, timeout=given.timeout
        )
        for experiment in experiments(settings):
            train_missing(experiment, given.everything)
    except MvbenchError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
