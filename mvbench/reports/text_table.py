"""A table whose entries are already text, which every output format starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tabulate import tabulate


@dataclass(frozen=True)
class TextTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: The columns that hold words; the others hold figures.
    text_columns: Sequence[str] = ("method",)
    #: What must stay with the table when it is copied into a paper.
    notes: Sequence[str] = ()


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


def layout(table: TextTable, style: str = "simple") -> str:
    alignment = ["left" if name in table.text_columns else "right" for name in table.headers]
    return tabulate(
        table.rows,
        table.headers,
        tablefmt=style,
        disable_numparse=True,
        colalign=alignment if table.rows else None,
    )


def printable(text: str) -> str:
    """Without the control characters by which a name could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
