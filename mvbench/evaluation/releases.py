"""A published run belongs to its release, and is never averaged with runs of other code."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

from mvbench.evaluation.cells import ScoredCell
from mvbench.provenance.versions import release_of

#: A profile, a track and a method.
RowKey: TypeAlias = tuple[str, str, str]
#: A release, and the hash of a method's code.
Maker: TypeAlias = tuple[str, str]


def present_makers(cells: Iterable[ScoredCell]) -> dict[RowKey, Maker]:
    """What each row's name stands for: the folder's own newest scores, or else the newest."""
    scored = sorted((x for x in cells if x.origin), key=lambda x: (not x.release, x.selected))
    return {_row(x): _maker(x) for x in scored}


def apart_by_release(scored: ScoredCell, makers: Mapping[RowKey, Maker]) -> ScoredCell:
    """If its row's name now stands for other code, it gets one such as ``gmc[release=0.2]``."""
    if not scored.release or makers.get(_row(scored)) in (None, _maker(scored)):
        return scored
    row = qualified(scored.cell.method, f"release={scored.release}")
    return replace(scored, cell=replace(scored.cell, method=row))


def qualified(row: str, option: str) -> str:
    """The name of a variant of the row."""
    return f"{row[:-1]},{option}]" if row.endswith("]") else f"{row}[{option}]"


def releases_of(cells: Iterable[ScoredCell]) -> str:
    """Such as ``release 0.2``; empty if no cell is a published one."""
    releases = sorted({scored.release for scored in cells} - {""})
    return f"release{'s' * (len(releases) > 1)} {' and '.join(releases)}" if releases else ""


def _row(scored: ScoredCell) -> RowKey:
    return scored.cell.profile, scored.cell.task.track, scored.cell.method


def _maker(scored: ScoredCell) -> Maker:
    version = max(scored.origin.versions) if scored.origin else ""
    return scored.release or release_of(version), scored.code
