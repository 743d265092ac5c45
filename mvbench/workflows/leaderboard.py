"""A leaderboard, from the names that a user gave to its report."""

import logging
from contextlib import closing
from itertools import product

from mvbench.errors import InputError
from mvbench.evaluation.scoring import Scorer
from mvbench.execution.executables import absent_executables
from mvbench.execution.pools import Pool, conditions_for, open_pool
from mvbench.execution.training import Progress, carry_out
from mvbench.planning.namesakes import Namesakes
from mvbench.planning.reuse import reuse
from mvbench.planning.runs import PlannedRun
from mvbench.planning.targets import Targets
from mvbench.planning.wanted import Request, wanted_runs
from mvbench.reports.publish import spare_foreign_files
from mvbench.selection.choices import Choices, choose
from mvbench.selection.experiment import Experiment
from mvbench.selection.registry import Registry
from mvbench.settings import PROFILES
from mvbench.store.folder import Store
from mvbench.workflows.report import Display, Report, shown_metrics, write_report
from mvbench.workflows.summary import Summary

log = logging.getLogger("mvbench")


def run_leaderboard(experiment: Experiment, progress: Progress | None) -> tuple[Summary, Report]:
    settings, registry = experiment.settings, Registry(experiment.plugins)
    choices = choose(experiment, registry)
    # Refuses a metric that is unknown or cannot be set up, before any work.
    shown_metrics(Scorer.of(registry), registry, experiment.metric)
    store, targets = Store(settings.folder), Targets(PROFILES[settings.profile])
    namesakes = Namesakes(store)
    choices = namesakes.apart(choices)
    with closing(open_pool(settings)) as pool:
        runs = _plan(experiment, choices, targets, store, pool)
        spare_foreign_files(settings.folder, (run.record for run in runs))
        namesakes.remember()
        records = carry_out(runs, targets, store, pool, progress)
    summary = Summary(
        records=records,
        n_trained=sum(run.job is not None for run in runs),
        problems=targets.problems,
        named=choices.named,
        folder=settings.folder,
    )
    display = Display(experiment.rank_variants, experiment.no_published, experiment.metric)
    report = write_report(settings.folder, registry, display, chosen=choices.methods, quiet=True)
    return summary, report


def plan_leaderboard(experiment: Experiment) -> list[PlannedRun]:
    """What ``run_leaderboard`` would do. Nothing is written."""
    settings, choices = experiment.settings, choose(experiment, Registry(experiment.plugins))
    store, targets = Store(settings.folder), Targets(PROFILES[settings.profile])
    with closing(open_pool(settings)) as pool:
        return _plan(experiment, Namesakes(store).apart(choices), targets, store, pool)


def check_names(experiment: Experiment) -> None:
    registry = Registry(experiment.plugins)
    choose(experiment, registry)
    shown_metrics(Scorer.of(registry), registry, experiment.metric)


def _plan(
    experiment: Experiment, choices: Choices, targets: Targets, store: Store, pool: Pool
) -> list[PlannedRun]:
    settings = experiment.settings
    cells = product(choices.datasets, settings.tasks, choices.methods)
    requests = [
        Request(dataset, method, settings.seed_list, task=task) for dataset, task, method in cells
    ]
    wanted = wanted_runs(requests, targets, conditions_for(settings, pool))
    runs = [run for runs in reuse(requests, wanted, store, settings.force) for run in runs]
    for reason in (absent := absent_executables(runs, pool)).values():
        if experiment.methods is not None:
            raise InputError(reason)
        log.warning(f"{reason} It is left out.")
    return [run for run in runs if not (run.job and run.record.cell.method in absent)]
