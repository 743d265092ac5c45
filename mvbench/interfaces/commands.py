"""A program's command: its placeholders, the files that it names, running it, and its answer."""

import functools
import inspect
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from mvbench.errors import InputError, MvbenchError, unknown_name
from mvbench.interfaces.view_files import SUFFIXES

#: Names a folder that is removed even if the worker is killed.
SCRATCH_VARIABLE = "MVBENCH_WORKER_SCRATCH"
#: What the harness fills in, beside the constructor's parameters.
SUPPLIED = ("views", "labels", "n_clusters", "seed")
#: How much of what a failing program last printed goes into the cause.
LAST_WORDS = 300

# Other braces are text, as in MATLAB's X{1}.
_PLACEHOLDER = re.compile(r"\{\{([A-Za-z_]\w*)\}\}|\{([A-Za-z_]\w*)\}")
#: A placeholder → the parameter through which the harness sets it, and that one's default.
_PARAMETERS = {"n_clusters": ("n_clusters", 8), "seed": ("random_state", None)}
# Two underscores keep it out of the hash of a class from a script.
_FOLDER = "__folder__"


def enrol(owner: Any) -> None:
    """Note where a new class's command runs, and give its constructor what that command needs."""
    if "command" in vars(owner) or (hasattr(owner, "command") and not hasattr(owner, _FOLDER)):
        # A class from a script goes to a worker by value, and has no file there.
        file = getattr(sys.modules.get(owner.__module__), "__file__", None)
        setattr(owner, _FOLDER, str(Path(file).resolve().parent if file else Path.cwd()))
    signature, used = inspect.signature(owner.__init__), _placeholders(owner)
    absent = {
        name: default
        for placeholder, (name, default) in _PARAMETERS.items()
        if placeholder in used and name not in signature.parameters
    }
    if absent:
        owner.__init__ = _also_storing(owner.__init__, absent)


def _also_storing(constructor: Any, defaults: Mapping[str, Any]) -> Any:
    @functools.wraps(constructor)
    def extended(self: object, *arguments: Any, **options: Any) -> None:
        added = {name: options.pop(name, default) for name, default in defaults.items()}
        constructor(self, *arguments, **options)
        vars(self).update(added)

    signature, keyword = inspect.signature(constructor), inspect.Parameter.KEYWORD_ONLY
    more = (inspect.Parameter(name, keyword, default=value) for name, value in defaults.items())
    parameters = sorted([*signature.parameters.values(), *more], key=lambda p: p.kind)
    vars(extended)["__signature__"] = signature.replace(parameters=parameters)
    return extended


def folder_of(owner: type) -> Path:
    return Path(getattr(owner, _FOLDER, Path.cwd()))


def _arguments(owner: type) -> list[str]:
    """Empty unless the class has a command of the right form."""
    command = getattr(owner, "command", None)
    if isinstance(command, list | tuple) and all(isinstance(x, str | os.PathLike) for x in command):
        return list(map(os.fspath, command))
    return []


def _placeholders(owner: type) -> set[str]:
    return {name for x in _arguments(owner) for _, name in _PLACEHOLDER.findall(x) if name}


def check_command(owner: Any) -> None:
    """Refuse declarations with which no run could succeed."""
    title = getattr(owner, "name", owner.__name__)
    if not _arguments(owner):
        raise InputError(
            f"{title}: the class needs a `command` that is a list of texts, such as "
            '["Rscript", "mine.R", "{views}", "{labels}"]. No shell splits it.'
        )
    if not isinstance(owner.format, str) or owner.format not in SUFFIXES:
        raise unknown_name(f"format of {title}:", owner.format, SUFFIXES)
    used, parameters = _placeholders(owner), inspect.signature(owner).parameters
    for name in sorted(used - {*SUPPLIED, *parameters}):
        hint = unknown_name(f"placeholder of {title}:", name, [*SUPPLIED, *parameters])
        raise InputError(f"{hint} Write {{{{{name}}}}} for the text itself.")
    if "labels" not in used:
        raise InputError(f"{title}: its command lacks {{labels}}, the file for its answer.")
    for placeholder, (name, _) in _PARAMETERS.items():
        if placeholder in used and name not in parameters:
            raise InputError(f"{title}: {{{placeholder}}} needs a parameter named {name}. Add it.")


def scripts(owner: type) -> dict[str, Path]:
    """The files that a command names, by a name that does not depend on where they lie."""
    if not (arguments := _arguments(owner)):
        return {}
    (first, *others), folder = arguments, folder_of(owner)
    # An interpreter is a library, even if its environment lies in the plugin's folder.
    own = _is_path(first) and first != sys.executable and (folder / first).is_relative_to(folder)
    texts = [_PLACEHOLDER.sub(" ", argument) for argument in others]
    found = {}
    for file in sorted(files_named([first] * own + texts, folder)):
        inside = file.is_relative_to(folder)
        found[file.relative_to(folder).as_posix() if inside else file.name] = file.resolve()
    return found


def files_named(texts: Sequence[str], folder: Path) -> set[Path]:
    """As a whole text or within code, as in source('mine.R'); MATLAB calls mine.m as mine(...)."""
    words = {word for text in texts for word in re.findall(r"[\w./\\-]+", text)}
    files = (folder / name for name in (*texts, *words, *(f"{word}.m" for word in words)))
    # Unlike Path.is_file, it takes code that is longer than any name of a file.
    return {file for file in files if os.path.isfile(file) and file.suffix != ".log"}  # noqa: PTH113


def _is_path(executable: str) -> bool:
    return Path(executable).name != executable


def filled(command: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    def text(found: re.Match[str]) -> str:
        return _as_text(values[found[2]]) if found[2] in values else f"{{{found[1] or found[2]}}}"

    return [_PLACEHOLDER.sub(text, os.fspath(argument)) for argument in command]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_as_text, value))
    return str(value).lower() if value is None or isinstance(value, bool | np.bool_) else str(value)


def executable_of(program: Any) -> str:
    """A name to look for on the ``PATH``, or an absolute path."""
    [first] = filled(program.command[:1], program.get_params(deep=False))
    return _placed(first, folder_of(type(program)))


def _placed(executable: str, folder: Path) -> str:
    return str(folder / Path(executable).expanduser()) if _is_path(executable) else executable


def why_absent(executable: str) -> str:
    """Empty if this machine can start it."""
    if shutil.which(executable):
        return ""
    if not _is_path(executable):
        return f"{executable} is not on the PATH. Install it, or put its path in `command`"
    if Path(executable).is_file():
        return f"{executable} is not executable. Allow that with chmod +x"
    return f"{executable} does not exist. Build it, or correct `command`"


def scratch() -> str | None:
    """Where to make a temporary folder; None for the system's place."""
    if folder := os.environ.get(SCRATCH_VARIABLE):
        Path(folder).mkdir(mode=0o700, exist_ok=True)
    return folder or None


def run(command: Sequence[str], values: Mapping[str, Any], folder: Path) -> None:
    """All that it prints goes to the standard error, as it comes."""
    first, *others = filled(command, values)
    if reason := why_absent(executable := _placed(first, folder)):
        raise MvbenchError(reason)
    name, end = Path(first).name, bytearray()
    found = Path(shutil.which(executable) or executable).absolute()
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": 2, "stderr": subprocess.PIPE}
    try:
        process = subprocess.Popen([found, *others], cwd=folder, **streams)
    except OSError as error:
        raise MvbenchError(f"{name} could not be started in {folder}: {error.strerror}") from error
    # A child that it leaves behind keeps the pipe open, so that the end does not show in it.
    (reader := threading.Thread(target=_pass_on, args=(process.stderr, end), daemon=True)).start()
    try:
        status = process.wait()
    finally:
        process.kill()
        reader.join(1)
    words = " ".join(end.decode(errors="replace").split())
    words = (
        f": …{words[-LAST_WORDS:].partition(' ')[2]}" if len(words) > LAST_WORDS else f": {words}"
    )
    if status:
        names = {-number: f"was ended by {number.name}" for number in signal.Signals}
        how = names.get(status, f"exited with status {status}")
        raise MvbenchError(f"{name} {how}{words}".removesuffix(": "))
    if not values["labels"].is_file():
        raise MvbenchError(f"{name} ended without writing {{labels}}{words}".removesuffix(": "))


def _pass_on(pipe: IO[bytes], end: bytearray) -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), 2**16):
            end[:] = (end + chunk)[-8 * LAST_WORDS :]
            with suppress(OSError):
                while chunk:
                    chunk = chunk[os.write(2, chunk) :]


def read_answer(file: Path, n_samples: int) -> np.ndarray:
    """One whole number per line, in any notation, such as MATLAB's ``1.0000000e+00``."""
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    labels = []
    for number, line in enumerate(map(str.strip, lines), 1):
        value = math.nan
        with suppress(ValueError):
            value = float(line.strip('"'))  # R quotes the levels of a factor.
        if value.is_integer() and abs(value) <= 2**53:
            labels.append(int(value))
        elif line:
            raise MvbenchError(
                f"line {number} of {{labels}} is {line[:40]!r}; write one whole number per line, "
                "with no header"
            )
    if len(labels) != n_samples:
        raise MvbenchError(
            f"{{labels}} has {len(labels):,} lines, not one for each of the {n_samples:,} samples"
        )
    return np.array(labels, dtype=np.int64)
