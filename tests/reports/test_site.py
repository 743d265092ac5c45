"""The files of a report."""

import re
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

import mvbench
from mvbench.evaluation.standings import against_leader
from mvbench.reports.latex import render_latex
from mvbench.reports.rankings import ranking_table
from mvbench.reports.text_table import TextTable
from mvbench.workflows.published import published_ranking
from mvbench_metrics.information import NMI
from tests.support.stored_runs import store_runs

PICKY = """
import mvbench

class Picky(mvbench.Metric):
    name, ranks = "picky", True
    def score(self, truth, predicted):
        return 0.5 if (truth == predicted).all() else float("nan")

@mvbench.hookimpl
def mvbench_metrics():
    return [Picky]
"""


def one(folder, pattern):
    [path] = (folder / "report").glob(pattern)
    return path


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.slow
def test_only_methods_with_every_cell_are_ranked(site, odd_name):
    table = pd.read_csv(one(site, "tables/full-block_tests*.csv"))
    first = table[table.dataset == "d0"].fillna({"average rank": 0, "marks": ""})
    assert first.method.tolist() == ["best", "close", f"'{odd_name}", "worst", "partial"]
    assert first["average rank"].tolist() == [1, 2, 3, 4, 0]
    assert first.status.tolist() == ["ok"] * 4 + ["skipped"]
    assert first.marks.tolist() == ["‡", "", "", "", ""]
    text = one(site, "tables/full-block_tests*.md").read_text()
    assert re.search(r"– \| partial +\| +– \| +skipped \| +100.0 ", text)
    assert text.count("‡") == 2
    assert (
        "partial, worst" in one(site, "tables/full-block_other*.md").read_text().split("Not run")[1]
    )


@pytest.mark.slow
def test_every_export_explains_its_marks(site):
    for pattern in (
        "tables/full-block_tests*",
        "tables/full-d0.*",
        "figures/full-block_tests*",
    ):
        files = [
            file for file in (site / "report").glob(pattern) if file.suffix not in (".csv", ".pdf")
        ]
        assert files
        for file in files:
            assert "developed on or for this dataset" in file.read_text(), file


def test_the_overview_names_only_rows_with_fewer_than_five_seeds(tmp_path):
    store_runs(tmp_path, "d", {"whole": [1] * 5, "short": [2] * 4})
    mvbench.report(tmp_path)
    assert "calls for: short." in one(tmp_path, "tables/full-block*.md").read_text()


def test_a_cells_time_is_from_the_hardware_that_ran_most_of_its_seeds(tmp_path):
    store_runs(tmp_path, "d", {"mixed": [1, 1, 1]}, fit_seconds=2.0)
    store_runs(tmp_path, "d", {"mixed": [1]}, fit_seconds=50.0, hardware="Other")
    mvbench.report(tmp_path)
    page = one(tmp_path, "full-d.html").read_text()
    assert ">2.00 s<" in page
    assert "One processor; Other" in page


@pytest.mark.slow
def test_each_block_says_what_could_be_tested(site):
    page = one(site, "full-all_blocks*.html").read_text()
    # A perfect order of 4 methods on 6 datasets has χ² = 18 on 3 degrees of freedom.
    assert "over 4 methods and 6 datasets gives p = 0.00044" in page
    assert "Too few datasets or methods for a test" in page


@pytest.mark.slow
def test_a_datasets_page_says_who_is_like_the_best_and_why_a_cell_is_empty(site):
    page = one(site, "full-d0.html").read_text()
    assert "the best, best ‡: close (" in page
    assert "partial – skipped: needs three views" in page
    assert "Its makers. Free." in page
    assert "Times with (H2) are from Other" in page
    assert "Too few seeds to tell any method" in one(site, "full-d1.html").read_text()
    assert "partial, worst – not run" in one(site, "full-_1+1*.html").read_text()


@pytest.mark.slow
def test_times_from_other_hardware_are_not_plotted_together(site):
    figure = one(site, "figures/full-block_tests*-time.svg").read_text()
    assert "close" in figure
    assert figure.count("worst") == figure.count("on other hardware: worst.") == 1


@pytest.mark.slow
def test_the_oracles_gain_is_shown_for_methods_with_candidates(site):
    [row] = pd.read_csv(one(site, "tables/full-oracle_gains*.csv")).fillna("").to_dict("records")
    scores = pd.read_csv(site / "results.csv").query("method == 'worst' and metric == 'ami'")
    means = scores.groupby("protocol").value.mean()
    assert (row["method"], row["datasets"], row["marks"]) == ("worst", 6, "")
    assert row["gain"] == pytest.approx(means["oracle"] - means["blind"])


@pytest.mark.slow
def test_tables_for_papers_hold_the_scores_and_keep_names_text(site, odd_name):
    numbers = pd.read_csv(one(site, "tables/full-d0.blind.csv")).set_index(["method", "metric"])
    assert numbers.loc["best", "accuracy"][["mean", "sd", "seeds"]].tolist() == [0.96, 0.02, 3]
    latex = one(site, "tables/full-d0.blind.tex").read_text()
    assert r"96.0{\scriptsize$\pm$2.0}" in latex
    assert r"=1+1\textbar{}\ensuremath{<}script" in latex
    assert r"\_\$x\$\_\%\&" in latex
    assert latex.isascii()
    for figure in (site / "report" / "figures").glob("full-block_tests*.svg"):
        texts = "".join(ElementTree.parse(figure).getroot().itertext())
        assert odd_name in texts


@pytest.mark.slow
def test_the_same_runs_give_the_same_files(site, tmp_path):
    shutil.copytree(site / "runs", tmp_path / "runs")
    shutil.copy(site / "data.json", tmp_path)
    mvbench.report(tmp_path)
    assert contents(tmp_path) == contents(site)


def test_what_no_run_stands_behind_is_removed_and_other_files_are_not(tmp_path):
    for dataset in ("kept", "dropped"):
        store_runs(tmp_path, dataset, {"a": [1]})
    mvbench.report(tmp_path)
    own = tmp_path / "report" / "tables" / "paper.tex"
    own.write_text("mine")
    shutil.rmtree(tmp_path / "runs" / "dropped")
    mvbench.report(tmp_path)
    assert not list((tmp_path / "report").rglob("*dropped*"))
    assert own.read_text() == "mine"


def test_a_ranking_metric_that_gives_no_score_says_so(tmp_path, monkeypatch):
    (plugin := tmp_path / "picky.py").write_text(PICKY)
    store_runs(tmp_path, "d", {"right": [0] * 3, "wrong": [5] * 3})
    monkeypatch.setattr(NMI, "ranks", False)
    mvbench.report(tmp_path, plugins=[plugin])
    assert pd.read_csv(one(tmp_path, "tables/full-block*.csv")).status.tolist() == [
        "ok",
        "no score",
    ]
    assert "nan points" not in one(tmp_path, "full-d.html").read_text()


@pytest.mark.slow
def test_the_downloads_fit_a_page_and_their_fonts_are_those_that_publishers_take(site, typeset):
    ranking = published_ranking().ranking
    wide = render_latex(ranking_table(ranking, against_leader(ranking)), "wide")
    tables = [one(site, f"tables/full-{x}.tex") for x in ("d0.blind", "block_tests*", "overall*")]
    figures = sorted((site / "report" / "figures").glob("*.svg"))
    body = [wide, *(file.read_text() for file in tables)]
    for file in (figure.with_suffix(".pdf") for figure in figures):
        assert (b"/FontFile2" in file.read_bytes(), b"/Type3" in file.read_bytes()) == (True, False)
        body.append(rf"\par\noindent\includegraphics[width=\linewidth]{{{file.as_posix()}}}")
    assert len(figures) >= 3
    assert not re.search("Overfull|too large", typeset("\n".join(body)))


def test_latex_keeps_hyphens_and_a_leading_bracket():
    latex = render_latex(TextTable("t", ["method"], [["a--b"], ["[x]"]]), "t")
    assert "a-{}-b" in latex
    assert "{}[x]" in latex
