"""``NAME@tuned``: a method at the setting that tuning chose."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mvbench.errors import InputError
from mvbench.interfaces.spaces import parse_per_cluster
from mvbench.provenance.fingerprint import plain
from mvbench.settings import Settings
from mvbench.store.tuned import PUBLISHED, TunedSetting, read_tuned

SUFFIX = "@tuned"
#: Where ``tune`` works by default, and where ``--profile full`` will look.
TUNING_FOLDER = Settings(profile="full").folder
#: The collection that nobody should tune on. Who does is marked on all of it.
HELD_OUT = "test-2"
#: The collections that have ranked a release, the newest first.
HEADLINES = (HELD_OUT, "test")
#: Seconds per fit of their published runs, for every method alike.
TEST_LIMIT = 600

#: What ``plain`` leaves of an object, and of an absolute path.
_OBJECT, _HASHED_FOLDERS = re.compile(r"<.+ [0-9a-f]+>"), re.compile(r"[0-9a-f]{6}/")

log = logging.getLogger("mvbench")


def find_tuned(name: str, version: str, out: Path | None) -> TunedSetting:
    """The folder's setting if it has one, and else the published one.

    Without a folder, it is the one in which ``tune`` works by default.
    """
    published, folder = read_tuned(PUBLISHED).get(name), out or TUNING_FOLDER
    if own := read_tuned(folder).get(name):
        if own.version != version and own != published:
            log.warning(f"{name} has changed since it was tuned. `mvbench tune` renews that.")
        if not out:
            log.info(f"{name}{SUFFIX} has the setting that was tuned in {folder}.")
        return own
    if published:
        if out:
            log.info(f"{name}{SUFFIX} has the published setting, since {out} holds none.")
        return published
    raise InputError(
        f"{folder} has no tuned setting of {name}. Give the --out in which it was tuned, or tune "
        f"it here. Run: mvbench tune -m {name} --out {folder}"
    )


def tuned_keys(rows: Iterable[str], out: Path) -> dict[str, str]:
    """For each row that is a ``NAME@tuned``, the key of the setting that it stands for now."""
    names = {row: name for row in rows if (name := row.partition("[")[0]).endswith(SUFFIX)}
    settings = read_tuned(PUBLISHED) | read_tuned(out) if names else {}
    keys = {name + SUFFIX: setting.key for name, setting in settings.items()}
    return {row: keys[name] for row, name in names.items() if name in keys}


def tuned_params(
    name: str,
    owner: type,
    setting: TunedSetting,
    at_hand: Mapping[str, Sequence[Any]] | None = None,
    overridden: Collection[str] = (),
) -> dict[str, Any]:
    """JSON has no tuples or objects, so a value is looked for in the space that it came from.

    One that the user had fixed is in no space, but may be among the values ``at_hand``.
    """
    declared = getattr(owner, "search_space", None) or {}
    spaces = [declared] if isinstance(declared, Mapping) else declared

    def restored(parameter: str, stored: Any) -> Any:
        listed = (space.get(parameter, ()) for space in (*spaces, at_hand or {}))
        for value in (x for values in listed if not hasattr(values, "rvs") for x in values):
            if _text(plain(value)) == _text(stored):
                return value.item() if isinstance(value, np.generic) else value
        return _literal(name, parameter, stored)

    return {k: restored(k, stored) for k, stored in setting.params.items() if k not in overridden}


def seen_in_tuning(setting: TunedSetting, collections: Mapping[str, Sequence[str]]) -> set[str]:
    """The datasets, by their plain names and their content, on which the row is marked."""
    seen = {label.partition("[")[0] for label in setting.datasets} | set(setting.contents)
    held_out = set(collections.get(HELD_OUT, ()))
    return seen | held_out if seen & held_out else seen


def _text(value: Any) -> str:
    """Unlike ``==``, it tells 1 from 1.0 and from True."""
    return json.dumps(value, sort_keys=True)


def _literal(name: str, parameter: str, stored: Any) -> Any:
    if isinstance(stored, list):
        return tuple(_literal(name, parameter, item) for item in stored)
    if isinstance(stored, dict):
        return {key: _literal(name, parameter, item) for key, item in stored.items()}
    if not isinstance(stored, str):
        return stored
    title, again = f"{name}: the tuned {parameter}", f"'{name}{SUFFIX}[{parameter}=...]'"
    if _OBJECT.fullmatch(stored):
        raise InputError(
            f"{title} is an object that its space no longer holds, or never did. Tune it again, "
            "or in Python list the estimator that was tuned among the methods."
        )
    if _HASHED_FOLDERS.match(stored) and not Path(stored).exists():
        raise InputError(f"{title} is an absolute path, which is not stored. Write {again}.")
    return parse_per_cluster(stored) or stored
