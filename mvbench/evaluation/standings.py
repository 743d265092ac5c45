"""What else follows from the results: orders, leads, rivals, times, and what the labels add."""

import math
from collections import defaultdict
from statistics import fmean

import numpy as np
import pandas as pd

from mvbench.evaluation import significance
from mvbench.evaluation.frame import grid, scored_by, taking_part, with_twins
from mvbench.evaluation.marks import pool
from mvbench.evaluation.names import method_of
from mvbench.evaluation.ranking import Ranking, places
from mvbench.interfaces.metric import Metric


def board_order(board: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """One board's rows that have scores: those with a ``place``, variants, and other data."""
    rows = scored_by(with_twins(board[board["seeds"] > 0]), metric)
    rows = rows.assign(
        place=places(-rows["merit"].mask(rows["variant"]), rows["twin"]),
        apart=(rows["state"] == "other data") * 2 + rows["variant"],
    )
    return rows.sort_values(["apart", "merit"], ascending=[True, False], kind="stable")


def block_ranks(block: pd.DataFrame, metric: Metric) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells, and on each board the ranks of the methods that have them all, the best first."""
    cells = scored_by(with_twins(taking_part(block)), metric)
    rivals = cells[~cells["variant"] & (cells["twin"] == "")]
    merits = grid(rivals, "merit").dropna(axis="columns", how="all")
    ranks = merits.dropna().dropna(how="all").rank(ascending=False)
    return cells, ranks.loc[ranks.mean(axis="columns").round(9).sort_values(kind="stable").index]


def by_kind(ranking: Ranking) -> pd.DataFrame:
    """By kind of data and method with a place: the mean ``score`` and ``rank`` over its datasets.

    A kind is a block. Its best method comes first. ``n_imputed`` counts cells.
    """
    cells = ranking.cells[ranking.cells["method"].isin(ranking.merits.index)]
    found = cells.groupby(["block", "method", "dataset"]).agg(
        score=("score", "mean"), merit=("merit", "mean"), n_imputed=("imputed", "sum")
    )
    found["rank"] = found.groupby("dataset")["merit"].rank(ascending=False)
    means = found.groupby(["block", "method"]).agg(
        {"score": "mean", "merit": "mean", "rank": "mean", "n_imputed": "sum"}
    )
    return means.sort_values(["block", "rank", "merit"], ascending=[True, True, False])


def against_leader(ranking: Ranking) -> pd.DataFrame:
    """The leader's record against each other method with a place, and whether it is ``alike``.

    That is by Wilcoxon's test over the datasets, with Holm's correction. It is empty without two
    datasets.
    """
    merits = ranking.merits
    values = merits.to_numpy()[: None if len(merits.columns) > 1 else 0]
    found = significance.tally(values[:1] - values[1:]).set_axis(merits.index[1 : len(values)])
    return found.assign(alike=~significance.holm(found["p_value"].to_numpy(float)))


def against_rivals(board: pd.DataFrame, trivial: str | None) -> pd.DataFrame:
    """For one board as ``scored_by`` gives it: a row's ``place`` among its ``n_rivals``, the
    best ``rival``, and the ``margin`` over that. Rivals are other methods, at its setting.
    """
    rows = board[~board["variant"] & board["merit"].notna()]
    methods, tuned, merits = (rows[name].to_numpy() for name in ("method", "tuned", "merit"))
    names = np.array([*map(method_of, methods)])
    others = names[:, None] != names
    # The trivial method has nothing to tune, and is a rival at either setting.
    alike = others & ((tuned[:, None] == tuned) | (methods == trivial))
    # Beside the baselines alone, any method would look good.
    serious = (alike & ~rows["baseline"].to_numpy(bool)).any(axis=1, keepdims=True)
    rivals = np.where(np.where(serious, alike, others), merits, -np.inf)
    best = rivals.argmax(axis=1) if len(rows) else np.zeros(0, int)
    columns = {
        "place": (rivals > merits[:, None]).sum(axis=1) + 1,
        "n_rivals": np.isfinite(rivals).sum(axis=1),
        "rival": methods[best],
        "rival_marks": rows["marks"].to_numpy()[best],
        "margin": merits - merits[best],
    }
    found = pd.DataFrame(columns, rows.index)
    return found[found["n_rivals"] > 0]


def fit_times(cells: pd.DataFrame) -> pd.DataFrame:
    """By method, the geometric mean of its ``seconds``, and their ``hardware``.

    Times from different hardware are never averaged, so a method that has such has none.
    """
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    columns = (cells[name].tolist() for name in ("method", "state", "seconds", "hardware"))
    for method, state, seconds, hardware in zip(*columns, strict=True):
        if state == "ok":
            times[method][hardware].append(math.log(max(seconds, 1e-3)))
    found = {}
    for method, by_hardware in sorted(times.items()):
        (hardware, logs), *others = by_hardware.items()
        found[method] = (math.nan, "") if others else (math.exp(fmean(logs)), hardware)
    return pd.DataFrame(
        [*found.values()], pd.Index([*found], dtype=object), ["seconds", "hardware"]
    )


def costs(cells: pd.DataFrame) -> pd.DataFrame:
    """Score against time, of the methods that have every cell on the commonest hardware.

    One is ``beaten`` if another is both faster and better.
    """
    by_method = cells.groupby("method")
    found = fit_times(cells).join(by_method[["score", "merit"]].mean()).dropna()
    lacking = cells.loc[(cells["state"] != "ok") | (cells["twin"] != ""), "method"]
    # One cluster for all takes no time and scores nothing, and would stretch both axes.
    trivial = by_method["most_clusters"].max().loc[lambda most: most == 1].index
    found = found.drop([*lacking, *trivial], errors="ignore")
    found = found[found["hardware"].isin(found["hardware"].mode()[:1])]
    seconds, merits = found["seconds"].to_numpy(), found["merit"].to_numpy()
    beaten = ((seconds < seconds[:, None]) & (merits > merits[:, None])).any(axis=1)
    return found.assign(beaten=np.asarray(beaten)).join(by_method["marks"].agg(pool))


def oracle_gains(results: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """By method, what the labels add by picking among its candidates. The most comes first."""
    blind = scored_by(with_twins(results), metric).dropna(subset="score")
    oracle = scored_by(blind, metric, "oracle")
    both = blind.assign(oracle=oracle["score"], gain=oracle["merit"] - blind["merit"])
    gains = both.groupby("method").agg(
        blind=("score", "mean"),
        oracle=("oracle", "mean"),
        gain=("gain", "mean"),
        largest_gain=("gain", "max"),
        most_candidates=("most_candidates", "max"),
        datasets=("dataset", "nunique"),
        marks=("marks", pool),
        twin=("twin", "first"),
    )
    return gains.sort_values("gain", ascending=False, kind="stable")


def setting_gains(trials: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The same for picking among tuning's trials: once for all datasets, and anew on each."""
    own, best = trials[trials["metric"] == metric.name], "max" if metric.higher_is_better else "min"
    tried = own.groupby(["method", "trial"])["value"].agg(["mean", "size"])
    everywhere = tried["size"] == tried["size"].groupby("method").transform("max")
    means = tried.loc[everywhere, "mean"].groupby("method")
    picked = own.groupby(["method", "dataset"])["value"].agg(best).groupby("method")
    columns = {"default": means.first(), "tuned": means.agg(best), "oracle": picked.mean()}
    gains = pd.DataFrame(
        columns | {"trials": tried.groupby("method").size(), "datasets": picked.size()}
    )
    gains.insert(3, "gain", (gains["oracle"] - gains["default"]).abs())
    return gains.sort_values("gain", ascending=False, kind="stable")
