"""The static site, with a page for each ranking, board and method, and the same as a README."""

from pathlib import Path

from mvbench.evaluation.findings import Findings
from mvbench.evaluation.frame import split
from mvbench.reports import addresses
from mvbench.reports.assets import Assets
from mvbench.reports.pages import render_page
from mvbench.reports.site.boards import blocks_page, board_page
from mvbench.reports.site.front import front_page, readme
from mvbench.reports.site.kinds import kinds_page
from mvbench.reports.site.method import method_pages
from mvbench.reports.site.picking import picking_page
from mvbench.reports.site.ranking import ranking_pages


def site_files(out: Path, findings: Findings) -> dict[str, str | bytes]:
    """By their paths from ``out``. A page is first the name of its template, and its content."""
    assets, boards, blocks = Assets(), {}, {}
    for scope in findings.scopes:
        profile, track = scope.iloc[0][["profile", "track"]]
        blocks[addresses.of_blocks(profile, track)] = blocks_page(scope, findings, assets)
        for board in split(scope, "board"):
            address = addresses.of_board(profile, track, board["board"].iloc[0])
            boards[address] = board_page(board, findings, assets)
    rankings = ranking_pages(findings, assets)
    front = front_page(findings, out) | (rankings.pop(next(iter(rankings))) if rankings else {})
    kinds = kinds_page(findings.rankings[0], assets) if findings.rankings else None
    pages = {
        "board": boards,
        "blocks": blocks,
        "ranking": rankings,
        "kinds": {addresses.KINDS: kinds} if kinds else {},
        "method": method_pages(findings),
        "picking": {addresses.PICKING: picking_page(findings, assets)},
    }
    shared = {
        "metrics": findings.metrics,
        "has_kinds": bool(kinds),
        "manual": (out / "manual" / "index.html").is_file(),
        "earlier": sorted(page.parent.name for page in out.glob("releases/*/index.html")),
    }
    for template, contents in pages.items():
        for address, content in contents.items():
            page = render_page(template, root="../", **shared, **content)
            assets.files[f"report/{address}"] = page
    return assets.files | {
        "index.html": render_page("front", root="", **shared, **front),
        "README.md": readme(front, blocks.values(), boards.values()),
    }
