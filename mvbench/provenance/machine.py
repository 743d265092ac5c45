"""What this machine has. Nothing here names the machine or its user."""

import platform
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

LIBRARIES = ("mvbench", "numpy", "scipy", "scikit-learn", "torch")
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_memory() -> int:
    """The bytes that one run may take: most of the machine's memory, or of its container's."""
    limits = [psutil.virtual_memory().total]
    for file in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return int(0.85 * min(limits))


@cache
def hardware(device: str) -> str:
    """The model of the processor, and of the GPU if the run used one."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(x for x in lines if x.startswith("model name")).split(":", 1)[1].strip()
    if device != "cuda":
        return processor
    import torch

    try:
        return f"{torch.cuda.get_device_name()} with {processor}"
    except Exception:  # CUDA did not start, and the run has failed with the cause.
        return processor


@cache
def versions(package: str) -> dict[str, str]:
    """The versions of Python, the numerical libraries, and the package that a method is from."""
    found = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    if version := getattr(sys.modules.get(package), "__version__", None):
        found[package] = str(version)
    return found
