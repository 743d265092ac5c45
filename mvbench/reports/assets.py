"""The files below ``report/``: pages, figures, and tables for papers."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mvbench.evaluation.cells import PROTOCOLS
from mvbench.provenance.fingerprint import digest
from mvbench.reports.latex import render_latex
from mvbench.reports.markdown import escape, render_table
from mvbench.reports.text_table import TextTable, printable
from mvbench.settings import COMPLETE
from mvbench.store.files import file_name

_DRAWING = digest(Path(__file__).with_name("figures.py").read_text(encoding="utf-8"))


def stem(profile: str, track: str, label: str) -> str:
    """A file name that no other label has, in any track."""
    name = file_name(label)
    if track != COMPLETE.track:
        return f"{file_name(profile)}-{file_name(track)}-{name}-{digest(track, label)[:6]}"
    return f"{file_name(profile)}-{name}" + f"-{digest(label)[:6]}" * (name != label)


def board_files(profile: str, track: str, board: str) -> list[str]:
    """The paths of a board's page, tables and charts, from the folder."""
    name = stem(profile, track, board)
    forms = ("tables/{}.tex", "tables/{}.md", "tables/{}.csv", "figures/{}.svg")
    exhibits = [form.format(f"{name}.{protocol}") for form in forms for protocol in PROTOCOLS]
    return [f"report/{file}" for file in (f"{name}.html", *exhibits)]


class Assets:
    """Each method adds its files, and returns their path from ``report/``."""

    def __init__(self, out: Path) -> None:
        self.folder = out / "report"
        #: By their paths from ``out``.
        self.files: dict[str, str] = {}

    def page(self, name: str, text: str) -> None:
        self.files[f"report/{name}"] = text

    def table(self, name: str, printed: TextTable, csv: str) -> str:
        """The path lacks the extension: .tex, .md or .csv."""
        notes = map(escape, printed.notes)
        forms = {
            "tex": render_latex(printed),
            "md": "\n\n".join([escape(printed.title), render_table(printed), *notes]) + "\n",
            "csv": csv,
        }
        for extension, content in forms.items():
            self.files[f"report/tables/{name}.{extension}"] = content
        return f"tables/{name}"

    def chart(self, name: str, svg: str) -> str:
        self.files[f"report/figures/{name}.svg"] = svg
        return f"figures/{name}.svg"

    def figure(self, name: str, kind: str, title: str, notes: Sequence[str], *content: Any) -> str:
        """matplotlib is slow, so a file that ends in the hash of its content and itself is kept."""

        def sealed(svg: str) -> str:
            return f"{svg}<!-- {digest(_DRAWING, kind, title, notes, _rounded(content), svg)} -->\n"

        with suppress(OSError, ValueError):
            earlier = (self.folder / "figures" / f"{name}.svg").read_bytes().decode()
            if earlier == sealed(earlier.rpartition("<!-- ")[0]):
                return self.chart(name, earlier)
        from mvbench.reports import figures

        return self.chart(name, sealed(printable(figures.svg(kind, title, notes, *content))))


def _rounded(content: Any) -> Any:
    """The last digits differ between processors, and do not show."""
    if isinstance(content, list | tuple):
        return [_rounded(item) for item in content]
    return round(content, 8) if isinstance(content, float) else content
