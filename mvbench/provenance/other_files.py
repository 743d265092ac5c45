"""Files that decide a method's labels, and that no import statement shows."""

import getpass
import glob
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mvbench.errors import InputError
from mvbench.interfaces.commands import scripts
from mvbench.interfaces.program import Program
from mvbench.provenance.meaning import file_meaning
from mvbench.provenance.sources import source_file

_USER = "<user>"
#: Before a pattern among the files that a run loaded.
_GLOB = "glob:"


def declared_files(owner: type) -> dict[str, Path]:
    """What ``depends_on`` matches, and a program's scripts, by their paths from the class."""
    matched = {name: file for _, files in _matches(owner) for name, file in files.items()}
    return matched | (scripts(owner) if issubclass(owner, Program) else {})


def check_declared_files(owner: type) -> None:
    """A misspelt pattern would silently watch nothing."""
    for pattern, files in _matches(owner):
        if not files:
            raise InputError(
                f"{owner.__name__}: depends_on has {pattern!r}, which matches no file. Patterns "
                "start from the folder of the method's own file."
            )


def _matches(owner: type) -> Iterator[tuple[str, dict[str, Path]]]:
    for base in owner.__mro__:
        declared = vars(base).get("depends_on") or ()
        patterns = [declared] if isinstance(declared, str | os.PathLike) else declared
        for pattern in map(str, patterns):
            folder = home_of(base)
            # Path.glob takes no absolute pattern.
            found = [folder / x for x in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
            inside = [file for path in found for file in (path, *path.rglob("*"))]
            files = [file for file in inside if file.is_file() and "__pycache__" not in file.parts]
            yield pattern, {Path(os.path.relpath(x, folder)).as_posix(): x.resolve() for x in files}


def home_of(owner: type) -> Path:
    """The folder that a method's relative paths start from."""
    file = source_file(owner)
    return file.parent if file else Path.cwd()


def paths_in(value: Any) -> Iterator[str]:
    """Whatever in a parameter's value could be a path."""
    if isinstance(value, str | os.PathLike):
        yield os.fspath(value)
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from paths_in(item)
    elif not callable(value) and hasattr(value, "__dict__"):
        yield from (os.fspath(x) for x in vars(value).values() if isinstance(x, str | os.PathLike))


def files_among(value: Any, home: Path) -> set[Path]:
    return {file.resolve() for path in paths_in(value) for file in _files_at(path, home, Path())}


def _files_at(path: str, home: Path, here: Path) -> list[Path]:
    with suppress(OSError, RuntimeError, ValueError):
        places = [folder / Path(path).expanduser() for folder in (here, home)]
        return [file for file in places if file.is_file()]
    return []


def content_at(path: str, home: Path, here: Path = Path()) -> str:
    """A hash of the file that a path may mean, from here or from ``home``; empty if none."""
    with suppress(OSError):
        return "".join(sorted(set(map(file_meaning, _files_at(path, home, here)))))
    return ""


def note_place(name: str, path: str, home: Path) -> None:
    """A record hides where a file lies, so the user's cache remembers that for later reports."""
    with suppress(OSError):
        (memo := _memo(name, home)).parent.mkdir(parents=True, exist_ok=True)
        memo.write_bytes(os.fsencode(Path.cwd()) + b"\0" + os.fsencode(path))


def content_now(name: str, home: Path) -> str:
    """A hash of the file that a record names; empty if this machine does not know where it is."""
    with suppress(OSError, ValueError):
        folder, path = os.fsdecode(_memo(name, home).read_bytes()).split("\0")
        return content_at(path, home, Path(folder))
    return content_at(name, home)


def _memo(name: str, home: Path) -> Path:
    from mvbench.downloads import cache_folder  # Workers are spared its imports.

    return cache_folder() / "places" / hashlib.sha256(os.fsencode(f"{home} {name}")).hexdigest()


def matches(pattern: str, home: Path) -> list[str]:
    found = glob.glob(pattern, root_dir=home, recursive=True)  # noqa: PTH207 (it may be absolute)
    return sorted(Path(name).as_posix() for name in found if "__pycache__" not in name)


def describe_loaded(
    files: Mapping[Path, bool], patterns: Iterable[Path], home: Path
) -> dict[str, str]:
    """Each file's path from ``home``, without the user's name, and the hash of its meaning.

    One that is not as it was when it ran gets no hash, so that its runs are not reused. A pattern
    has the hash of the names that it matches.
    """

    def name(path: Path) -> str:
        return "/".join(
            _USER if x == _user() else x for x in Path(os.path.relpath(path, home)).parts
        )

    read = {name(x): file_meaning(x) if same else "" for x, same in sorted(files.items())}
    return read | {key: _state(key, home) for key in sorted(_GLOB + name(x) for x in patterns)}


def are_unchanged(loaded: Mapping[str, str], home: Path) -> bool:
    return all(state and _state(name, home) == state for name, state in loaded.items())


def _state(name: str, home: Path) -> str:
    path = name.replace(_USER, _user())
    if name.startswith(_GLOB):
        names = "\0".join(matches(path.removeprefix(_GLOB), home))
        return hashlib.sha256(os.fsencode(names)).hexdigest()[:16]
    return file_meaning(home / path) if (home / path).is_file() else ""


def _user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return _USER
