"""The ranking of the published board, which needs no data, network or clone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast, get_args

import pandas as pd

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.frame import results_frame
from mvbench.evaluation.names import method_of
from mvbench.evaluation.published import board_version, published_cells
from mvbench.evaluation.ranking import Ranking, Setting, rank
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
    #: All of its release's.
    results: pd.DataFrame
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
    metric = registry.entry("metric", by or METRIC).instance()
    members = catalogue.collections[collection]
    where = f"a dataset of {collection}" + f" in the track {track}" * (track != COMPLETE.track)
    ran = [x for x in cells if x.cell.dataset in members and x.cell.task.track == track and x.seeds]
    if not (releases := {scored.release for scored in ran}):
        raise InputError(f"No run is published on {where}.")
    # Every row here is a published one, so that goes without saying.
    cells = [replace(x, published=False) for x in cells if x.release in releases]
    results = results_frame(cells, [metric], {})
    own = results[results["dataset"].isin(members) & (results["track"] == track)]
    tuned = own.loc[own["seeds"] > 0, "tuned"]
    chosen = cast(Setting, setting or ("tuned" if tuned.mean() >= 0.5 else "default"))
    if (ranking := rank(own, metric, catalogue.fallbacks, chosen, collection)) is None:
        rows = f" of {setting} rows" * (setting in ("tuned", "default"))
        raise InputError(
            f"Too few {metric.name} scores{rows} are published to rank them on {where}."
        )
    return Published(ranking, results, catalogue, board_version(cells), releases_of(ran))
