"""Who is ranked, and where: variants, twins, published cells, and the overall ranking."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mvbench.evaluation.comparison import compare
from mvbench.evaluation.frame import results_frame, scored_by, split
from mvbench.evaluation.names import variants_among
from mvbench.evaluation.ranking import rank
from mvbench.evaluation.results import results_table
from mvbench.evaluation.standings import block_ranks, board_order, setting_gains
from mvbench.reports.rankings import ranking_table
from mvbench.selection.choices import Fallbacks
from mvbench.settings import Task
from mvbench_metrics.matching import Purity
from tests.support.scored_cells import DATE, METRICS, evaluate, scored

[NMI] = METRICS


def overall(cells, **options):
    return evaluate(cells, **options).overall.get(("full", "complete"))


def places(cells, **options):
    """On each board; 0 for a row without one."""
    boards = split(evaluate(cells, **options).results, "board")
    return [board_order(x, NMI).set_index("method").place.fillna(0).to_dict() for x in boards]


def test_a_row_with_parameters_is_a_variant_only_beside_another_of_its_method():
    rows = ["a", "a[x=1]", "b[x=1]", "c[x=1]", "c[x=2|3]", "ab"]
    assert variants_among(rows) == {"a[x=1]", "c[x=1]", "c[x=2|3]"}


@settings(max_examples=3, deadline=None)
@given(st.integers(0, 10**6))
def test_variants_shift_no_rank_or_rating(seed):
    rng = np.random.RandomState(seed)

    def cells(methods, datasets):
        return [
            scored(f"d{d}", m, rng.rand(3).round(1).tolist()) for m in methods for d in datasets
        ]

    before = cells(["a", "b", "c[x=1]"], range(5))
    # One of them is also on a dataset that nothing else ran on.
    after = before + cells(["a[x=1]"], range(6)) + cells(["b[x=1|2]"], [2])
    for old, new in zip(places(before), places(after), strict=False):
        assert {method: place for method, place in new.items() if place} == old
    old, new = (block_ranks(evaluate(own).results, NMI)[1] for own in (before, after))
    pd.testing.assert_frame_equal(old, new)
    pd.testing.assert_frame_equal(overall(before).table, overall(after).table)


def test_variants_are_ranked_on_request_and_else_not_even_alone():
    cells = [scored(d, m, [v]) for d in "de" for m, v in (("a[x=2]", 0.5), ("a[x=1]", 0.6))]
    assert places(cells, rank_variants=True)[0] == {"a[x=1]": 1, "a[x=2]": 2}
    assert overall(cells, rank_variants=True).table.place.to_dict() == {"a[x=1]": 1, "a[x=2]": 2}
    assert (places(cells)[0], overall(cells)) == ({"a[x=1]": 0, "a[x=2]": 0}, None)


def test_a_tuned_row_with_the_default_ones_scores_is_one_row_and_takes_one_place():
    values = {"a": 0.9, "a@tuned": 0.9, "b": 0.5, "c@tuned": 0.5}
    cells = [scored(d, method, [value]) for d in "de" for method, value in values.items()]
    rows = [(place, name.text) for place, name, *_ in ranking_table(overall(cells)).rows]
    assert rows == [("1", "a = a@tuned"), ("2", "b"), ("2", "c@tuned")]
    assert places(cells)[0] == {"a": 1, "a@tuned": 1, "b": 2, "c@tuned": 2}
    differing = [*cells, scored("f", "a", [0.1]), scored("f", "a@tuned", [0.2])]
    assert len(ranking_table(overall(differing)).rows) == 4


def test_the_overall_ranking_has_every_method_and_each_dataset_once():
    table = {
        "d": {"a": [0.9], "b": [0.5], "c": [0.7]},
        "e": {"a": [0.8], "b": [0.4], "c": []},
        "f[n=1]": {"a": [0.7], "b": [0.6]},
        "d[noise=1]": {"a": [0.0], "b": [1.0], "c": [1.0]},
    }
    ranking = overall([scored(d, m, v) for d in table for m, v in table[d].items()])
    assert ranking.datasets == ["d", "e", "f[n=1]"]
    found = ranking.table[["place", "wins", "n_imputed"]].fillna(0).T.to_dict("list")
    assert list(found.items()) == [("a", [1, 3, 0]), ("c", [0, 0, 2]), ("b", [2, 0, 0])]
    assert ranking.table.mean_score["c"] == pytest.approx((0.7 + 0.4 + 0.6) / 3)


def test_where_less_is_better_the_order_turns_and_a_gap_takes_the_highest_score():
    cost = type("Cost", (type(NMI),), {"higher_is_better": False})()
    values = {"d": {"a": 0.1, "b": 0.5, "c": 0.3}, "e": {"a": 0.2, "b": 0.6}}
    cells = [scored(d, m, [value]) for d in values for m, value in values[d].items()]
    table = rank(results_frame(cells, [cost], {}), cost, Fallbacks(None, None)).table
    assert table.mean_score.to_dict() == pytest.approx({"a": 0.15, "c": 0.45, "b": 0.55})
    assert (list(table.index), table.rating.is_monotonic_decreasing) == (["a", "c", "b"], True)


def test_failed_and_absent_cells_are_counted_apart_and_the_unplaced_come_last():
    cells = [scored(d, m, [v]) for d in "defg" for m, v in (("a", 0.5), ("a@tuned", 0.6))]
    cells += [scored(d, "b", [0.9]) for d in "de"] + [scored("f", "b", [], status="timeout")]
    rows = ranking_table(overall([*cells, scored("d", "rare", [1.0])])).rows
    assert [f"{place} {name}" for place, name, *_ in rows] == [
        "1 a@tuned",
        "2 b (1 failed, 1 not run)",
        "3 a",
        "– rare (3 not run)",
    ]


def test_more_rates_of_the_same_datasets_do_not_narrow_the_intervals():
    values = np.random.RandomState(0).rand(6, 3)
    cells = [scored(f"d{d}", f"m{m}", [value]) for (d, m), value in np.ndenumerate(values)]
    masked = [
        replace(x, cell=replace(x.cell, task=Task("missing", "dcp", rate)))
        for x in cells
        for rate in (0.1, 0.3, 0.5)[: 1 if x.cell.dataset == "d0" else 3]
    ]
    once, thrice = evaluate(cells + masked).overall.values()
    assert (once.n_boards, thrice.n_boards) == (6, 16)
    figures = ["rating", "low", "high", "mean_score", "mean_rank"]
    pd.testing.assert_frame_equal(once.table[figures], thrice.table[figures])


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_a_comparison_counts_wins_and_has_wilcoxons_exact_p_value(higher_is_better):
    gaps = [0.05, 0.1, 0.15, 0.2, 0.25, -0.01, 0.0]
    cells = [scored(f"d{d}", "b", [0.3]) for d in range(7)]
    cells += [scored(f"d{d}", "a", [0.1 + 0.2 + gap]) for d, gap in enumerate(gaps)]
    metric = type("Other", (type(NMI),), {"higher_is_better": higher_is_better})()
    last = compare(results_frame(cells, [metric], {}), ("a", "b"), metric, "blind")[0].iloc[-1]
    assert (last.wins, last.ties, last.losses) == (5, 1, 1)[:: 1 if higher_is_better else -1]
    # Of the 64 ways to sign six ranks, two have a negative sum of at most 1, on each side.
    assert last["wilcoxon p"] == pytest.approx(4 / 64)


def test_published_cells_give_way_to_the_folders_own_data_and_rows():
    later = {"published": True, "selected": DATE + timedelta(days=1)}
    cells = [
        scored("d", "mine", [0.5]),
        scored("d", "mine", [0.9], **later),
        scored("d", "theirs", [0.7], **later),
        scored("e", "mine", [0.5], identity="altered"),
        scored("e", "theirs", [0.7], **later),
    ]
    assert places(cells) == [{"theirs": 1, "mine": 2}, {"mine": 1}]
    assert set(results_table(cells).value) == {0.5}


def test_a_published_cell_has_no_score_by_a_metric_that_it_lacks():
    mine = scored("d", "mine", [0.5])
    mine = replace(mine, seeds=(replace(mine.seeds[0], blind={"purity": 0.1, "nmi": 0.5}),))
    results = results_frame([mine, scored("d", "theirs", [0.7], published=True)], [Purity()], {})
    assert scored_by(results, Purity()).state.tolist() == ["ok", "no score"]


def test_picking_a_setting_on_each_dataset_gains_more_than_one_for_all():
    values = {(0, "d"): 0.5, (0, "e"): 0.3, (1, "d"): 0.2, (1, "e"): 0.7}
    rows = [("a", trial, dataset, "nmi", value) for (trial, dataset), value in values.items()]
    trials = pd.DataFrame(rows, columns=["method", "trial", "dataset", "metric", "value"])
    assert setting_gains(trials, NMI).loc["a"].tolist() == pytest.approx(
        [0.4, 0.45, 0.6, 0.2, 2, 2]
    )
