"""``table``: choose the cells, evaluate them, and set them in a format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.boards import Board, build_boards, plain_name
from mvbench.evaluation.paper.excerpt import Excerpt
from mvbench.evaluation.paper.grid import score_columns, time_columns
from mvbench.evaluation.paper.sweeps import setting_cells
from mvbench.reports.paper import latex, markdown, spreadsheet, tables
from mvbench.reports.paper.layout import PaperTable, Style
from mvbench.selection.registry import Kind
from mvbench.workflows.paper.citing import references_of
from mvbench.workflows.paper.material import Material, Wanted

KINDS = ("main", "ablation", "times", "datasets")
FORMATS = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


@dataclass(frozen=True, kw_only=True)
class TableRequest:
    kind: str = "main"
    #: By default that of ``path``, or else LaTeX.
    format: str | None = None
    path: Path | None = None
    against: str | None = None
    #: In LaTeX, each name gets its ``\cite``.
    cite: bool = False

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise unknown_name("kind of table", self.kind, KINDS)
        if self.format is not None and self.format not in FORMATS.values():
            raise unknown_name("format", self.format, FORMATS.values())
        if self.path and not self.format and self.path.suffix.lower() not in FORMATS:
            raise InputError(f"End {self.path} in .tex, .md or .csv, or give --format.")
        if self.against is not None and self.kind in ("times", "datasets"):
            raise InputError(f"--against tests scores, and the table of {self.kind} has none.")
        if self.cite and self.written_as != "latex":
            raise InputError("--cite is for the format latex.")

    @property
    def written_as(self) -> str:
        return self.format or (FORMATS[self.path.suffix.lower()] if self.path else "latex")


def make_table(wanted: Wanted, request: TableRequest, style: Style) -> str:
    material, choose = Material(wanted), _ablation if request.kind == "ablation" else _comparison
    excerpt, against = choose(material, request.against)
    style.check([*excerpt.methods, *excerpt.datasets, *(x.name for x in excerpt.metrics)])
    table, csv = _evaluated(request.kind, excerpt, against, style)
    if request.cite:
        table = _cited(table, material, excerpt, request.kind)
    if request.written_as == "latex":
        stem = re.sub(r"[^A-Za-z0-9-]+", "-", request.path.stem if request.path else request.kind)
        return latex.render(table, f"tab:{stem}", style.across)
    return csv if request.written_as == "csv" else markdown.render(table)


def _evaluated(
    kind: str, excerpt: Excerpt, against: str | None, style: Style
) -> tuple[PaperTable, str]:
    """The table, and its values as CSV."""
    if kind == "datasets":
        for board in (board for board in excerpt.boards if not board.data):
            raise InputError(f"Nothing is known of {board.dataset}: no run has had its data.")
        facts = {board.dataset: board.data for board in excerpt.boards if board.data}
        return tables.dataset_table(facts, style), spreadsheet.datasets_csv(facts)
    if kind == "times":
        columns = time_columns(excerpt)
        table = tables.time_table(excerpt, columns, style)
    else:
        columns = score_columns(excerpt, against, style.digits)
        table = tables.score_table(excerpt, columns, against, style, kind == "ablation")
    return table, spreadsheet.values_csv(excerpt, columns, against)


def _comparison(material: Material, against: str | None) -> tuple[Excerpt, str | None]:
    """The method to test against gets a row, if it has none."""
    excerpt = material.excerpt()
    if against is None:
        return excerpt, None
    against = material.method(against)
    return replace(excerpt, methods=list(dict.fromkeys([*excerpt.methods, against]))), against


def _ablation(material: Material, against: str | None) -> tuple[Excerpt, str | None]:
    """One name stands for the method with all its variants. A sweep gives a row per setting."""
    if not (rows := material.wanted.methods):
        raise InputError("An ablation needs its method. Give -m NAME, or a -m for each row.")
    if len(rows) == 1:
        rows = sorted(row for row in material.known_methods if plain_name(row) == rows[0]) or rows
    excerpt = material.excerpt(rows)
    if excerpt.protocol == "blind":
        excerpt = _by_setting(excerpt)
    if len(excerpt.methods) < 2:
        (only,) = excerpt.methods
        raise InputError(
            f"{only} has no variant to compare with. Run one, as in "
            f"-m '{plain_name(only)}[key=value]', or name each row with -m."
        )
    if against is not None and against not in excerpt.methods:
        raise unknown_name("row of the ablation:", against, excerpt.methods)
    return excerpt, against or excerpt.methods[0]


def _by_setting(excerpt: Excerpt) -> Excerpt:
    rows: dict[str, list[str]] = {method: [] for method in excerpt.methods}
    boards: list[Board] = []
    for board in excerpt.boards:
        cells = {scored.cell.method: scored for scored in board.cells}
        for scored in (x for x in board.cells if x.cell.method in rows):
            for setting in setting_cells(scored):
                rows[scored.cell.method].append(setting.cell.method)
                cells.setdefault(setting.cell.method, setting)
        lineage = {board.profile: {board.dataset: [board.data.identity] if board.data else []}}
        boards += build_boards(cells.values(), excerpt.metrics, lineage)
    methods = (row for method, own in rows.items() for row in own or [method])
    return replace(excerpt, boards=boards, methods=list(dict.fromkeys(methods)))


def _cited(table: PaperTable, material: Material, excerpt: Excerpt, kind: str) -> PaperTable:
    names: Sequence[str] = excerpt.datasets if kind == "datasets" else excerpt.methods
    what: Kind = "dataset" if kind == "datasets" else "method"
    found = (references_of(what, name, material.registry, excerpt.boards) for name in names)
    keys = ([reference.key for reference in own] for own in found)
    return replace(
        table, names=[replace(x, cites=own) for x, own in zip(table.names, keys, strict=True)]
    )
