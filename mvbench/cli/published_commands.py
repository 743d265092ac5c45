"""``leaderboard``."""

import json
import textwrap
from typing import Annotated

import typer

from mvbench.cli import options


def leaderboard(
    collection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of `mvbench list collections`. Default: test-2."),
    ] = None,
    metric: options.RankingMetric = None,
    setting: Annotated[
        str | None,
        typer.Option(
            metavar="tuned|default|both",
            help="Default: whichever of the first two has more scores.",
        ),
    ] = None,
    track: options.Track = None,
    as_json: options.Json = False,
    plugins: options.Plugins = None,
) -> None:
    """Print the published ranking. It needs no data, network or clone."""
    from mvbench.cli import display
    from mvbench.evaluation.standings import against_leader
    from mvbench.reports.rankings import ranking_records, ranking_table
    from mvbench.reports.verdict import coverage, in_words, omissions
    from mvbench.workflows.published import published_ranking

    published = published_ranking(collection, plugins or (), metric, setting, track)
    ranking, catalogue = published.ranking, published.catalogue
    if as_json:
        rows = [row | {"board_version": published.version} for row in ranking_records(ranking)]
        print(json.dumps(rows, indent=2))
        return
    table = ranking_table(ranking, meetings := against_leader(ranking))
    verdict = " ".join(in_words(ranking, meetings, catalogue))
    print(textwrap.fill(verdict, 100, break_on_hyphens=False), end="\n\n")
    display.print_table(table)
    print(
        *table.notes,
        coverage(ranking),
        f"Of the collection {ranking.collection}: {', '.join(ranking.datasets)}.",
        *omissions(ranking, published.results, catalogue),
        f"The runs are of {published.releases}. Cite it as board version {published.version}.",
        sep="\n",
    )
