"""CUDA graphs, pretended on the CPU.

A replay runs the recorded operations again on the same tensors, and none of the Python between
them. As on a card, numbers are fixed at the capture, and a step that reads a value fails.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from mvbench.engine import capture
from mvbench.numerics import devices
from tests.support.meta_device import WAITING


class Recording(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func in WAITING:
            raise RuntimeError("called a synchronizing CUDA operation")
        result = func(*args, **kwargs or {})
        self.operations.append((func, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for func, args, kwargs, recorded in self.operations:
            for old, new in zip(*map(tree_leaves, (recorded, func(*args, **kwargs))), strict=True):
                if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                    old.data.copy_(new)


class PretendedCard:
    """``replays`` counts the steps that were replayed."""

    def __init__(self, monkeypatch):
        self.captures = self.replays = 0
        monkeypatch.setattr(capture, "CAPTURING", ("cpu",))
        monkeypatch.setattr(capture, "record", self.record)
        monkeypatch.setattr(torch.Tensor, "is_cpu", False)
        self.patch = monkeypatch

    def record(self, step):
        with self.patch.context() as patch, Recording() as recording:
            patch.setattr(devices, "to_array", self.waits)
            terms = step()
        self.captures += 1

        def replay():
            self.replays += 1
            recording.replay()

        return replay, terms

    def waits(self, tensor):
        raise RuntimeError("called a synchronizing CUDA operation")
