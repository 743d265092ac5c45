"""What qualifies a run's score, and is known before the run is made."""

from collections.abc import Mapping
from typing import Any

from mvbench.planning.requests import Request, Target
from mvbench.provenance.fingerprint import plain
from mvbench.selection.constructors import defaults
from mvbench.selection.methods import MethodChoice
from mvbench.settings import PROFILES
from mvbench.store.records import Mark

#: Layers or epochs that come to less than this share of the paper's are a miniature of it.
MINIATURE = 0.5


def marks_of_run(request: Request, values: Mapping[str, Any]) -> tuple[Mark, ...]:
    """``values`` are the parameters as a record holds them."""
    method, target = request.method, request.target
    declared, profile = method.declared, PROFILES[request.cell.profile]

    def in_force(settings: Mapping[str, Any]) -> list[bool]:
        return [values.get(name) == plain(value) for name, value in settings.items()]

    applies: dict[Mark, bool] = {
        "shortened": (profile.shortened and any(in_force(declared.quick_params)))
        or not all(in_force(declared.published_params))
        or is_miniature(method, values),
        "developed": not set(target.names).isdisjoint(declared.developed_on),
        "tuned": any(in_force(settings_for_dataset(method, target)))
        or not method.datasets_named.isdisjoint(target.names),
        "tuned here": _was_tuned_on(method, target),
    }
    return tuple(mark for mark, holds in applies.items() if holds)


def is_miniature(method: MethodChoice, values: Mapping[str, Any]) -> bool:
    """By the layers that ``quick_params`` names, and its epochs together, against the defaults."""
    papers, quick = defaults(method.owner), method.declared.quick_params
    sizes = [[name] for name, value in quick.items() if isinstance(value, list | tuple)]
    sizes.append([name for name in quick if name.endswith("epochs")])
    return any(
        _size([*map(values.get, names)]) < MINIATURE * _size([*map(papers.get, names)])
        for names in sizes
    )


def _was_tuned_on(method: MethodChoice, target: Target) -> bool:
    if not (seen := method.tuned_on):
        return False
    by_name = any(name.partition("[")[0] in seen for name in target.names)
    return by_name or not seen.isdisjoint(target.fingerprints())


def _size(value: Any) -> float:
    """NaN, with which no comparison holds, for what is no count."""
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return value if isinstance(value, int) else float("nan")


def settings_for_dataset(method: MethodChoice, target: Target) -> Mapping[str, Any]:
    """Those that the method's paper states for it, where they may be used."""
    if target.n_clusters is None:
        return {}  # They were chosen by someone who knew it.
    if method.trials or method.tuned_on is not None:
        return {}  # Tuning looks for one setting for all data.
    by_dataset = method.declared.dataset_params
    return next((by_dataset[name] for name in target.names if name in by_dataset), {})
