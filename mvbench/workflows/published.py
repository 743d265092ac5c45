"""The ranking of the published board, which needs no data, network or clone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast, get_args

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.boards import build_boards, is_tuned, method_of
from mvbench.evaluation.contest import Setting, contest_of
from mvbench.evaluation.edition import board_version
from mvbench.evaluation.published import published_cells
from mvbench.evaluation.rankings import Ranking, ranking_of
from mvbench.evaluation.releases import releases_of
from mvbench.selection.catalogue import Catalogue, catalogue_of
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import HELD_OUT
from mvbench.settings import COMPLETE, Settings

#: NMI would let a method win with many small clusters.
METRIC = "ami"


@dataclass(frozen=True)
class Published:
    ranking: Ranking
    catalogue: Catalogue
    version: str
    #: Such as ``release 0.2``.
    releases: str


def published_ranking(
    collection: str | None = None,
    plugins: Sequence[str | Path] = (),
    by: str | None = None,
    setting: str | None = None,
    track: str | None = None,
) -> Published:
    """By default that of the tuned rows, unless the collection has more scores of default ones."""
    registry, cells = Registry(plugins), published_cells()
    catalogue = catalogue_of(registry, {method_of(scored.cell.method) for scored in cells})
    collection, track = collection or HELD_OUT, Settings(track=track or COMPLETE.track).track
    if collection not in catalogue.collections:
        raise unknown_name("collection", collection, catalogue.collections)
    if setting not in (None, *get_args(Setting)):
        raise unknown_name("setting", str(setting), get_args(Setting))
    # Every row here is a published one, so none needs the mark.
    own = [
        replace(scored, published=False)
        for scored in cells
        if scored.cell.dataset in catalogue.collections[collection]
        and scored.cell.task.track == track
    ]
    tuned = [is_tuned(scored.cell.method) for scored in own if scored.seeds]
    where = f"a dataset of {collection}" + f" in the track {track}" * (track != COMPLETE.track)
    if not tuned:
        raise InputError(f"No run is published on {where}.")
    chosen = cast(Setting, setting or ("tuned" if 2 * sum(tuned) >= len(tuned) else "default"))
    metric = registry.entry("metric", by or METRIC).instance()
    contest = contest_of(build_boards(own, [metric], {}), metric, catalogue.fallbacks, chosen)
    if contest is None:
        rows = f" of {setting} rows" * (setting in ("tuned", "default"))
        raise InputError(
            f"Too few {metric.name} scores{rows} are published to rank them on {where}."
        )
    ranking = ranking_of(contest, collection)
    return Published(ranking, catalogue, board_version(cells), releases_of(own))
