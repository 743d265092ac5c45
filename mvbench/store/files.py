"""Naming files, and writing them so that no reader, and no crash, ever meets half of one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import TypeAdapter

from mvbench.errors import InputError, MvbenchError


def file_name(label: str) -> str:
    """A label as part of a file name that every system takes."""
    return re.sub(r"[^a-z0-9+-]+", "_", label.lower())[:64]


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            move_into_place(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def move_into_place(draft: Path, path: Path) -> None:
    """A file that its owner has made private stays so."""
    with suppress(OSError):
        shutil.copymode(path, draft)
    draft.replace(path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MvbenchError(
            f"{path} could not be written: {error.strerror}. What was stored before is kept; "
            "mend that and give the same command again."
        ) from error


def read_ledger(file: Path, kind: TypeAdapter[dict[str, Any]], remedy: str) -> dict[str, Any]:
    """One of the JSON dictionaries beside ``runs/``; empty if the folder has none."""
    try:
        return kind.validate_json(file.read_bytes()) if file.exists() else {}
    except (OSError, ValueError) as error:
        raise InputError(f"{file} is damaged, or is not mvbench's. {remedy}") from error


def write_ledger(file: Path, kind: TypeAdapter[dict[str, Any]], entries: dict[str, Any]) -> None:
    """Call it with the folder locked since it was read."""
    content = kind.dump_json(entries, indent=2) + b"\n"
    if not file.exists() or file.read_bytes() != content:
        write_atomically(file, content)


def write_cache(path: Path, content: bytes, start: bytes) -> None:
    """A file there that does not match ``start`` is another's, and nothing is cached."""
    if not os.path.lexists(path) or (path.is_file() and re.match(start, path.read_bytes())):
        write_atomically(path, content)


def set_aside(path: Path) -> None:
    """Keep a file that has the name of a record and is not that record."""
    names = (Path(f"{path}{f'.{n}' * (n > 1)}.damaged") for n in count(1))
    with suppress(OSError):
        path.rename(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Of two commands that share a folder, the one that writes last must also have read last."""
    try:
        with FileLock(out / "runs" / ".lock"):
            yield
    except OSError as error:
        raise MvbenchError(f"{out} could not be written: {error.strerror}.") from error
