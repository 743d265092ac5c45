"""The datasets and methods that a command asks for, each once. No data is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from mvbench.errors import InputError, unknown_name
from mvbench.selection.chooser import choose_method
from mvbench.selection.datasets import DatasetChoice, choose_dataset, each_setting
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.settings import Settings

Choice = TypeVar("Choice", DatasetChoice, MethodChoice)


@dataclass(frozen=True)
class Fallbacks:
    """The methods whose scores fill the gaps of a ranking; None where no plugin offers one."""

    #: Stands in for a cell that failed or timed out.
    trivial: str | None
    #: Stands in for a cell that was skipped or not run.
    reference: str | None


def choose_methods(settings: Settings, registry: Registry) -> list[MethodChoice]:
    if settings.methods is not None and not settings.methods:
        raise InputError("No method was chosen.")
    entries, special = registry.entries("method"), _declaring("baseline_on", registry)
    wanted = list(settings.methods or (name for name in entries if name not in special))
    if settings.baselines:
        wanted += [name for name in _declaring("baseline", registry) if name not in special]
    wanted += [name for name in special if settings.track in entries[name].offered.baseline_on]
    return _distinct([choose_method(x, registry, settings.folder, wanted) for x in wanted])


def choose_datasets(settings: Settings, registry: Registry) -> list[DatasetChoice]:
    usual = [x.name for x in registry.entries("dataset").values() if not x.offered.by_name_only]
    named, others = _named_and_others(settings, registry, usual)
    return _distinct(
        [choose_dataset(dataset, registry) for dataset in named]
        + [replace(choose_dataset(dataset, registry), optional=True) for dataset in others]
    )


def dataset_texts(settings: Settings, registry: Registry, usual: Sequence[str]) -> list[str]:
    """The datasets of a study, each as it would be typed alone; ``usual`` if none is asked for."""
    named, others = _named_and_others(settings, registry, usual)
    return list(dict.fromkeys(map(str, named + others)))


def fallbacks(registry: Registry) -> Fallbacks:
    """Where several methods qualify, a baseline goes before others, and then the first found."""
    baselines = _declaring("baseline", registry)

    def first(declaration: str) -> str | None:
        names = _declaring(declaration, registry)
        return min(names, key=lambda name: name not in baselines, default=None)

    return Fallbacks(first("trivial"), first("stands_in"))


def _named_and_others(
    settings: Settings, registry: Registry, usual: Sequence[str]
) -> tuple[list[Any], list[Any]]:
    others = [text for name in settings.collections for text in _members(name, registry)]
    if settings.datasets is None and not settings.collections:
        others = [one for text in usual for one in each_setting(text, registry)]
    elif not settings.datasets and not others:
        raise InputError("No dataset was chosen.")
    named = [one for wanted in settings.datasets or () for one in each_setting(wanted, registry)]
    return named, others


def _members(collection: str, registry: Registry) -> list[str]:
    if collection not in (known := registry.collections()):
        raise unknown_name("collection", collection, known)
    try:
        return [one for text in known[collection] for one in each_setting(text, registry)]
    except InputError as error:
        raise InputError(f"In the collection {collection}: {error}") from error


def _declaring(declaration: str, registry: Registry) -> list[str]:
    entries = registry.entries("method").values()
    return [entry.name for entry in entries if getattr(entry.offered, declaration, False)]


def _distinct(choices: list[Choice]) -> list[Choice]:
    """Naming a thing twice is harmless; two things under one name are not.

    Files of one name are told apart later, when it is known which boards the folder has.
    """
    found: dict[object, Choice] = {}
    for choice in choices:
        key = choice.label, getattr(choice, "named_after", ())
        if found.setdefault(key, choice).origin != choice.origin:
            raise InputError(
                f"Two different things would both be shown as {choice.label}. Rename one; for a "
                "file, write 'PATH[name=other]'."
            )
    return list(found.values())
