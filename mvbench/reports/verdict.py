"""In plain words: who leads a ranking, how sure that is, what it omits, and how to cite it."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from mvbench.evaluation.frame import each
from mvbench.evaluation.marks import SEEN
from mvbench.evaluation.names import method_of, plain_name
from mvbench.evaluation.ranking import Ranking, has_setting
from mvbench.evaluation.significance import ALPHA
from mvbench.reports.quantities import counted, seed_span
from mvbench.reports.rankings import ALIKE, interval, listed
from mvbench.selection.catalogue import Catalogue
from mvbench.selection.tuned import SUFFIX

#: Of the rivals that cannot be told from the leader, so many are given with ratings, and by name.
MOST_RATED, MOST_NAMED = 2, 8
#: Of mvbench's own BibTeX entry.
KEY = "mvbench"


def in_words(ranking: Ranking, meetings: pd.DataFrame, catalogue: Catalogue) -> list[str]:
    """A sentence each. Empty where there is no contest."""
    if meetings.empty:
        return []
    rows, cells, n_datasets = listed(ranking), ranking.cells, len(ranking.datasets)
    leader, names = next(each(rows)), rows["method"].map(method_of)
    # The leader's other setting is a rival only where nothing else has a place.
    rivals = rows.loc[meetings.index]
    others = rivals["method"].str.removesuffix(SUFFIX) != leader.method.removesuffix(SUFFIX)
    rivals = rivals[others] if others.any() else rivals
    imported = [row.method for row in each(rows) if "imported" in row.marks]
    outdated = [row.method for row in each(rows) if "outdated" in row.marks]
    seen = cells[~cells["marks"].map(SEEN.isdisjoint) & ~cells["imputed"]]
    verb = "shares the lead" if (rivals["place"] == 1).any() else "leads"
    unseen = " that no method here was developed or tuned on" * (seen.empty and not imported)
    sentences = [
        f"Of {len(rows)} {'methods' if names.is_unique else 'rows'}, {leader.label} {verb} on "
        f"{n_datasets} datasets{unseen}, with a rating of {leader.rating:.0f} (95% interval: "
        f"{interval(leader)}).",
        # The least p-value is that of winning on every dataset.
        _how_sure(rivals[meetings["alike"][rivals.index]], int(rows["mostly_imputed"].sum()))
        if 2.0 ** (1 - n_datasets) <= ALPHA / len(meetings)
        else "That is too few datasets to tell it from so many other methods by a test.",
    ]
    if count := seen.loc[seen["method"] == leader.method, "dataset"].nunique():
        sentences.append(f"It was developed or tuned on {count} of the datasets, which favours it.")
    elif count := seen["dataset"].nunique():
        sentences.append(f"Others were developed or tuned on {count} of the datasets.")
    if imported:
        sentences.append(f"mvbench cannot check the imported rows: {', '.join(imported)}.")
    if outdated:
        sentences.append(f"Made by an earlier version: {', '.join(outdated)}.")
    for name, place in rows["place"].groupby(names).min().items():
        if catalogue.about(str(name)).ours:
            where = f", and takes place {place:.0f}" * bool(place > 1)
            sentences.append(f"{name} is our own method{where}.")
    return sentences


def _how_sure(alike: pd.DataFrame, n_unplaced: int) -> str:
    untested = f" Not tested, for lack of scores: {n_unplaced} more." * bool(n_unplaced)
    if alike.empty:
        placed = " with a place" * bool(n_unplaced)
        return f"A test tells it from every other method{placed}.{untested}"
    names = [f"{x.label} ({x.rating:.0f}; {interval(x)})" for x in each(alike[:MOST_RATED])]
    names += alike["label"].tolist()[MOST_RATED:MOST_NAMED]
    if n_more := len(alike) - len(names):
        names.append(f"{n_more} more, marked {ALIKE}")
    told = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
    return f"It cannot be told from {told}.{untested}"


def coverage(ranking: Ranking) -> str:
    """How many seeds stand behind the cells, and how many cells have none."""
    imputed = ranking.cells["imputed"]
    seeds = seed_span(ranking.cells.loc[~imputed, "seeds"].tolist())
    count = f" Imputed cells: {imputed.sum()} of {len(imputed)}." * bool(imputed.any())
    return f"A cell is the mean of {seeds}.{count}"


def omissions(ranking: Ranking, results: pd.DataFrame, catalogue: Catalogue) -> list[str]:
    """Which datasets and methods it leaves out, and why. ``results`` are of every track."""
    offered, setting = ranking.offered, f"{ranking.setting} " * (ranking.setting != "both")
    results = results[results["profile"] == ranking.profile]
    ran = offered.dropna(subset="cell")
    members = catalogue.collections.get(ranking.collection) or results["dataset"].unique()
    ranked, datasets = ranking.datasets, defaultdict(list)
    states = ran.groupby("dataset")["state"].agg(set).to_dict()
    for name in (name for name in members if name not in ranked):
        if name not in states:
            why = f"nothing has been run there in the track {ranking.track}"
        elif states[name] == {"unavailable"}:
            why = "the data could not be had"
        elif plain_name(name) in ranked:
            why = "they are altered copies of a ranked dataset"
        else:
            why = f"no {setting}row that can be ranked has a score there"
        datasets[why].append(name)
    here = ran[ran["board"].isin(ranking.cells["board"])]
    known = set(map(method_of, results["method"].unique()))
    shown, methods = set(map(method_of, ranking.table.index)), defaultdict(list)
    reasons = dict(zip(map(method_of, here["method"]), here["reason"], strict=True))
    able = set(map(method_of, here.loc[here["present"], "method"]))
    for name in sorted(known - shown):
        if name in reasons and name not in able:
            methods[f"they cannot take part ({reasons[name]})"].append(name)
        else:
            methods[f"they have no {setting}row on these datasets in this track"].append(name)
    variants = here.loc[here["variant"] & has_setting(here, ranking.setting), "method"].unique()
    return [
        *_left_out(datasets, len(members), "dataset"),
        *_left_out(methods, len(known), "method"),
        *[f"Unranked, as variants of another row: {', '.join(variants)}."] * bool(len(variants)),
    ]


def _left_out(causes: dict[str, list[str]], total: int, noun: str) -> Iterable[str]:
    for why, names in causes.items():
        share = f"{len(names)} of {counted(total, noun)}"
        yield f"Left out are {share}, since {why}: {', '.join(names)}."


def citation(version: str) -> str:
    """As BibTeX. A board's version starts with its year."""
    fields = {
        "author": "{The mvbench developers}",
        "title": "{mvbench}: a benchmarking suite for multi-view clustering",
        "howpublished": "Software",
    }
    fields |= {"year": version[:4], "note": f"Board version {version}"} if version else {}
    lines = (f"  {field} = {{{text}}}," for field, text in fields.items())
    return "\n".join([f"@misc{{{KEY},", *lines, "}"])
