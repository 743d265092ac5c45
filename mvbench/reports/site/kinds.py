"""The page that ranks the headline's methods within each kind of data."""

from mvbench.evaluation.ranking import Ranking
from mvbench.reports import addresses
from mvbench.reports.assets import Assets
from mvbench.reports.kinds import kind_tables, podium_table
from mvbench.reports.rankings import title_of
from mvbench.reports.site.parts import Content


def kinds_page(ranking: Ranking, assets: Assets) -> Content | None:
    """None unless its datasets are of several kinds."""
    if (podium := podium_table(ranking)) is None:
        return None
    kinds = {}
    for kind, (table, csv) in kind_tables(ranking).items():
        name = addresses.stem(ranking.profile, ranking.track, f"kind {kind}")
        kinds[kind] = {"table": table, "files": assets.table(name, table, csv)}
    return {"ranking": ranking, "title": title_of(ranking), "podium": podium, "kinds": kinds}
