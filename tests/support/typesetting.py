"""A fixture that runs LaTeX."""

import shutil
import subprocess

import pytest


@pytest.fixture
def typeset(tmp_path):
    """Compiles a document's body and gives the log. Without LaTeX, the test skips from there on."""

    def run(body, bibtex=False):
        if not all(map(shutil.which, ("pdflatex", "bibtex"))):
            pytest.skip("needs pdflatex and bibtex")
        start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        (tmp_path / "p.tex").write_text(f"{start}\n{body}\n\\end{{document}}", encoding="utf-8")
        latex, log = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "p"], ""
        for command in [latex, ["bibtex", "p"], latex] if bibtex else [latex]:
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
            log += done.stdout.decode(errors="replace")
            assert done.returncode == 0, log
        return log

    return run
