"""Filling the templates of pages, and tables as HTML."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from mvbench.reports import addresses
from mvbench.reports.text_table import Entry, TextTable
from mvbench.selection.registry import summary_of


def render_page(template: str, **context: Any) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(**context)


def _table_rows(table: TextTable, shades: Sequence[Sequence[float]], root: str) -> Markup:
    """``shades`` colours the last columns. A template's loop would be several times slower."""
    kinds = ["text" * (header in table.text_columns) for header in table.headers]
    kinds[table.name_column] += " name"
    lines = []
    for row, own in zip(table.rows, shades or [()] * len(table.rows), strict=True):
        n_plain = len(row) - len(own)
        shaded = [Entry(str(x), shade=shade) for x, shade in zip(row[n_plain:], own, strict=True)]
        cells = map(_cell, [*row[:n_plain], *shaded], kinds, [root] * len(row))
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return Markup("\n".join(lines))


@lru_cache(maxsize=2**14)
def _cell(entry: str | Entry, kind: str, root: str) -> str:
    entry = Entry(entry) if isinstance(entry, str) else entry
    text, style = str(escape(str(entry))), ""
    if entry.link:
        text = f'<a href="{root}report/{escape(entry.link)}">{text}</a>'
    elif entry.cause:
        kind, text = "empty", f"<details><summary>{text}</summary>{escape(entry.cause)}</details>"
    elif entry.bar:
        kind, style = "bar", "--low: {:.0%}; --high: {:.0%}".format(*entry.bar)
    elif not math.isnan(entry.shade):
        kind, style = "heat", f"--shade: {entry.shade:.2f}"
        text = f"{escape(entry.text)}<sup>{entry.signs}</sup>"
    attributes = f' class="{kind}"' * bool(kind) + f' style="{style}"' * bool(style)
    return f"<td{attributes}>{text}</td>"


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
TEMPLATES.globals |= {"addresses": addresses, "summary_of": summary_of}
