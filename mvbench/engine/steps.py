"""One step of descent."""

from contextlib import ExitStack
from dataclasses import dataclass

import torch
from torch.optim.swa_utils import get_ema_multi_avg_fn

from mvbench.engine.network import Batch, Network
from mvbench.engine.optimisers import Descent
from mvbench.engine.stages import Stage, Terms, summed


@dataclass(eq=False)
class Steps:
    """Takes a stage's steps the ordinary way."""

    network: Network
    stage: Stage
    descents: list[Descent]

    @property
    def weights(self) -> set[torch.Tensor]:
        return {weight for descent in self.descents for weight in descent.weights}

    def begin_epoch(self) -> None:
        """Called after the refresh, and before the epoch's first step."""

    def take(self, rows: torch.Tensor | None) -> Terms:
        """One step on the sum of the terms, whose values it returns."""
        if average := self.stage.average:
            follow = get_ema_multi_avg_fn(average.momentum)
            follow(list(average.copy.parameters()), list(average.of.parameters()), None)
        with ExitStack() as updates, torch.enable_grad():
            for descent in self.descents:
                updates.enter_context(descent.updating())
            terms = self.stage.loss(Batch(self.network, rows))
            summed(term.double() for term in terms.values()).backward()
        return {name: term.detach() for name, term in terms.items()}
