"""Finding the tables that have a column for each sample, by the names that tables share.

The samples are those that most tables have, along either axis. Where both axes are shared, or
neither, a table is turned if the names along both say so, as ``gene`` and ``S01`` do. With one sign
you are asked. With none a lone table has samples in rows, and several need ``samples``.
"""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mvbench.errors import InputError, unknown_name
from mvbench.readers.formats.contents import Contents
from mvbench.readers.formats.variables import Column, Table
from mvbench.readers.names import axis_of, suggests_labels, suggests_summary
from mvbench.readers.options import NONE
from mvbench.readers.roles.alignment import bare
from mvbench.readers.roles.labels import is_categorical


def turn_tables(contents: Contents) -> None:
    options, tables = contents.options, contents.tables
    free = [table for table in tables if not table.upright and len(_headings(table)) > 2]
    if options.transpose:
        chosen = [table for table in free if any(map(table.is_called, options.transpose))]
        if len(chosen) < len(options.transpose) and options.transpose != (NONE,):
            name = next(x for x in options.transpose if not any(t.is_called(x) for t in chosen))
            raise unknown_name("table", name, (table.name for table in free))
    elif options.samples == "columns":
        chosen = [table for table in free if not any(c.is_text for c in table.columns[1:])]
    else:
        named = {name.rpartition(":")[2] for name in options.id.split("+")}
        free = [table for table in free if table.columns[0].own_name not in named]
        chosen = [] if options.samples else _by_shared_names(contents, free)
    contents.tables = [_turned(table, contents) if table in chosen else table for table in tables]
    contents.turned = [table.name for table in chosen]


def _key(table: Table) -> Column | None:
    """The column that names the rows."""
    heading = table.columns[0].heading
    named = heading == "" or (heading and not heading[-1].isdigit() and axis_of(heading))
    found = (c for c in table.columns if c.is_text or (named and c.number == 1 and c.is_discrete))
    return next((column for column in found if not is_categorical(column.cells)), None)


def _numeric(table: Table) -> list[Column]:
    """The columns that would be samples: not a gene's length, nor its number in a database."""
    key = _key(table)
    found = [c for c in table.columns if c.heading and c is not key and not c.is_text]
    facts = [c for c in found[:6] if not re.search(r"\d", c.own_name) and axis_of(c.own_name) < 0]
    facts += [column for column in found[-3:] if suggests_summary(column.own_name)]
    return [c for c in found if c not in facts] if key and 2 * len(facts) < len(found) else found


def _headings(table: Table) -> list[str]:
    return list(table.features) or [column.own_name for column in _numeric(table)]


def _by_shared_names(contents: Contents, free: list[Table]) -> list[Table]:
    """The samples are the names that most tables have, along one axis or the other."""
    keys = {table: _key(table) for table in contents.tables}
    rows = {table: set(bare(key.cells)) for table, key in keys.items() if key}
    # Numbers as headings may just count the columns, unless the rows are named as features.
    named = [t for t, key in keys.items() if key and (key.is_text or axis_of(key.own_name) < 0)]
    heads = {
        t: set(bare(_headings(t))) for t in free if t in named or not _headings(t)[0].isdigit()
    }
    rows, heads = _without_suffixes(rows, heads)
    lengths = [len(table.lines) for table in keys if table not in rows and table not in heads]
    lengths += [variable.shape[0] for variable in contents.variables if variable.shape]

    def plan(samples: set[str]) -> tuple[int, int, list[Table]]:
        def meets(names: set[str]) -> bool:
            return 4 * len(names & samples) > max(min(len(names), len(samples)), 4)

        upright = [table for table in rows if meets(rows[table])]
        turned = [table for table in heads if table not in upright and meets(heads[table])]
        backing = len(upright) + (len(samples) in lengths and all(t in rows for t in turned))
        return backing + len(turned), backing, turned

    plans = [plan(names) for names in (*rows.values(), *heads.values())]
    most = max((count for count, _, _ in plans), default=0)
    best = [(backing, turned) for count, backing, turned in plans if count == most]
    if leans := [(_lean(turned[0]), backing, turned) for backing, turned in best if turned]:
        lean, backing, turned = max(leans, key=lambda found: found[0])
        if (
            most > 1
            and all(other == turned for _, other in best)
            and (backing or turned[0] in rows)
        ):
            return turned if backing or lean >= 0 else []
        # Both axes are shared, or neither. In the latter case the custom is a point for the rows.
        if lean > 1 or lean < (most == 1):
            return turned if lean > 1 else []
    elif not (turned := [t for t in free if _lean(t) > 1]) or len(turned) < len(keys):
        return []
    raise InputError(
        f"The samples of {turned[0].name} may be its rows, or its columns, such as "
        f"{_headings(turned[0])[0]}. Give samples=rows or samples=columns."
    )


def _without_suffixes(*axes: dict[Table, set[str]]) -> tuple[dict[Table, set[str]], ...]:
    """The names, with as many parts cut off as it takes for two tables to share some."""
    for k in (None, 4, 3, 2, 1):
        short = tuple({t: _cut(names, k) for t, names in axis.items()} for axis in axes)
        pairs = combinations((item for axis in short for item in axis.items()), 2)
        if any(t is not u and len(own & other) > 4 for (t, own), (u, other) in pairs):
            return short
    return axes


def _cut(names: set[str], k: int | None) -> set[str]:
    short = {".".join(name.split(".")[:k]) for name in names}
    return short if 2 * len(short) > len(names) else names


def _lean(table: Table) -> int:
    """By how much the names of its columns are more like those of samples than its rows' are."""
    key, headings = _key(table), _headings(table)
    columns = int(np.mean([*map(axis_of, headings[:50])]) * 1.1)
    grouped = any(column.is_text and is_categorical(column.value) for column in table.columns)
    if not key or any(_are_labels(column.own_name, column.value) for column in table.columns):
        return -1 if key or grouped or columns < 1 else 0
    # A heading such as "id" is also put over genes, which unlike samples are named in many ways.
    varied = _are_varied(key.cells)
    neutral = table.features or (varied and key.own_name.lower() in ("id", "name"))
    said = 0 if neutral else axis_of(key.own_name)
    cells = round(np.mean([*map(axis_of, key.cells[:50])]))
    rows = int(np.sign(said + cells))
    if min(cells, rows) > 0 or (grouped and rows == 0 >= columns):
        return -1
    # Samples are many, and numbered; features may be few, or words, or x1, x2 and so on.
    wordy = 2 * sum(not re.search(r"\d", name) for name in headings) > len(headings)
    plain = wordy or bool(re.fullmatch(r"([cdfvx]|col|attr|emb)?_?[01]", headings[0].lower()))
    plain |= not (rows < 0 or varied) and (grouped or _are_varied(headings))
    if len(headings) < 12 and not (columns > 0 and (rows < 0 or varied)):
        return -1 - rows
    # R's sparse matrices have cells in columns.
    return (columns or -plain) - rows + (table.matrix is not None)


def _are_varied(names: Sequence[str] | np.ndarray) -> bool:
    return len({re.sub(r"\d+", "#", name) for name in names[:50]}) > 3


def _are_labels(name: str, values: np.ndarray) -> bool:
    return suggests_labels(name) and is_categorical(values)


def _turned(table: Table, contents: Contents) -> Table:
    key, numeric = _key(table), _numeric(table)
    rest = set(table.columns) - {key, *numeric}
    contents.left_out |= {c.name: "describes the features" for c in table.columns if c in rest}
    features = key.cells if key else np.arange(1, len(table.lines) + 1).astype(str)
    labels = []
    if numeric:
        named = (features != "") | np.any([c.words | ~np.isnan(c.numbers) for c in numeric], axis=0)
        kept = np.flatnonzero(named)
        edges = [i for i in kept[[0, -1]] if suggests_labels(features[i])]
        rows = {
            i: Column.of(2, features[i], np.array([c.cells[i] for c in numeric], object))
            for i in edges
        }
        rows = {i: row for i, row in rows.items() if is_categorical(row.classes)}
        labels, kept = list(rows.values()), np.setdiff1d(kept, list(rows))
        body = table.take(kept)
        pairs = zip(table.columns, body.columns, strict=True)
        matrix = np.array(
            [body.numbers(cut) for whole, cut in pairs if whole is not key and whole not in rest]
        )
        features = features[kept]
    else:
        matrix = table.matrix.T
    turned = Table.around(matrix, _headings(table), features, role="view", upright=True)
    turned.columns += labels
    return turned.named(table.name, table.stem, *table.aliases)
