"""Which source files a piece of code relies on, found by reading its imports."""

import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from mvbench.interfaces.method import Method
from mvbench.provenance.meaning import Import, Statement, statements

HARNESS = Path(__file__).resolve().parents[1]
#: The harness's packages that compute for methods, and so count as their code.
_SHARED = ("engine", "numerics")
_LIBRARY_ROOTS = {
    Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")
}
#: Names that were found to be libraries, each with the import path that it was looked for on.
_libraries: set[tuple[str, ...]] = set()


def source_file(owner: Any) -> Path | None:
    """The file that defines a class or function."""
    file = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__file__", None)
    return _source_at(file) if file and file.endswith(".py") else None


def _source_at(name: str) -> Path | None:
    return _resolved(name) if os.path.isfile(name) else None  # noqa: PTH113


@cache
def _resolved(name: str) -> Path:
    return Path(name).resolve()


def is_library(file: Path) -> bool:
    """Whether an installer put it there. A package installed for editing is no library."""
    return _among_libraries(file.parent) or any(
        file.relative_to(folder).parts[0] in _installed_in(folder) for folder in file.parents
    )


def own_bases(owner: type) -> list[type]:
    """The class and its bases, but for mixins whose upgrades are no change to a method."""

    def is_plumbing(base: type) -> bool:
        top = base.__module__.partition(".")[0]
        return top != "__main__" and (
            top in sys.stdlib_module_names or base.__module__ == "sklearn.base"
        )

    return [base for base in owner.__mro__ if base not in Method.__mro__ and not is_plumbing(base)]


def code_of(owner: type) -> dict[Path, list[Statement]]:
    """The statements that a class relies on, by file."""
    home, files = source_file(owner), set()
    by_root: dict[Path, list[Path]] = defaultdict(list)
    for base in own_bases(owner):
        if file := source_file(base):
            packages = file.parents[: base.__module__.count(".") + (file.name == "__init__.py")]
            starts = [folder / "__init__.py" for folder in packages if folder != HARNESS]
            by_root[_root(file)] += [file, *filter(Path.is_file, starts)]
    for starts in by_root.values():
        files |= _closure(starts, owner, hooks=False)
    return {file: _relevant(file, owner if file == home else None) for file in files}


def import_closure(start: Path, *, hooks: bool = False) -> set[Path]:
    """The file, and all it imports from its package, the user's folders or the shared numerics.

    Imports inside hook functions only register things, and are followed on request.
    """
    return _closure([start], None, hooks=hooks)


def _closure(starts: list[Path], owner: type | None, *, hooks: bool) -> set[Path]:
    home, root = owner and source_file(owner), _root(starts[0])
    found, waiting = set(), list(starts)
    locate = cache(_locate)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            body = statements(file) if hooks else _relevant(file, owner if file == home else None)
            for wanted in {wanted for x in body if hooks or x.meaning for wanted in x.imports}:
                waiting += locate(wanted, file.parent, root)
    return found


def _locate(wanted: Import, importer: Path, root: Path) -> list[Path]:
    """The files that an import runs, unless they are another library's or the harness's."""
    parts = wanted.name.split(".")
    if wanted.level:
        package = importer.joinpath(*[".."] * (wanted.level - 1)).resolve()
        return list(_along(package, parts))
    top, *rest = parts
    if top == "mvbench":
        return list(_along(HARNESS / rest[0], rest[1:])) if rest and rest[0] in _SHARED else []
    # Two plugins may each have a model.py, so the folder of this one goes first.
    if files := list(_along(root / top, rest)):
        return files if importer.is_relative_to(root / top) or not is_library(files[0]) else []
    if (searched := (top, *sys.path)) in _libraries and top not in importer.parts:
        return []
    for place in (*_places(top), importer / top):
        if files := list(_along(place, rest)):
            if importer.is_relative_to(place) or not is_library(files[0]):
                return files
            _libraries.add(searched)
            break
    return []


def _along(place: Path, parts: list[str]) -> Iterator[Path]:
    """Importing ``a.b.c`` runs ``a`` and ``a.b`` too. Paths as text are several times faster."""
    for depth in range(len(parts) + 1):
        stem = os.sep.join([str(place), *parts[:depth]])  # noqa: PTH118
        if file := _source_at(f"{stem}{os.sep}__init__.py") or _source_at(f"{stem}.py"):
            yield file


def _places(top: str) -> list[Path]:
    """Where Python would import a name from. What is imported already may be another plugin's."""
    for finder in sys.meta_path:
        if hasattr(finder, "find_spec") and (spec := finder.find_spec(top, None)):
            if spec.submodule_search_locations is not None:
                return [Path(folder).resolve() for folder in spec.submodule_search_locations]
            return [Path(spec.origin or top).resolve().with_suffix("")] * spec.has_location
    return []


def _root(file: Path) -> Path:
    """The folder from which the file's top-level package is imported."""
    folder = file.parent
    while (folder / "__init__.py").exists():
        folder = folder.parent
    return folder


@cache
def _among_libraries(folder: Path) -> bool:
    named = not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
    return named or any(map(folder.is_relative_to, _LIBRARY_ROOTS))


@cache
def _installed_in(folder: Path) -> set[str]:
    """What ``pip install --target`` put there."""
    installed = map(metadata.Distribution.at, folder.glob("*.dist-info"))
    return {file.parts[0] for distribution in installed for file in distribution.files or ()}


def _relevant(file: Path, owner: type | None) -> list[Statement]:
    """Without hooks, and without the methods beside ``owner`` that nothing else mentions."""
    body = [statement for statement in statements(file) if not statement.is_hook]
    if owner is None or "<locals>" in owner.__qualname__:
        return body
    module = sys.modules[owner.__module__]
    others = {
        statement.defines: statement
        for statement in body
        if isinstance(other := getattr(module, statement.defines, None), type)
        and issubclass(other, Method)
        and other not in owner.__mro__
    }
    kept = [statement for statement in body if statement.defines not in others]
    while kept:
        kept += [others.pop(name) for name in kept.pop().names & others.keys()]
    return [statement for statement in body if statement.defines not in others]
