"""The workers that a command's runs go to."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from queue import SimpleQueue
from typing import TypeAlias

import joblib

from mvbench.execution.card import Card
from mvbench.execution.gpus import Gpus, announce, find_gpus
from mvbench.execution.slot import Limits, Slot
from mvbench.interfaces import commands
from mvbench.planning.jobs import Job, in_series
from mvbench.planning.requests import Conditions
from mvbench.planning.runs import PlannedRun
from mvbench.provenance import machine
from mvbench.settings import Settings
from mvbench.store.records import Outcome, RunRecord, now

#: Called with the number of runs that have ended, their total, and the newest record.
Progress: TypeAlias = Callable[[int, int, RunRecord | None], None]


#: Each worker holds its own copy of torch, so more than these are only started on request.
DEFAULT_MAX_JOBS = 16
DEFAULT_JOBS_PER_GPU = 4


@dataclass(frozen=True)
class _Lane:
    """Workers, and the positions of the jobs that they share."""

    slots: list[Slot]
    series: list[list[int]]


class Pool:
    """Those of this machine. ``ClusterPool`` has others."""

    def __init__(self, settings: Settings) -> None:
        memory = None if settings.memory is None else int(settings.memory * 1e9)
        self.settings, self.limits = settings, Limits(settings.threads, settings.timeout, memory)

    @cached_property
    def conditions(self) -> Conditions:
        if self.settings.device == "cuda":
            self._gpu_count()  # Refuses before any work, if none computes.
        memory = self.limits.memory or self._memory()
        return Conditions(self.settings.device, self.limits.threads, memory, self._gpu_count)

    def unable(self, runs: Sequence[PlannedRun]) -> dict[str, str]:
        """Row → why its executable cannot be started. Runs that are stored already need none."""
        needs = {(run.record.cell.method, run.job.executable): None for run in runs if run.job}
        reasons = ((row, self._why_absent(executable)) for row, executable in needs if executable)
        return {row: f"{row} cannot run: {reason}." for row, reason in reasons if reason}

    def train(
        self,
        runs: Sequence[PlannedRun],
        progress: Progress | None,
        keep: Callable[[RunRecord], None] = lambda _: None,
    ) -> list[RunRecord]:
        """Every run's record, in the plan's order. ``keep`` gets each new one as it ends."""
        records = [run.record for run in runs]
        pending = [(i, run.job) for i, run in enumerate(runs) if run.job]
        if progress and pending:
            progress(0, len(pending), None)
        with closing(self._run([job for _, job in pending])) as outcomes:
            for count, (position, outcome) in enumerate(outcomes, 1):
                i = pending[position][0]
                records[i] = replace(records[i], outcome=outcome, selected=now())
                keep(records[i])
                if progress:
                    progress(count, len(pending), records[i])
        return records

    def close(self) -> None:
        """On this machine, no worker outlives the runs."""

    def _gpu_count(self) -> int:
        return len(self._gpus.names)

    @cached_property
    def _gpus(self) -> Gpus:
        return announce(self._find_gpus(), required=self.settings.device == "cuda")

    def _find_gpus(self) -> Gpus:
        return find_gpus()

    def _memory(self) -> int:
        return machine.usable_memory()

    def _why_absent(self, executable: str) -> str:
        return commands.why_absent(executable)

    def _run(self, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome]]:
        """Yield each job's position and outcome as it ends."""
        lanes = self._lanes(jobs)
        slots = [slot for lane in lanes for slot in lane.slots]
        # Outcomes come back through a queue, so that each is stored before its series has ended.
        ended: SimpleQueue[tuple[int, Outcome] | Exception] = SimpleQueue()

        def work_off(slot: Slot, waiting: deque[list[int]]) -> None:
            while positions := _next(waiting):
                for result in zip(positions, slot.run([jobs[i] for i in positions]), strict=True):
                    ended.put(result)

        def run_all() -> None:
            # Runs that fit in memory, but not beside others like them, go last and one at a time.
            share = machine.usable_memory() / max(len(slots), 1)
            duties, last = [], []
            for lane in lanes:
                small = deque(s for s in lane.series if jobs[s[0]].memory_estimate <= share)
                large = deque(s for s in lane.series if jobs[s[0]].memory_estimate > share)
                duties += [joblib.delayed(work_off)(slot, small) for slot in lane.slots]
                last.append((lane.slots[0], large))
            try:
                joblib.Parallel(max(len(duties), 1), backend="threading", batch_size=1)(duties)
                for slot, large in last:
                    work_off(slot, large)
            except Exception as error:
                ended.put(error)

        threading.Thread(target=run_all, daemon=True).start()
        try:
            for _ in jobs:
                if isinstance(result := ended.get(), Exception):
                    raise result
                yield result
        finally:
            for slot in slots:
                slot.close()

    def _lanes(self, jobs: Sequence[Job]) -> list[_Lane]:
        """The cores and the cards each have their own workers, unless ``jobs`` limits all."""
        series = in_series(jobs)
        on_cards = [s for s in series if jobs[s[0]].device == "cuda"]
        on_cores = [s for s in series if jobs[s[0]].device != "cuda"]
        cards = [Card(name) for name in self._gpus.names] if on_cards else [Card()]

        def slots(count: int, cards: Sequence[Card]) -> list[Slot]:
            return [Slot(self.limits, card) for card in islice(cycle(cards), count)]

        if self.settings.jobs:
            return [_Lane(slots(self.settings.jobs, cards), series)]
        cores = max(joblib.cpu_count() // self.limits.threads, 1)
        lanes = (
            _Lane(slots(min(cores, DEFAULT_JOBS_PER_GPU * len(cards)), cards), on_cards),
            _Lane(slots(min(cores, DEFAULT_MAX_JOBS), [Card()]), on_cores),
        )
        return [lane for lane in lanes if lane.series]


def _next(waiting: deque[list[int]]) -> list[int]:
    with suppress(IndexError):  # Looking first would race with the lane's other threads.
        return waiting.popleft()
    return []
