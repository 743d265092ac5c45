"""How a paper's table or figure is to look, and what must be said with it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.excerpt import Excerpt
from mvbench.evaluation.names import is_tuned, method_of
from mvbench.evaluation.releases import releases_of
from mvbench.reports.formulas import with_formulas
from mvbench.reports.quantities import seed_span
from mvbench.selection.syntax import parse_spec
from mvbench.settings import PROFILES, TRACKS, Settings

#: How papers head these metrics.
HEADINGS = {"accuracy": "ACC", "nmi": "NMI", "ami": "AMI", "ari": "ARI", "f1": "F1"}
ORACLE = "Oracle scores: the best among a method's candidates, picked with the labels."


@dataclass(frozen=True)
class Style:
    #: Decimals of a percentage.
    digits: int = 1
    deviations: bool = True
    #: The name of a row, dataset, metric, parameter or term → what to print in its place.
    labels: Mapping[str, str] = field(default_factory=dict)
    caption: str | None = None
    #: How many datasets, or panels, stand side by side; by default as many as fit.
    across: int | None = None
    #: A config file's labels. They serve many commands, so each may be of no use to this one.
    shared_labels: Mapping[str, str] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        if type(self.digits) is not int or not 0 <= self.digits <= 8:
            raise InputError(f"digits must be a whole number from 0 to 8, not {self.digits!r}.")
        if self.across is not None and (type(self.across) is not int or self.across < 1):
            raise InputError(f"across must be a whole number above 0, not {self.across!r}.")
        Settings(labels=self.labels)
        for name, text in {**self.shared_labels, **self.labels}.items():
            with_formulas(name, text)

    def check(self, names: Iterable[str]) -> None:
        """At the end: a misspelt label would silently change nothing. ``names`` may go unused."""
        for name in names:
            self.name(name)
        for name in self.unused():
            raise unknown_name("name to label:", name, self._asked)

    def unused(self) -> list[str]:
        return [name for name in self.labels if name not in self._asked]

    def board(self, row: Any) -> str:
        return str(row.task.board(self.name(row.dataset)))

    def name(self, name: str) -> str:
        """A row such as ``mine[lam=0]`` that has no label is made of those of its parts."""
        if (label := self.label(name)) is not None:
            return label
        with suppress(InputError):  # The name of a file need not parse.
            method, options = method_of(name), parse_spec(name).options
            if [x for x in (method, *options) if self.label(x) is not None]:
                asides = [f"{self.name(key)} = {value}" for key, value in options.items()]
                aside = ", ".join(["tuned"] * is_tuned(name) + asides)
                return f"{self.label(method) or method} ({aside})"
        return name

    def metric(self, name: str) -> str:
        return self.label(name) or HEADINGS.get(name, name)

    def label(self, name: str) -> str | None:
        self._asked.add(name)
        text = self.labels.get(name, self.shared_labels.get(name))
        return None if text is None else with_formulas(name, text)


def over_seeds(values: pd.DataFrame) -> str:
    """Empty without a score."""
    counts = values.dropna(subset="score")["seeds"].tolist()
    return f" over {seed_span(counts)}" if counts else ""


def scope_sentences(excerpt: Excerpt, of_track: bool = True) -> list[str]:
    """What sets these scores apart from the usual ones."""
    profile, track = excerpt.results.iloc[0][["profile", "track"]]
    cut = PROFILES[profile].caption if profile in PROFILES and PROFILES[profile].max_rows else ""
    releases = releases_of(excerpt.results["cell"].dropna())
    source = releases and f"The published scores are of mvbench's {releases}."
    sentences = ORACLE * (excerpt.protocol == "oracle"), TRACKS[track] * of_track, cut, source
    return list(filter(None, sentences))
