"""From what a user named or passed to a chosen method."""

import inspect
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from mvbench.errors import InputError, one_line, unknown_name
from mvbench.interfaces.prepared import Prepared
from mvbench.interfaces.spaces import needs_k, parse_per_cluster
from mvbench.provenance.fingerprint import plain, without_folders
from mvbench.selection.constructors import (
    REQUIRED,
    defaults,
    stored_params,
)
from mvbench.selection.members import entries_of, lists_of_members
from mvbench.selection.methods import RESERVED, MethodChoice, Option
from mvbench.selection.registry import Registry
from mvbench.selection.syntax import (
    Spec,
    check_sweep_size,
    listed,
    parse_spec,
    parse_value,
    sweep_values,
)
from mvbench.selection.tuned import SUFFIX, find_tuned, seen_in_tuning, tuned_params
from mvbench.store.tuned import read_tuned


def choose_method(
    wanted: Any,
    registry: Registry,
    out: Path | None = None,
    beside: Sequence[Any] = (),
    *,
    imports: bool = True,
) -> MethodChoice:
    """Resolve ``name[params]``, ``package.module:Class[params]``, a class, or an instance.

    ``name@tuned`` has the setting that was tuned in the folder ``out``, or else the published one.
    Its name may be that of a class or instance among the methods that were given ``beside`` it.
    A name that is not the user's own, as in a record, must not be given ``imports``.
    """
    return Chooser(registry, out, beside, imports).choose(wanted)


@dataclass(frozen=True)
class Chooser:
    """Where the names of a method and of its members are looked up."""

    registry: Registry
    out: Path | None = None
    beside: Sequence[Any] = ()
    imports: bool = True

    def choose(self, wanted: Any) -> MethodChoice:
        return (
            wanted if isinstance(wanted, MethodChoice) else self.with_members(self._alone(wanted))
        )

    def with_members(self, choice: MethodChoice) -> MethodChoice:
        """With all that its settings list resolved, and only names in its options."""
        if not (name := choice.declared.members_in):
            return choice
        members: dict[str, MethodChoice] = {}

        def names(value: Any) -> tuple[str, ...]:
            entries = entries_of(name, value)
            known = (choice.members.get(x, x) if isinstance(x, str) else x for x in entries)
            chosen = [*map(self.member, known)]
            if len({member.label for member in chosen}) < len(chosen):
                raise InputError(f"{choice.name}: two of its {name} have one name and setting.")
            keys = [
                x if isinstance(x, str) else y.label for x, y in zip(entries, chosen, strict=True)
            ]
            members.update(zip(keys, chosen, strict=True))
            return tuple(keys)

        options = tuple(
            replace(x, values=tuple(map(names, x.values))) if x.name == name else x
            for x in choice.options
        )
        preset = {k: names(value) if k == name else value for k, value in choice.preset.items()}
        if not any(option.name == name and option.dataset is None for option in options):
            for value in lists_of_members(choice.declared, preset):
                names(value)
        return replace(choice, options=options, preset=preset, members=members)

    def member(self, wanted: Any) -> MethodChoice:
        choice = self.choose(wanted)
        if len(choice.settings()) > 1 or choice.datasets_named:
            raise InputError(f"The member {choice.label} must have one value for each parameter.")
        return choice

    def _alone(self, wanted: Any) -> MethodChoice:
        if isinstance(wanted, MethodChoice):
            return wanted
        registry, preset = self.registry, dict[str, Any]()
        file, distribution = None, ""
        if isinstance(wanted, str):
            if wanted.rstrip().endswith(f"]{SUFFIX}"):
                raise InputError(f"In {wanted!r}, the parameters go last: name{SUFFIX}[key=value].")
            spec = parse_spec(wanted)
            registered = spec.name in registry.entries("method")
            if spec.name.endswith(SUFFIX) and not registered:
                return self._tuned(spec)
            if ":" in spec.name and not registered and self.imports:
                owner = _import_class(spec.name)
                file = registry.file_of(owner)
            else:
                entry = registry.entry("method", spec.name)
                owner, file, preset = entry.owner, entry.file, _changed_params(entry.offered)
                distribution = entry.distribution
            options = tuple(_option(spec.name, owner, *pair) for pair in spec.options.items())
        else:
            preparing = wanted.preparation.params if isinstance(wanted, Prepared) else {}
            wanted = wanted.estimator if isinstance(wanted, Prepared) else wanted
            owner = wanted if inspect.isclass(wanted) else type(wanted)
            changed = _changed_params(wanted) | preparing
            options = tuple(Option(name, (value,)) for name, value in changed.items())
            typed = {name: self._text(owner, name, value) for name, value in changed.items()}
            spec = Spec(getattr(wanted, "name", owner.__name__), typed)
            file = registry.file_of(owner)
        if not hasattr(owner, "fit_predict"):
            raise InputError(f"{spec.name} is not a clustering estimator: it has no fit_predict.")
        label = without_folders(spec.label(spec.name))
        choice = MethodChoice(
            spec.name, label, owner, registry.code_hash(owner), options, preset, file, distribution
        )
        _check_options(choice)
        return choice

    def _text(self, owner: type, name: str, value: Any) -> str:
        """A parameter's value in a label."""
        if name != getattr(owner, "members_in", ""):
            return str(plain(value)).replace(", ", ",")
        return f"({','.join(self._alone(x).label for x in entries_of(name, value))})"

    def _tuned(self, spec: Spec) -> MethodChoice:
        registry, out, name = self.registry, self.out, spec.name.removesuffix(SUFFIX)
        # Each is looked up without itself, since its members may be tuned too.
        others = replace(self, beside=[x for x in self.beside if not getattr(x, "members_in", "")])
        objects = (others._alone(x) for x in self.beside if not isinstance(x, str))
        if not (untuned := next((x for x in objects if x.name == name), None)):
            installed = ":" in name or name in registry.entries("method")
            if out and not installed and name in read_tuned(out):
                raise InputError(
                    f"{name} was tuned in {out}, but is not installed. Give its --plugin, or in "
                    "Python list its class among the methods."
                )
            untuned = self._alone(name)
        untuned = others.with_members(untuned)
        typed = tuple(_option(name, untuned.owner, *pair) for pair in spec.options.items())
        setting = find_tuned(name, untuned.version, out)
        at_hand = {option.name: option.values for option in untuned.options}
        overridden = {option.name for option in typed if option.dataset is None}
        params = tuned_params(name, untuned.owner, setting, at_hand, overridden)
        choice = replace(
            untuned,
            label=without_folders(spec.label(spec.name)),
            options=(*(Option(key, (value,)) for key, value in params.items()), *typed),
            tuned_on=frozenset(seen_in_tuning(setting, registry.collections())),
            tuned_key=setting.key,
        )
        _check_options(choice)
        return choice


def _option(method: str, owner: type, key: str, text: str) -> Option:
    name, _, dataset = (part.strip() for part in key.partition("@"))
    if name in RESERVED:
        raise InputError(f"{method}: {name} is set for the whole run. Use {RESERVED[name]}.")
    is_count = isinstance(defaults(owner).get(name, ""), int | list | tuple | None)
    values = map(_count if is_count else parse_value, sweep_values(method, key, text))
    return Option(name, tuple(values), dataset or None)


def _count(text: str) -> Any:
    """As ``parse_value``, but ``2k`` and ``(4k,1k-1)`` are sizes per cluster."""
    items = tuple(parse_per_cluster(item) or parse_value(item) for item in listed(text))
    if not needs_k(items):
        return parse_value(text)
    return parse_per_cluster(text) or items


def _check_options(choice: MethodChoice) -> None:
    options = choice.options
    names = {option.name for option in options}
    lengths = (max(len(o.values) for o in options if o.name == name) for name in names)
    check_sweep_size(choice.name, lengths)
    for option in options:
        # What may be set within a parameter depends on what that parameter is set to.
        others = {o.name: o.values[0] for o in options if o.dataset in (None, option.dataset)}
        beside = {} if choice.takes(option.name) else others
        for value in option.values:
            choice.check(beside | {option.name: value})


def _changed_params(offered: Any) -> dict[str, Any]:
    """The parameters in which an instance differs from its class's defaults."""
    if inspect.isclass(offered):
        return {}
    known, holder = defaults(type(offered)), getattr(offered, "members_in", "")

    def shown(name: str, value: Any) -> Any:
        return [*map(str, entries_of(holder, value))] if name == holder else plain(value)

    return {
        name: value
        for name, value in stored_params(offered, RESERVED).items()
        if known[name] is REQUIRED or shown(name, value) != shown(name, known[name])
    }


def _import_class(path: str) -> type:
    module_name, _, class_name = path.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = import_module(module_name)
    except Exception as error:
        raise InputError(
            f"{module_name} could not be imported: {one_line(error)}. Install it, or give a loose "
            "file with --plugin."
        ) from error
    classes = dict(inspect.getmembers(module, inspect.isclass))
    if class_name not in classes:
        raise unknown_name(f"class in {module_name}:", class_name, classes)
    return classes[class_name]
