"""A sweep's settings, as rows of their own."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from mvbench.evaluation.cells import SeedScores, SettingScores
from mvbench.evaluation.frame import over_seeds
from mvbench.interfaces.metric import Metric
from mvbench.selection.syntax import Spec, parse_spec


def settings_of(row: pd.Series, metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row of the results for each ``setting`` of a sweep, named as it would be typed alone.

    Only blind scores are kept.
    """
    runs: dict[str, list[SettingScores]] = defaultdict(list)
    for run in sorted(row["cell"].sweep, key=lambda run: (run.number, run.seed)):
        runs[run.setting].append(run)
    scores = over_seeds(([_seed(x) for x in own if x.scores] for own in runs.values()), metrics)
    reasons = {gap.setting: gap.reason for gap in row["cell"].gaps}
    ran = row["state"] if row["state"] == "other data" else "ok"
    found = pd.DataFrame([row] * len(runs)).reset_index(drop=True)
    return found.assign(
        **dict(scores),
        setting=list(runs),
        method=[_alone(row["method"], label) for label in runs],
        state=[ran if any(x.scores for x in own) else own[0].status for own in runs.values()],
        reason=[reasons.get(label, "") for label in runs],
    )


def values_of(label: str) -> dict[str, str]:
    """A setting's label has its values without quotes, so a comma may be within one."""
    pairs = (item.partition("=") for item in re.split(r",(?=\w+=)", label))
    return {name: value for name, _, value in pairs}


def _alone(method: str, label: str) -> str:
    spec, values = parse_spec(method), values_of(label)
    # A parameter may have been set for one dataset, as in `rate@yale`.
    options = {
        key: values.get(key.partition("@")[0], text) if "|" in text else text
        for key, text in spec.options.items()
    }
    return Spec(spec.name, options).label(spec.name)


def _seed(run: SettingScores) -> SeedScores:
    return SeedScores(
        seed=run.seed,
        blind=run.scores,
        oracle=run.scores,
        n_candidates=1,
        n_clusters=0,
        fit_seconds=run.fit_seconds or 0.0,
        hardware="",
    )
