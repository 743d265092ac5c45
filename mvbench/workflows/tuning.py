"""Tuning, from the names that a user gave to the chosen settings. Trials are ordinary runs."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from mvbench.errors import InputError
from mvbench.evaluation.scoring import DECIMALS, Scorer
from mvbench.evaluation.tuning import LABEL_FREE, METRIC, trial_scores, tuning_of
from mvbench.execution.pools import Pool, conditions_for, open_pool
from mvbench.execution.training import Progress, carry_out
from mvbench.numerics.judges import JUDGES, Jury
from mvbench.planning.namesakes import Namesakes
from mvbench.planning.reuse import only_stored, reuse
from mvbench.planning.targets import Target, Targets
from mvbench.planning.wanted import Request, wanted_runs
from mvbench.reports.tuning import spare_foreign_table, write_trials
from mvbench.selection.choices import Choices, choose
from mvbench.selection.experiment import Experiment
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.selection.trials import draw_trials
from mvbench.settings import PROFILES, Settings
from mvbench.store.files import locked
from mvbench.store.folder import Store
from mvbench.store.records import RunRecord
from mvbench.store.tuned import TunedSetting, add_tuned, read_tuned
from mvbench.study import Tuning
from mvbench.workflows.summary import Summary

#: Trials are kept off the boards as a study's runs are, under this name.
STUDY = "tuning"


@dataclass(frozen=True, eq=False)
class Tuned:
    summary: Summary
    #: This command's rows of ``tuning.csv``.
    scores: pd.DataFrame
    #: Of the methods whose trials have all been made, and of which any gave labels.
    tunings: list[Tuning]
    #: By label.
    targets: dict[str, Target]

    @property
    def untuned(self) -> list[str]:
        tried = {record.cell.method for record in self.summary.records}
        return sorted(tried - {tuning.method for tuning in self.tunings})


def tuning_experiment(**options: object) -> Experiment:
    """By default on the published protocol's datasets, and where ``--profile full`` will look."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() & {"seeds", "track"}):
        raise InputError(f"Tuning takes no {name}: a trial has seed 0, on the complete track.")
    for name in sorted(given.keys() & {"metric", "rank_variants", "no_published"}):
        raise InputError(f"Tuning takes no {name}: it chooses by {METRIC}, and writes no board.")
    if not given.keys() & {"datasets", "collections"}:
        given["collections"] = [STUDY]
    return Experiment.of(**{"profile": STUDY, "out": Settings(profile="full").folder} | given)


def run_tuning(experiment: Experiment, n_trials: int, progress: Progress | None) -> Tuned:
    settings, registry = experiment.settings, Registry(experiment.plugins)
    out, choices = settings.folder, choose(experiment, registry)
    if len({method.name for method in choices.methods}) < len(choices.methods):
        raise InputError("A folder has one tuned setting per method. Name each method once.")
    spare_foreign_table(out)
    read_tuned(out)  # Refuses a file that is not ours, before any work.
    namesakes = Namesakes(store := Store(out))
    choices = namesakes.apart(choices)
    namesakes.remember()
    # The other judges are for the study. The consensus takes a score for each pair of trials.
    judges = [LABEL_FREE]
    with closing(open_pool(settings)) as pool:
        tuned = tune(choices, n_trials, settings, registry, store, pool, progress, judges)
    methods = {method.label: method for method in choices.methods}
    chosen = {
        methods[x.method].name: _setting(x, methods[x.method], settings, tuned.targets)
        for x in tuned.tunings
    }
    with locked(out):
        write_trials(out, tuned.scores)
        add_tuned(out, chosen)
    return tuned


def tune(
    choices: Choices,
    n_trials: int,
    settings: Settings,
    registry: Registry,
    store: Store,
    pool: Pool,
    progress: Progress | None,
    judges: Sequence[str] = JUDGES,
    stored: bool = False,
) -> Tuned:
    """Make the trials, or with ``stored`` take those that are there, and evaluate them."""
    registry.entry("metric", METRIC)
    methods = [replace(x, trials=tuple(draw_trials(x, n_trials))) for x in choices.methods]
    targets = Targets(PROFILES[settings.profile])
    loaded = {x.label: target for x in choices.datasets if (target := targets.get(x))}
    datasets = [dataset for dataset in choices.datasets if dataset.label in loaded]
    for label, problem in targets.problems.items():
        if label in choices.named or not datasets:
            raise problem
    requests = [Request(data, x, [0], study=STUDY) for data in datasets for x in methods]
    wanted = wanted_runs(requests, targets, conditions_for(settings, pool))
    planned = reuse(requests, wanted, store, settings.force)
    runs = [run for cell in (only_stored(planned, store) if stored else planned) for run in cell]
    records = carry_out(runs, targets, store, pool, progress)

    scores = trial_scores(records, store.datasets, Scorer.of(registry))
    summary = Summary(
        records=records,
        n_trained=sum(run.job is not None for run in runs),
        problems=targets.problems,
        named=choices.named,
        folder=settings.folder,
    )
    return Tuned(summary, scores, _evaluate(records, scores, targets, judges), loaded)


def _evaluate(
    records: Sequence[RunRecord], scores: pd.DataFrame, targets: Targets, judges: Sequence[str]
) -> list[Tuning]:
    @cache
    def jury(dataset: str) -> Jury:
        data = targets.loaded[dataset].data
        return Jury(data.views, data.present)

    unfinished = {run.cell.method for run in records if run.outcome.status == "not run"}
    answers: dict[str, dict[str, dict[int, np.ndarray]]] = defaultdict(lambda: defaultdict(dict))
    for run in records:
        if run.outcome.labels is not None and run.cell.method not in unfinished:
            answers[run.cell.method][run.cell.dataset][run.setting] = run.outcome.labels

    def pick(by: str, dataset: str, trials: dict[int, np.ndarray]) -> int:
        merits = jury(dataset).scores([x.astype(np.int64) for x in trials.values()], by)
        return list(trials)[int(np.argmax(merits.round(DECIMALS)))]

    return [
        tuning_of(
            scores[scores["method"] == method],
            {by: {name: pick(by, name, trials) for name, trials in own.items()} for by in judges},
        )
        for method, own in answers.items()
    ]


def _setting(
    tuning: Tuning, method: MethodChoice, settings: Settings, targets: dict[str, Target]
) -> TunedSetting:
    return TunedSetting(
        params=json.loads(tuning.params),
        trial=tuning.trial,
        n_trials=tuning.n_trials,
        profile=settings.profile,
        datasets=sorted(tuning.figures.index),
        mean_ami=round(float(tuning.figures["tuned"].mean()), DECIMALS),
        version=method.version,
        contents=sorted({x for name in tuning.figures.index for x in targets[name].fingerprints()}),
    )
