"""Typesets formulas as MathML when the manual is built, so that a reader needs no script."""

import html
import re

from latex2mathml.converter import convert
from mkdocs.exceptions import PluginError

FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_content(content: str, **_: object) -> str:
    return FORMULA.sub(_typeset, content)


def _typeset(found: re.Match[str]) -> str:
    latex = html.unescape(found[2]).strip()
    mathml = convert(latex, display="block" if found[1] == "div" else "inline")
    # A command that the converter does not know comes out as text.
    if "\\" in mathml:
        raise PluginError(f"This formula cannot be typeset: {latex}")
    # The bars of a norm would grow as tall as the whole formula.
    return re.sub(r"<mo[^>]*>(&#x0(?:2016|007C);)", r'<mo stretchy="false">\1', mathml)
