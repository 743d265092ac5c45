"""Timing two things fairly, and the row that says how they compare."""

import inspect
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from unittest import mock

from mvbench.execution.slot import THREAD_VARIABLES

Result = TypeVar("Result")

ROOT = Path(__file__).parents[1]
#: The commit of release 0.2. ``MVBENCH_BASELINE`` may name a checkout to use in its place.
BASELINE = "6143c2e"
_CALL = """
import pickle, sys
name, arguments = pickle.load(sys.stdin.buffer)
result = globals()[name](*arguments)
with open(sys.argv[1], "wb") as file:
    pickle.dump(result, file)
"""


class NotMeasured(Exception):
    """This machine lacks what a part needs."""


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    #: The figures that the value comes from.
    basis: str
    at_least: float | None = None
    at_most: float | None = None

    def cells(self) -> list[str]:
        target, met = "", ""
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}{self.unit}", _word(self.value >= self.at_least)
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:g}{self.unit}", _word(self.value <= self.at_most)
        return [self.what, target, f"{self.value:.3g}{self.unit}", met, self.basis]


def _word(met: bool) -> str:
    return "yes" if met else "NO"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(*works: Callable[[], object], rounds: int) -> list[float]:
    """Each one's median time. They take turns, so that a busy spell falls on all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def speed_up(what: str, times: Sequence[float], at_least: float) -> Row:
    ours, theirs = times
    return Row(what, theirs / ours, "×", f"{ours:.3g} s against {theirs:.3g} s", at_least=at_least)


def peak_bytes() -> int:
    """The most memory that this process has held."""
    # getrusage would start from the peak of the process that spawned this one.
    if sys.platform != "linux":
        raise NotMeasured("peak memory is read on Linux only")
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def in_fresh_process(work: Callable[..., Result], *arguments: Any) -> Result:
    # A spawned process takes its environment from this one.
    with (
        mock.patch.dict(os.environ, dict.fromkeys(THREAD_VARIABLES, "1")),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor,
    ):
        result: Result = executor.submit(work, *arguments).result()
    return result


def beside_baseline(work: Callable[..., Result], *arguments: Any) -> tuple[Result, Result]:
    """What ``work`` returns in this checkout and in the baseline's, each in a new process.

    Only its source is sent, so it imports what it needs, and returns plain values.
    """
    with TemporaryDirectory() as folder:
        baseline = Path(os.environ.get("MVBENCH_BASELINE") or _unpacked(Path(folder))).resolve()
        return in_checkout(ROOT, work, *arguments), in_checkout(baseline, work, *arguments)


def in_checkout(checkout: Path, work: Callable[..., Result], *arguments: Any) -> Result:
    if not (checkout / "mvbench").is_dir():
        raise NotMeasured(f"{checkout} is no checkout of mvbench")
    program = f"from __future__ import annotations\n{inspect.getsource(work)}{_CALL}"
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (checkout, checkout / "plugins")))}
    with TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-c", program, answer := Path(folder, "result")],
            input=pickle.dumps((work.__name__, arguments)),
            cwd=folder,
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | paths,
            check=True,
        )
        result: Result = pickle.loads(answer.read_bytes())
    return result


def _unpacked(folder: Path) -> Path:
    archive = folder / "baseline.zip"
    if subprocess.run(["git", "archive", "-o", archive, BASELINE], cwd=ROOT).returncode:
        raise NotMeasured(f"fetch the commit {BASELINE}, or set MVBENCH_BASELINE to a checkout")
    shutil.unpack_archive(archive, folder)
    return folder
