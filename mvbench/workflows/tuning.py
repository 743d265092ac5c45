"""Tuning, from the names that a user gave to the chosen settings. Trials are ordinary runs."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from numbers import Real

import numpy as np
import pandas as pd

from mvbench.data import MultiViewData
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
from mvbench.selection.trials import (
    CPU_BUDGET,
    GPU_BUDGET,
    check_tunable,
    count_of_draws,
    draw_trials,
    seconds,
    trial_text,
)
from mvbench.selection.tuned import TUNING_FOLDER
from mvbench.settings import COMPLETE, Settings
from mvbench.store.files import locked
from mvbench.store.records import RunRecord
from mvbench.store.tuned import TunedSetting, add_tuned, read_tuned
from mvbench.study import Tuning
from mvbench.workflows.runner import Runner, running
from mvbench.workflows.search import Search
from mvbench.workflows.summary import Summary
from mvbench.workflows.trials import Trials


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
    """By default on the published protocol's datasets."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() & {"seeds", "track"}):
        raise InputError(f"Tuning takes no {name}: a trial has seed 0, on the complete track.")
    for name in sorted(given.keys() & {"metric", "rank_variants", "no_published"}):
        raise InputError(f"Tuning takes no {name}: it chooses by {METRIC}, and writes no board.")
    if not given.keys() & {"datasets", "collections"}:
        given["collections"] = [STUDY]
    return Settings.of(**{"profile": STUDY, "out": TUNING_FOLDER} | given)


def run_tuning(
    settings: Settings, n_trials: int, budget: float | None, progress: Progress | None
) -> Tuned:
    out, registry = settings.folder, Registry(settings.plugins)
    methods, datasets = choose_methods(settings, registry), choose_datasets(settings, registry)
    if len({method.name for method in methods}) < len(methods):
        raise InputError("A folder has one tuned setting per method. Name each method once.")
    spare_foreign_table(out)
    read_tuned(out)  # Refuses a file that is not ours, before any work.
    with running(settings, progress) as runner:
        datasets = [*map(runner.namesakes.placed, datasets)]
        # The other judges are for the study. The consensus takes a score for each pair of trials.
        tuned = tune(runner, registry, datasets, methods, n_trials, budget, [LABEL_FREE])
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
    budget: float | None = None,
    judges: Sequence[str] = JUDGES,
) -> Tuned:
    """Make the trials, or take those that are stored, and evaluate them."""
    deciding = Scorer([registry.entry("metric", METRIC).instance()])
    n_draws = count_of_draws(n_trials)
    for method in methods:
        check_tunable(method)
    if budget is not None and not (isinstance(budget, Real) and budget > 0):
        raise InputError(f"budget must be a positive number of seconds, not {budget!r}.")
    datasets, summary = [*filter(runner.load, datasets)], runner.summary
    for label, problem in summary.problems.items():
        if label in summary.named or not datasets:
            raise problem
    families = {x.label: x.family for x in datasets}
    kinds = {label: set(runner.data[label].kinds) for label in families}
    searches = [
        Search(x, draw_trials(x, n_draws, budget or _budget(runner, x)), n_trials, families, kinds)
        for x in methods
    ]
    trials = Trials(runner, datasets, deciding)
    for turn in zip_longest(*map(trials.rounds, searches)):
        trials.make([fit for fits in turn for fit in fits or ()])
    summary.records[:] = [run for own in trials.records.values() for run in own.values()]
    scores = trial_scores(summary.records, runner.store.datasets, Scorer.of(registry))
    jury = cache(lambda name: jury_of(runner.data[name]))
    tunings = (_evaluate(x, trials, families, jury, judges) for x in searches)
    return Tuned(summary, scores, [tuning for tuning in tunings if tuning])


def jury_of(data: MultiViewData) -> Jury:
    return Jury(data.views, data.present, kinds=data.kinds)


def _budget(runner: Runner, method: MethodChoice) -> float:
    """A GPU is looked for only if the method could use the larger budget there."""
    conditions = runner.pool.conditions
    gains = method.takes("device") and seconds(method, method.settings()[0]) > CPU_BUDGET
    on_gpu = gains and conditions.device != "cpu" and conditions.gpu_count()
    return GPU_BUDGET if on_gpu else CPU_BUDGET


def _evaluate(
    search: Search,
    trials: Trials,
    families: Mapping[str, str],
    jury: Callable[[str], Jury],
    judges: Sequence[str],
) -> Tuning | None:
    """None unless all its trials have been made, and any gave labels."""
    runs = trials.of(search, COMPLETE)
    if "not run" in (states := {run.outcome.status for run in runs}) or "ok" not in states:
        return None
    picks = {by: judged(runs, jury, by) for by in judges}
    tuning = tuning_of(trials.scores(runs), picks, families, search.n_draws)
    return replace(
        tuning,
        n_trials=max(tuning.n_trials, len(search.trials)),
        params=trial_text(json.loads(tuning.params) | search.filling),
        shortened=search.trials[0] != search.method.settings()[0],
    )


def judged(runs: Sequence[RunRecord], jury: Callable[[str], Jury], by: str) -> dict[str, int]:
    """For each dataset on which a trial gave labels, the trial that a judge picks."""
    answers: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    for run in runs:
        if run.outcome.labels is not None:
            answers[run.cell.dataset][run.setting] = run.outcome.labels.astype(np.int64)
    return {
        name: list(own)[int(np.argmax(jury(name).scores([*own.values()], by).round(DECIMALS)))]
        for name, own in answers.items()
    }


def _setting(tuning: Tuning, method: MethodChoice, runner: Runner) -> TunedSetting:
    datasets = sorted(tuning.figures.index)
    return TunedSetting(
        params=json.loads(tuning.params),
        trial=tuning.trial,
        n_trials=tuning.n_trials,
        profile=runner.settings.profile,
        datasets=datasets,
        mean_ami=round(float(tuning.means["tuned"]), DECIMALS),
        version=method.version,
        contents=sorted({x for name in datasets for x in runner.targets[name].fingerprints()}),
    )
