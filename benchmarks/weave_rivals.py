"""Weave beside the rivals in ``leaderboards/tuning``, by default and tuned.

    python -m benchmarks.weave_rivals

The rivals' scores are stored ones. Weave is fitted here, on the same rows and with the same seed.
"""

import pandas as pd

from benchmarks.tuning import NO_RIVALS
from benchmarks.weave import show
from maintenance.publish import TRIALS
from mvbench.evaluation.scoring import Scorer
from mvbench.evaluation.tuning import METRIC, by_family, trial_scores
from mvbench.execution.fitting import fit
from mvbench.planning.jobs import FitOptions
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.registry import Registry
from mvbench.settings import Settings
from mvbench.store.folder import Store
from mvbench.store.tuned import read_tuned
from mvbench.workflows.runner import running
from mvbench_methods.weave import Weave


def rivals(scorer: Scorer) -> pd.DataFrame:
    """AMI in percent, by dataset and row."""
    store = Store(TRIALS)
    rows: dict[str, pd.Series] = {}
    scores = trial_scores(store.records, store.datasets, scorer)
    values = 100 * scores.set_index(["method", "trial", "dataset"])["value"].sort_index()
    for name, setting in read_tuned(TRIALS).items():
        if name not in NO_RIVALS:
            rows |= {name: values[name, 0], f"{name}@tuned": values[name, setting.trial]}
    return pd.DataFrame(rows)


def ours(names: list[str], registry: Registry, scorer: Scorer) -> pd.DataFrame:
    rows = {}
    with running(Settings(profile="tuning", out=TRIALS), None) as runner:
        for name in names:
            runner.load(choose_dataset(name, registry))
            data = runner.data[name]
            models = (Weave(k, random_state=0, device="cpu") for k in (data.n_classes, None))
            answers = (fit(model, data, 0, FitOptions()).predictions[0] for model in models)
            rows[name] = [100 * scorer.scores(data.labels, x)[METRIC] for x in answers]
    return pd.DataFrame(rows, index=["weave", "k withheld"]).T


def main() -> None:
    registry = Registry()
    scorer = Scorer([registry.entry("metric", METRIC).instance()])
    names = list(registry.collections()["tuning"])
    families = {name: choose_dataset(name, registry).family for name in names}
    seen = {families[name] for name in names if name in Weave.developed_on}
    others, own = rivals(scorer).loc[names], ours(names, registry, scorer)
    behind, rows = others.max(axis="columns") - own["weave"], []
    for title, part in {
        "all": names,
        "left out": [x for x in names if families[x] not in seen],
    }.items():
        means, theirs = (by_family(x.loc[part], families).mean() for x in (own, others))
        gaps = behind[part]
        best = f"{theirs.max():.1f} `{theirs.idxmax()}`"
        worst = f"{gaps.max():.1f} `{gaps.idxmax()}`"
        rows.append([title, len(part), *means, best, f"{(gaps <= 5).sum()}", worst])
    show(["families", "datasets", *own, "best rival", "within 5", "furthest behind"], rows)
    print(f"{others.shape[1] // 2} rivals\n{behind[behind > 5].round(1).sort_values()}")


if __name__ == "__main__":
    main()
