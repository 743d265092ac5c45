"""The page of each ranking, with the switches that lead to the others."""

from collections.abc import Sequence
from dataclasses import replace

from mvbench.evaluation.findings import Findings
from mvbench.evaluation.published import PROFILE
from mvbench.evaluation.ranking import Ranking
from mvbench.evaluation.releases import releases_of
from mvbench.evaluation.standings import against_leader
from mvbench.reports import addresses, rankings
from mvbench.reports.assets import Assets
from mvbench.reports.kinds import podium_table
from mvbench.reports.quantities import caption_of
from mvbench.reports.site.parts import Content, costs_figure
from mvbench.reports.verdict import coverage, in_words, omissions
from mvbench.selection.tuned import HEADLINES, TEST_LIMIT

#: What tells one ranking from another. A switch keeps the earlier ones in preference to the later.
SWITCHES = ("profile", "track", "collection", "setting", "metric")


def ranking_pages(findings: Findings, assets: Assets) -> dict[str, Content]:
    """By their addresses. The first is the headline."""
    pages: dict[str, Content] = {}
    # The rankings by all metrics share the figure of the first.
    figures: dict[tuple[str, ...], str] = {}
    for ranking in findings.rankings:
        address, title = addresses.of_ranking(ranking), rankings.title_of(ranking)
        name, cells = address.removesuffix(".html"), ranking.cells
        if (group := _choices(ranking)[:-1]) not in figures:
            figures[group] = costs_figure(cells, name, title, ranking.metric.name, assets)
        meetings, catalogue = against_leader(ranking), findings.catalogue
        table = rankings.ranking_table(ranking, meetings)
        omitted, files = omissions(ranking, findings.results, catalogue), ""
        if ranking.n_boards > 1:
            whole = replace(table, notes=[*table.notes, *omitted])
            files = assets.table(name, whole, rankings.ranking_csv(ranking))
        pages[address] = {
            "ranking": ranking,
            "title": title,
            "releases": releases_of(cells["cell"].dropna()),
            "verdict": in_words(ranking, meetings, catalogue),
            "omitted": omitted,
            "caption": caption_of(ranking.profile, ranking.track),
            "limit": TEST_LIMIT * (ranking.collection in HEADLINES and ranking.profile == PROFILE),
            "switches": _switches(ranking, findings.rankings),
            "ratings": table,
            "files": files,
            "coverage": coverage(ranking),
            "kinds": podium_table(ranking),
            "costs": figures[group],
            "scores": rankings.scores_table(ranking),
        }
    return pages


def address_of(ranking: Ranking, everything: Sequence[Ranking]) -> str:
    """The headline is the front page."""
    return "../index.html" if ranking is everything[0] else addresses.of_ranking(ranking)


def _choices(ranking: Ranking) -> tuple[str, ...]:
    collection = ranking.collection or "all datasets"
    return ranking.profile, ranking.track, collection, ranking.setting, ranking.metric.name


def _switches(shown: Ranking, everything: Sequence[Ranking]) -> dict[str, dict[str, str]]:
    """Each option leads to the ranking that has it, and is otherwise most like the one shown."""

    def likeness(other: Ranking) -> list[bool]:
        return [
            ours == theirs for ours, theirs in zip(_choices(shown), _choices(other), strict=True)
        ]

    switches = {}
    for number, name in enumerate(SWITCHES):
        reachable, options = [x for x in everything if all(likeness(x)[:number])], {}
        for value in dict.fromkeys(_choices(other)[number] for other in reachable):
            nearest = max((x for x in reachable if _choices(x)[number] == value), key=likeness)
            options[value] = "" if nearest is shown else address_of(nearest, everything)
        if len(options) > 1 or (name == "collection" and shown.collection):
            switches[name] = options
    return switches
