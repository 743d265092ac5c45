"""The table of docs/tuning.md, from the trials in ``leaderboards/tuning``. Nothing is fitted.

python -m benchmarks.tuning
"""

from functools import cache

import pandas as pd

from benchmarks.weave import show
from maintenance.publish import TRIALS
from mvbench.evaluation.scoring import Scorer
from mvbench.evaluation.tuning import LABEL_FREE, METRIC, STUDY, trial_scores, tuning_of
from mvbench.selection.chooser import choose_method
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.registry import Registry
from mvbench.selection.trials import draw_trials
from mvbench.settings import COMPLETE, Settings
from mvbench.store.folder import Store
from mvbench.store.tuned import read_tuned
from mvbench.workflows.runner import running
from mvbench.workflows.tuning import judged, jury_of

#: Our own methods, and the baseline of the tracks with wrong pairs.
NO_RIVALS = ["weave", "ensemble", "first-view"]


def main() -> None:
    registry, store = Registry(), Store(TRIALS)
    scorer = Scorer([registry.entry("metric", METRIC).instance()])
    datasets = [choose_dataset(name, registry) for name in registry.collections()[STUDY]]
    families = {dataset.label: dataset.family for dataset in datasets}
    with running(Settings(profile=STUDY, out=TRIALS), None) as runner:
        loaded = {x.label: runner.data[x.label] for x in datasets if runner.load(x)}
    jury, rows, gains = cache(lambda name: jury_of(loaded[name])), [], {}
    for name, setting in sorted(read_tuned(TRIALS).items(), key=lambda x: -x[1].mean_ami):
        runs = [x for x in store.records if (x.cell.method, x.cell.task) == (name, COMPLETE)]
        runs.sort(key=lambda run: run.setting)
        draws = draw_trials(choose_method(name, registry))
        picks = {LABEL_FREE: judged(runs, jury, LABEL_FREE)}
        tuning = tuning_of(trial_scores(runs, store.datasets, scorer), picks, families, len(draws))
        assert tuning.trial == setting.trial, name
        gains[name] = 100 * tuning.gains.mean()
        default, *others = (f"{100 * mean:.1f}" for mean in tuning.means)
        rows.append([f"`{name}`", f"{gains[name]:+.1f}", default + " †" * bool(draws[0]), *others])
    show(["method", "gain", *tuning.means.index], rows)
    print(pd.Series(gains).drop(NO_RIVALS).describe().round(1).to_string())


if __name__ == "__main__":
    main()
