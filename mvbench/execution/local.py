"""Runs on this machine."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from queue import SimpleQueue

import joblib

from mvbench.execution.card import Card
from mvbench.execution.gpus import Gpus, announce, find_gpus
from mvbench.execution.slot import Limits, Slot, in_running_order
from mvbench.interfaces import commands
from mvbench.planning.jobs import Job
from mvbench.provenance import machine
from mvbench.store.records import Outcome

#: Each worker holds its own copy of torch, so more than these are only started on request.
DEFAULT_MAX_JOBS = 16
DEFAULT_JOBS_PER_GPU = 4


@dataclass(frozen=True)
class _Lane:
    """Workers, and the positions of the jobs that they share."""

    slots: list[Slot]
    series: list[list[int]]


class LocalPool:
    def __init__(self, limits: Limits, n_jobs: int | None, *, needs_gpu: bool = False) -> None:
        self.limits, self.n_jobs, self._needs_gpu = limits, n_jobs, needs_gpu

    def gpu_count(self) -> int:
        """Those that work. A pool that needs one and has none refuses, with the cause."""
        return len(self._gpus.names)

    def memory(self) -> int:
        return self.limits.memory or machine.usable_memory()

    def why_absent(self, executable: str) -> str:
        """Empty if it can be started."""
        return commands.why_absent(executable)

    def run(self, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome]]:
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

    def close(self) -> None:
        """Nothing outlives ``run``."""

    def _lanes(self, jobs: Sequence[Job]) -> list[_Lane]:
        """The cores and the cards each have their own workers, unless ``n_jobs`` limits all."""
        series = in_running_order(jobs)
        on_cards = [s for s in series if jobs[s[0]].device == "cuda"]
        on_cores = [s for s in series if jobs[s[0]].device != "cuda"]
        cards = [Card(name) for name in self._gpus.names] if on_cards else [Card()]

        def slots(count: int, cards: Sequence[Card]) -> list[Slot]:
            return [Slot(self.limits, card) for card in islice(cycle(cards), count)]

        if self.n_jobs:
            return [_Lane(slots(self.n_jobs, cards), series)]
        cores = max(joblib.cpu_count() // self.limits.threads, 1)
        lanes = (
            _Lane(slots(min(cores, DEFAULT_JOBS_PER_GPU * len(cards)), cards), on_cards),
            _Lane(slots(min(cores, DEFAULT_MAX_JOBS), [Card()]), on_cores),
        )
        return [lane for lane in lanes if lane.series]

    @cached_property
    def _gpus(self) -> Gpus:
        return announce(find_gpus(), required=self._needs_gpu)


def _next(waiting: deque[list[int]]) -> list[int]:
    with suppress(IndexError):  # Looking first would race with the lane's other threads.
        return waiting.popleft()
    return []
