"""The harness as a study sees it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from mvbench.data import MultiViewData
from mvbench.errors import InputError
from mvbench.evaluation.cells import ScoredCell
from mvbench.evaluation.published import PROFILE, published_cells
from mvbench.evaluation.scoring import Scorer
from mvbench.interfaces.method import takes_input
from mvbench.planning.jobs import FitOptions
from mvbench.planning.runs import PlannedRun
from mvbench.selection.chooser import choose_method
from mvbench.selection.datasets import DatasetChoice, choose_dataset
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.selection.trials import N_TRIALS
from mvbench.settings import PROFILES
from mvbench.store.records import Cell, RunRecord
from mvbench.store.score_cache import read_scores
from mvbench.study import BoardRow, Scores, Trial, TrialResult, Tuning
from mvbench.workflows import tuning
from mvbench.workflows.runner import Runner, check_datasets_named

QUICK_TRIALS = 4


class StudyLab:
    """Implements ``mvbench.study.Lab``: it turns trials into cells, and records into results."""

    def __init__(
        self,
        study: str,
        datasets: Sequence[str],
        methods: Sequence[MethodChoice],
        registry: Registry,
        runner: Runner,
    ) -> None:
        self._study, self._registry, self._runner = study, registry, runner
        self._store, self._scorer, settings = runner.store, Scorer.of(registry), runner.settings
        self._scorer.earlier = read_scores(settings.folder)
        self._answers: dict[Trial, RunRecord] = {}
        # A label need not spell out all that the user gave.
        chosen = {method.label: method for method in methods}
        self._method = cache(
            lambda name: chosen.get(name) or choose_method(name, registry, settings.folder)
        )
        self._dataset = cache(self._choose_dataset)
        check_datasets_named([*map(self._dataset, datasets)], methods)
        self.profile = settings.profile
        self.seeds: Sequence[int] = settings.seed_list
        self.methods: Sequence[str] = list(chosen)
        boards = {self.board_name(x): x for x in datasets if runner.load(self._dataset(x))}
        self.datasets: Sequence[str] = list(boards.values())

    def every_method(self) -> list[str]:
        entries = self._registry.entries("method").values()
        apart = ("trivial", "baseline_on")
        return [x.name for x in entries if not any(getattr(x.offered, y, False) for y in apart)]

    def load(self, dataset: str) -> MultiViewData:
        choice = self._dataset(dataset)
        if not self._runner.load(choice):
            raise self._runner.summary.problems[choice.label]
        return self._runner.data[choice.label]

    def board_name(self, dataset: str) -> str:
        return self._dataset(dataset).label

    def paired_by_class(self, dataset: str) -> bool:
        return self._dataset(dataset).source.paired_by_class

    def defines(self, method: str, attribute: str) -> bool:
        return getattr(self._method(method).owner, attribute, None) is not None

    def takes(self, method: str, keyword: str) -> bool:
        return takes_input(self._method(method).owner, keyword)

    def run(self, trials: Sequence[Trial]) -> list[TrialResult]:
        planned = [self._plan(trial) for trial in trials]
        # Several trials may be one and the same run.
        keys = [
            (runs[0].record.cell, runs[0].record.edition, runs[0].record.seed) for runs in planned
        ]
        distinct = dict(zip(keys, planned, strict=True))
        done = dict(zip(distinct, self._runner.carry_out([*distinct.values()]), strict=True))
        self._answers |= {trial: done[key][0] for trial, key in zip(trials, keys, strict=True)}
        return [_result(trial, done[key]) for trial, key in zip(trials, keys, strict=True)]

    def tune(self) -> list[Tuning]:
        own, quick = self._runner, PROFILES[self.profile].shortened
        settings = own.settings if quick else replace(own.settings, profile=tuning.STUDY)
        runner = Runner(settings, own.store, own.pool, own.progress, own.stored)
        datasets = [*map(self._dataset, self.datasets)]
        methods = [*map(self._method, self.methods or self.every_method())]
        n_trials = QUICK_TRIALS if quick else N_TRIALS
        tuned = tuning.tune(runner, self._registry, datasets, methods, n_trials)
        # A trial that fails is a result of tuning, and no failure of the study.
        own.summary.records += [run for run in tuned.summary.records if not run.outcome.broke]
        own.summary.n_trained += tuned.summary.n_trained
        return tuned.tunings

    def score(self, result: TrialResult, rows: np.ndarray | None = None) -> Scores:
        if result.labels is None:
            raise InputError(f"A trial that is {result.status} has no scores.")
        truth = self.load(result.trial.dataset).labels
        blind, oracle, _ = self._scorer.protocols(
            truth, result.labels, list(result.candidates.values()), rows
        )
        return Scores(blind, oracle)

    def board(self, result: TrialResult) -> BoardRow | None:
        if (run := self._answers.get(result.trial)) is None:
            raise InputError("Only a trial that `run` returned has a row on the board.")
        cell = replace(run.cell, study="")
        if cell in self._stored_cells:
            (row,) = self._scorer.score_cells([self._stored_cells[cell]], self._store.datasets)
        elif cell in self._published_cells:
            row = self._published_cells[cell]
        else:
            return None
        if not row.seeds:
            return None
        blind = {seed.seed: seed.blind for seed in row.seeds}
        return BoardRow(blind=blind, published=row.published, differences=_differences(row, run))

    @cached_property
    def _stored_cells(self) -> dict[Cell, list[RunRecord]]:
        return self._store.cells()

    @cached_property
    def _published_cells(self) -> dict[Cell, ScoredCell]:
        return {x.cell: x for x in published_cells()} if self.profile == PROFILE else {}

    def _choose_dataset(self, text: str) -> DatasetChoice:
        choice = self._runner.namesakes.placed(choose_dataset(text, self._registry))
        return replace(choice, optional=not self._runner.settings.datasets)

    def _plan(self, trial: Trial) -> list[PlannedRun]:
        order = None if trial.order is None else np.asarray(trial.order)
        if order is not None and not _is_permutation(order, self.load(trial.dataset).n_samples):
            raise InputError(f"A trial's order must hold each row number of {trial.dataset} once.")
        unpaired = None if trial.unpaired is None else np.asarray(trial.unpaired)
        if unpaired is not None and not _can_be_unpaired(unpaired, self.load(trial.dataset)):
            raise InputError("Unpair distinct rows that have every view, and no fewer than views.")
        options = FitOptions(
            must_link=trial.must_link,
            cannot_link=trial.cannot_link,
            shuffle=trial.shuffle,
            keep_embeddings=trial.keep_embeddings,
            order=order,
            # Any other method has such candidates in the board's own runs, or never.
            keep_epochs=trial.keep_epochs and self.defines(trial.method, "keeps_epochs"),
            unpaired=unpaired,
        )
        dataset, method = self._dataset(trial.dataset), self._method(trial.method)
        return self._runner.plan(dataset, method, [trial.seed], study=self._study, options=options)


def _differences(row: ScoredCell, run: RunRecord) -> list[str]:
    twin = next((seed for seed in row.seeds if seed.seed == run.seed), None)
    if twin is None or row.origin is None or run.outcome.status != "ok":
        return []
    setup = run.configuration
    differs = {
        "other data": row.identity != setup.data,
        "another version of the method": row.code != setup.code,
        "another device": row.origin.device != setup.device,
        "another precision": row.origin.precision != setup.precision,
        "another number of threads": row.origin.threads != setup.threads,
        "other hardware": twin.hardware != run.outcome.hardware,
        "other constraints or another order of the rows": bool(setup.inputs),
    }
    return [what for what, holds in differs.items() if holds]


def _is_permutation(order: np.ndarray, size: int) -> bool:
    whole = order.dtype.kind in "iu" and order.ndim == 1
    return whole and np.array_equal(np.sort(order), np.arange(size))


def _can_be_unpaired(rows: np.ndarray, data: MultiViewData) -> bool:
    whole = np.intersect1d(rows, np.flatnonzero(data.mask.all(axis=1)))
    return rows.dtype.kind in "iu" and rows.shape == whole.shape and len(rows) >= len(data.views)


def _result(trial: Trial, settings: list[RunRecord]) -> TrialResult:
    """In a sweep, the first setting is the answer and the others are candidates."""
    first = settings[0].outcome
    candidates = dict(first.candidates)
    for record in settings[1:]:
        if record.outcome.labels is not None:
            offered = {"answer": record.outcome.labels, **record.outcome.candidates}
            candidates |= {f"{record.setting_label}: {k}": v for k, v in offered.items()}
    # Only a published run, which stands in for one that is not stored, can lack them.
    bare = trial.keep_embeddings and first.status == "ok" and first.embeddings is None
    return TrialResult(
        trial,
        first.status,
        "the published run kept no embeddings" if bare else first.reason,
        None if first.labels is None else first.labels.astype(np.int64),
        {name: labels.astype(np.int64) for name, labels in candidates.items()},
        [embedding.copy() for embedding in first.embeddings or ()],
        {tuple(map(int, key.split())): codes.copy() for key, codes in first.view_codes.items()},
        first.history,
        frozenset(settings[0].marks),
    )
