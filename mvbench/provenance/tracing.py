"""The user's files that a fit runs or reads, in this process or in one that it starts."""

import glob
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mvbench.interfaces.commands import files_named
from mvbench.provenance.listener import sitecustomize as listener
from mvbench.provenance.other_files import matches
from mvbench.provenance.sources import HARNESS, is_library

#: What lies here is not the user's, unless the method itself does.
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", "/var", "/usr", "/System", "/Library")
#: A larger file is data, and is not searched for the names of others.
_MOST_SCRIPT_BYTES = 10**6
#: In nanoseconds. A file's time of change lags the clock by up to that.
_CLOCK_TICK = 10**7


class Tracer:
    """Python cannot take an audit hook back, so only a worker makes one of these."""

    def __init__(self, journal: Path) -> None:
        self._start = self._fit_start = time.time_ns()
        self._worker = os.getpid()
        self._journal, self._listening = journal, False
        self._notes: list[list[Any]] = []
        #: Each file, and when it had last been changed as it was read.
        self._read: dict[Path, int] = {}
        self._written: set[Path] = set()
        #: What was looked for. A file that does not exist is a pattern that matches nothing.
        self._patterns: set[Path] = set()
        os.environ[listener.JOURNAL] = str(journal)
        folders = str(Path(listener.__file__).parent), os.environ.get("PYTHONPATH")
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        listener.listen(self._note)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Outside it, whatever is read is the harness's doing."""
        self._listening, self._fit_start = True, time.time_ns() - _CLOCK_TICK
        try:
            yield
        finally:
            self._listening = False

    def restart(self) -> None:
        self._notes.clear()
        self._read.clear()
        self._patterns.clear()

    def files(self, home: Path, mentioned: Iterable[Path]) -> dict[Path, bool]:
        """Those read since the last restart, and whether each is still as it was then."""
        for file in mentioned:
            try:
                self._take(file, file.stat().st_mtime_ns, home)
            except OSError:
                self._patterns.add(Path(glob.escape(str(file))))
        with suppress(OSError, ValueError):
            self._notes += map(json.loads, self._journal.read_text("utf-8").splitlines())
            self._journal.unlink()
        notes, self._notes = self._notes, []
        for kind, name, detail in notes:
            file = Path(name).resolve()
            if kind == "wrote":
                self._written.add(file)
            elif kind == "read":
                self._take(file, detail, home)
            elif kind == "listed":
                self._patterns.add(Path(glob.escape(str(file)), detail))
            else:
                with suppress(OSError):
                    self._follow(detail, file, home)
        return {
            file: file.is_file() and file.stat().st_mtime_ns == changed
            for file, changed in self._read.items()
            if file not in self._written
        }

    def patterns(self, home: Path) -> list[Path]:
        """Call it after ``files``. One that matches a fit's own output does not count."""

        def matches_output(pattern: Path) -> bool:
            files = filter(Path.is_file, map(Path, matches(str(pattern), home)))
            return any(
                x in self._written or self._is_output(x, x.stat().st_mtime_ns) for x in files
            )

        own = (x for x in self._patterns if self._is_users(x, time.time_ns(), home))
        return [pattern for pattern in own if not matches_output(pattern)]

    def _note(self, found: list[Any]) -> None:
        if os.getpid() != self._worker:
            listener.report(found)
        elif self._listening:
            self._notes.append(found)

    def _follow(self, command: Sequence[str], folder: Path, home: Path) -> None:
        """Other languages tell nothing, so their files are those that the scripts name in turn."""
        waiting, seen = files_named(command, folder), set[Path]()
        while waiting:
            if (file := waiting.pop().resolve()) not in seen:
                seen.add(file)
                status = file.stat()
                is_script = file.suffix != ".py" and status.st_size <= _MOST_SCRIPT_BYTES
                if self._take(file, status.st_mtime_ns, home) and is_script:
                    text = [file.read_text("utf-8", "replace")]
                    waiting |= files_named(text, folder) | files_named(text, file.parent)

    def _take(self, file: Path, changed: int, home: Path) -> bool:
        if taken := not self._is_output(file, changed) and self._is_users(file, changed, home):
            self._read.setdefault(file, changed)
        return taken

    def _is_output(self, file: Path, changed: int) -> bool:
        # Compiled code writes unheard, as torch does a checkpoint.
        return file.suffix != ".py" and self._fit_start < changed <= time.time_ns()

    def _is_users(self, file: Path, changed: int, home: Path) -> bool:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        foreign = [*_SYSTEM, sys.prefix, sys.base_prefix, cache]
        # Libraries write files of their own into the temporary folder.
        foreign += [tempfile.gettempdir()] * (changed > self._start)
        roots = (Path(root).resolve() for root in foreign)
        return not (
            any(file.is_relative_to(x) and not _within(file, x, home) for x in roots)
            or file.is_relative_to(HARNESS)
            or file.is_dir()
            or file.parent.suffix in (".dist-info", ".egg-info")
            or is_library(file)
        )


def _within(file: Path, root: Path, home: Path) -> bool:
    """Whether it is in the method's folder or the working one, where that lies below ``root``."""
    return any(file.is_relative_to(x) and root in x.parents for x in (home, Path.cwd()))
