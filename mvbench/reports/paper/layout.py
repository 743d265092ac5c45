"""How a paper's table or figure is to look, and what must be said with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.excerpt import Excerpt
from mvbench.reports.quantities import seed_span
from mvbench.settings import PROFILES, TRACKS

#: How papers head these metrics.
HEADINGS = {"accuracy": "ACC", "nmi": "NMI", "ami": "AMI", "ari": "ARI", "f1": "F1"}
ORACLE = "Oracle scores: the best among a method's candidates, picked with the labels."


@dataclass(frozen=True)
class Style:
    #: Decimals of a percentage.
    digits: int = 1
    deviations: bool = True
    #: The name of a method, dataset or metric → what to print in its place.
    labels: Mapping[str, str] = field(default_factory=dict)
    caption: str | None = None
    #: How many datasets, or panels, stand side by side; by default as many as fit.
    across: int | None = None

    def __post_init__(self) -> None:
        if type(self.digits) is not int or not 0 <= self.digits <= 8:
            raise InputError(f"digits must be a whole number from 0 to 8, not {self.digits!r}.")
        if self.across is not None and (type(self.across) is not int or self.across < 1):
            raise InputError(f"across must be a whole number above 0, not {self.across!r}.")

    def check(self, excerpt: Excerpt) -> None:
        """A misspelt label would silently change nothing."""
        names = [*excerpt.methods, *excerpt.datasets, *(metric.name for metric in excerpt.metrics)]
        for name in (name for name in self.labels if name not in names):
            raise unknown_name("name to label:", name, names)

    def board(self, row: Any) -> str:
        return str(row.task.board(self.name(row.dataset)))

    def name(self, name: str) -> str:
        return self.labels.get(name, name)

    def metric(self, name: str) -> str:
        return self.labels.get(name, HEADINGS.get(name, name))


def over_seeds(values: pd.DataFrame) -> str:
    """Empty without a score."""
    counts = values.dropna(subset="score")["seeds"].tolist()
    return f" over {seed_span(counts)}" if counts else ""


def scope_sentences(excerpt: Excerpt, of_track: bool = True) -> list[str]:
    """What sets these scores apart from the usual ones."""
    profile, track = excerpt.results.iloc[0][["profile", "track"]]
    cut = PROFILES[profile].caption if profile in PROFILES and PROFILES[profile].max_rows else ""
    sentences = ORACLE * (excerpt.protocol == "oracle"), TRACKS[track] * of_track, cut
    return list(filter(None, sentences))
