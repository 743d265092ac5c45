"""How a network says what it trains, on what, and for how long."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor, nn

    from mvbench.engine.network import Batch

#: The name of a term → its value. The sum of the terms is minimised.
Terms: TypeAlias = Mapping[str, "Tensor"]


@dataclass(frozen=True, eq=False)
class Optimiser:
    """A recipe for an optimiser. Stages that are given the same object share its moments."""

    rate: float
    #: A class of ``torch.optim``, by name.
    kind: str = "Adam"
    _: KW_ONLY
    #: By default, all that ``build`` returned. A stage leaves every other weight as it is.
    weights: "nn.Module | Tensor | None" = None
    #: For the class, such as ``weight_decay``.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: The epochs done since the fit began, with their fraction → a factor on the rate.
    schedule: Callable[[float], float] | None = None


@dataclass(frozen=True)
class Average:
    """Before each step, ``copy`` keeps the share ``momentum`` of its weights and follows ``of``."""

    copy: "nn.Module"
    of: "nn.Module"
    momentum: float


@dataclass(frozen=True, eq=False)
class Stage:
    """Some epochs of descent on one loss."""

    name: str
    loss: Callable[["Batch"], Terms]
    #: A count. Stages that take turns give the range of those in which they step, from 0.
    epochs: int | range
    optimiser: Optimiser | tuple[Optimiser, ...]
    #: None is one batch of everything.
    batch_size: int | None = None
    _: KW_ONLY
    #: The numbers that batches are drawn from, if not those of all samples.
    rows: np.ndarray | None = None
    #: Draws an epoch's batches, in place of a shuffle. On a card, few sizes should occur.
    batches: Callable[[np.random.RandomState], Sequence[np.ndarray]] | None = None
    #: Called before each epoch with its number, from 0, to renew targets or anneal a weight.
    refresh: Callable[[int], None] | None = None
    average: Average | None = None
    #: The epochs between candidates for the oracle.
    candidate_every: int | None = None
    #: If set, the stage ends after so many epochs without a lower loss, or at one that is not
    #: finite, and goes back to the weights with which its best epoch began.
    patience: int | None = None

    @property
    def turns(self) -> range:
        return self.epochs if isinstance(self.epochs, range) else range(self.epochs)

    @property
    def optimisers(self) -> tuple[Optimiser, ...]:
        return self.optimiser if isinstance(self.optimiser, tuple) else (self.optimiser,)

    def draw(self, n_samples: int, rng: np.random.RandomState) -> Sequence[np.ndarray | None]:
        """An epoch's batches. None is all samples, in their order."""
        if self.batches:
            return self.batches(rng)
        if self.batch_size is None:
            return [self.rows]
        rows = np.arange(n_samples) if self.rows is None else self.rows
        return [rows[part] for part in shuffled_batches(len(rows), self.batch_size, rng)]


def shuffled_batches(n_items: int, batch_size: int, rng: np.random.RandomState) -> list[np.ndarray]:
    """One pass over the items in random order.

    What is left over is spread over the other batches: a short last batch would invent
    correlation and unsettle any other statistic of a batch.
    """
    return np.array_split(rng.permutation(n_items), max(n_items // batch_size, 1))


def summed(terms: Iterable["Tensor"]) -> "Tensor":
    """The sum of some losses, such as one per view."""
    import torch

    return torch.stack(list(terms)).sum()
