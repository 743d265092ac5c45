"""A Python process that carries out calls, which reach it through a pipe.

It is a plain subprocess. Those of multiprocessing and joblib's pools change how the code inside
them may start processes of its own, and some run the user's script a second time.
"""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from mvbench.errors import MvbenchError
from mvbench.execution import serving
from mvbench.execution.family import Family, guard
from mvbench.execution.transcript import Transcript
from mvbench.interfaces.commands import SCRATCH_VARIABLE

#: How long a worker that is asked to leave may take over it.
LEAVING_SECONDS = 2
_START = (
    "import importlib, json, sys; "
    "sys.path[:], module, name, arguments = json.loads(sys.argv.pop()); "
    "getattr(importlib.import_module(module), name)(*arguments)"
)


class WorkerProcess:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # Only a name: the worker makes the folder, by which time its guardian is there.
        self.scratch = Path(tempfile.gettempdir(), f"mvbench-{uuid.uuid4().hex}")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        variables = {**os.environ, **environment, SCRATCH_VARIABLE: str(self.scratch)}
        self._process = _start(serving.serve, sys.argv, env=variables, **pipes)
        self.family = Family(self._process.pid)
        silent = dict.fromkeys(pipes, subprocess.DEVNULL)
        self._guardian = _start(guard, os.getpid(), self._process.pid, self.scratch, **silent)
        assert self._process.stderr
        self.transcript = Transcript(self._process.stderr)
        self._greeted = False
        self._talking = threading.Lock()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        call = function, arguments
        threading.Thread(target=self._exchange, args=(call, future), daemon=True).start()
        return future

    def cause_of_death(self) -> str:
        """Empty while the process lives."""
        if (code := self._process.poll()) is None:
            return ""
        how = {-number: number.name for number in signal.Signals}.get(code, f"EXIT({code})")
        if how == "SIGKILL":
            return "the worker was killed (SIGKILL), most likely by the system when out of memory"
        return f"the worker crashed: {how}"

    def leave(self) -> None:
        """Let an idle process exit as a script does, which closes its pools in good order."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(LEAVING_SECONDS)

    def kill(self) -> None:
        """End the process and all that it started."""
        self.family.end()
        self._process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)
        self._guardian.kill()
        self._guardian.wait()
        self.transcript.await_exit()
        # Closing a pipe that a thread is reading would wait for that thread.
        if self._talking.acquire(timeout=LEAVING_SECONDS):
            for pipe in filter(None, (self._process.stdin, self._process.stdout)):
                with suppress(OSError):
                    pipe.close()
            self._talking.release()

    def _exchange(self, call: object, future: Future[Any]) -> None:
        calls, answers = self._process.stdin, self._process.stdout
        assert calls
        assert answers
        try:
            with self._talking:
                # Whatever Python's own start-up printed comes before the greeting.
                self._greeted = self._greeted or serving.GREETING in answers
                cloudpickle.dump(call, calls)
                calls.flush()
                answer = pickle.load(answers)
        except Exception as error:
            try:
                self._process.wait(LEAVING_SECONDS)
            except subprocess.TimeoutExpired:
                future.set_exception(error)
            else:
                future.set_exception(MvbenchError(self.cause_of_death()))
        else:
            self.transcript.await_call()
            future.set_result(answer)


def _start(
    function: Callable[..., None], *arguments: Any, **options: Any
) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches the command alone."""
    path = [entry or str(Path.cwd()) for entry in sys.path]
    call = json.dumps([path, function.__module__, function.__name__, arguments], default=str)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, call],
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )
