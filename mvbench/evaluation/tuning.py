"""From a method's trials to its tuned setting, and to the four figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mvbench.evaluation.scoring import DECIMALS, Scorer
from mvbench.store.records import DatasetRecord, RunRecord
from mvbench.study import Tuning

#: Trials are kept off the boards as a study's runs are, under this name.
STUDY = "tuning"
METRIC = "ami"
#: Of the judges, this one recovers the most on the tuning datasets; see ``docs/tuning.md``.
LABEL_FREE = "silhouette"
#: Of ``tuning.csv``.
TUNING_COLUMNS = ["method", "trial", "params", "dataset", "metric", "value", "status"]


def trial_scores(
    records: Sequence[RunRecord], datasets: Mapping[str, DatasetRecord], scorer: Scorer
) -> pd.DataFrame:
    """A trial that gave no labels scores as one cluster for all."""
    rows = []
    for run in sorted(records, key=lambda r: (r.cell.method, r.setting, r.cell.dataset)):
        if dataset := datasets.get(run.configuration.data):
            labels = run.outcome.labels
            answer = np.zeros_like(dataset.labels) if labels is None else labels
            place = run.cell.method, run.setting, run.setting_label, run.cell.dataset
            scores = scorer.scores(dataset.labels, answer)
            rows += [(*place, *score, run.outcome.status) for score in scores.items()]
    return pd.DataFrame(rows, columns=TUNING_COLUMNS)


def tuning_of(scores: pd.DataFrame, picks: Mapping[str, Mapping[str, int]]) -> Tuning:
    """``scores`` has one method's trials; ``picks`` gives judge → dataset → the trial it chose.

    A dataset on which no trial gave labels is not in ``picks``. It counts all the same, unless
    every trial was skipped there.
    """
    own = scores[scores["metric"] == METRIC]
    tried = own.loc[own["status"] != "skipped", "dataset"]
    datasets = list(dict.fromkeys([*picks[LABEL_FREE], *tried]))
    grid = own.pivot(index="trial", columns="dataset", values="value")[datasets]
    # A setting that never ran is of no use, even where the others score no better.
    usable = grid[grid.index.isin(own.loc[own["status"] == "ok", "trial"])]
    # Of equal ones the first wins, and that is the default if it is among them.
    best = int(usable.index[int(usable.mean(axis="columns").round(DECIMALS).argmax())])
    judged = pd.DataFrame(
        {
            judge: {dataset: grid.at[chosen.get(dataset, 0), dataset] for dataset in datasets}
            for judge, chosen in picks.items()
        }
    )
    figures = pd.DataFrame(
        {
            "default": grid.loc[0],
            "tuned": grid.loc[best],
            "label-free": judged[LABEL_FREE],
            "oracle": grid.max(),
        }
    )
    return Tuning(
        method=own["method"].iloc[0],
        n_trials=len(grid),
        trial=best,
        params=own.loc[own["trial"] == best, "params"].iloc[0],
        figures=figures.rename_axis("dataset"),
        judged=judged.rename_axis("dataset"),
    )
