"""Scored cells with any scores, made without a folder."""

from datetime import UTC, datetime

from mvbench.evaluation.cells import DataFacts, Origin, ScoredCell, SeedScores
from mvbench.evaluation.findings import Findings
from mvbench.evaluation.frame import results_frame
from mvbench.store.records import Cell
from mvbench_metrics.information import NMI

METRICS = [NMI()]
DATE = datetime(2026, 1, 1, tzinfo=UTC)


def scored(dataset, method, values, *, identity="", oracle=0.0, **fields):
    """``values`` has an NMI for each seed, and the oracle's are higher by ``oracle``."""
    shape = {"n_samples": 9, "n_rows": 9, "n_classes": 2, "view_dims": (3,)}
    data = DataFacts(
        identity=identity or dataset, credit="", terms="", block="B", notes=(), **shape
    )
    run = {"n_candidates": 1 + bool(oracle), "n_clusters": 2, "fit_seconds": 1.0, "hardware": "H"}
    setup = {"device": "cpu", "precision": "float64", "threads": 1, "hardware": ("H",)}
    usual = {
        "data": data,
        "code": "c0de",
        "selected": DATE,
        "status": "ok" if values else "skipped",
        "n_planned_seeds": len(values),
        "origin": Origin(n_runs=len(values), versions=("1",), newest=DATE, **setup),
    }
    return ScoredCell(
        cell=Cell(profile="full", dataset=dataset, method=method),
        seeds=tuple(
            SeedScores(seed=seed, blind={"nmi": value}, oracle={"nmi": value + oracle}, **run)
            for seed, value in enumerate(values)
        ),
        **usual | fields,
    )


def evaluate(cells, **options):
    return Findings(results_frame(cells, METRICS, {}, **options), METRICS)
