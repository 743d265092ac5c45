"""Fits outside any grid, of which nothing is stored: to label unlabelled data, or to debug."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from mvbench.data import MultiViewData
from mvbench.errors import InputError, MvbenchError
from mvbench.execution.foreground import fit_here as fit_here
from mvbench.execution.pools import conditions_for, open_pool
from mvbench.execution.training import Progress
from mvbench.planning.jobs import FitOptions, Job, without_labels
from mvbench.planning.runs import PlannedRun, plan_cell
from mvbench.planning.targets import Target
from mvbench.selection.methods import MethodChoice
from mvbench.settings import Settings
from mvbench.store.records import Cell, Outcome


class Fitter:
    """One method on one dataset. ``names`` are those by which its settings may refer to that."""

    def __init__(
        self,
        data: MultiViewData,
        method: MethodChoice,
        settings: Settings,
        names: tuple[str, ...] = (),
        progress: Progress | None = None,
    ) -> None:
        self.method, self.n_samples, self.progress = method, data.n_samples, progress
        self._target = Target("", names, "", without_labels(data), None)
        self._pool = open_pool(settings)
        self._conditions = conditions_for(settings, self._pool)
        self._cell = Cell(profile=settings.profile, dataset="the data", method=method.label)

    def plan(self, n_clusters: int | None, seed: int, options: FitOptions) -> PlannedRun:
        """The run that a grid would make: in a sweep, that of the first setting."""
        if not self.method.takes("n_clusters"):
            n_clusters = n_clusters or 1
        target = replace(self._target, n_clusters=n_clusters)
        return plan_cell(self._cell, target, self.method, [seed], self._conditions, options)[0]

    def job(self, run: PlannedRun) -> Job:
        if run.job is None:
            raise self.refusal(run.record.outcome)
        return run.job

    def outcomes(self, runs: Sequence[PlannedRun]) -> list[Outcome]:
        """In the runs' order, whether they gave labels or not."""
        outcomes = [run.record.outcome for run in runs]
        pending = [(i, run.job) for i, run in enumerate(runs) if run.job]
        with closing(self._pool.run([job for _, job in pending])) as ended:
            for count, (position, outcome) in enumerate(ended, 1):
                outcomes[i := pending[position][0]] = outcome
                if self.progress and len(pending) > 1:
                    self.progress(count, len(pending), replace(runs[i].record, outcome=outcome))
        return outcomes

    def refusal(self, outcome: Outcome) -> MvbenchError:
        label = self.method.label
        if outcome.status == "skipped":
            return InputError(f"{label} was skipped: {outcome.reason}. Choose another with -m.")
        return MvbenchError(f"{label} gave no labels: {outcome.reason}")
