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
from mvbench.execution.pools import Pool, conditions_for
from mvbench.execution.training import Progress, carry_out
from mvbench.interfaces.method import takes_input
from mvbench.planning.jobs import FitOptions
from mvbench.planning.namesakes import Namesakes
from mvbench.planning.reuse import only_stored, reuse
from mvbench.planning.targets import Targets
from mvbench.planning.wanted import Request, wanted_runs
from mvbench.selection.choices import Choices
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.methods import MethodChoice, choose_method
from mvbench.selection.registry import Registry
from mvbench.selection.trials import N_TRIALS
from mvbench.settings import PROFILES, Settings
from mvbench.store.folder import Store
from mvbench.store.records import Cell, RunRecord
from mvbench.store.score_cache import read_scores
from mvbench.study import BoardRow, Scores, Trial, TrialResult, Tuning
from mvbench.workflows import tuning

QUICK_TRIALS = 4


class StudyLab:
    """Implements ``mvbench.study.Lab``. With ``stored``, it trains nothing."""

    def __init__(
        self,
        study: str,
        datasets: Sequence[str],
        methods: Sequence[MethodChoice],
        settings: Settings,
        registry: Registry,
        pool: Pool,
        progress: Progress | None,
        stored: bool,
    ) -> None:
        self._study, self._settings, self._stored = study, settings, stored
        self._pool, self._progress, self._registry = pool, progress, registry
        self._store, self._scorer = Store(settings.folder), Scorer.of(registry)
        self._scorer.earlier = read_scores(settings.folder)
        self._answers: dict[Trial, RunRecord] = {}
        self.targets = Targets(PROFILES[settings.profile])
        # A label need not spell out all that the user gave.
        chosen = {method.label: method for method in methods}
        self._method = cache(
            lambda name: chosen.get(name) or choose_method(name, registry, settings.folder)
        )
        namesakes = Namesakes(self._store)
        self._dataset = cache(lambda text: namesakes.placed(choose_dataset(text, registry)))
        self.profile = settings.profile
        self.seeds: Sequence[int] = settings.seed_list
        self.methods: Sequence[str] = list(chosen)
        self.datasets: Sequence[str] = [x for x in datasets if self.targets.get(self._dataset(x))]
        if not stored:
            namesakes.remember()
        #: Every run that the study asked for.
        self.records: list[RunRecord] = []
        self.n_trained = 0

    def every_method(self) -> list[str]:
        entries = self._registry.entries("method").values()
        return [x.name for x in entries if not getattr(x.offered, "trivial", False)]

    def load(self, dataset: str) -> MultiViewData:
        choice = self._dataset(dataset)
        if self.targets.get(choice) is None:
            raise self.targets.problems[choice.label]
        return self.targets.loaded[choice.label].data

    def takes(self, method: str, keyword: str) -> bool:
        return takes_input(self._method(method).owner, keyword)

    def run(self, trials: Sequence[Trial]) -> list[TrialResult]:
        requests = [self._request(trial) for trial in trials]
        conditions = conditions_for(self._settings, self._pool)
        wanted = wanted_runs(requests, self.targets, conditions)
        planned = reuse(requests, wanted, self._store, self._settings.force)
        if self._stored:
            planned = only_stored(planned, self._store)
        # Several trials may be one and the same run.
        keys = [
            (runs[0].record.cell, runs[0].record.edition, runs[0].record.seed) for runs in planned
        ]
        distinct = dict(zip(keys, planned, strict=True))
        runs = [run for runs in distinct.values() for run in runs]
        records = carry_out(runs, self.targets, self._store, self._pool, self._progress)
        self.n_trained += sum(run.job is not None for run in runs)
        self.records += records
        remaining = iter(records)
        done = {key: [next(remaining) for _ in runs] for key, runs in distinct.items()}
        self._answers |= {trial: done[key][0] for trial, key in zip(trials, keys, strict=True)}
        return [_result(trial, done[key]) for trial, key in zip(trials, keys, strict=True)]

    def tune(self) -> list[Tuning]:
        choices = Choices(
            tuple(map(self._dataset, self.datasets)),
            tuple(map(self._method, self.methods or self.every_method())),
        )
        quick = PROFILES[self.profile].shortened
        tuned = tuning.tune(
            choices,
            QUICK_TRIALS if quick else N_TRIALS,
            self._settings if quick else replace(self._settings, profile=tuning.STUDY),
            self._registry,
            self._store,
            self._pool,
            self._progress,
            stored=self._stored,
        )
        # A trial that fails is a result of tuning, and no failure of the study.
        self.records += [run for run in tuned.summary.records if not run.outcome.broke]
        self.n_trained += tuned.summary.n_trained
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

    def _request(self, trial: Trial) -> Request:
        order = None if trial.order is None else np.asarray(trial.order)
        if order is not None and not _is_permutation(order, self.load(trial.dataset).n_samples):
            raise InputError(f"A trial's order must hold each row number of {trial.dataset} once.")
        return Request(
            self._dataset(trial.dataset),
            self._method(trial.method),
            [trial.seed],
            FitOptions(
                trial.must_link, trial.cannot_link, trial.shuffle, trial.keep_embeddings, order
            ),
            self._study,
        )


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


def _result(trial: Trial, settings: list[RunRecord]) -> TrialResult:
    """In a sweep, the first setting is the answer and the others are candidates."""
    first = settings[0].outcome
    candidates = dict(first.candidates)
    for record in settings[1:]:
        if record.outcome.labels is not None:
            offered = {"answer": record.outcome.labels, **record.outcome.candidates}
            candidates |= {f"{record.setting_label}: {k}": v for k, v in offered.items()}
    return TrialResult(
        trial,
        first.status,
        first.reason,
        None if first.labels is None else first.labels.astype(np.int64),
        {name: labels.astype(np.int64) for name, labels in candidates.items()},
        [embedding.copy() for embedding in first.embeddings or ()],
        shortened="shortened" in settings[0].marks,
        developed="developed" in settings[0].marks,
    )
