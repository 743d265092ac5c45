"""Tables as CSV."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'[,"\r\n]')
_NUMBER = re.compile(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?")


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=as_cell)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].map(as_cell).to_numpy())
    return safe.to_csv(index=False, lineterminator="\n", float_format="%.12g")


def rows_to_csv(headers: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    """The same for plain rows, and several times faster, since most entries recur."""
    field = lru_cache(maxsize=None, typed=True)(_field)
    return "\n".join([",".join(map(field, row)) for row in (headers, *rows)]) + "\n"


def _field(value: str | float | None) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    text = "" if value is None else str(as_cell(value))
    return '"{}"'.format(text.replace('"', '""')) if _QUOTED.search(text) else text


def as_cell(value: Any) -> Any:
    """Text that looks escaped is escaped too, so that taking one apostrophe off restores all."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
