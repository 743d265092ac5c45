"""The part of the results that a paper shows: who is best in each column, and who differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvbench.evaluation.cells import Protocol
from mvbench.evaluation.frame import BOARD_COLUMNS, each, scored_by, split
from mvbench.evaluation.significance import verdicts
from mvbench.interfaces.metric import Metric


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Of one profile and track. Boards, methods and metrics are in the order to show."""

    results: pd.DataFrame
    metrics: Sequence[Metric]
    protocol: Protocol = "blind"

    @property
    def methods(self) -> list[str]:
        return list(self.results["method"].unique())

    @property
    def datasets(self) -> list[str]:
        return list(self.results["dataset"].unique())


def of_methods(results: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """On each board, a row for each of these methods in their order, whether it ran or not."""
    blank = {"state": "not run", "reason": "", "seeds": 0, "marks": frozenset(), "own": False}
    parts = []
    for board in split(results, "board"):
        rows = board.drop_duplicates("method").set_index("method").reindex(list(methods))
        for name, value in (blank | {name: board[name].iloc[0] for name in BOARD_COLUMNS}).items():
            rows[name] = pd.Series([value if pd.isna(x) else x for x in rows[name]], rows.index)
        parts.append(rows)
    return pd.concat(parts).reset_index().astype({"seeds": int})


def score_values(excerpt: Excerpt, against: str | None, digits: int) -> pd.DataFrame:
    """A row for each board, metric and method, with its ``place``, ``verdict`` and ``change``.

    Means that agree to so many decimals of a percentage tie, as a reader sees them.
    """
    columns = []
    for board in split(excerpt.results, "board"):
        for metric in excerpt.metrics:
            own = scored_by(board, metric, excerpt.protocol)
            keys = own["merit"].map(lambda merit: -round(100 * merit, digits))
            own = own.assign(metric=metric.name, place=_places(keys), hardware="")
            own = own.assign(verdict="", change=np.nan)
            for _, chosen in own[own["method"] == against].iterrows():
                others = own[own["method"] != against].dropna(subset="score")
                own.loc[others.index, "verdict"] = verdicts(chosen, others)
                own.loc[others.index, "change"] = others["score"] - chosen["score"]
            columns.append(own)
    return pd.concat(columns, ignore_index=True)


def time_values(excerpt: Excerpt) -> pd.DataFrame:
    """The same for seconds. Only a board that was timed on one kind of hardware has places."""
    columns = []
    for board in split(excerpt.results, "board"):
        seconds = board["seconds"].where(board["state"] == "ok")
        own = board.assign(metric="seconds", score=seconds, sd=np.nan, verdict="", change=np.nan)
        untimed = (own["state"] == "ok") & seconds.isna()
        own.loc[untimed, ["state", "reason"]] = "no score", "imported predictions have no time"
        timed = own.dropna(subset="score")
        own.loc[timed.index, "seeds"] = [
            sum(seed.hardware == row.hardware for seed in row.cell.seeds) for row in each(timed)
        ]
        # One cluster for all takes no time, and would always be the fastest.
        comparable = (own["most_clusters"] > 1) & (timed["hardware"].nunique() == 1)
        columns.append(own.assign(place=_places(seconds.where(comparable))))
    return pd.concat(columns, ignore_index=True)


def foremost(excerpt: Excerpt, count: int) -> list[str]:
    """So many of the methods: the folder's own first, then the fullest, then the best."""
    scores = scored_by(excerpt.results, excerpt.metrics[0], excerpt.protocol).dropna(subset="score")
    keys = scores.groupby("method").agg({"own": "any", "score": "count", "merit": "mean"})
    kept = keys.sort_values(["own", "score", "merit"], ascending=False, kind="stable").index[:count]
    return [method for method in excerpt.methods if method in kept]


def _places(keys: pd.Series) -> pd.Series:
    """Equal keys share a place, and the next follows directly. One with no rival has none."""
    return keys.rank(method="dense") * (1 if keys.count() > 1 else np.nan)
