"""What the front page has besides the headline, and the README."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mvbench.evaluation.findings import Findings
from mvbench.evaluation.frame import split
from mvbench.evaluation.names import method_of
from mvbench.evaluation.published import board_version, published_version
from mvbench.evaluation.releases import releases_of
from mvbench.reports import addresses
from mvbench.reports.markdown import bullets, escape, render_markdown
from mvbench.reports.marks import signs
from mvbench.reports.quantities import scope_of
from mvbench.reports.rankings import RATINGS
from mvbench.reports.site.method import most_telling
from mvbench.reports.site.parts import Content
from mvbench.reports.text_table import Entry, TextTable
from mvbench.reports.verdict import citation
from mvbench.selection.registry import summary_of
from mvbench.selection.tuned import TEST_LIMIT

EXPLANATION = (
    "Scores are percentages, as means over seeds; ± is their standard deviation. Blind scores are "
    "those of the one answer that a method commits to, and decide the ranking. Oracle scores are, "
    "per metric, the best among that answer and the method's other candidates, picked with the "
    "labels."
)


def front_page(findings: Findings, out: Path) -> Content:
    results = findings.results
    cells, scored = results["cell"].dropna().tolist(), results[results["state"] == "ok"]
    version = published_version(cells)
    is_published = bool(version) and version == board_version(cells)
    has_published_rows = any(cell.published for cell in cells)
    headers = ["metric", "what it measures", "better"]
    metrics = [
        [metric.name, summary_of(metric), "higher" if metric.higher_is_better else "lower"]
        for metric in findings.metrics
    ]
    return {
        "directory": [*map(_directory, findings.scopes)],
        "studies": [x.relative_to(out) for x in sorted(out.glob("studies/*/*/index.html"))],
        "test_limit": TEST_LIMIT,
        "methods": _methods(scored),
        "measures": TextTable("Metrics; the first decides the ranking", headers, metrics, headers),
        "stamp": _stamp(scored),
        "version": version,
        "is_published": is_published,
        "has_published_rows": has_published_rows,
        "citation": citation(version if is_published or has_published_rows else ""),
    }


def readme(front: Content, scopes: Iterable[Content], boards: Iterable[Content]) -> str:
    """From the contents of the front page, the pages of blocks, and those of the boards."""
    parts, scopes = ["# Leaderboard", EXPLANATION], list(scopes)
    for table in filter(None, (scope["overall"] for scope in scopes)):
        parts += [render_markdown(table, "## "), RATINGS]
    blocks = [block for scope in scopes for block in scope["blocks"]]
    for block in blocks if any(block["n_datasets"] > 1 for block in blocks) else ():
        parts += [render_markdown(block["table"], "## "), escape(block["verdict"])]
    for text in (board["text"] for board in boards):
        tables = (text.blind, text.oracle, *text.sweeps, text.provenance) if text.blind.rows else ()
        not_run = [f"{', '.join(text.not_run)} – not run"] * bool(text.not_run)
        parts += [f"## {escape(text.title)}", escape(f"{text.summary} {text.caption}".strip())]
        parts += [bullets(*text.notes, *not_run), *(render_markdown(x, "### ") for x in tables)]
        parts.append(text.credit and f"Data: {escape(text.credit)}")
    if front["methods"].rows:
        parts += [render_markdown(front["methods"], "## "), escape(front["stamp"])]
    return "\n\n".join(filter(None, parts)) + "\n"


def _directory(scope: pd.DataFrame) -> Content:
    profile, track = scope.iloc[0][["profile", "track"]]
    scored = (scope["state"] == "ok").groupby(scope["board"], sort=False).any()
    return {
        "name": scope_of(profile, track),
        "blocks": addresses.of_blocks(profile, track),
        "boards": {name: addresses.of_board(profile, track, name) for name in scored.index},
        "unscored": scored.index[~scored].tolist(),
    }


def _methods(scored: pd.DataFrame) -> TextTable:
    """From the records, so that a method is described wherever its plugin is not installed."""
    rows: list[list[str | Entry]] = []
    named = scored.assign(name=scored["method"].map(method_of)).sort_values("name", kind="stable")
    for own in split(named, "name"):
        first, cell = own.iloc[0], most_telling(own)
        page = addresses.of_method(first["profile"], first["name"])
        name = Entry(first["name"], signs=signs(frozenset(cell.marks) & {"imported"}), link=page)
        rows.append([name, cell.summary, cell.citation])
    headers = ["method", "what it does", "source"]
    return TextTable("Methods", headers, rows, headers)


def _stamp(scored: pd.DataFrame) -> str:
    """It follows from the runs alone, so that a report can be rebuilt exactly."""
    if not (origins := [x.origin for x in scored["cell"] if x.origin and not x.imported]):
        return ""
    versions = sorted({version for origin in origins for version in origin.versions})
    releases = releases_of(scored["cell"])
    return (
        f"{sum(x.n_runs for x in origins):,} runs by mvbench {', '.join(versions)}".strip()
        + f"; the newest is of {max(origin.newest for origin in origins):%Y-%m-%d}."
        + f" The published ones belong to {releases}." * bool(releases)
    )
