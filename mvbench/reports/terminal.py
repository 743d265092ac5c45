"""Boards as plain text."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from mvbench.reports.boards import BoardText
from mvbench.reports.text_table import TextTable, layout, printable


def render_board(board: BoardText, width: int) -> str:
    """The blind table, and the oracle's figure for the ranking metric beside it."""
    lines = [board.title, *textwrap.wrap(f"{board.summary} {board.caption}".strip(), width)]
    if board.blind.rows:
        blind, metrics = board.blind, [metric.name for metric in board.metrics]
        rows = [[*row, x[1], x[-1]] for row, x in zip(blind.rows, board.oracle.rows, strict=True)]
        both = replace(
            blind, headers=[*blind.headers, f"oracle {metrics[0]}", "best of"], rows=rows
        )
        lines += ["", fitted(both, metrics[1:], width)]
        for sweep in board.sweeps:
            lines += ["", sweep.title, fitted(sweep, metrics[1:], width)]
    notes = [*board.blind.notes, *board.notes]
    lines += [
        textwrap.fill(note, width, subsequent_indent="  ", break_on_hyphens=False) for note in notes
    ]
    return printable("\n".join(lines))


def fitted(table: TextTable, dispensable: Sequence[str], width: int) -> str:
    """Drop the last of some columns until the table fits; the files have them all."""
    for count in range(len(dispensable), -1, -1):
        kept = [i for i, name in enumerate(table.headers) if name not in dispensable[count:]]
        rows = [[row[i] for i in kept] for row in table.rows]
        text = layout(replace(table, headers=[table.headers[i] for i in kept], rows=rows))
        if max(map(len, text.splitlines())) <= width:
            break
    return text
