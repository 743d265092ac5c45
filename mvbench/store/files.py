"""Naming files, and writing them so that no reader, and no crash, ever meets half of one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from mvbench.errors import MvbenchError


def file_name(label: str) -> str:
    """A label as part of a file name that every system takes."""
    return re.sub(r"[^a-z0-9+-]+", "_", label.lower())[:64]


def write_atomically(path: Path, content: str | bytes) -> None:
    with drafted(path) as draft, draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A name to write to. The file becomes ``path`` once it is whole."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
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


def write_if_changed(path: Path, text: str) -> None:
    with suppress(OSError):
        if path.read_bytes() == text.encode():
            return
    write_atomically(path, text)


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
