"""The datasets of one command, each loaded once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from mvbench.data import MultiViewData
from mvbench.errors import InputError, MvbenchError
from mvbench.planning.jobs import without_labels
from mvbench.planning.loading import PreparedData, prepare
from mvbench.provenance.fingerprint import data_fingerprints
from mvbench.selection.datasets import DatasetChoice
from mvbench.settings import Profile

log = logging.getLogger("mvbench")


@dataclass(frozen=True)
class Target:
    """The data of one board, as planning may know it: without its labels."""

    label: str
    #: The names by which a method's settings may refer to it.
    names: tuple[str, ...]
    identity: str
    data: MultiViewData
    #: None where the track withholds it.
    n_clusters: int | None
    #: What it is known by under any name. That takes a pass over the whole data, and so a call.
    fingerprints: Callable[[], list[str]] = list


class Targets:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        #: By label: the datasets that could be loaded, and why the others could not.
        self.loaded: dict[str, PreparedData] = {}
        self.problems: dict[str, MvbenchError] = {}
        self._targets: dict[str, Target] = {}

    def get(self, dataset: DatasetChoice) -> Target | None:
        """The dataset under this profile, or None if it cannot be loaded."""
        if dataset.label not in self.loaded and dataset.label not in self.problems:
            try:
                self._load(dataset)
            except InputError:
                raise
            except MvbenchError as error:
                self.problems[dataset.label] = error
        return self._targets.get(dataset.label)

    def _load(self, dataset: DatasetChoice) -> None:
        label = dataset.label
        ready = self.loaded[label] = prepare(dataset, self.profile)
        if dataset.input_files or label == dataset.name:
            for note in ready.data.notes:
                log.info(f"{label}: {note}")
        self._targets[label] = Target(
            label,
            (label, dataset.name),
            ready.record.identity,
            without_labels(ready.data),
            ready.data.n_classes or 0,
            cache(lambda: data_fingerprints(dataset.source.load())),
        )
