"""One worker process that is reused from run to run, and can be killed on its own."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from typing import Any

from mvbench.errors import MvbenchError, one_line
from mvbench.execution.card import Card
from mvbench.execution.family import MemoryGauge
from mvbench.execution.process import WorkerProcess
from mvbench.execution.transcript import for_the_record
from mvbench.execution.worker import Attempt, execute, warm_up
from mvbench.planning.jobs import Job
from mvbench.provenance import machine
from mvbench.store.privacy import anonymise
from mvbench.store.records import Outcome, Status

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
#: Without it, cuBLAS may add in a varying order.
CUDA_VARIABLES = {"CUBLAS_WORKSPACE_CONFIG": ":4096:8"}
#: Windows takes an empty variable for one that is not set.
NO_GPU = "-1" if os.name == "nt" else ""
#: Under it the engine captures no CUDA graph.
NO_CAPTURE = {"MVBENCH_CAPTURE": "0"}
POLL_SECONDS = 0.05
#: Imports are not the method's doing, so they get this long on top of any time limit.
IMPORT_SECONDS = 300


@dataclass(frozen=True)
class Limits:
    """What one run may use."""

    threads: int
    seconds: float | None
    #: By default, what the machine that runs it can spare.
    memory: int | None


def environment_for(device: str, threads: int, gpu: str | None = None) -> dict[str, str]:
    variables = dict.fromkeys(THREAD_VARIABLES, str(threads)) | CUDA_VARIABLES
    visible = gpu if device == "cuda" else NO_GPU
    return variables if visible is None else variables | {"CUDA_VISIBLE_DEVICES": visible}


class _OutOfTime(MvbenchError):
    pass


class Slot:
    def __init__(self, limits: Limits, card: Card | None = None) -> None:
        self.limits = limits
        self._card = card or Card()
        self._wanted: Callable[[], bool] = lambda: True
        self._memory = limits.memory or machine.usable_memory()
        self._worker: WorkerProcess | None = None
        self._device = "cpu"
        #: What the worker was started with, and what the present series needs beyond the usual.
        self._environment: dict[str, str] = {}
        self._precautions: dict[str, str] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._peak = 0

    def run(
        self, series: Sequence[Job], wanted: Callable[[], bool] = lambda: True
    ) -> Iterator[Outcome]:
        """Never raises: a hang, a crash or a full memory becomes an outcome.

        The runs are broken off as soon as ``wanted`` says no.
        """
        self._wanted, self._precautions = wanted, {}
        for i, job in enumerate(series):
            later_seeds = tuple(later.seed for later in series[i + 1 :])
            if job.device == "cuda":
                yield self._run_on_card(job, later_seeds)
            else:
                yield self._attempt(job, later_seeds).outcome

    def close(self) -> None:
        """Kill the worker, even in the middle of a run, and start no other."""
        self._closed = True
        self._kill()
        self._card.forget(self._vacate)

    def _run_on_card(self, job: Job, later_seeds: tuple[int, ...]) -> Outcome:
        with self._card.beside_others(self._vacate):
            attempt = self._attempt(job, later_seeds)
            if attempt.capture_failed and not self._precautions:
                self._precautions = NO_CAPTURE
                attempt = self._attempt(job, later_seeds)
            # Seeds that train side by side share a fate and a time limit. This one may do alone.
            if attempt.outcome.broke and later_seeds:
                attempt = self._attempt(job, later_seeds := ())
        if attempt.out_of_gpu_memory and self._card.is_shared:
            with self._card.alone():
                attempt = self._attempt(job, later_seeds)
        return attempt.outcome

    def _attempt(self, job: Job, later_seeds: tuple[int, ...]) -> Attempt:
        self._peak, worker = 0, None
        try:
            worker = self._worker_for(job.device)
            if not self._warm_up(worker, job):
                self._kill()
                self._warm_up(worker := self._worker_for(job.device), job)
            attempt = self._fit(worker, job, later_seeds)
        except Exception as error:
            status: Status = "timeout" if isinstance(error, _OutOfTime) else "failed"
            attempt = Attempt(Outcome(status=status, reason=anonymise(one_line(error))))
        if worker is None:
            return attempt
        outcome = attempt.outcome
        # An error on a GPU can leave its context unusable.
        if outcome.broke and (job.device == "cuda" or not outcome.traceback):
            self._kill()
        printed = worker.transcript.take()
        stage_is_needed = later_seeds and outcome.status == "ok"
        if (
            worker is self._worker
            and not stage_is_needed
            and worker.family.children(descendants=attempt.may_have_children)
        ):
            # Ending only the children would leave broken pools behind for the next run.
            worker.leave()
            self._kill()
        outcome = replace(
            outcome,
            peak_memory=max(self._peak, outcome.peak_memory or 0) or None,
            stderr=for_the_record(printed) if outcome.broke else "",
        )
        return replace(attempt, outcome=outcome)

    def _warm_up(self, worker: WorkerProcess, job: Job) -> bool:
        ready = worker.submit(warm_up, replace(job, data=None), worker.scratch)
        seconds = self.limits.seconds
        return bool(self._await(worker, ready, seconds and seconds + IMPORT_SECONDS))

    def _fit(self, worker: WorkerProcess, job: Job, later_seeds: tuple[int, ...]) -> Attempt:
        seconds, threads = self.limits.seconds, self.limits.threads

        def send(sent: Job) -> Any:
            running = worker.submit(execute, sent, later_seeds, threads)
            return self._await(worker, running, seconds, MemoryGauge(worker.family))

        # Most of the time the worker has the data already.
        attempt: Attempt = send(replace(job, data=None)) or send(job.with_own_data())
        return attempt

    def _worker_for(self, device: str) -> WorkerProcess:
        # Which GPUs a process sees is settled once and for all when it first looks.
        environment = environment_for(device, self.limits.threads, self._card.name)
        environment |= self._precautions
        if self._worker and (environment != self._environment or self._worker.cause_of_death()):
            self._kill()
        with self._lock:
            self._check_wanted()
            if self._worker is None:
                self._worker = WorkerProcess(environment)
                self._device, self._environment = device, environment
            return self._worker

    def _await(
        self,
        worker: WorkerProcess,
        future: Future[Any],
        seconds: float | None,
        gauge: MemoryGauge | None = None,
    ) -> Any:
        start = time.monotonic()
        while not wait([future], POLL_SECONDS).done:
            self._check_wanted()
            # A forked child keeps the pipe open, so that a death does not show in it.
            if cause := worker.cause_of_death():
                raise MvbenchError(cause)
            if seconds and time.monotonic() - start > seconds:
                raise _OutOfTime(f"still running after {seconds:g} s")
            if gauge:
                self._peak = max(self._peak, gauge.peak())
            if self._peak > self._memory:
                raise MvbenchError(f"out of memory: it took over {self._memory / 1e9:.3g} GB")
        self._check_wanted()
        return future.result()

    def _check_wanted(self) -> None:
        if self._closed or not self._wanted():
            raise MvbenchError("the command was interrupted")

    def _vacate(self) -> None:
        self._kill(only="cuda")

    def _kill(self, only: str | None = None) -> None:
        with self._lock:
            if self._worker is not None and only in (None, self._device):
                self._worker.kill()
                self._worker = None
