"""What the installed plugins say of their methods and collections, and no record holds."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mvbench.provenance.fingerprint import plain
from mvbench.selection.choices import Fallbacks, fallbacks
from mvbench.selection.constructors import REQUIRED, defaults
from mvbench.selection.methods import RESERVED
from mvbench.selection.registry import Registry
from mvbench.store.tuned import PUBLISHED, TunedSetting, read_tuned


@dataclass(frozen=True, kw_only=True)
class MethodFacts:
    family: str = ""
    #: The paragraphs of its docstring between the first line and the examples.
    description: Sequence[str] = ()
    #: It needs no plugin.
    shipped: bool = False
    #: It is shipped, and is neither a baseline nor from a paper.
    ours: bool = False
    #: As records hold parameters.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    tuned: TunedSetting | None = None


@dataclass(frozen=True, kw_only=True)
class Catalogue:
    fallbacks: Fallbacks = field(default_factory=lambda: Fallbacks(None, None))
    collections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    methods: Mapping[str, MethodFacts] = field(default_factory=dict)

    def about(self, method: str) -> MethodFacts:
        return self.methods.get(method, MethodFacts())


def catalogue_of(registry: Registry, methods: Iterable[str], out: Path | None = None) -> Catalogue:
    """With the facts of some methods, which need not be installed. ``out`` may have tuned them."""
    entries = registry.entries("method")
    families = {name: family for family, names in registry.families().items() for name in names}
    tuned = read_tuned(PUBLISHED) | (read_tuned(out) if out else {})

    def facts(name: str) -> MethodFacts:
        if (entry := entries.get(name)) is None:
            return MethodFacts(tuned=tuned.get(name))
        shipped = entry.distribution == "mvbench"
        return MethodFacts(
            family=families.get(name, ""),
            description=_description(entry.owner),
            shipped=shipped,
            ours=shipped and not (entry.offered.citation or entry.offered.baseline),
            defaults={
                parameter: plain(getattr(entry.offered, parameter, value))
                if entry.offered is not entry.owner
                else plain(value)
                for parameter, value in defaults(entry.owner).items()
                if parameter not in RESERVED and value is not REQUIRED
            },
            tuned=tuned.get(name),
        )

    return Catalogue(
        fallbacks=fallbacks(registry),
        collections=registry.collections(),
        methods={name: facts(name) for name in sorted(set(methods))},
    )


def _description(owner: type) -> list[str]:
    text = inspect.cleandoc(owner.__doc__ or "").partition(">>>")[0].partition("\n")[2]
    return [
        paragraph.strip() for paragraph in text.replace("``", "").split("\n\n") if paragraph.strip()
    ]
