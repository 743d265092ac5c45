"""Grouping the columns of one table into views."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from mvbench.errors import InputError
from mvbench.readers.formats.variables import FEATURES, Column, Table
from mvbench.readers.names import listing


def prefix_groups(columns: Sequence[Column]) -> dict[str, list[Column]]:
    """Views by prefix, as in ``audio_1`` or ``audio1``; empty unless they cover most columns."""
    for pattern in (r"(.+?)[_.:/\s-].", r"(\D+)\d+$"):
        groups: dict[str, list[Column]] = {}
        for column in columns:
            if match := re.match(pattern, column.heading or ""):
                groups.setdefault(match[1].lower(), []).append(column)
        groups = {prefix: group for prefix, group in groups.items() if _is_view(prefix, group)}
        # Many groups that leave many columns over are families of genes, or the like.
        share = 0.5 if len(groups) <= 8 else 0.9
        if len(groups) > 1 and sum(map(len, groups.values())) > share * len(columns):
            return {group[0].own_name[: len(prefix)]: group for prefix, group in groups.items()}
    return {}


def _is_view(prefix: str, group: Sequence[Column]) -> bool:
    return len(group) > 1 or bool(re.fullmatch(r"(v|view)\d+", prefix))


def group_columns(table: Table, wanted: Sequence[str]) -> dict[str, list[Column]]:
    """The views that ``views=`` names as prefixes, patterns or ranges, or else those by prefix."""
    features, groups = table.having(*FEATURES), {}
    for name in wanted:
        groups[name] = [c for c in _matching(name, table.columns) if c.role in FEATURES]
        if not groups[name]:
            raise InputError(
                f"views={name} matches no column of features among "
                f"{listing(column.own_name for column in features)}. Give a prefix, a pattern such "
                "as *_mean, or a range such as 2:10."
            )
    if wanted or table.having("answers") or not (groups := prefix_groups(features)):
        return groups or {"*": features}
    grouped = {column for group in groups.values() for column in group}
    if loose := [column.own_name for column in features if column not in grouped]:
        raise InputError(
            f"The columns fall into views by prefix, except {listing(loose, 4)}. Give "
            f"views={'+'.join(list(groups)[:8])} to leave those out, or views=* for one view."
        )
    return groups


def _matching(name: str, table: list[Column]) -> list[Column]:
    wanted = name.lower()
    headings = [column.own_name.lower() for column in table]
    positions = {str(i + 1): i for i in range(len(table))} | {h: i for i, h in enumerate(headings)}
    for mark in ":-":
        first, _, last = wanted.partition(mark)
        if first in positions and last in positions:
            return table[positions[first] : positions[last] + 1]
    # The stricter forms go first, so that v1 does not take the columns of v10.
    for pattern in (wanted, f"{wanted}[_.:/ -]*", f"{wanted}[0-9]*", f"{wanted}*"):
        if found := [c for c, h in zip(table, headings, strict=True) if fnmatchcase(h, pattern)]:
            return found
    return []
