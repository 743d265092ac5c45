"""The one table, whose entries are already text. Each format has a writer for it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import pandas as pd


class Entry(NamedTuple):
    """Text with more to it, of which each format shows what it can."""

    text: str
    deviation: str = ""
    #: It stands in brackets.
    aside: str = ""
    signs: str = ""
    #: 1 is set in bold, and 2 is underlined.
    place: float = math.nan
    #: BibTeX keys.
    cites: tuple[str, ...] = ()
    #: On a page: an address from ``report/``, a colour from 0 to 1, the ends of a bar between 0
    #: and 1, and why there is no score.
    link: str = ""
    shade: float = math.nan
    bar: tuple[float, float] | None = None
    cause: str = ""

    @property
    def tail(self) -> str:
        """What follows the text, but for the signs."""
        return f" ± {self.deviation}" * bool(self.deviation) + f" ({self.aside})" * bool(self.aside)

    def __str__(self) -> str:
        return self.text + self.tail + f" {self.signs}" * bool(self.signs)


#: A header, and the entries below it.
Column: TypeAlias = tuple[str, Iterable[str | Entry]]


@dataclass(frozen=True)
class TextTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Entry]]
    #: The columns that hold words; the others hold figures. The first of them names the rows.
    text_columns: Sequence[str] = ("method",)
    #: What must stay with the table when it is copied into a paper.
    notes: Sequence[str] = ()
    #: For each column, a title above its header. Columns with one title stay side by side.
    groups: Sequence[str] = ()

    @classmethod
    def of(cls, title: str, *columns: Column, **others: Sequence[str]) -> Self:
        rows = list(zip(*(entries for _, entries in columns), strict=True))
        return cls(title, [header for header, _ in columns], rows, **others)

    @property
    def name_column(self) -> int:
        return next((i for i, x in enumerate(self.headers) if x in self.text_columns), 0)


def as_text(title: str, frame: pd.DataFrame, number_format: str) -> TextTable:
    def entry(value: Any) -> str:
        if pd.isna(value):
            return "–"
        return format(value, f"z{number_format}") if isinstance(value, float) else str(value)

    return TextTable(
        title,
        [str(name) for name in frame.columns],
        [[entry(value) for value in row] for row in frame.itertuples(index=False)],
        [str(name) for name in frame.select_dtypes(exclude="number").columns],
    )


def aligned(table: TextTable, written: Callable[[Any], str]) -> list[tuple[str, ...]]:
    """The headers and the rows as they are ``written``, each column padded to one width.

    tabulate, which gives the same, inspects every entry and took seconds of a large report.
    """
    columns, groups = [], table.groups or [""] * len(table.headers)
    for group, name, *entries in zip(groups, table.headers, *table.rows, strict=True):
        header, *texts = map(written, [f"{group} {name}" if group else name, *entries])
        width = max(len(header) + 2, *map(len, texts), 0)
        pad = str.ljust if name in table.text_columns else str.rjust
        columns.append([pad(text, width) for text in (header, *texts)])
    return list(zip(*columns, strict=True))


def layout(table: TextTable) -> str:
    """As plain text."""
    headers, *rows = aligned(table, lambda entry: flat(str(entry)))
    rule = ["-" * len(name) for name in headers]
    return "\n".join("  ".join(row).rstrip() for row in (headers, rule, *rows))


def printable(text: str) -> str:
    """Without the control characters by which a name could steer a terminal."""
    return "\n".join(map(flat, text.split("\n")))


def flat(text: str) -> str:
    """Printable, and on one line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
