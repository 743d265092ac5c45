"""Fails the build if a page would load anything from another host."""

import re

from mkdocs.exceptions import PluginError

ELSEWHERE = re.compile(r'<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)="((?:\w+:)?//[^"]*)"')


def on_post_page(output: str, **_: object) -> None:
    if addresses := ELSEWHERE.findall(output):
        raise PluginError(f"The manual must need no network, and a page loads {addresses[0]}")
