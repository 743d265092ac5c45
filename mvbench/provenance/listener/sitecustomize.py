"""Hears which files a Python process uses. Any Python that a fit starts runs this first.

That may be another Python than mvbench's, so only the standard library is imported.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

#: Names the file through which a fit's processes report to their worker.
JOURNAL = "MVBENCH_JOURNAL"

_READING = ("sqlite3.connect", "ctypes.dlopen")
_SCANS = ("os.listdir", "os.scandir")
_LISTING = (*_SCANS, "os.walk", "glob.glob/2", "pathlib.Path.glob", "pathlib.Path.rglob")
_STARTING = ("subprocess.Popen", "os.system")
_EVENTS = {"exec", "open", "os.rename", *_READING, *_LISTING, *_STARTING}
_STANDARD_LIBRARY = str(Path(os.__file__).parent)


def listen(note: Callable[[list[Any]], None]) -> None:
    """A note is ``read`` or ``wrote``, a file and its age; or ``started`` or ``listed``, in which
    folder, and the command or the pattern.
    """

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            with suppress(AttributeError, OSError, TypeError, ValueError):
                # Tracebacks and warnings quote source files, which is no use of them.
                if sys._getframe(1).f_globals.get("__name__") != "tokenize":
                    for found in _notes(event, arguments):
                        note(found)

    sys.addaudithook(hook)


def _notes(event: str, arguments: tuple[Any, ...]) -> list[list[Any]]:
    if event in _LISTING:
        return [_listed(event, arguments)] if _is_asked_by_user(event, sys._getframe(2)) else []
    if event in _STARTING:
        command, folder = (arguments[0], None) if event == "os.system" else arguments[1:3]
        words = command if isinstance(command, list) else [command]
        place = Path(os.fsdecode(folder or ".")).absolute()
        return [["started", str(place), [os.fsdecode(word) for word in words]]]
    name = arguments[event == "os.rename"]
    name = os.fsdecode(getattr(name, "co_filename", name))
    if _is_library(name) or name[-4:] == ".pyc":
        return []
    file = Path(name).absolute()  # Now, since the method may change the working folder.
    flags = arguments[2] if event == "open" else 0
    if event == "os.rename" or flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND):
        return [["wrote", str(file), 0]]
    return [["read", str(file), file.stat().st_mtime_ns]]


def _listed(event: str, arguments: tuple[Any, ...]) -> list[Any]:
    if event == "glob.glob/2":
        folder, pattern = arguments[2], os.fsdecode(arguments[0])
    elif event.startswith("pathlib"):
        folder, pattern = arguments[0], "**/" * event.endswith("rglob") + os.fspath(arguments[1])
    else:
        folder, pattern = arguments[0], "*" if event in _SCANS else "**"
    return ["listed", str(Path(os.fsdecode(folder or ".")).absolute()), pattern]


def _is_asked_by_user(event: str, frame: Any) -> bool:
    """Imports and libraries list folders too, and so does a glob, whose pattern says more."""
    while frame.f_globals.get("__name__", "").partition(".")[0] in ("pathlib", "glob", "os"):
        if event in _SCANS and frame.f_code.co_name != "iterdir":
            return False
        frame = frame.f_back
    file, package = frame.f_code.co_filename, frame.f_globals.get("__name__", "").partition(".")[0]
    return not (_is_library(file) or file.startswith("<frozen") or package == "mvbench")


def _is_library(name: str) -> bool:
    return name.startswith(_STANDARD_LIBRARY) or "-packages" + os.sep in name


def report(found: list[Any]) -> None:
    journal = Path(os.environ[JOURNAL])
    if found[1] != str(journal):
        journal.parent.mkdir(mode=0o700, exist_ok=True)
        with journal.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(found) + "\n")


if __name__ == "sitecustomize":
    # The system's own file of this name must still run.
    sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    this = sys.modules.pop(__name__)
    with suppress(ModuleNotFoundError):
        import_module(__name__)
    sys.modules.setdefault(__name__, this)
    if JOURNAL in os.environ:
        listen(report)
