"""LSGMC with the belief that edges common to all views are the most reliable."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar

import numpy as np
from scipy.stats import loguniform

from mvbench.engine import Batch, Stage, Terms
from mvbench.numerics.graphs import edge_intersection
from mvbench.numerics.parameters import Count, Share, Weight
from mvbench_methods.lsgmc import LSGMC


@dataclass(eq=False, repr=False, kw_only=True)
class LSGMCPlus(LSGMC):
    """LSGMC, plus an occasional extra step on edges that all views share.

    extra loss = λ₂ Σ_v mean_{(i,j) ∈ G′} ‖U_v[i] − U_v[j]‖²    (Jiang, 2020, 4.4)

    G′ is a fresh uniform sample of the intersection of the views' graphs.

    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(LSGMCPlus(3, hidden=(8,), epochs=5).fit(views).history_)
    ['correlation', 'reconstruction', 'proximity', 'consensus']
    """

    name = "lsgmc+"
    search_space: ClassVar[dict[str, Any]] = {
        **LSGMC.search_space,
        "consensus_weight": loguniform(0.1, 10),
    }

    consensus_every: Count = 5
    consensus_share: Share = 0.2
    consensus_weight: Weight = 1.0

    def stages(self, rng: np.random.RandomState) -> Iterator[Stage | tuple[Stage, ...]]:
        main, common = self.main_stage(), edge_intersection(self.graphs_)
        count = ceil(self.consensus_share * len(common))
        consensus = Stage(
            "consensus",
            self.consensus_loss,
            range(self.consensus_every - 1, self.epochs, self.consensus_every),
            main.optimiser,
            batches=lambda rng: [rng.permutation(common)[:count].T.ravel()],
        )
        yield (main, consensus) if count else main

    def consensus_loss(self, batch: Batch) -> Terms:
        """The batch has the edges' starts, and then their ends."""
        import torch

        start, end = torch.hstack(batch.codes).chunk(2)
        return {"consensus": self.consensus_weight * (start - end).square().sum(dim=1).mean()}
