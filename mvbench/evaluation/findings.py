"""All that a report shows: the results, and the rankings among which a reader can switch."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import product

import pandas as pd

from mvbench.evaluation.frame import SCOPE, metrics_of, split
from mvbench.evaluation.names import method_of
from mvbench.evaluation.ranking import Ranking, Setting, rank
from mvbench.interfaces.metric import Metric
from mvbench.selection.catalogue import Catalogue
from mvbench.selection.choices import Fallbacks
from mvbench.selection.tuned import HEADLINES

#: Those that papers report. Each ranking is a page, so not every metric has one.
OTHER_METRICS = ("ami", "nmi", "accuracy", "ari")


@dataclass(frozen=True, eq=False)
class Findings:
    results: pd.DataFrame
    #: The first ranks.
    metrics: Sequence[Metric]
    catalogue: Catalogue = field(default_factory=Catalogue)
    #: By profile, the scores of tuning's trials, as in ``tuning.csv``.
    trials: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def scopes(self) -> list[pd.DataFrame]:
        """The results of each profile and track."""
        return split(self.results, *SCOPE)

    @cached_property
    def overall(self) -> dict[tuple[str, str], Ranking]:
        """By profile and track: over all its datasets, among rows like the folder's own."""
        fallbacks, metric = self.catalogue.fallbacks, self.metrics[0]
        found = (rank(x, metric, fallbacks, usual_setting(x, fallbacks)) for x in self.scopes)
        return {(ranking.profile, ranking.track): ranking for ranking in found if ranking}

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The first is the headline."""
        found, fallbacks = [], self.catalogue.fallbacks
        for scope in self.scopes:
            first, *others = metrics_of(scope["track"].iloc[0], self.metrics)
            others = [metric for metric in others if metric.name in OTHER_METRICS]
            for collection, own in _collections(scope, self.catalogue.collections).items():
                metrics = [first, *others] if own["board"].nunique() > 1 else [first]
                for setting, metric in product(_settings(own, collection, fallbacks), metrics):
                    found.append(rank(own, metric, fallbacks, setting, collection))
        return [ranking for ranking in found if ranking]


def usual_setting(results: pd.DataFrame, fallbacks: Fallbacks) -> Setting:
    """That of all the folder's own rows; with none, the one with more scores.

    It is "both" where the own rows would otherwise meet none of the rivals that a board has.
    """
    rows = _ranked(results, fallbacks.trivial)
    own = set(rows.loc[rows["own"], "tuned"])
    if rows["tuned"].nunique() < 2 or len(own) == 2:
        return "both"
    if not own:
        return "tuned" if rows["tuned"].mean() >= 0.5 else "default"
    rivals = rows[~rows["own"] & ~rows["method"].isin(astuple(fallbacks))]
    if any(own.isdisjoint(tuned) for _, tuned in rivals.groupby("board")["tuned"]):
        return "both"
    return "tuned" if own == {True} else "default"


def _ranked(results: pd.DataFrame, but: str | None = None) -> pd.DataFrame:
    return results[(results["state"] == "ok") & ~results["variant"] & (results["method"] != but)]


def _settings(results: pd.DataFrame, collection: str, fallbacks: Fallbacks) -> list[Setting]:
    """The first is the one to open with."""
    rows = _ranked(results, fallbacks.trivial)
    if rows["tuned"].nunique() < 2:
        return ["both"]
    own = rows[rows["own"]]
    all_tuned = own["tuned"].groupby(own["method"].map(method_of)).any().all()
    first = "tuned" if collection in HEADLINES and all_tuned else usual_setting(results, fallbacks)
    return list(dict.fromkeys([first, "tuned", "default"]))


def _collections(
    results: pd.DataFrame, known: Mapping[str, Sequence[str]]
) -> dict[str, pd.DataFrame]:
    """Those with two scored datasets that are no part of another, and all datasets together."""
    scored = set(_ranked(results)["dataset"])
    members = {name: scored.intersection(datasets) for name, datasets in known.items()}
    kept: dict[str, set[str]] = {}
    by_size = sorted(members, key=lambda name: (-len(members[name]), name))
    for name in dict.fromkeys([*filter(members.get, HEADLINES), *by_size]):
        if len(members[name]) > 1 and not any(members[name] <= other for other in kept.values()):
            kept[name] = members[name]
    found = {name: results[results["dataset"].isin(known[name])] for name in kept}
    if scored in kept.values():
        return found
    return {name: found[name] for name in HEADLINES if name in found} | {"": results} | found
