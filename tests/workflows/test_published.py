"""The published board, as the package carries it."""

import json
import re

import numpy as np
import pytest

import mvbench
from maintenance.publish import EARLIER, RECORDS
from mvbench.evaluation.published import published_cells, published_version
from mvbench.provenance.fingerprint import plain
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE
from mvbench.store.tuned import PUBLISHED, read_tuned
from tests.support.stored_runs import store_runs


def test_every_published_cell_belongs_to_a_release_and_none_is_outdated():
    assert all(x.release and not x.outdated for x in published_cells())


def test_every_shipped_tuned_setting_still_sets_up_its_method(caplog):
    registry, settings = Registry(), read_tuned(PUBLISHED)
    for name, setting in settings.items():
        [params] = choose_method(f"{name}@tuned", registry).settings()
        assert plain(params) == setting.params
    assert len(settings) == 44
    assert not caplog.records


@pytest.mark.parametrize(
    ("options", "records", "n_methods", "n_datasets"),
    [((), RECORDS, 44, 14), (("--collection", "test"), EARLIER[0], 36, 16)],
)
def test_a_release_ranks_all_its_methods(bench, options, records, n_methods, n_datasets):
    rows = json.loads(bench.cli("leaderboard", *options, "--json").out)
    tuned = [f"{name}@tuned" for name in read_tuned(records) if name != "first-view"]
    assert sorted(row["method"] for row in rows) == sorted([*tuned, "one-cluster"])
    assert {row["n_datasets"] for row in rows} == {n_datasets}
    assert sum(row["n_imputed"] for row in rows) <= 0.1 * n_datasets * len(rows)
    assert not {"developed", "tuned", "tuned here"} & {m for row in rows for m in row["marks"]}
    printed = " ".join(bench.cli("leaderboard", *options).out.split())
    assert printed.startswith(f"Of {n_methods} methods, {rows[0]['method']} ")
    assert f"on {n_datasets} datasets that no method here was developed or tuned on" in printed
    assert "weave is our own method" in printed
    assert f"board version {rows[0]['board_version']}." in printed


def test_the_leaderboard_refuses_what_is_not_published(bench):
    assert "Did you mean 'tuned'?" in bench.cli("leaderboard", "--setting", "tune").err
    refused = bench.cli("leaderboard", "--collection", "thesis", "--track", "missing")
    assert "No run is published on a dataset of thesis in the track missing" in refused.err


def test_the_leaderboard_names_the_datasets_that_it_lacks_and_the_cells_that_were_skipped(bench):
    printed = bench.cli("leaderboard", "--collection", "test", "--track", "unknown-k").out
    assert "The runs are of release 0.2." in printed
    run = {x.cell.dataset for x in published_cells() if x.cell.task.track == "unknown-k"}
    absent = [name for name in Registry().collections()["test"] if name not in run]
    assert f"in the track unknown-k: {', '.join(absent)}." in printed
    # It refuses a view of aloi-10.
    printed = bench.cli("leaderboard", "--collection", "test", "--setting", "default").out
    assert re.search(r"dmf \(1 skipped\)", printed)


@pytest.mark.parametrize("track", ["missing", "mismatched", "unaligned", "unknown-k"])
def test_each_track_is_ranked_on_the_small_datasets_of_the_headline(bench, track):
    rows = json.loads(bench.cli("leaderboard", "--track", track, "--json").out)
    assert {row["n_datasets"] for row in rows} == {8}
    assert sum(row["n_imputed"] for row in rows) <= 0.1 * 8 * len(rows)
    assert "The runs are of release 0.3." in bench.cli("leaderboard", "--track", track).out


def test_a_table_of_a_track_says_what_that_track_has(bench):
    command = "table", "--track", "missing", "-m", "nemo@tuned", "-m", "weave@tuned"
    assert "in the track missing: 'cora'" in bench.cli(*command, "-d", "cora").err
    assert "There are runs with dcp 0.1, dcp 0.3" in bench.cli(*command, "--rate", "0.2").err
    tested = bench.cli(*command, "-d", "orl", "--against", "weave@tuned", "--format", "markdown")
    assert "which some lack on orl" in tested.out


def test_the_leaderboard_needs_no_data_and_follows_the_published_scores(bench):
    options = "--collection", "development", "--setting", "default"
    rows = json.loads(bench.cli("leaderboard", *options, "--json").out)
    ratings = [row["rating"] for row in rows]
    assert (len(rows), ratings) == (29, sorted(ratings, reverse=True))
    assert all(row["rating_low"] < row["rating"] < row["rating_high"] for row in rows)

    datasets = Registry().collections()["development"]
    cells = [x for x in published_cells() if x.cell.dataset in datasets and x.seeds]
    datasets = {x.cell.dataset for x in cells}
    means = {(x.cell.method, x.cell.dataset): x.mean("ami") for x in cells}
    [row] = [row for row in rows if row["method"] == "mflvc"]
    filled = [means.get(("mflvc", d), means["concat-kmeans", d]) for d in datasets]
    assert row["mean_ami"] == pytest.approx(np.mean(filled))
    assert row["n_imputed"] == sum(("mflvc", d) not in means for d in datasets) > 0
    assert row["n_datasets"] == 14
    assert all(x["mostly_imputed"] == (x["n_failed"] + x["n_not_run"] > 7) for x in rows)
    printed = bench.cli("leaderboard", *options).out
    assert re.search(rf"^ +1  {rows[0]['method']} ", printed, re.MULTILINE)
    assert "Did you mean 'thesis'?" in bench.cli("leaderboard", "--collection", "thsis").err
    assert not list(bench.folder.iterdir())


def test_the_leaderboard_ranks_by_another_metric_on_request(bench):
    rows = json.loads(bench.cli("leaderboard", "--metric", "nmi", "--json").out)
    datasets = Registry().collections()["test-2"]
    cells = [x for x in published_cells() if x.cell.dataset in datasets and x.cell.task == COMPLETE]
    cells = [x for x in cells if x.cell.method == "cca@tuned"]
    [row] = [row for row in rows if row["method"] == "cca@tuned"]
    assert row["mean_nmi"] == pytest.approx(np.mean([x.mean("nmi") for x in cells]))


@pytest.mark.slow
def test_a_full_run_stands_among_the_published_rows(bench):
    bench.plugin()
    grid = ("-d", "breast-cancer", "-m", "plain", "-m", "one-cluster", "--profile", "full")
    printed = bench.run(*grid, "--seeds", 1).out
    [weave] = [
        x
        for x in published_cells()
        if (x.cell.dataset, x.cell.method) == ("breast-cancer", "weave")
    ]
    assert re.search(rf"weave \S* +{100 * weave.mean('ami'):.1f} ", printed)
    assert len(re.findall(r"\d  (plain|one-cluster) +\d", printed)) == 2
    assert set(bench.results().method) == {"plain", "one-cluster"}
    table = mvbench.compare("plain", "weave", "out")
    assert table["second"][0] == weave.values("ami")[0]
    assert "not run in this folder: every row but one-cluster, plain." in printed

    cited = f"Board version {published_version([weave])}"
    assert cited in (bench.folder / "out" / "index.html").read_text()
    assert cited in mvbench.cite("out")

    assert "weave" not in bench.run(*grid, "--seeds", 1, "--no-published").out
    page = (bench.folder / "out" / "index.html").read_text()
    assert ("weave" in page, "Board version" in page) == (False, False)
    assert "weave" in bench.cli("report", "--out", "out").out


def test_other_data_under_a_published_name_gets_no_published_rows(bench):
    store_runs(bench.folder / "out", "breast-cancer", {"mine": [1]})
    assert "weave" not in bench.cli("report", "--out", "out").out


def test_a_table_of_default_rows_points_to_the_fuller_tuned_ones(bench):
    finished = bench.cli("table", "--collection", "test", "-m", "dmsc", "--format", "csv")
    assert "more of these datasets: dmsc@tuned" in finished.err


def test_a_table_names_its_release_and_the_scores_of_another_that_it_leaves_out(bench):
    command = "table", "-m", "weave", "--format", "markdown"
    earlier = bench.cli(*command, "-d", "bbcsport")
    assert "scores are of mvbench's release 0.2." in earlier.out
    assert "left out" not in earlier.err
    mixed = bench.cli(*command, "-d", "bbcsport", "-d", "emoji")
    assert "scores are of mvbench's release 0.3." in mixed.out
    assert "scores of release 0.2 are left out on bbcsport." in " ".join(mixed.err.split())


@pytest.mark.parametrize("track", ["mismatched", "unaligned"])
def test_wrong_pairs_are_ranked_against_the_first_view_alone(bench, track):
    rows = json.loads(bench.cli("leaderboard", "--track", track, "--json").out)
    assert {row["method"]: row["n_imputed"] for row in rows}["first-view@tuned"] == 0
