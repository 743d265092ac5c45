"""The docs keep up with the code, and their scores are those of the published runs."""

import doctest
import re
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

import mvbench
from maintenance.publish import THESIS, reported
from mvbench.evaluation.frame import grid
from mvbench.evaluation.published import published_cells
from mvbench.evaluation.results import results_table
from mvbench.reports.rankings import ranking_table
from mvbench.selection.constructors import defaults
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE
from mvbench.workflows.published import published_ranking

ROOT = Path(__file__).parents[1]
#: They are documented once, for all the methods that have them.
SHARED_PARAMETERS = {"n_clusters", "random_state", "device", "cuda_graphs", "tf32"}


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def named_cells(page):
    """(row's first cell, column's header, text) of every table, without backticks."""
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text(encoding="utf-8"), re.MULTILINE):
        header, _, *rows = (
            [cell.strip(" `") for cell in line.strip("|").split("|")] for line in table.splitlines()
        )
        for name, *cells in rows:
            yield from ((name, *pair) for pair in zip(header[1:], cells, strict=False))


@pytest.mark.parametrize("page", sorted(ROOT.glob("*.md")), ids=lambda page: page.name)
def test_links_into_the_manual_lead_somewhere(page):
    """Its build checks those within it."""
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.fixture(scope="module")
def published():
    """The mean NMI in percent and the number of seeds, by protocol, dataset and method."""
    cells = (x for x in published_cells() if x.cell.task == COMPLETE)
    runs = results_table([replace(x, published=False) for x in cells])
    runs = runs.query("metric == 'nmi'")
    cells = runs.groupby(["protocol", "dataset", "method"]).value
    return pd.DataFrame({"nmi": 100 * cells.mean(), "seeds": cells.count()})


def test_scores_of_a_method_on_a_dataset_are_the_published_blind_nmi(published):
    means = published.nmi["blind"]
    quoted = {
        cell: float(text.split()[0])
        for page in ("results.md", "methods/agreement.md")
        for row, column, text in named_cells(ROOT / "docs" / page)
        for cell in ((row, column), (column, row))
        if cell in means
    }
    assert len(quoted) >= 20
    assert quoted == {cell: round(means[cell], 1) for cell in quoted}


def test_scores_said_to_be_on_the_board_are_there(published):
    means = published.nmi["blind"]
    cells = list(named_cells(ROOT / "docs" / "methods" / "agreement.md"))
    quoted = [
        (method, dataset, text)
        for (method, _, dataset), (_, column, text) in pairwise(cells)
        if column == "on the board"
    ]
    assert len(quoted) >= 4
    assert quoted == [(m, d, f"{means[d, m]:.1f}") for m, d, _ in quoted]


def test_the_readme_has_the_top_of_the_published_ranking():
    overall = published_ranking().ranking
    table, page = ranking_table(overall), (ROOT / "README.md").read_text(encoding="utf-8")
    rows = (
        ["`{}`{}{}".format(*str(x[1]).partition(" ")), *map(str, x[2:7])] for x in table.rows[:5]
    )
    lines = [f"| {' | '.join(row)} |" for row in (table.headers[1:7], *rows)]
    lines.insert(1, "|---" * 6 + "|")
    expected = "\n".join(lines)
    assert expected in page, f"README.md should have:\n{expected}"
    assert f"the {len(overall.datasets)} `{overall.collection}` datasets" in page


def test_the_table_of_the_test_collection_follows_the_published_ranking():
    ranking = published_ranking().ranking
    scores = 100 * grid(ranking.cells[~ranking.cells["imputed"]], "score")
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    for dataset, column in scores.items():
        ours, rivals = column["weave@tuned"], column.drop("weave@tuned")
        place, best = (rivals > ours).sum() + 1, rivals.idxmax().removesuffix("@tuned")
        assert f"| `{dataset}` | {ours:.1f} | {place} | `{best}` | {rivals.max():.1f} |" in page


@pytest.mark.parametrize("track", ["missing", "mismatched", "unaligned", "unknown-k"])
def test_the_table_of_the_tracks_follows_their_rankings(track):
    table = published_ranking(track=track).ranking.table.rename(lambda x: x.removesuffix("@tuned"))
    means = (100 * table["mean_score"]).map("{:.1f}".format)
    best = ", ".join(f"`{name}` {mean}" for name, mean in means[:3].items())
    ours = f"{table['place']['weave']} of {len(table)} | {means['weave']}"
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert f"| `{track}` | {best} | {ours} |" in page


def test_the_table_of_this_releases_thesis_follows_its_records(tmp_path):
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    cells = reported(THESIS, tmp_path / "site", Registry(), afresh=True)
    assert len(cells) >= 10
    for x in cells:
        oracle, blind = (100 * x.mean("nmi", protocol) for protocol in ("oracle", "blind"))
        row = f"| `{x.cell.dataset}` | `{x.cell.method}` | {oracle:.1f} | {blind:.1f} |"
        assert f"{row} {len(x.seeds)} |\n" in page


def test_the_table_of_the_thesis_follows_the_published_runs(published):
    means, seeds = published.nmi, published.seeds
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    quoted = re.findall(
        r"^\| `(.+)` \| `(.+)` \|.*?\| (.+?) \| (.+?) \| (\d) \|(.*)\|", page, re.MULTILINE
    )
    assert len(quoted) >= 12
    for *cell, oracle, blind, count, on_gpu in quoted:
        expected = (f"{means[protocol, *cell]:.1f}" for protocol in ("oracle", "blind"))
        assert (oracle, blind, int(count)) == (*expected, seeds["blind", *cell]), cell
        if on_gpu := on_gpu.strip():
            row = cell[0], f"{cell[1]}[gpu=H200]"
            assert on_gpu == "/".join(f"{means[x, *row]:.1f}" for x in ("oracle", "blind")), row


@pytest.mark.parametrize(
    ("kind", "pages"),
    [
        ("method", "docs/methods/*.md"),
        ("dataset", "docs/datasets.md"),
        ("metric", "docs/metrics.md"),
        ("study", "docs/studies.md"),
    ],
)
def test_all_that_is_registered_is_documented_with_its_parameters(kind, pages):
    texts = [page.read_text(encoding="utf-8") for page in ROOT.glob(pages)]
    entries = Registry().entries(kind).values()
    registered = {x.name: defaults(x.owner) for x in entries if x.distribution == "mvbench"}
    assert len(registered) >= 7
    for name, arguments in registered.items():
        own = "".join(text for text in texts if f"`{name}`" in text)
        words = {name, *arguments} - SHARED_PARAMETERS
        assert [word for word in words if f"`{word}`" not in own] == [], name


def test_the_reference_has_every_public_name():
    pages = "".join(x.read_text(encoding="utf-8") for x in ROOT.glob("docs/reference/*.md"))
    shown = set(re.findall(r"^::: mvbench\.(\w+)$", pages, re.MULTILINE))
    # An alias of types and a marker have no docstring.
    assert set(mvbench.__all__) - shown == {"View", "hookimpl"}


@pytest.mark.slow
def test_the_examples_in_docstrings_run():
    tried = 0
    for root, pattern in ((ROOT, "mvbench/**/*.py"), (ROOT / "plugins", "mvbench_*/**/*.py")):
        for file in root.glob(pattern):
            if ">>> " in file.read_text(encoding="utf-8"):
                name = ".".join(file.relative_to(root).with_suffix("").parts)
                name = name.removesuffix(".__init__")
                outcome = doctest.testmod(import_module(name))
                assert not outcome.failed, name
                tried += outcome.attempted
    assert tried >= 9
