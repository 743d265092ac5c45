"""A chosen method: its class, and the settings that the user gave it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from mvbench.data import Kind
from mvbench.errors import InputError
from mvbench.interfaces.method import Method, takes_input
from mvbench.interfaces.prepared import Prepared
from mvbench.interfaces.spaces import resolve
from mvbench.numerics.parameters import check_params
from mvbench.numerics.preparation import Preparation
from mvbench.provenance.fingerprint import digest, plain
from mvbench.provenance.other_files import declared_files, home_of
from mvbench.selection.constructors import (
    REQUIRED,
    arguments,
    check_names,
    construct,
    defaults,
    outermost,
    part_in_use,
)
from mvbench.selection.members import entries_of
from mvbench.selection.plugin_files import PluginFile
from mvbench.selection.registry import summary_of

#: Parameters that belong to the run, and the option that sets each.
RESERVED = {"random_state": "--seeds", "device": "--device"}
#: Parameters that the harness takes for any method whose constructor lacks them.
PREPARING = ("input", "pca", "fill")
#: Stand-ins for what the harness supplies, where a constructor is called before any run.
_SUPPLIED = {"n_clusters": 2, "random_state": 0, "device": "cpu"}
#: What a ``PerCluster`` value is checked with.
_SOME_K = 5


@dataclass(frozen=True)
class Option:
    """A parameter that the user set: to several values in a sweep, and for one dataset or all."""

    name: str
    values: tuple[Any, ...]
    dataset: str | None = None


@dataclass(frozen=True)
class MethodChoice:
    """One row of a board."""

    name: str
    label: str
    owner: type
    code_hash: str
    options: tuple[Option, ...] = ()
    #: The parameters of an instance that a plugin offered under a name of its own.
    preset: Mapping[str, Any] = field(default_factory=dict)
    plugin_file: PluginFile | None = None
    distribution: str = ""
    #: In tuning, the settings to try, which stand in for ``options``.
    trials: tuple[Mapping[str, Any], ...] = ()
    #: For ``NAME@tuned``, the datasets whose labels chose the setting.
    tuned_on: frozenset[str] | None = None
    #: And that setting's key.
    tuned_key: str = ""
    #: Where it declares ``members_in``: each method that any of its settings may list, by name.
    members: Mapping[str, "MethodChoice"] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.label

    @cached_property
    def version(self) -> str:
        """A preset is part of it, because it is written in a hook, which is not hashed."""
        preset = plain(dict(self.preset))
        members = sorted({(x.version, x.tuned_key) for x in self.members.values()})
        return (
            digest(self.code_hash, preset, *members, length=20)
            if preset or members
            else self.code_hash
        )

    @property
    def with_members(self) -> list["MethodChoice"]:
        """Itself, its members, and theirs."""
        return [self, *(x for member in self.members.values() for x in member.with_members)]

    @cached_property
    def home(self) -> Path:
        return home_of(self.owner)

    @cached_property
    def declared_files(self) -> tuple[Path, ...]:
        return tuple(declared_files(self.owner).values())

    @property
    def summary(self) -> str:
        return summary_of(self.owner)

    @property
    def citation(self) -> str:
        """Its paper, or else the package whose own work it is."""
        cites = next(base for base in self.declared.__mro__ if "citation" in vars(base))
        packages = {owner.__module__.partition(".")[0] for owner in (cites, self.owner)}
        if self.declared.citation and len(packages) > 1:
            return f"Based on: {self.declared.citation}"
        own = f"{self.distribution}'s own{' baseline' * self.declared.baseline}"
        return self.declared.citation or own * bool(self.distribution)

    @property
    def declared(self) -> type[Method]:
        """The class's declarations; an estimator from another library has the defaults."""
        return self.owner if issubclass(self.owner, Method) else Method

    @property
    def origin(self) -> object:
        """What tells two choices with one label apart."""
        return self.owner

    @property
    def datasets_named(self) -> set[str]:
        return {option.dataset for option in self.options if option.dataset}

    def takes(self, parameter: str) -> bool:
        return parameter in defaults(self.owner)

    def settings(self, dataset_names: tuple[str, ...] = ()) -> list[dict[str, Any]]:
        """The user's parameters on a dataset: one dictionary, or one per setting of a sweep."""
        if self.trials:
            return [dict(trial) for trial in self.trials]
        general = {o.name: o.values for o in self.options if o.dataset is None}
        values = general | {o.name: o.values for o in self.options if o.dataset in dataset_names}
        return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]

    def own(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the parameters that are the constructor's, and not the preparation's."""
        return {k: v for k, v in params.items() if k not in PREPARING or self.takes(k)}

    def preparation(self, params: Mapping[str, Any]) -> Preparation:
        """What the harness does to the views under these parameters."""
        try:
            return Preparation(**{k: params[k] for k in params.keys() - self.own(params).keys()})
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def narrowed(
        self, params: Mapping[str, Any], kinds: Collection[Kind], *, filled: bool
    ) -> dict[str, Any]:
        """Without what such data has no use for, so that settings that do the same share runs."""
        preparation = self.preparation(params).narrowed(kinds)
        unused = () if filled and not takes_input(self.owner, "present") else ("fill",)
        return self.own(params) | {k: v for k, v in preparation.params.items() if k not in unused}

    def check(self, params: Mapping[str, Any]) -> None:
        """Refuse a name that the method does not have, or a value out of its declared range."""
        known = defaults(self.owner)
        params = {name: resolve(value, _SOME_K) for name, value in params.items()}
        # The preparation's parameters have no parts, so `pca__x` is unknown as a whole.
        outer = {name: outermost(name, known) for name in params}
        names = (name if x in PREPARING and x not in known else x for name, x in outer.items())
        check_names(self.name, names, dict.fromkeys([*known, *PREPARING]))
        self.preparation(params)
        check_params(self.owner, params)
        self.arguments({**self.placeholders(), **params})

    def arguments(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """What the constructor is called with, once names such as ``cfg__lr`` are resolved."""
        return arguments(self.name, self.owner, {**self.preset, **self.own(params)})

    def published_parts(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """The values that the nested names among ``published_params`` have under ``params``."""
        names = (name for name in self.declared.published_params if not self.takes(name))
        given = {**self.placeholders(), **self.preset, **self.own(params)}
        return {name: plain(part_in_use(self.name, self.owner, given, name)) for name in names}

    def members_under(self, params: Mapping[str, Any]) -> tuple["MethodChoice", ...]:
        """Those that these parameters list."""
        if not (name := self.declared.members_in):
            return ()
        entries = entries_of(name, {**defaults(self.owner), **self.preset, **params}[name])
        return tuple(self.members[x] if isinstance(x, str) else x for x in entries)

    def build(self, params: Mapping[str, Any]) -> Any:
        """The estimator, in a wrapper if the parameters ask for a preparation of its input."""
        given = {**self.preset, **self.own(params)}
        if self.declared.members_in:
            given[self.declared.members_in] = self.members_under(params)
        bare = construct(self.name, self.owner, given)
        return Prepared(bare, **asked) if (asked := self.preparation(params).params) else bare

    def placeholders(self) -> dict[str, Any]:
        return {k: v for k, v in _SUPPLIED.items() if defaults(self.owner).get(k) is REQUIRED}
