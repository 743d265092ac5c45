"""Hashes that decide whether a stored run still stands for a method and its data."""

import dis
import hashlib
import inspect
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

import cloudpickle
import joblib
import numpy as np
from scipy import sparse

from mvbench.data import MultiViewData, View
from mvbench.interfaces.spaces import PerCluster
from mvbench.provenance.meaning import file_meaning
from mvbench.provenance.other_files import content_at, declared_files, home_of, note_place, paths_in
from mvbench.provenance.sources import code_of, import_closure, is_library, own_bases, source_file

_FOLDERS = re.compile(r"""(?<![\w.:/\\])(?:[A-Za-z]:|~)?(?:[/\\]+[^/\\|,='"\])]+)+[/\\]+""")


def digest(*parts: Any, length: int = 16) -> str:
    """A short hash of plain values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


def data_fingerprints(data: MultiViewData) -> list[str]:
    """One for each view with the classes, however that is stored and ordered."""
    sizes = sorted(np.unique(data.labels, return_counts=True)[1].tolist())
    return sorted(digest(_unordered(view), sizes, length=12) for view in data.views)


def _unordered(view: View) -> tuple[str, list[list[int]]]:
    values = view.data if sparse.issparse(view) else view
    counts = [np.sort(np.ravel((view != 0).sum(axis=axis))).tolist() for axis in (0, 1)]
    with np.errstate(over="ignore"):
        content = np.sort(values[values != 0].astype(np.float32)).tobytes()
    return hashlib.sha256(content).hexdigest(), sorted(counts)


def without_folders(text: str) -> str:
    """Records are shared, so the folders of an absolute path become their hash."""
    return _FOLDERS.sub(lambda folders: f"{digest(folders[0])[:6]}/", text)


def plain(value: Any) -> Any:
    """A parameter's value as JSON can hold it; any other object becomes its type and hash."""
    return _plain(value, set())


def _plain(value: Any, seen: set[int]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | os.PathLike):
        return without_folders(os.fspath(value))
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, PerCluster):
        return repr(value)
    if isinstance(value, list | tuple):
        return [_plain(item, seen) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item, seen) for key, item in value.items()}
    is_code = inspect.isroutine(value) or inspect.isclass(value)
    # A pickle names the code behind a value, and an edit to that code must count.
    file = source_file(value if is_code else type(value))
    own = import_closure(file) if file and not is_library(file) else ()
    pickled = io.BytesIO()
    (collector := _Collector(pickled)).dump(value)
    if collector.nameless:
        # Their own pickles would hold only a name, or line numbers, which a comment moves.
        code = [list(_captured(part, seen)) for part in collector.nameless]
        state = digest(hashlib.sha256(pickled.getvalue()).hexdigest(), code)
    else:
        state = joblib.hash(cloudpickle.dumps(value) if is_code else value)
    return f"<{type(value).__name__} {digest(state, sorted(map(file_meaning, own)))[:12]}>"


class _Collector(cloudpickle.Pickler):
    """Leaves out the classes and functions that cannot be imported by name, and lists them."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.nameless: list[Any] = []

    def persistent_id(self, value: Any) -> str | None:
        if callable(value) and not inspect.isfunction(value):
            value = getattr(value, "__dict__", {}).get("__wrapped__", value)
        if not _is_nameless(value):
            return None
        self.nameless.append(value)
        return "code"


def named_files(params: Mapping[str, Any], owner: type) -> dict[str, str]:
    """Each file whose path is among the parameters of ``owner``, and the hash of its content."""
    home = home_of(owner)
    files = {}
    for path in paths_in(params):
        if content := content_at(path, home):
            files[name := without_folders(path)] = content
            note_place(name, path, home)
    return files


def code_hash(owner: type) -> str:
    """A hash of the meaning of the source that a class relies on.

    That is the modules of the class and its bases, their packages, what they import from their own
    package, the user's folders or the shared numerics, and the files in ``depends_on``. Libraries
    count only as recorded versions. Hooks, and unrelated methods in the class's file, do not count.
    """
    home = source_file(owner)
    code = [
        ["" if file == home else file.name, [x.meaning for x in body if x.meaning]]
        for file, body in code_of(owner).items()
    ]
    declared = {name: file_meaning(file) for name, file in declared_files(owner).items()}
    captured = [list(_captured(base, set())) for base in own_bases(owner) if _is_nameless(base)]
    return digest(owner.__qualname__, sorted(code), declared, captured, length=20)


def _is_nameless(code: Any) -> bool:
    """Whether it cannot be imported by name: it is from a factory, a script or a notebook."""
    if not (inspect.isclass(code) or inspect.isfunction(code)):
        return False
    made = "<" in code.__qualname__ or code.__module__ == "__main__"
    return made or not hasattr(sys.modules.get(code.__module__), "__file__")


def _instructions(code: Any) -> list[Any]:
    """What a function does, where no source tells. It differs between versions of Python."""
    code = getattr(code, "__code__", code)
    if not isinstance(code, CodeType):
        return []
    return [code.co_varnames[: code.co_argcount]] + [
        [step.opname, _instructions(step.argval) or _operand(step.argval)]
        for step in dis.get_instructions(code)
    ]


def _operand(value: Any) -> str:
    return ascii(sorted(map(ascii, value)) if isinstance(value, frozenset) else value)


def _captured(value: Any, seen: set[int]) -> Iterator[Any]:
    """What the source does not tell of a class from a factory or a script.

    That is its attributes, the variables that its functions close over, and a script's globals.
    """
    value = getattr(value, "__func__", None) or getattr(value, "fget", value)
    if id(value) in seen:
        return
    if inspect.ismodule(value):
        yield value.__name__
        return
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        try:
            yield _plain(value, seen)
        except Exception:  # A lock or an open file says nothing about a result.
            yield type(value).__name__
        return
    seen.add(id(value))
    yield value.__qualname__
    if not _is_nameless(value):
        # Code without a file has no import statements to show where a name is from.
        if (file := source_file(value)) and is_library(file):
            yield value.__module__
        return
    parts: list[Any]
    if inspect.isclass(value):
        members = {k: v for k, v in vars(value).items() if _is_written(k, v)}
        parts = [*value.__bases__, *members, *members.values()]
    else:
        unwritten = source_file(value) is None
        yield from _instructions(value) * (unwritten or value.__name__ == "<lambda>")
        in_script = unwritten or value.__module__ == "__main__"
        names = _global_names(value.__code__) if in_script else ()
        parts = [value.__defaults__, value.__kwdefaults__]
        parts += inspect.getclosurevars(value).nonlocals.values()
        parts += [value.__globals__.get(name) for name in names]
    for part in parts:
        yield from _captured(part, seen)


def _is_written(name: str, member: Any) -> bool:
    """Whether the class's author wrote it. Python and scikit-learn add members of their own."""
    if inspect.isfunction(member):
        return not name.startswith("__annotate")
    return not name.startswith(("__", "_abc_")) and not name.endswith("_request")


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)
