"""The files below ``report/``: pages, figures, and tables for papers."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from mvbench.provenance.fingerprint import digest
from mvbench.reports.latex import render_latex
from mvbench.reports.markdown import render_markdown
from mvbench.reports.text_table import TextTable, printable

_DRAWING = digest(Path(__file__).with_name("figures.py").read_text(encoding="utf-8"))


class Assets:
    """Each method adds its files, and returns their path from ``report/`` less the extension."""

    def __init__(self, out: Path) -> None:
        self.out = out
        #: By their paths from ``out``.
        self.files: dict[str, str | bytes] = {}

    def table(self, name: str, table: TextTable, csv: str) -> str:
        forms = {"tex": render_latex(table, name), "md": f"{render_markdown(table)}\n", "csv": csv}
        self.files |= {f"report/tables/{name}.{form}": text for form, text in forms.items()}
        return f"tables/{name}"

    def figure(self, name: str, kind: str, points: pd.DataFrame, texts: Sequence[str]) -> str:
        """``texts`` are the title, the axes' labels, and the notes.

        matplotlib is slow, so an SVG that ends in the hash of its content, of its PDF and of itself
        is kept.
        """
        path = f"report/figures/{name}"

        def sealed(svg: str, pdf: bytes) -> dict[str, str | bytes]:
            # The last digits differ between processors, and do not show.
            content = points.to_csv(float_format="%.8g"), hashlib.sha256(pdf).hexdigest()
            seal = f"<!-- {digest(_DRAWING, kind, texts, content, svg)} -->\n"
            return {f"{path}.svg": svg + seal, f"{path}.pdf": pdf}

        with suppress(OSError, ValueError):
            svg, pdf = ((self.out / f"{path}.{form}").read_bytes() for form in ("svg", "pdf"))
            earlier = sealed(svg.decode().rpartition("<!-- ")[0], pdf)
            if earlier[f"{path}.svg"] == svg.decode():
                self.files |= earlier
                return f"figures/{name}"
        from mvbench.reports import figures

        svg, pdf = figures.draw(kind, points, *texts)
        self.files |= sealed(printable(svg.decode()), pdf)
        return f"figures/{name}"
