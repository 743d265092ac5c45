"""The name of each page and file below ``report/``."""

from functools import cache

from mvbench.evaluation.cells import PROTOCOLS
from mvbench.evaluation.names import method_of
from mvbench.evaluation.ranking import Ranking
from mvbench.provenance.fingerprint import digest
from mvbench.settings import COMPLETE
from mvbench.store.files import file_name

PICKING = "picking-with-labels.html"
KINDS = "by-kind-of-data.html"


@cache
def stem(profile: str, track: str, label: str) -> str:
    """A file name that no other label has, in any track."""
    name = file_name(label)
    if track != COMPLETE.track:
        return f"{file_name(profile)}-{file_name(track)}-{name}-{digest(track, label)[:6]}"
    return f"{file_name(profile)}-{name}" + f"-{digest(label)[:6]}" * (name != label)


def of_board(profile: str, track: str, board: str) -> str:
    return f"{stem(profile, track, board)}.html"


def of_blocks(profile: str, track: str) -> str:
    return f"{stem(profile, track, 'all blocks')}.html"


def of_method(profile: str, row: str) -> str:
    return f"{stem(profile, COMPLETE.track, f'method {method_of(row)}')}.html"


def of_ranking(ranking: Ranking) -> str:
    label = f"ranking {ranking.collection} {ranking.setting} {ranking.metric.name}"
    return f"{stem(ranking.profile, ranking.track, label)}.html"


def board_files(profile: str, track: str, board: str) -> list[str]:
    """The paths of a board's page and tables, from the folder."""
    name = stem(profile, track, board)
    tables = [f"tables/{name}.{x}.{form}" for x in PROTOCOLS for form in ("tex", "md", "csv")]
    return [f"report/{file}" for file in (f"{name}.html", *tables)]
