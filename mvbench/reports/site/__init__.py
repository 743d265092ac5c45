"""The static site: a page for each ranking, board and method, and one for each track's blocks."""

from collections.abc import Sequence
from pathlib import Path

from mvbench.evaluation.findings import Findings
from mvbench.reports.assets import Assets
from mvbench.reports.boards import BoardText
from mvbench.reports.site import addresses
from mvbench.reports.site.blocks import blocks_page
from mvbench.reports.site.board import board_page
from mvbench.reports.site.front import front_page
from mvbench.reports.site.method import method_page
from mvbench.reports.site.ranking import ranking_page


def site_files(out: Path, findings: Findings, texts: Sequence[BoardText]) -> dict[str, str]:
    """By their paths from ``out``. ``texts`` are those of the boards, in their order."""
    assets = Assets(out)
    leads = {(part.profile, part.track): part.leads for part in findings.profiles}
    for board, text in zip(findings.boards, texts, strict=True):
        page = board_page(board, text, leads[board.scope][board.name], findings, assets)
        assets.page(addresses.of_board(board), page)
    for part in findings.profiles:
        assets.page(addresses.of_blocks(part), blocks_page(part, findings.metric_names[0], assets))
    for ranking in findings.rankings[1:]:
        assets.page(addresses.of_ranking(ranking.overall), ranking_page(ranking, findings, assets))
    for career in findings.careers:
        assets.page(
            addresses.of_method(career.profile, career.method), method_page(career, findings)
        )
    front = front_page(findings, study_pages(out), assets)
    return assets.files | {"index.html": front}


def study_pages(out: Path) -> list[Path]:
    return [path.relative_to(out) for path in sorted(out.glob("studies/*/*/index.html"))]
