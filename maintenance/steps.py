"""Commands that are run one after another, each with a log and a time limit."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Ending = Literal["passed", "failed", "out of time"]


@dataclass(frozen=True)
class Step:
    name: str
    command: Sequence[str | Path]
    #: The most seconds that it may take.
    limit: float


@dataclass(frozen=True)
class Result:
    step: Step
    ending: Ending
    seconds: float
    log: Path

    @property
    def succeeded(self) -> bool:
        return self.ending == "passed"

    def __str__(self) -> str:
        return f"{self.step.name}: {self.ending}, {self.seconds:.0f} s"


def run_step(step: Step, logs: Path, folder: Path, environment: Mapping[str, str]) -> Result:
    """Whatever the command does becomes a result, and its process group does not outlive it."""
    log, start = logs / f"{step.name}.log", time.monotonic()
    ending: Ending
    with log.open("w", encoding="utf-8") as output:
        try:
            status = _status(step, output.fileno(), folder, environment)
            ending = "failed" if status else "passed"
        except subprocess.TimeoutExpired:
            ending = "out of time"
        except OSError as error:
            ending = "failed"
            print(error, file=output)
    return Result(step, ending, time.monotonic() - start, log)


def _status(step: Step, output: int, folder: Path, environment: Mapping[str, str]) -> int:
    with subprocess.Popen(
        step.command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    ) as process:
        try:
            return process.wait(max(step.limit, 0))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
