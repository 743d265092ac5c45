"""A folder's first report beside release 0.2's, and at ten times the runs."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.measuring import ROOT, Row, beside_baseline, in_checkout, speed_up
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE
from mvbench.store.folder import Store
from mvbench.store.records import RunRecord

#: Release 0.2's runs, here and in its own checkout.
RECORDS, THEIRS = Path("leaderboards", "0.2"), Path("leaderboards", "published")


def _first_report(*folders: Path) -> tuple[float, dict[str, float]]:
    """The CPU seconds and the scores, of the first folder that the checkout has."""
    import importlib.metadata
    import shutil
    import time
    from pathlib import Path

    # The metrics of other plugins would be timed too.
    shipped = importlib.metadata.distribution("mvbench").entry_points
    everything = importlib.metadata.entry_points
    importlib.metadata.entry_points = lambda **wanted: (  # type: ignore[assignment]
        shipped.select(**wanted) if wanted.get("group") == "mvbench" else everything(**wanted)
    )
    import mvbench

    checkout = Path(mvbench.__file__).parents[1]
    records = next(checkout / folder for folder in folders if (checkout / folder).exists())
    shutil.copytree(records, "out", ignore=shutil.ignore_patterns(".*"))
    start = time.process_time()
    table = mvbench.report("out", no_published=True)
    seconds, table = time.process_time() - start, table.dropna(subset="value")
    names = table.filter(["dataset", "method", "seed", "protocol", "metric", "track", "rate"])
    return seconds, dict(zip(names.to_csv(index=False).splitlines()[1:], table.value, strict=True))


def first_report() -> Iterator[Row]:
    (ours, scores), (theirs, earlier) = beside_baseline(_first_report, RECORDS, THEIRS)
    yield speed_up("A first report of the published runs, in CPU time", (ours, theirs), 5)
    worst = max(abs(scores[name] - value) for name, value in earlier.items())
    yield Row("The largest change in a score", worst, "", f"{len(earlier):,} scores", at_most=1e-9)


def _copy(run: RunRecord, dataset: int, row: int) -> RunRecord:
    """With a few labels changed, so that it has to be scored, and ties with no other."""
    rng = np.random.RandomState([dataset, row, run.seed])

    def changed(labels: np.ndarray) -> np.ndarray:
        return np.where(rng.rand(len(labels)) < 0.02, rng.permutation(labels), labels)

    answer, *others = map(changed, run.outcome.predictions)
    candidates = dict(zip(run.outcome.candidates, others, strict=True))
    cell = replace(
        run.cell, dataset=f"{dataset}-{run.cell.dataset}", method=f"{row}-{run.cell.method}"
    )
    return replace(
        run, cell=cell, outcome=replace(run.outcome, labels=answer, candidates=candidates)
    )


def larger_report() -> Iterator[Row]:
    """Release 0.2's headline runs, and then with twice the rows on five times the datasets."""
    headline, times = Registry().collections()["test"], []
    runs = [
        run
        for run in Store(ROOT / RECORDS).records
        if run.cell.dataset in headline and run.cell.task == COMPLETE
        if run.cell.method.endswith("@tuned") and run.outcome.predictions
    ]
    for copies in (product(range(1), range(1)), product(range(5), range(2))):
        with tempfile.TemporaryDirectory() as scratch:
            packs = shutil.ignore_patterns("*.pack")
            shutil.copytree(ROOT / RECORDS / "runs", Path(scratch, "runs"), ignore=packs)
            Store(Path(scratch)).save(*(_copy(run, *copy) for copy in copies for run in runs))
            times.append(in_checkout(ROOT, _first_report, Path(scratch))[0])
    basis = f"{times[1]:.3g} s against {times[0]:.3g} s for {len(runs):,} runs"
    yield Row("A first report of ten times the runs", times[1] / times[0], "×", basis, at_most=12)


PARTS = (first_report, larger_report)
