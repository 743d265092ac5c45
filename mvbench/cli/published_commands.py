"""``leaderboard``."""

import json
import math
import textwrap
from typing import Annotated

import typer

from mvbench.cli import options


def leaderboard(
    collection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of `mvbench list collections`. Default: test."),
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
    from mvbench.reports.verdict import coverage, in_words, membership, with_meetings
    from mvbench.workflows.published import published_ranking

    published = published_ranking(collection, plugins or (), metric, setting, track)
    overall = published.ranking.overall
    if not as_json:
        table = with_meetings(published.ranking)
        verdict = " ".join(in_words(published.ranking, published.catalogue))
        print(textwrap.fill(verdict, 100, break_on_hyphens=False), end="\n\n")
        display.print_table(table)
        print(*table.notes, coverage(published.ranking), sep="\n")
        print(*membership(overall, published.catalogue), sep="\n")
        print(
            f"The runs are of {published.releases}. Cite it as board version {published.version}."
        )
        return
    rows = [
        {
            "method": rated.method,
            "rating": rated.rating,
            "rating_low": None if math.isnan(rated.low) else rated.low,
            "rating_high": None if math.isnan(rated.high) else rated.high,
            f"mean_{overall.metric}": rated.mean_score,
            "mean_rank": rated.mean_rank,
            "wins": rated.wins,
            "n_datasets": len(overall.datasets),
            "n_imputed": rated.n_imputed,
            "n_failed": rated.n_failed,
            "n_not_run": rated.n_not_run,
            "mostly_imputed": rated.mostly_imputed,
            "place": rated.place,
            "marks": sorted(rated.marks),
            "board_version": published.version,
        }
        for rated in overall.rated
    ]
    print(json.dumps(rows, indent=2))
