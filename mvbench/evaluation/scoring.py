"""From stored predictions to scores, under both protocols."""

import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from importlib.metadata import version
from itertools import groupby
from typing import Self, cast

import numpy as np

from mvbench.errors import InputError, one_line
from mvbench.evaluation.cells import DataFacts, Gap, Origin, ScoredCell, SeedScores, SettingScores
from mvbench.interfaces.metric import Metric, TableMetric
from mvbench.numerics.contingency import Contingency
from mvbench.provenance.fingerprint import code_hash, digest, plain
from mvbench.selection.registry import Registry
from mvbench.store.records import DatasetRecord, RunRecord
from mvbench.store.score_cache import Known

#: Further digits differ between processors, and a table must rebuild exactly on any of them.
DECIMALS = 10
log = logging.getLogger("mvbench")


class Scorer:
    """Applies the metrics. One that raises costs its own scores alone."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics = sorted(metrics, key=lambda metric: not metric.ranks)
        self._broken: set[str] = set()
        library = version("scikit-learn")
        #: For each metric, a hash of all that decides its scores.
        self.keys = [
            digest(m.name, code_hash(type(m)), plain(vars(m)), library, DECIMALS)
            for m in self.metrics
        ]
        #: Scores from an earlier command, which are trusted, and all that this one has used.
        self.earlier: Known = {}
        self.used: Known = {key: {} for key in self.keys}

    @classmethod
    def of(cls, registry: Registry) -> Self:
        metrics = [entry.instance() for entry in registry.entries("metric").values()]
        if not metrics:
            raise InputError(
                "No metric is installed. Reinstall mvbench, or give one with --plugin."
            )
        return cls(metrics)

    def scores(self, truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Samples without a class, whose label is negative, are left out."""
        if truth.dtype.kind == "i" and not (known := truth >= 0).all():
            truth, predicted = truth[known], predicted[known]
        pair, scores = _fingerprint(truth, predicted), {}
        table = cache(partial(Contingency.of, truth, predicted))
        for metric, key in zip(self.metrics, self.keys, strict=True):
            used = self.used[key]
            value = self.earlier[key].get(pair) if key in self.earlier else None
            if value is None:
                value = used[pair] if pair in used else self._score(metric, truth, predicted, table)
            if math.isfinite(value):
                used[pair] = value
            scores[metric.name] = value
        return scores

    def protocols(
        self,
        truth: np.ndarray,
        answer: np.ndarray,
        candidates: Sequence[np.ndarray],
        rows: np.ndarray | None = None,
    ) -> tuple[dict[str, float], dict[str, float], int]:
        """The blind scores, the oracle's, and how many clusterings it chose among."""
        eligible = [answer]
        if candidates:
            # More clusters flatter several metrics, so such a candidate is no fair alternative.
            n_clusters = _n_groups(answer)
            eligible += [labels for labels in candidates if _n_groups(labels) == n_clusters]
        kept = slice(None) if rows is None else rows
        scores = [self.scores(truth[kept], labels[kept]) for labels in eligible]
        oracle = dict(scores[0])
        for metric in self.metrics if len(scores) > 1 else ():
            best = np.fmax if metric.higher_is_better else np.fmin
            oracle[metric.name] = float(best.reduce([found[metric.name] for found in scores]))
        return scores[0], oracle, len(eligible)

    def score_cells(
        self, cells: Iterable[Sequence[RunRecord]], datasets: Mapping[str, DatasetRecord]
    ) -> list[ScoredCell]:
        """Each cell is given as its runs, by seed and setting; the datasets go by identity."""
        facts = {identity: _facts(dataset) for identity, dataset in datasets.items()}
        scored = []
        for records in cells:
            identity = records[0].configuration.data
            truth = datasets[identity].labels if identity in datasets else None
            scored.append(self._score_cell(records, truth, facts.get(identity)))
        return scored

    def _score_cell(
        self, records: Sequence[RunRecord], truth: np.ndarray | None, data: DataFacts | None
    ) -> ScoredCell:
        ran = [record for record in records if record.outcome.status == "ok"]
        by_seed = [list(group) for _, group in groupby(ran, key=lambda record: record.seed)]
        first, described = records[0], max(records, key=lambda r: (bool(r.summary), r.selected))
        return ScoredCell(
            cell=first.cell,
            data=data,
            code=first.configuration.code,
            selected=max(record.selected for record in records),
            status=first.outcome.status,
            n_planned_seeds=len({record.seed for record in records}),
            seeds=tuple(
                self._score_seed(runs, truth)
                for runs in by_seed
                if truth is not None and runs[0].setting == 0
            ),
            sweep=tuple(self._score_setting(r, truth) for r in records if r.n_settings > 1),
            gaps=tuple(_gap(record) for record in records if record.outcome.status != "ok"),
            origin=_origin(ran) if ran else None,
            marks=tuple(sorted({mark for record in records for mark in record.marks})),
            remarks=tuple(dict.fromkeys(remark for record in ran for remark in _remarks(record))),
            baseline=first.baseline,
            summary=described.summary,
            citation=described.citation,
            release=min(record.release for record in records),
            ineligible=first.ineligible,
            one_cluster=self.scores(truth, np.zeros_like(truth))
            if truth is not None and first.outcome.broke
            else {},
        )

    def _score_seed(self, ran: Sequence[RunRecord], truth: np.ndarray) -> SeedScores:
        answers = {r.setting_label: r.outcome.labels for r in ran if r.outcome.labels is not None}
        answer, *others = answers.values()
        others += [labels for record in ran for labels in record.outcome.candidates.values()]
        blind, oracle, n_candidates = self.protocols(truth, answer, others)
        return SeedScores(
            seed=ran[0].seed,
            blind=blind,
            oracle=oracle,
            n_candidates=n_candidates,
            n_clusters=_n_groups(answer),
            fit_seconds=math.nan if ran[0].imported else ran[0].outcome.fit_seconds or 0.0,
            hardware=ran[0].outcome.hardware,
            removed=ran[0].removed,
        )

    def _score_setting(self, record: RunRecord, truth: np.ndarray | None) -> SettingScores:
        labels = record.outcome.labels if record.outcome.status == "ok" else None
        return SettingScores(
            number=record.setting,
            setting=record.setting_label,
            seed=record.seed,
            status=record.outcome.status,
            scores={} if truth is None or labels is None else self.scores(truth, labels),
            fit_seconds=record.outcome.fit_seconds,
        )

    def _score(
        self,
        metric: Metric,
        truth: np.ndarray,
        predicted: np.ndarray,
        table: Callable[[], Contingency],
    ) -> float:
        try:
            if type(metric).score is TableMetric.score:
                score = cast(TableMetric, metric).score_table(table())
            else:
                # Copies, which a metric may alter, and wide enough for its arithmetic.
                score = metric.score(truth.astype(np.int64), predicted.astype(np.int64))
            return round(float(score), DECIMALS) + 0.0
        except Exception as error:
            if metric.name not in self._broken:
                self._broken.add(metric.name)
                log.warning(f"The metric {metric.name} gave no score: {one_line(error)}")
            return np.nan


def _fingerprint(truth: np.ndarray, predicted: np.ndarray) -> str:
    found = hashlib.sha256((truth.dtype.str + predicted.dtype.str).encode())
    found.update(truth.tobytes())
    found.update(predicted.tobytes())
    return found.hexdigest()[:20]


def _n_groups(labels: np.ndarray) -> int:
    # Counting is several times faster than sorting or hashing.
    if labels.size and labels.min() >= 0 and labels.max() < 2**16:
        return int(np.count_nonzero(np.bincount(labels.astype(np.intp))))
    return len(np.unique(labels))


def _facts(dataset: DatasetRecord) -> DataFacts:
    return DataFacts(
        identity=dataset.identity,
        n_samples=len(dataset.labels),
        n_rows=dataset.n_rows,
        n_classes=_n_groups(dataset.labels[dataset.labels >= 0]),
        view_dims=dataset.view_dims,
        credit=dataset.credit,
        terms=dataset.terms,
        block=dataset.block,
        notes=dataset.notes,
    )


def _remarks(record: RunRecord) -> list[str]:
    stages = record.outcome.uncaptured.items()
    uncaptured = [f"its stage {name} trained without a CUDA graph ({why})" for name, why in stages]
    return [record.remark, *uncaptured] if record.remark else uncaptured


def _gap(record: RunRecord) -> Gap:
    outcome = record.outcome
    return Gap(
        seed=record.seed, setting=record.setting_label, status=outcome.status, reason=outcome.reason
    )


def _origin(ran: Sequence[RunRecord]) -> Origin:
    setup = ran[0].configuration
    return Origin(
        n_runs=len(ran),
        device=setup.device,
        precision=setup.precision,
        threads=setup.threads,
        versions=tuple(sorted({record.outcome.versions.get("mvbench", "") for record in ran})),
        hardware=tuple(sorted({record.outcome.hardware for record in ran})),
        newest=max(record.outcome.date for record in ran),
    )
