"""Replaying a step as one CUDA graph, where its hundreds of kernels would each need a launch."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from mvbench.engine.lanes import default_generator
from mvbench.engine.network import Network
from mvbench.engine.stages import Terms
from mvbench.engine.steps import Steps
from mvbench.errors import CaptureError

#: The types of device that have graphs.
CAPTURING = ("cuda",)


def record(step: Callable[[], Terms]) -> tuple[Callable[[], None], Terms]:
    """Return what replays the step, and the tensors into which it writes the terms."""
    # A step that waits for the card fails harmlessly here. Within a capture it could ruin CUDA.
    mode = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):
        torch.cuda.set_sync_debug_mode("error")
        try:
            step()
        finally:
            torch.cuda.set_sync_debug_mode(mode)
    graph = torch.cuda.CUDAGraph()
    # So that cuBLAS's workspace lies in this graph's own memory, which no other graph can free.
    # torch.compile does the same around its captures.
    forget_workspaces = torch._C._cuda_clearCublasWorkspaces
    forget_workspaces()
    try:
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            terms = step()
    finally:
        forget_workspaces()
    return graph.replay, terms


@dataclass(frozen=True)
class Graph:
    replay: Callable[[], None]
    terms: Terms
    #: Where the recorded step reads its batch's numbers.
    slot: torch.Tensor | None

    def take(self, rows: torch.Tensor | None) -> Terms:
        if self.slot is not None and rows is not None:
            self.slot.copy_(rows)
        self.replay()
        return {name: term.clone() for name, term in self.terms.items()}


@dataclass(eq=False)
class CapturedSteps(Steps):
    """A graph for each size of batch. If one fails or is wrong, the stage goes on without any."""

    modules: nn.Module
    #: Stage → why it trains the ordinary way.
    uncaptured: dict[str, str]
    _first_batches: dict[Any, torch.Tensor | None] = field(default_factory=dict)
    _graphs: dict[Any, Graph] = field(default_factory=dict)
    _seen: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def where_possible(cls, steps: Steps, modules: nn.Module, uncaptured: dict[str, str]) -> Steps:
        network = steps.network
        if network.inputs[0].device.type not in CAPTURING or not network.cuda_graphs:
            return steps
        if os.environ.get("MVBENCH_CAPTURE") == "0":
            uncaptured[steps.stage.name] = "MVBENCH_CAPTURE=0 is set, as after a fatal capture"
        return cls(network, steps.stage, steps.descents, modules, uncaptured)

    def begin_epoch(self) -> None:
        # A graph would go on with the old value of whatever has been set anew.
        if _replaced(self._seen, now := _contents(self.network)):
            self._graphs.clear()
        self._seen = now

    def take(self, rows: torch.Tensor | None) -> Terms:
        size = None if rows is None else rows.shape
        if self.stage.name in self.uncaptured:
            return super().take(rows)
        if size in self._graphs:
            return self._graphs[size].take(rows)
        if size in self._first_batches:
            return self._capture_and_check(size, rows)
        # The first step is an ordinary one, in which libraries and optimisers allocate their state.
        self._first_batches[size] = rows
        terms = super().take(rows)
        if replaced := _replaced(self._seen, _contents(self.network)):
            self._give_up(f"its loss sets {replaced[0]}, which a replay would not")
        return terms

    def _capture_and_check(self, size: Any, rows: torch.Tensor | None) -> Terms:
        """Record on the first batch, and replay on this one. The ordinary step is what counts."""
        state, generator = self._state(), default_generator(self.network.inputs[0].device)
        start, random_start = _copies(state), generator.get_state()

        @torch.no_grad()
        def go_back() -> None:
            generator.set_state(random_start)
            for tensor, value in zip(state, start, strict=True):
                tensor.copy_(value)

        first = self._first_batches[size]
        slot = None if first is None else first.clone()
        try:
            graph = Graph(*record(lambda: Steps.take(self, slot)), slot)
            go_back()
            replayed = _copies([*graph.take(rows).values(), *state])
        except Exception as error:  # The loss is the user's, and may raise anything in a capture.
            self._give_up(f"it cannot be captured: {_first_line(error)}")
            try:
                go_back()
                return super().take(rows)
            except RuntimeError as aftermath:
                raise CaptureError(
                    f"capturing the stage {self.stage.name} left CUDA unusable "
                    f"({_first_line(aftermath)}). Set cuda_graphs=false, in a new process"
                ) from error
        go_back()
        terms = super().take(rows)
        if _agree(replayed, [*terms.values(), *state]):
            self._graphs[size] = graph
        else:
            self._give_up("its first replay differed from an ordinary step")
        return terms

    def _state(self) -> list[torch.Tensor]:
        """All that a step may change in place: the network's tensors, and its optimisers'."""
        state = [tensor for descent in self.descents for tensor in descent.state()]
        state += [*self.modules.parameters(), *self.modules.buffers()]
        state += [x for path, x in self._seen.items() if not path.startswith("inputs[")]
        return list(dict.fromkeys(filter(_is_writable, state)))

    def _give_up(self, reason: str) -> None:
        self.uncaptured[self.stage.name] = reason
        self._graphs.clear()


def _contents(network: Network) -> dict[str, Any]:
    """What a loss can read from the network, also within its lists, dictionaries and modules."""
    found, visited = {}, set()
    waiting = list(vars(network).items())
    while waiting:
        path, value = waiting.pop()
        parts = vars(value) if isinstance(value, nn.Module) else value
        if not isinstance(parts, dict | list | tuple):
            found[path] = value
        elif id(value) not in visited:
            visited.add(id(value))
            pairs = parts.items() if isinstance(parts, dict) else enumerate(parts)
            waiting += [(f"{path}[{key}]", part) for key, part in pairs]
    return found


def _replaced(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [path for path, value in now.items() if before.get(path) is not value]


def _is_writable(value: Any) -> bool:
    """An expanded tensor cannot be written to, by a step or by us."""
    return torch.is_tensor(value) and (value.layout != torch.strided or 0 not in value.stride())


def _copies(tensors: list[torch.Tensor]) -> list[torch.Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


def _agree(first: list[torch.Tensor], second: list[torch.Tensor]) -> bool:
    # The same kernels give the same bits. The slack is for a library that picks others in a graph.
    return len(first) == len(second) and all(
        torch.allclose(a.to_dense(), b.to_dense(), rtol=1e-4, atol=1e-7, equal_nan=True)
        for a, b in zip(first, second, strict=True)
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
