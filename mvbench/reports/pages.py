"""Filling the templates of pages and charts."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import jinja2
from markupsafe import Markup, escape

from mvbench.reports.text_table import TextTable, printable

#: Row and column → the markup that a page shows in place of that entry.
Inserts: TypeAlias = dict[tuple[int, int], Markup]


def render_page(template: str, **context: Any) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(**context)


def render_svg(template: str, **context: Any) -> str:
    # XML has no place for control characters.
    return printable(TEMPLATES.get_template(f"{template}.svg").render(**context))


def _table_rows(
    table: TextTable, name: str, shades: Sequence[Sequence[float]], inserts: Inserts
) -> Markup:
    """``shades`` colours the last columns. A template's loop would be several times slower."""
    n_plain = len(table.headers) - (len(shades[0]) if shades else 0)
    kinds = [
        "text name" if header == name else "text" if header in table.text_columns else ""
        for header in table.headers[:n_plain]
    ]
    rows = [
        [*map(_cell, kinds, row), *map(_shaded_cell, own, row[n_plain:])]
        for row, own in zip(table.rows, shades or [()] * len(table.rows), strict=True)
    ]
    for (row, column), markup in inserts.items():
        rows[row][column] = f"{rows[row][column].partition('>')[0]}>{markup}</td>"
    return Markup("\n".join(f"<tr>{''.join(cells)}</tr>" for cells in rows))


@lru_cache(maxsize=2**14)
def _cell(kind: str, entry: str) -> str:
    return f'<td class="{kind}">{escape(entry)}</td>' if kind else f"<td>{escape(entry)}</td>"


def _shaded_cell(shade: float, entry: str) -> str:
    if math.isnan(shade):
        return f'<td class="empty">{escape(entry)}</td>'
    score, _, marks = map(escape, entry.partition(" "))
    return f'<td class="heat" style="--shade: {shade:.2f}">{score}<sup>{marks}</sup></td>'


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mvbench.reports"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters |= {"rows": _table_rows, "px": "{:.1f}".format}
