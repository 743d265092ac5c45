"""The thesis's section 6.5: constraints among some rows, scores on the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from sklearn.utils.random import sample_without_replacement

import mvbench
from mvbench.numerics.graphs import edge_difference, edge_union, view_graphs
from mvbench.study import Lab, Plot, Table, Trial
from mvbench_studies.drawing import PALETTE, literal, panels
from mvbench_studies.graphs import is_correct, labelled
from mvbench_studies.summaries import METRICS, over_seeds, score_row

TRAINING_PERCENT = (50, 60, 70)
COUNTS = {"must-link": (0, 500, 1000, 5000, 10000), "cannot-link": (0, 100, 500, 1000)}
#: The counts are for this many samples; smaller data gets proportionally fewer.
THESIS_SAMPLES = 4000


@dataclass(frozen=True)
class Condition:
    """One draw of constraints."""

    dataset: str
    seed: int
    training_percent: int
    kind: str
    asked: int
    pairs: np.ndarray
    test_rows: np.ndarray

    def trial(self, method: str) -> Trial:
        # With no pairs it is the plain run, which all splits share.
        pairs = self.pairs if len(self.pairs) else None
        if self.kind == "must-link":
            return Trial(self.dataset, method, self.seed, must_link=pairs)
        return Trial(self.dataset, method, self.seed, cannot_link=pairs)


class Constraints(mvbench.Study):
    """What must-link and cannot-link pairs among the training rows do for the test rows."""

    name = "constraints"
    datasets = ("noisy-mnist",)
    methods = ("lsgmc[margin=0]",)

    def run(self, lab: Lab) -> Iterator[Table | Plot]:
        conditions = [c for dataset in lab.datasets for c in _conditions(lab, dataset)]
        cases = list(product(lab.methods, conditions))
        results = lab.run([condition.trial(method) for method, condition in cases])
        trials = pd.DataFrame(
            {
                "dataset": c.dataset,
                "method": method,
                "kind": c.kind,
                "training %": c.training_percent,
                "asked": c.asked,
                "given": len(c.pairs),
                **score_row(lab, result, c.test_rows),
            }
            for (method, c), result in zip(cases, results, strict=True)
        )
        keys = ["dataset", "method", "kind", "training %", "asked"]
        caption = (
            "Scores on the test rows in percent, blind unless named. Fewer pairs are given than "
            "asked for when the training rows have no more"
        )
        yield Table("constraints", caption, over_seeds(trials, keys), ".1f")
        for (dataset, method), group in trials.dropna().groupby(keys[:2], sort=False):
            caption = f"{method} on {dataset}: mean ± standard deviation over seeds"
            yield Plot(f"{dataset}-{method}", caption, _curves(group, str(method)))


def _conditions(lab: Lab, dataset: str) -> Iterator[Condition]:
    data = labelled(lab, dataset)
    edges = edge_union(view_graphs(data.views, data.mask))
    counts = {
        kind: [round(count * min(data.n_samples / THESIS_SAMPLES, 1)) for count in asked]
        for kind, asked in COUNTS.items()
    }
    for percent, seed in product(TRAINING_PERCENT, lab.seeds):
        rng = np.random.RandomState([seed, percent])
        order = rng.permutation(data.n_samples)
        training, test = np.split(order, [data.n_samples * percent // 100])
        inside = edges[np.isin(edges, training).all(axis=1)]
        enough = max(counts["must-link"]) + len(inside)
        eligible = {
            "must-link": edge_difference(
                same_class_pairs(training, data.labels, enough, rng), edges
            ),
            "cannot-link": inside[~is_correct(inside, data.labels)],
        }
        for kind, pairs in eligible.items():
            drawn = rng.permutation(pairs)
            for count in dict.fromkeys(counts[kind]):
                yield Condition(dataset, seed, percent, kind, count, drawn[:count], test)


def same_class_pairs(
    rows: np.ndarray, labels: np.ndarray, count: int, rng: np.random.RandomState
) -> np.ndarray:
    """Up to ``count`` distinct pairs of rows with one label, uniformly, never listing all."""
    ordered = rows[np.argsort(labels[rows], kind="stable")]
    # A pair is numbered by its later row in this order, and by how far back the earlier one is.
    earlier = np.arange(len(ordered)) - np.searchsorted(labels[ordered], labels[ordered])
    ends = np.cumsum(earlier)
    numbers = sample_without_replacement(int(ends[-1]), min(count, int(ends[-1])), random_state=rng)
    later = np.searchsorted(ends, numbers, side="right")
    return np.sort(np.column_stack([ordered[later - (ends[later] - numbers)], ordered[later]]))


def _curves(trials: pd.DataFrame, method: str) -> Figure:
    figure, grid = panels(len(METRICS), 2, (5, 2.4), sharey="row", sharex="col")
    for axes, (metric, kind) in zip(grid.flat, product(METRICS, COUNTS), strict=True):
        sns.pointplot(
            trials[trials["kind"] == kind].astype({"training %": str}),
            x="asked",
            y=metric,
            hue="training %",
            palette=PALETTE,
            markers=["o", "s", "^"],
            errorbar="sd",
            dodge=0.25,
            linewidth=1.3,
            legend=axes is grid[0, 1],
            ax=axes,
        )
        axes.set(xlabel=f"{kind} pairs asked for", ylabel=f"test {metric} (%)")
    sns.move_legend(grid[0, 1], "upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(literal(method))
    return figure
