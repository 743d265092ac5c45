"""Boards as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mvbench.reports.boards import EXPLANATION, Board
from mvbench.reports.glossary import methods_table, stamp
from mvbench.reports.overview import Block
from mvbench.reports.text_table import TextTable, layout, printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def escape(text: str) -> str:
    """Text that no renderer takes for markup."""
    flat = printable(text).replace("\n", " ")
    flat = re.sub(r"[&<>]", lambda match: _ENTITIES[match[0]], flat)
    # An underscore between letters, and a bracket that opens no link, are text as they are.
    markup = r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|^#(?=.)"
    return re.sub(markup, r"\\\g<0>", flat)


def render_table(table: TextTable) -> str:
    escaped = replace(
        table,
        headers=[escape(name) for name in table.headers],
        rows=[[escape(entry) for entry in row] for row in table.rows],
        text_columns=[escape(name) for name in table.text_columns],
    )
    return layout(escaped, "pipe")


def render_boards(boards: Sequence[Board], overview: Sequence[Block]) -> str:
    blocks = ["# Leaderboard", EXPLANATION]
    if any(len(block.boards) > 1 for block in overview):
        for block in overview:
            table = block.table
            blocks += [f"## {escape(table.title)}", render_table(table), _bullets(table.notes)]
            blocks.append(escape(block.verdict))
    for board in boards:
        blocks += [f"## {escape(board.title)}", escape(f"{board.summary} {board.caption}".strip())]
        if board.blind.rows:
            blocks.append(render_table(board.blind))
        notes = [*board.notes, *[f"{', '.join(board.not_run)} – not run"] * bool(board.not_run)]
        blocks.append(_bullets(notes))
        for table in (board.oracle, *board.sweeps, board.provenance) if board.blind.rows else ():
            blocks += [f"### {escape(table.title)} ({board.profile} profile)", render_table(table)]
        if board.credit:
            blocks.append(f"Data: {escape(board.credit)}")
    if (methods := methods_table(boards)).rows:
        blocks += [f"## {methods.title}", render_table(methods), escape(stamp(boards))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(notes: Sequence[str]) -> str:
    return "\n".join(f"- {escape(note)}" for note in notes)
