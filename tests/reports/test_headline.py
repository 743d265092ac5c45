"""Which metric orders the boards."""

import numpy as np
import pytest

import mvbench
from mvbench.evaluation.scoring import Scorer
from mvbench.selection.registry import Registry
from mvbench.settings import Settings
from mvbench.workflows.report import rebuild_report, shown_metrics
from tests.support.stored_runs import store_runs


def test_ami_ranks_unless_another_is_asked_for_and_the_scores_stay(bench):
    out = bench.folder / "out"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tests.support.stored_runs.with_errors", lambda _: np.arange(100))
        store_runs(out, "d", {"singletons": [0]})
    store_runs(out, "d", {"honest": [24]})

    def order(*options):
        printed = bench.cli("report", "--out", out, *options).out
        return sorted(["honest", "singletons"], key=printed.index), (
            out / "results.csv"
        ).read_text()

    (usual, scores), (by_nmi, same) = order(), order("--metric", "nmi")
    assert (usual, by_nmi) == (["honest", "singletons"], ["singletons", "honest"])
    assert scores == same
    assert mvbench.report(out).metric[0] == "nmi"
    assert "Did you mean 'nmi'?" in bench.cli("report", "--out", out, "--metric", "nml").err


def test_another_plugins_metric_that_comes_first_and_ranks_keeps_the_boards(bench):
    source = """
    class Own(mvbench.Metric):
        name = "own"
        def score(self, truth, predicted):
            return 0.0
    """
    registry = Registry([bench.plugin(source)])
    scorer = Scorer.of(registry)
    assert shown_metrics(scorer, registry, None)[0].name == "ami"
    # As the metric of an installed package does, if its entry point sorts before ours.
    scorer.metrics.sort(key=lambda metric: metric.name != "own")
    assert shown_metrics(scorer, registry, None)[0].name == "own"


@pytest.mark.parametrize(("metric", "of_one_cluster"), [("ami", 0.0), ("accuracy", 0.5)])
def test_a_failed_cell_scores_as_one_cluster_though_that_was_not_run(bench, metric, of_one_cluster):
    out = bench.folder / "out"
    store_runs(out, "a", {"sound": [0], "frail": [0]})
    for dataset in "bc":
        store_runs(out, dataset, {"sound": [0]})
    store_runs(out, "b", {"frail": [0]}, status="failed")
    [overall] = rebuild_report(Settings(out=out, metric=metric)).findings.overall.values()
    assert overall.table.wins.to_dict() == {"sound": 3, "frail": 1}
    assert overall.table.mean_score["frail"] == pytest.approx((1 + of_one_cluster + 1) / 3)
