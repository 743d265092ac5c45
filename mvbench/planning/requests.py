"""What planning is given: one cell that is wanted, with all that decides its runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mvbench.data import MultiViewData
from mvbench.planning.jobs import FitOptions
from mvbench.selection.methods import MethodChoice
from mvbench.store.records import Cell


@dataclass(frozen=True)
class Target:
    """The data of one board, as planning may know it: without its labels."""

    data: MultiViewData
    #: The names by which a method's settings may refer to it.
    names: tuple[str, ...] = ()
    identity: str = ""
    #: None where the track withholds it.
    n_clusters: int | None = None
    #: What it is known by under any name. That takes a pass over the whole data, and so a call.
    fingerprints: Callable[[], list[str]] = list


@dataclass(frozen=True)
class Conditions:
    """What the workers offer all runs of a command."""

    #: As it was asked for: ``auto`` is settled for each run.
    device: str
    threads: int
    memory: int
    #: Trying the GPUs takes seconds, so this is called only for a run that would gain from one.
    gpu_count: Callable[[], int]


@dataclass(frozen=True)
class Request:
    cell: Cell
    target: Target
    method: MethodChoice
    seeds: Sequence[int]
    options: FitOptions
    conditions: Conditions


def without_labels(data: MultiViewData) -> MultiViewData:
    """What may be sent to a worker."""
    return replace(data, labels=None, class_names=(), ids=None)
