"""The rankings that a reader can switch among, and what is said of each."""

from dataclasses import replace

import pytest

from mvbench.evaluation.frame import scored_by
from mvbench.evaluation.published import board_version
from mvbench.evaluation.standings import against_leader, against_rivals
from mvbench.reports.kinds import kind_tables, podium_table
from mvbench.reports.verdict import in_words
from tests.support.citable_board import CATALOGUE, TEST, cell, cells, findings


@pytest.fixture(scope="module")
def found():
    return findings(cells())


def selection(ranking):
    return ranking.track, ranking.collection, ranking.setting, ranking.metric.name


def said(ranking):
    return " ".join(in_words(ranking, against_leader(ranking), CATALOGUE))


def rivals(found, dataset):
    board = found.results[found.results.board == dataset]
    rivals = against_rivals(scored_by(board, found.metrics[0]), "floor")
    return board.join(rivals).set_index("method")


def test_the_headline_is_of_the_tuned_rows_on_test_and_a_part_of_a_collection_has_none(found):
    assert selection(found.rankings[0]) == ("complete", "test", "tuned", "nmi")
    assert {selection(ranking)[:3] for ranking in found.rankings} == {
        ("complete", "test", "tuned"),
        ("complete", "test", "default"),
        ("complete", "", "both"),
        ("complete", "", "tuned"),
        ("complete", "", "default"),
        ("complete", "development", "both"),
        ("missing", "test", "both"),
    }


def test_a_tuned_rows_gap_takes_the_default_references_score_and_a_timeout_the_floors(found):
    table = found.rankings[0].table
    assert list(table.index) == ["ours@tuned", "plain@tuned", "slow@tuned", "floor"]
    scores = [0.4, 0.21, 0.22, 0.23, 0.24, 0.25, 0.26, 0.0]
    assert table.mean_score["slow@tuned"] == pytest.approx(sum(scores) / 8)
    assert table.loc["slow@tuned", ["n_failed", "n_not_run"]].tolist() == [1, 1]


def test_a_dataset_with_only_the_stand_ins_is_in_no_ranking_of_default_rows():
    kept = [x for x in cells() if x.cell.dataset != "t1" or x.cell.method not in ("ours", "slow")]
    rankings = {selection(x): x for x in findings(kept).rankings}
    assert set(TEST) - set(rankings["complete", "test", "default", "nmi"].datasets) == {"t1"}
    assert rankings["complete", "test", "tuned", "nmi"].datasets == TEST


def test_the_verdict_names_whom_the_leader_cannot_be_told_from(found):
    met = against_leader(found.rankings[0])
    assert met.loc["plain@tuned", ["wins", "ties", "losses"]].tolist() == [5, 0, 3]
    # Eight wins of eight are two of the 2⁸ equally likely signs.
    assert met.p_value["slow@tuned"] == pytest.approx(2 / 256)
    assert ("plain@tuned" in said(found.rankings[0]), "slow" in said(found.rankings[0])) == (1, 0)


def test_the_verdict_owns_up_to_a_lost_lead_to_seen_data_and_to_too_few_datasets(found):
    words = {selection(x): said(x) for x in found.rankings}
    assert "our own method, and takes place 3" in words["complete", "test", "default", "nmi"]
    seen = words["complete", "development", "both", "nmi"]
    assert "no method here was developed" not in seen
    assert "too few datasets" in seen
    assert "Others were developed" in words["complete", "development", "both", "accuracy"]


def test_the_leaders_other_setting_is_its_rival_only_where_there_is_no_other():
    unnamed = [f"d{i}" for i in range(8)]
    both = [cell(name, "mine", 0.9) for name in unnamed]
    both += [cell(name, "mine@tuned", 0.9 - (name == "d0") / 10) for name in unnamed]
    worse = [cell(name, "plain", 0.5) for name in unnamed]
    alone, beside = (findings(x).overall["full", "complete"] for x in (both, both + worse))
    assert "cannot be told from mine@tuned" in said(alone)
    assert "mine@tuned" not in said(beside)


def test_each_kind_of_data_has_its_own_winners(found):
    early, late = podium_table(found.rankings[0]).rows
    assert (early[1], early[-1]) == ("ours@tuned (1.0)", "t0, t1, t2, t3")
    assert late[1:3] == ["plain@tuned (1.2)", "ours@tuned (1.8)"]


def test_a_kind_ranks_every_method_and_counts_its_imputed_cells(found):
    table, csv = kind_tables(found.rankings[0])["Late"]
    assert table.headers[2:] == ["mean rank", "mean nmi", "t4", "t5", "t6", "t7"]
    assert [[*map(str, row)] for row in table.rows[:3]] == [
        ["1", "plain@tuned", "1.2", "73.0", "64.0", "75.0", "76.0", "77.0"],
        ["2", "ours@tuned", "1.8", "70.0", "70.0", "70.0", "70.0", "70.0"],
        ["3", "slow@tuned (1 imputed)", "3.1", "18.8", "24.0", "25.0", "26.0", "0.0"],
    ]
    assert csv.splitlines()[1] == "plain@tuned,1.25,0.73,0,,Late,nmi"


@pytest.mark.parametrize(
    ("own", "setting"),
    [(["mine"], "default"), (["mine@tuned"], "tuned"), (["a", "b@tuned"], "both")],
)
def test_a_users_rows_open_among_published_ones_of_their_kind(own, setting):
    published = [replace(x, published=True) for x in cells() if x.cell.dataset in TEST[2:4]]
    found = findings(published + [cell(d, row, 0.5) for d in TEST[2:4] for row in own])
    for ranking in (*found.overall.values(), found.rankings[0]):
        assert ranking.setting == setting
        assert set(ranking.table.index) > set(own)


def test_a_default_row_meets_the_tuned_ones_where_only_stand_ins_have_defaults():
    kept = (x for x in cells() if x.cell.dataset in TEST[2:4])
    published = [replace(x, published=True) for x in kept if x.cell.method not in ("ours", "slow")]
    published = [replace(x, baseline=x.cell.method in ("plain", "floor")) for x in published]
    found = findings(published + [cell(name, "mine", 0.5) for name in TEST[2:4]])
    assert found.rankings[0].table.index[0] == "ours@tuned"
    assert rivals(found, "t2").place["mine"] == 3


def test_the_verdict_vouches_for_no_imported_row_and_no_untested_one():
    rows = [cell(name, "sent", 0.9, marks=("imported",)) for name in TEST]
    rows += [cell(name, "plain", 0.5) for name in TEST] + [cell("t0", "rare", 1.0)]
    words = said(findings(rows).rankings[0])
    assert "no method here was developed" not in words
    assert "cannot check the imported rows: sent." in words
    assert "Not tested, for lack of scores: 1 more." in words


def test_a_rows_rivals_are_the_other_methods_at_its_setting(found):
    lost, won = (rivals(found, name).loc["ours@tuned"] for name in ("t7", "t1"))
    assert (lost.place, lost.rival, lost.margin) == (2, "plain@tuned", pytest.approx(-0.07))
    assert (won.place, won.margin) == (1, pytest.approx(0.09))
    assert won.n_rivals + 1 == len(found.rankings[0].table)


def test_the_boards_version_follows_its_runs_and_not_their_order():
    few = cells()[:3]
    version = board_version(few)
    assert version.startswith("2026-01-01-")
    assert board_version(few[::-1]) == version
    assert board_version([replace(few[0], seeds=few[0].seeds[:4]), *few[1:]]) != version
