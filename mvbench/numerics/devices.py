"""Choosing a torch device, making it repeatable, and moving arrays to it and back."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch

from mvbench.data import View
from mvbench.errors import InputError
from mvbench.numerics.scaling import dense


def torch_device(name: str) -> torch.device:
    """``auto`` is CUDA where a GPU computes, and else the CPU; any other name is torch's."""
    if name == "auto":
        return _best_device()
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f"{name!r} is not a device. Use cpu, cuda or auto.") from None
    if device.type == "mps":
        raise InputError("The device mps has no float64, which the methods need. Use cpu.")
    if device.type == "cuda" and not torch.cuda.is_available():
        cause = f"the GPU does not work: {_problem(device)}" if torch.cuda.device_count() else ""
        raise InputError(
            f"CUDA was asked for, but {cause or 'torch sees no GPU'}. Use the device cpu or auto."
        )
    return device


def gpu_problem(index: int = 0) -> str:
    """Why this card cannot compute, in one line, or an empty string if it can.

    torch counts a card whose driver is too old for it, or for which it has no kernels.
    """
    return _problem(torch.device("cuda", index))


def _problem(device: torch.device) -> str:
    if not torch.cuda.device_count():
        return "torch sees no GPU"
    try:
        # torch warns at length of what the error then says.
        with warnings.catch_warnings(action="ignore"), _fixed_workspace():
            ones = torch.ones(8, 8, dtype=torch.float64, device=device)
            total = (ones @ ones).sum().item()
    except Exception as error:  # CUDA's start-up raises several unrelated types.
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return "" if total == 8**3 else "it multiplies matrices wrongly"


def _best_device() -> torch.device:
    gpu = torch.device("cuda")
    if not (problem := _problem(gpu)):
        return gpu
    if torch.cuda.device_count():
        _warn_once(f"Using the CPU, because the GPU does not work: {problem}.")
    return torch.device("cpu")


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("mvbench").warning(message)


@contextmanager
def deterministic(device: torch.device | str) -> Iterator[None]:
    """On CUDA, compute repeatably and without TF32 in the block. Elsewhere this does nothing.

    An operation that has no repeatable kernel warns, unless the caller has asked torch to fail.
    """
    with ExitStack() as undo:
        if torch.device(device).type == "cuda":
            undo.enter_context(_fixed_workspace())
            _choose_repeatable_kernels(undo)
            _forbid_tf32(undo)
        yield


@contextmanager
def _fixed_workspace() -> Iterator[None]:
    """torch reads this variable when it first multiplies on a GPU, so the probe sets it too."""
    name = "CUBLAS_WORKSPACE_CONFIG"
    with ExitStack() as undo:
        if name not in os.environ:
            os.environ[name] = ":4096:8"
            undo.callback(os.environ.pop, name, None)
        yield


def _choose_repeatable_kernels(undo: ExitStack) -> None:
    if not torch.are_deterministic_algorithms_enabled():
        warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
        undo.callback(torch.use_deterministic_algorithms, False, warn_only=warn_only)
        torch.use_deterministic_algorithms(True, warn_only=True)
    # Filling each new tensor, against reads before a write, would add a kernel to most operations.
    filling: Any = torch.utils.deterministic
    undo.callback(setattr, filling, "fill_uninitialized_memory", filling.fill_uninitialized_memory)
    filling.fill_uninitialized_memory = False
    # Not cudnn.flags(): it resets every flag that it is not given, and so turns TF32 on.
    cudnn = torch.backends.cudnn
    for flag, value in (("benchmark", False), ("deterministic", True)):
        undo.callback(setattr, cudnn, flag, getattr(cudnn, flag))
        setattr(cudnn, flag, value)


def _forbid_tf32(undo: ExitStack) -> None:
    """torch has old and new switches, and code that reads an old one fails if they disagree."""
    backends: Any = torch.backends
    cudnn = backends.cudnn
    switches = (backends.cuda.matmul, backends.mkldnn.matmul, cudnn.conv, cudnn.rnn)
    for switch in switches:
        undo.callback(setattr, switch, "fp32_precision", switch.fp32_precision)
    # The old ones overwrite the new ones, so they are set first and restored first.
    undo.callback(setattr, cudnn, "allow_tf32", _old_switch(lambda: cudnn.allow_tf32, True))
    precision = _old_switch(torch.get_float32_matmul_precision, "highest")
    undo.callback(torch.set_float32_matmul_precision, precision)
    cudnn.allow_tf32 = False
    torch.set_float32_matmul_precision("highest")
    for switch in switches:
        switch.fp32_precision = "ieee"


def _old_switch(read: Callable[[], Any], default: Any) -> Any:
    try:
        return read()
    except RuntimeError:  # The caller has used only the new switches.
        return default


@contextmanager
def tensor_float(enabled: bool) -> Iterator[None]:
    """Let CUDA multiply float32 matrices in TF32. What is in float64 keeps its precision."""
    if not enabled:
        yield
        return
    matmul = torch.backends.cuda.matmul
    # Setting the old switch sets torch's old and new ones alike; only the new is safe to read.
    before, matmul.allow_tf32 = matmul.fp32_precision, True
    try:
        yield
    finally:
        matmul.allow_tf32 = before == "tf32"


def to_tensor(view: View, device: torch.device, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """An array or a tensor as a dense tensor on the device."""
    if isinstance(view, torch.Tensor):
        return view.to(device, dtype)
    return torch.tensor(np.ascontiguousarray(dense(view)), dtype=dtype).to(device)


def to_index(rows: np.ndarray, device: torch.device) -> torch.Tensor:
    """Row numbers or edges on the device."""
    return torch.tensor(np.ascontiguousarray(rows), dtype=torch.int64).to(device)


def to_indices(batches: Sequence[np.ndarray], device: torch.device) -> Sequence[torch.Tensor]:
    """All batches of an epoch on the device, in one transfer."""
    return to_index(np.concatenate(batches), device).split([len(rows) for rows in batches])


def to_array(tensor: torch.Tensor) -> np.ndarray:
    """A float64 array on the host."""
    return tensor.detach().cpu().numpy().astype(np.float64)
