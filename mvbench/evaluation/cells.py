"""A cell with its scores, and all else that a board needs of it. It holds no labels."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import ConfigDict, with_config

from mvbench.store.records import IF_SET, Cell, Mark, Status

Protocol: TypeAlias = Literal["blind", "oracle"]
PROTOCOLS: tuple[Protocol, ...] = ("blind", "oracle")

#: By default a NaN is written as null, which cannot be read back.
keeps_nan = with_config(ConfigDict(ser_json_inf_nan="strings"))


@dataclass(frozen=True, kw_only=True)
class DataFacts:
    identity: str
    #: How many rows the profile kept, of ``n_rows``.
    n_samples: int
    n_rows: int
    n_classes: int
    view_dims: tuple[int, ...]
    credit: str
    terms: str
    block: str
    notes: tuple[str, ...]


@keeps_nan
@dataclass(frozen=True, kw_only=True)
class SeedScores:
    """One seed of one cell."""

    seed: int
    #: Metric → score of the answer that the method committed to.
    blind: dict[str, float]
    #: Metric → the best score among that answer and the candidates.
    oracle: dict[str, float]
    #: How many clusterings the oracle chose among, the answer included.
    n_candidates: int
    n_clusters: int
    #: NaN for imported predictions, whose hardware is empty.
    fit_seconds: float
    hardware: str
    #: The share of sample-view cells that the track removed.
    removed: Annotated[float, IF_SET] = 0.0

    def under(self, protocol: Protocol) -> dict[str, float]:
        return self.blind if protocol == "blind" else self.oracle


@keeps_nan
@dataclass(frozen=True, kw_only=True)
class SettingScores:
    """One run of a sweep."""

    #: Its place in the sweep; 0 gives the cell's blind answer.
    number: int
    setting: str
    seed: int
    status: Status
    #: Metric → score of the setting's own answer; empty unless the run is ok.
    scores: dict[str, float]
    fit_seconds: float | None


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A run that gave no labels."""

    seed: int
    #: Empty outside a sweep.
    setting: str
    status: Status
    reason: str

    @property
    def broke(self) -> bool:
        return self.status in ("failed", "timeout")


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where and when a cell's successful runs were made."""

    n_runs: int
    device: str
    precision: str
    threads: int
    #: Of mvbench.
    versions: tuple[str, ...]
    hardware: tuple[str, ...]
    newest: datetime


@dataclass(frozen=True, kw_only=True)
class ScoredCell:
    cell: Cell
    #: None if the data could not be had.
    data: DataFacts | None
    #: The hash of the method's code.
    code: str
    #: When the cell was last asked for.
    selected: datetime
    #: That of its first run.
    status: Status
    n_planned_seeds: int
    #: The seeds whose first setting ran.
    seeds: tuple[SeedScores, ...]
    #: Every run, if the cell is a sweep.
    sweep: tuple[SettingScores, ...] = ()
    gaps: tuple[Gap, ...] = ()
    #: None if no run is ok.
    origin: Origin | None
    marks: tuple[Mark, ...] = ()
    remarks: tuple[str, ...] = ()
    baseline: bool = False
    summary: str = ""
    citation: str = ""
    #: It came with the package, and was not run in this folder.
    published: bool = False
    #: If its runs are published ones, in the package or in the folder: their release.
    release: Annotated[str, IF_SET] = ""
    #: It was made by another version of the method's code than the present one.
    outdated: bool = False
    #: Its dataset has changed since, and the board is on the new data.
    old_data: Annotated[bool, IF_SET] = False
    #: The method cannot do the track's task on any data.
    ineligible: Annotated[bool, IF_SET] = False
    #: If it failed or timed out: metric → the score of one cluster for all samples.
    one_cluster: Annotated[dict[str, float], IF_SET] = field(default_factory=dict)

    @property
    def imported(self) -> bool:
        return "imported" in self.marks

    @property
    def identity(self) -> str:
        """Of its data; empty if it has none."""
        return self.data.identity if self.data else ""

    def values(self, metric: str, protocol: Protocol = "blind") -> list[float]:
        """One per seed. A published cell has NaN for a metric that it was never scored by."""
        return [seed.under(protocol).get(metric, math.nan) for seed in self.seeds]

    def mean(self, metric: str, protocol: Protocol = "blind") -> float:
        return float(np.mean(self.values(metric, protocol)))
