"""From the recipe for an optimiser to its fastest form on the device."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.optim.adam import adam

from mvbench.engine.stages import Optimiser
from mvbench.numerics.cpu_layers import FEWEST_WEIGHTS

#: After this many steps Adam's correction of its start is 1, to the last digit.
_LONG_AGO = 1e6


class Descent:
    """An optimiser of torch's, with its weights and its schedule."""

    def __init__(self, recipe: Optimiser, all_weights: Sequence[torch.Tensor]) -> None:
        chosen = recipe.weights
        self.weights = list(all_weights)
        if chosen is not None:
            self.weights = [chosen] if isinstance(chosen, torch.Tensor) else [*chosen.parameters()]
        device = self.weights[0].device
        kind, on_card = getattr(torch.optim, recipe.kind), device.type == "cuda"
        if kind is torch.optim.RMSprop and device.type == "cpu" and _is_plain(recipe):
            kind = FusedRMSprop
        offered = {"fused": on_card or device.type == "cpu", "capturable": on_card}
        options = {k: v for k, v in offered.items() if k in inspect.signature(kind).parameters}
        self._rate, self._schedule = recipe.rate, recipe.schedule
        rate: Any = recipe.rate
        if recipe.schedule:
            # A graph would keep a Python number as it was when it was captured.
            rate = torch.tensor(float(rate), device=device if on_card else None)
        self.optimiser = kind(self.weights, lr=rate, **options | dict(recipe.options))

    def follow_schedule(self, epochs: float) -> None:
        if self._schedule:
            self.optimiser.param_groups[0]["lr"].fill_(self._rate * self._schedule(epochs))

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Take one step by the gradients that the block computes."""
        self.optimiser.zero_grad()
        with ExitStack() as hooks:
            if isinstance(self.optimiser, FusedRMSprop):
                self.optimiser.update_early(hooks)
            yield
        self.optimiser.step()

    def state(self) -> list[torch.Tensor]:
        """All that a step changes."""
        moments = (value for state in self.optimiser.state.values() for value in state.values())
        return [*self.weights, *filter(torch.is_tensor, moments)]


def _is_plain(recipe: Optimiser) -> bool:
    return recipe.options.keys() <= {"alpha", "eps", "weight_decay"}


class FusedRMSprop(torch.optim.RMSprop):
    """torch's steps without momentum, in one pass over memory, where a CPU spends its time."""

    def update_early(self, hooks: ExitStack) -> None:
        """Update each large weight as soon as its gradient is complete, and still in the cache."""
        for weight in self.param_groups[0]["params"]:
            if weight.numel() >= FEWEST_WEIGHTS:
                hook = weight.register_post_accumulate_grad_hook(lambda x: self._update([x]))
                hooks.enter_context(hook)

    def step(self) -> None:  # type: ignore[override]
        self._update([x for x in self.param_groups[0]["params"] if x.grad is not None])

    @torch.no_grad()
    def _update(self, weights: Sequence[Any]) -> None:
        settings, gradients = self.param_groups[0], [weight.grad for weight in weights]
        for weight in weights:
            weight.grad = None
            if not self.state[weight]:
                self.state[weight]["square_avg"] = torch.zeros_like(weight)
        # torch has a fused kernel for Adam alone. Without momentum, and without the correction of
        # its start, Adam is RMSprop.
        adam(
            params=list(weights),
            grads=gradients,
            exp_avgs=gradients,
            exp_avg_sqs=[self.state[weight]["square_avg"] for weight in weights],
            max_exp_avg_sqs=[],
            state_steps=list(torch.full((len(weights),), _LONG_AGO)),
            fused=True,
            amsgrad=False,
            beta1=0.0,
            beta2=settings["alpha"],
            lr=settings["lr"],
            weight_decay=settings["weight_decay"],
            eps=settings["eps"],
            maximize=False,
        )
