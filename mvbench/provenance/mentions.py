"""The files that a method's code names. Nobody hears compiled code open one, or a test for one."""

import inspect
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from mvbench.interfaces.frames import TakesFrames
from mvbench.provenance.sources import HARNESS, is_library, own_bases, source_file

_FILE_NAME = re.compile(r"[^*{}%]{0,200}\w\.[A-Za-z]\w*")
_TESTS = {"exists", "is_file", "isfile", "FileNotFoundError"}


def mentioned_files(owner: type, home: Path) -> set[Path]:
    """From ``home``, the working folder, or a folder that is named too.

    Those that do not exist are among them only if the code asks whether some file does.
    """
    texts, asks = _texts_of(owner)
    starts = {home, Path.cwd()}
    # Unlike Path's, these tests take a text that is longer than any name of a file.
    folders = starts | {x for x in _joined(starts, texts) if os.path.isdir(x)}  # noqa: PTH112
    files = _joined(folders, set(filter(_FILE_NAME.fullmatch, texts)))
    return {file.resolve() for file in files if asks or os.path.isfile(file)}  # noqa: PTH113


def _joined(folders: set[Path], names: set[str]) -> set[Path]:
    return {folder / name for folder in folders for name in names}


@cache
def _texts_of(owner: type) -> tuple[set[str], bool]:
    """The texts and paths that the class reaches in the user's code, and whether it tests one."""
    texts, names, seen = set[str](), set[str](), set[int]()
    waiting: list[Any] = own_bases(owner)
    while waiting:
        value = waiting.pop()
        if isinstance(value, staticmethod | classmethod | TakesFrames):
            value = value.__func__
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, str | Path):
            texts.add(str(value))
        elif isinstance(value, list | tuple | dict):
            waiting += value.values() if isinstance(value, dict) else value
        elif inspect.isclass(value) and _is_users(value):
            waiting += (member for name, member in vars(value).items() if name != "__module__")
        elif inspect.isfunction(value) and _is_users(value):
            for code in _within(value.__code__):
                names.update(code.co_names)
                waiting += (*code.co_consts, *_globals_used(code, value.__globals__))
    return {text for text in texts if text.isprintable()}, not names.isdisjoint(_TESTS)


def _is_users(code: Any) -> bool:
    file = source_file(code)
    return not (file and (is_library(file) or file.is_relative_to(HARNESS)))


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _within(inner) if isinstance(inner, CodeType) else ()


def _globals_used(code: CodeType, scope: dict[str, Any]) -> list[Any]:
    """Also those of a module, as in ``config.WEIGHTS``."""
    used = [name for name in code.co_names if not name.startswith("__")]
    modules = [vars(scope[name]) for name in used if inspect.ismodule(scope.get(name))]
    return [space[name] for space in (scope, *modules) for name in used if name in space]
