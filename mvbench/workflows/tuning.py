"""Tuning, from the names that a user gave to the chosen settings. Trials are ordinary runs."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from mvbench.errors import InputError
from mvbench.evaluation.scoring import DECIMALS, Scorer
from mvbench.evaluation.tuning import LABEL_FREE, METRIC, STUDY, trial_scores, tuning_of
from mvbench.execution.pool import Progress
from mvbench.numerics.judges import JUDGES, Jury
from mvbench.reports.tuning import spare_foreign_table, write_trials
from mvbench.selection.choices import choose_datasets, choose_methods
from mvbench.selection.datasets import DatasetChoice
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.selection.trials import draw_trials
from mvbench.settings import Settings
from mvbench.store.files import locked
from mvbench.store.tuned import TunedSetting, add_tuned, read_tuned
from mvbench.study import Tuning
from mvbench.workflows.runner import Runner, running
from mvbench.workflows.summary import Summary


@dataclass(frozen=True, eq=False)
class Tuned:
    summary: Summary
    #: This command's rows of ``tuning.csv``.
    scores: pd.DataFrame
    #: Of the methods whose trials have all been made, and of which any gave labels.
    tunings: list[Tuning]

    @property
    def untuned(self) -> list[str]:
        tried = {record.cell.method for record in self.summary.records}
        return sorted(tried - {tuning.method for tuning in self.tunings})


def tuning_settings(**options: object) -> Settings:
    """By default on the published protocol's datasets, and where ``--profile full`` will look."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() & {"seeds", "track"}):
        raise InputError(f"Tuning takes no {name}: a trial has seed 0, on the complete track.")
    for name in sorted(given.keys() & {"metric", "rank_variants", "no_published"}):
        raise InputError(f"Tuning takes no {name}: it chooses by {METRIC}, and writes no board.")
    if not given.keys() & {"datasets", "collections"}:
        given["collections"] = [STUDY]
    return Settings.of(**{"profile": STUDY, "out": Settings(profile="full").folder} | given)


def run_tuning(settings: Settings, n_trials: int, progress: Progress | None) -> Tuned:
    out, registry = settings.folder, Registry(settings.plugins)
    methods, datasets = choose_methods(settings, registry), choose_datasets(settings, registry)
    if len({method.name for method in methods}) < len(methods):
        raise InputError("A folder has one tuned setting per method. Name each method once.")
    spare_foreign_table(out)
    read_tuned(out)  # Refuses a file that is not ours, before any work.
    with running(settings, progress) as runner:
        datasets = [*map(runner.namesakes.placed, datasets)]
        # The other judges are for the study. The consensus takes a score for each pair of trials.
        tuned = tune(runner, registry, datasets, methods, n_trials, [LABEL_FREE])
    found = {tuning.method: tuning for tuning in tuned.tunings}
    chosen = {x.name: _setting(found[x.label], x, runner) for x in methods if x.label in found}
    with locked(out):
        write_trials(out, tuned.scores)
        add_tuned(out, chosen)
    return tuned


def tune(
    runner: Runner,
    registry: Registry,
    datasets: Sequence[DatasetChoice],
    methods: Sequence[MethodChoice],
    n_trials: int,
    judges: Sequence[str] = JUDGES,
) -> Tuned:
    """Make the trials, or take those that are stored, and evaluate them."""
    registry.entry("metric", METRIC)
    methods = [replace(x, trials=tuple(draw_trials(x, n_trials))) for x in methods]
    datasets, summary = [*filter(runner.load, datasets)], runner.summary
    for label, problem in summary.problems.items():
        if label in summary.named or not datasets:
            raise problem
    runner.carry_out([runner.plan(data, x, [0], study=STUDY) for data in datasets for x in methods])
    scores = trial_scores(summary.records, runner.store.datasets, Scorer.of(registry))
    return Tuned(summary, scores, _evaluate(runner, scores, judges))


def _evaluate(runner: Runner, scores: pd.DataFrame, judges: Sequence[str]) -> list[Tuning]:
    @cache
    def jury(dataset: str) -> Jury:
        return Jury(runner.data[dataset].views, runner.data[dataset].present)

    records = runner.summary.records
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


def _setting(tuning: Tuning, method: MethodChoice, runner: Runner) -> TunedSetting:
    datasets = sorted(tuning.figures.index)
    return TunedSetting(
        params=json.loads(tuning.params),
        trial=tuning.trial,
        n_trials=tuning.n_trials,
        profile=runner.settings.profile,
        datasets=datasets,
        mean_ami=round(float(tuning.figures["tuned"].mean()), DECIMALS),
        version=method.version,
        contents=sorted({x for name in datasets for x in runner.targets[name].fingerprints()}),
    )
