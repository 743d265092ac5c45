"""Folders of runs whose scores are known beforehand, made without training anything."""

import numpy as np

from mvbench.store.folder import Store
from mvbench.store.records import (
    Cell,
    Configuration,
    DatasetRecord,
    Outcome,
    RunRecord,
    data_identity,
)

TRUTH = np.arange(100) % 2


def with_errors(count):
    """A prediction whose accuracy is 1 − count / 100. Below 50, more errors lower every metric."""
    return np.where(np.arange(100) < count, 1 - TRUTH, TRUTH)


def store_runs(out, dataset, errors, *, block="Tests", source="", marks=(), **outcome):
    """``errors`` gives each method its number of errors for every seed, or a reason to skip."""
    store, rows, source = Store(out), np.arange(100), source or dataset
    identity = data_identity(source, rows, TRUTH)
    facts = {"n_rows": 100, "view_dims": (3, 4), "credit": "Its makers", "terms": "Free."}
    store.save_dataset(
        DatasetRecord(
            identity=identity, source=source, labels=TRUTH, kept_rows=rows, block=block, **facts
        )
    )
    store.adopt("full", {dataset: store.datasets[identity]})
    records = []
    for method, counts in errors.items():
        setup = {"params": {}, "device": "cpu", "precision": "float64", "threads": 1}
        ran = {"status": "ok", "fit_seconds": 1.0, "hardware": "One processor"} | outcome
        outcomes = (
            [Outcome(status="skipped", reason=counts)]
            if isinstance(counts, str)
            else [Outcome(labels=with_errors(count), **ran) for count in counts]
        )
        for seed, result in enumerate(outcomes):
            record = RunRecord(
                cell=Cell(profile="full", dataset=dataset, method=method),
                seed=seed,
                edition=identity,
                configuration=Configuration(data=identity, code=method, **setup),
                marks=marks,
                outcome=result,
            )
            records.append(record)
    store.save(*records)
