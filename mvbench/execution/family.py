"""A worker and all the processes that it started: what they take, and how they end."""

import os
import shutil
import signal
import time
from contextlib import suppress

import psutil

#: How long the helpers of multiprocessing and joblib get to remove shared memory and files.
TIDYING_SECONDS = 1
#: The share of a core that watching a family's memory should take.
GAUGE_SHARE = 0.01
#: The seconds until that begins, by which most fits of a quick run have ended.
GAUGE_DELAY = 0.5


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def may_have_children() -> bool:
    """Of this process. Asking from outside means reading about every process on the machine."""
    try:
        if hasattr(os, "waitid"):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


class Family:
    """The worker must lead a session of its own, where the system has sessions."""

    def __init__(self, worker: int) -> None:
        self.worker = psutil.Process(worker)
        self._known: set[psutil.Process] = set()

    def children(self, *, descendants: bool = True) -> list[psutil.Process]:
        """Descendants, orphans in the worker's session, and any that were once either."""
        found = set(self._known)
        with suppress(psutil.Error):
            found.update(self.worker.children(recursive=True) if descendants else ())
        for pid in psutil.pids() if hasattr(os, "getsid") else ():
            with suppress(OSError, psutil.Error):
                if pid != self.worker.pid and os.getsid(pid) == self.worker.pid:
                    found.add(psutil.Process(pid))
        self._known = set(filter(alive, found))
        return list(self._known)

    def own_memory(self) -> int:
        """The worker's resident bytes, which are cheap to read."""
        with suppress(psutil.Error):
            return self.worker.memory_info().rss
        return 0

    def memory(self) -> int:
        """The bytes that all take together, with each shared page counted once."""
        if not (children := self.children()):
            return self.own_memory()
        own = _share(self.worker) if psutil.LINUX else self.own_memory()
        return own + sum(map(_share, children))

    def end(self) -> None:
        children = self.children()
        with suppress(psutil.Error):
            self.worker.kill()
        # The helpers ignore this signal, and tidy up once the others are gone.
        for child in children:
            with suppress(psutil.Error):
                child.terminate()
        _wait_for(children)
        children = self.children()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        if children and hasattr(os, "killpg"):
            with suppress(OSError):  # Also any that were forked just now.
                os.killpg(self.worker.pid, signal.SIGKILL)
        _wait_for(children)


class MemoryGauge:
    """The most that a family has taken, read often for the worker and as cost allows for all."""

    def __init__(self, family: Family) -> None:
        self._family = family
        self._peak = 0
        self._due = time.monotonic() + GAUGE_DELAY

    def peak(self) -> int:
        self._peak = max(self._peak, self._family.own_memory())
        if time.monotonic() >= self._due:
            start = time.thread_time()
            # Processes are read one by one, so a fork or an exit in between can count pages twice.
            if (total := self._family.memory()) > self._peak:
                self._peak = max(self._peak, min(total, self._family.memory()))
            self._due = time.monotonic() + min((time.thread_time() - start) / GAUGE_SHARE, 2)
        return self._peak


def guard(owner: int, worker: int, scratch: str) -> None:
    """End a worker's family when the command that owns it is gone.

    A command that is killed outright cannot clean up, and a thread in the worker would not get to
    run during a long native call, so each worker has a small process beside it that runs this.
    """
    with suppress(psutil.NoSuchProcess):
        family = Family(worker)
        with suppress(psutil.NoSuchProcess):
            command = psutil.Process(owner)
            while alive(command):
                time.sleep(0.2)
        family.end()
    shutil.rmtree(scratch, ignore_errors=True)


def _share(process: psutil.Process) -> int:
    """Linux divides a shared page among its users; elsewhere it is left to the worker."""
    with suppress(psutil.Error):
        try:
            memory = process.memory_full_info()
        except psutil.AccessDenied:
            return process.memory_info().rss
        return getattr(memory, "pss", memory.uss)
    return 0


def _wait_for(processes: list[psutil.Process]) -> None:
    # psutil.wait_procs would wait for orphans to be reaped, which some containers never do.
    deadline = time.monotonic() + TIDYING_SECONDS
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
