"""An experiment: what to run and how. It can be kept in a TOML file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import tomli_w

from mvbench.errors import InputError, unknown_name
from mvbench.selection.datasets import split_path_and_options
from mvbench.selection.manifests import read_toml
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE, Settings
from mvbench.store.outputs import OutputFile

LISTS = ("datasets", "collections", "methods", "plugins")
SWITCHES = ("baselines", "rank_variants", "no_published")
DATA = ("datasets", "collections")
TEXTS = ("metric",)
SETTINGS = tuple(setting.name for setting in fields(Settings))


@dataclass(frozen=True, kw_only=True)
class Experiment:
    #: None stands for all that are registered.
    datasets: Sequence[Any] | None = None
    methods: Sequence[Any] | None = None
    #: Their datasets are added to ``datasets``, where None then stands for none.
    collections: Sequence[str] = ()
    plugins: Sequence[str | Path] = ()
    #: Add the trivial and simple baselines to the methods.
    baselines: bool = False
    #: Rank rows with parameters even beside another row of their method.
    rank_variants: bool = False
    #: Show the folder's own rows alone.
    no_published: bool = False
    #: The metric that orders the boards; by default the headline one.
    metric: str | None = None
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From flat options, as the command line, a TOML file and ``mvbench.run`` give them."""
        for key in options.keys() - {*LISTS, *SETTINGS, *SWITCHES, *TEXTS}:
            raise unknown_name("option", key, (*LISTS, *SETTINGS, *SWITCHES, *TEXTS))
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() & LISTS:
            several = isinstance(given[key], list | tuple)
            given[key] = list(given[key]) if several else [given[key]]
        if given.get("collections") == [] and "datasets" not in given:
            raise InputError("No collection was chosen.")
        settings = Settings(**{key: given.pop(key) for key in SETTINGS if key in given})
        return cls(settings=settings, **given)


def read_options(file: Path) -> dict[str, Any]:
    """The flat options in a TOML file. Its paths start from the file's own folder."""
    options = {key.lower(): value for key, value in read_toml(file).items()}
    for key in options.keys() & {
        *LISTS,
        *TEXTS,
        "out",
        "profile",
        "device",
        "scheduler",
        "track",
        "masks",
    }:
        several = key in LISTS and isinstance(options[key], list)
        values = options[key] if several else [options[key]]
        if not all(isinstance(value, str) for value in values):
            raise InputError(f"{file}: {key} takes text in quotes, as on the command line.")
        options[key] = values if key in LISTS else values[0]
    for key in options.keys() & {*SWITCHES, "force"}:
        if not isinstance(options[key], bool):
            raise InputError(f"{file}: {key} must be true or false, without quotes.")
    return _rebase(options, file.parent, Path())


def with_config(file: str | Path | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given options, over those in a TOML file. Datasets and collections are one choice."""
    stored = read_options(Path(file)) if file else {}
    given = {key: value for key, value in given.items() if value is not None}
    replaced: tuple[str, ...] = DATA if given.keys() & DATA else ()
    if given.get("track", "missing") != "missing":
        replaced += ("masks", "rates")
    return {key: value for key, value in stored.items() if key not in replaced} | given


def write_options(file: Path, experiment: Experiment) -> None:
    flat = {key: getattr(experiment, key) for key in (*LISTS, *SWITCHES, *TEXTS)}
    flat |= asdict(experiment.settings) | {"out": experiment.settings.folder, "force": None}
    if flat["track"] == COMPLETE.track:
        del flat["track"]
    given = _rebase({key: value for key, value in flat.items() if value}, Path(), file.parent)
    remedy = "Move it away, or give --save-config another name."
    OutputFile.at(file, "run", remedy=remedy).write(tomli_w.dumps(given))


def _rebase(options: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """Rewrite the paths that start from ``old`` so that they start from ``new``."""

    def moved(path: str | Path) -> str:
        if Path(path).expanduser().is_absolute():
            return str(path)
        return Path(os.path.relpath((old / path).resolve(), new.resolve())).as_posix()

    def moved_dataset(text: str) -> str:
        spec = split_path_and_options(text, old)
        parts = [spec.name] if (old / spec.name).exists() else spec.name.split("+")
        if not all((old / part).exists() for part in parts):
            return text
        # As on the command line, a registered name goes before a folder of that name.
        if (old / spec.name).is_dir() and spec.name in Registry().entries("dataset"):
            return text
        return spec.label("+".join(map(moved, parts)))

    rebased = dict(options)
    if "out" in options:
        rebased["out"] = moved(options["out"])
    for key, move in (("plugins", moved), ("datasets", moved_dataset)):
        if key in options:
            rebased[key] = [move(entry) for entry in options[key]]
    return rebased
