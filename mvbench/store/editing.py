"""Changing what a folder holds, which only its user's explicit command does."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mvbench.store.files import locked
from mvbench.store.packs import replace_files
from mvbench.store.reading import read_folder
from mvbench.store.records import RunRecord


def rewrite(out: Path, change: Callable[[RunRecord], RunRecord | None]) -> tuple[int, int]:
    """Replace each record by what ``change`` gives: itself, another, or None to remove it.

    Returns the number of files that changed, and of the packs that now stand for them.
    """
    with locked(out):
        files, kept = list[Path](), list[RunRecord]()
        for file, records in read_folder(out / "runs").runs.items():
            changed = [change(record) for record in records]
            if any(new is not old for new, old in zip(changed, records, strict=True)):
                files.append(file)
                kept += filter(None, changed)
        written = replace_files(out / "runs", files, kept)
        for folder in {file.parent for file in files}:
            with suppress(OSError):
                folder.rmdir()
    return len(files), len(written)
