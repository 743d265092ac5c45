"""Which GPUs compute. They are tried in a process of their own, which takes its contexts along."""

import logging
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass

from mvbench.errors import InputError
from mvbench.execution.process import WorkerProcess
from mvbench.numerics import placement

PROBE_SECONDS = 300


@dataclass(frozen=True)
class Gpus:
    #: Those that work, as ``CUDA_VISIBLE_DEVICES`` names them.
    names: tuple[str, ...] = ()
    #: Why there are not more.
    cause: str = ""
    #: Whether a card is there and fails, which its owner would want to hear.
    faulty: bool = False


def find_gpus() -> Gpus:
    if obstacle := placement.gpu_obstacle():
        return Gpus(cause=obstacle)
    process = WorkerProcess({})
    try:
        answer = process.submit(_try_each)
        if wait([answer], PROBE_SECONDS).not_done:
            return Gpus(cause=f"CUDA gave no answer in {PROBE_SECONDS} s", faulty=True)
        problems = answer.result()
    except Exception as error:
        return Gpus(cause=f"CUDA could not be started ({error})", faulty=True)
    finally:
        process.kill()
    return _sorted_out(problems)


def announce(gpus: Gpus, *, required: bool) -> Gpus:
    """Refuse to go on without a GPU that was asked for, or say which ones are passed over."""
    if required and not gpus.names:
        raise InputError(f"--device cuda was given, but {gpus.cause}. Use --device cpu or auto.")
    if gpus.faulty:
        used = f"GPU {', '.join(gpus.names)} only" if gpus.names else "the CPU"
        logging.getLogger("mvbench").warning(f"Using {used}, because {gpus.cause}.")
    return gpus


def _sorted_out(problems: Sequence[str]) -> Gpus:
    if not problems:
        return Gpus(cause="torch sees no GPU")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",") if visible else map(str, range(len(problems)))
    cards = dict(zip(map(str.strip, names), problems, strict=False))
    causes = [f"GPU {name} does not work: {problem}" for name, problem in cards.items() if problem]
    working = tuple(name for name, problem in cards.items() if not problem)
    return Gpus(working, causes[0] if causes else "", faulty=bool(causes))


def _try_each() -> list[str]:
    # torch warns at length of what the problem then says.
    with warnings.catch_warnings(action="ignore"):
        import torch

        from mvbench.numerics.devices import gpu_problem

        return [gpu_problem(index) for index in range(torch.cuda.device_count())]
