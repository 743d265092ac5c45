"""A small network with all that a step can depend on: dropout, batch statistics and a schedule."""

from dataclasses import dataclass

from torch import nn

import mvbench
from mvbench.engine import Optimiser, Stage
from tests.support.blobs import blobs

VIEWS = blobs(61)[0]


@dataclass(eq=False, repr=False)
class Toy(mvbench.Network):
    name = "toy"

    n_clusters: int = 3
    epochs: int = 4

    def build(self, widths):
        self.encoders_ = nn.ModuleList(
            nn.Sequential(nn.Linear(d, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.Linear(8, 2))
            for d in widths
        )
        return self.encoders_

    def loss(self, batch):
        first, second = batch.codes
        return {"gap": (first - second).square().mean(), "size": (first.var() - 1).square()}

    def stage(self, **changes):
        adam = Optimiser(0.01, schedule=lambda done: 1 / (1 + done))
        given = {"loss": self.loss, "epochs": self.epochs, "optimiser": adam, "batch_size": 20}
        return Stage(**{"name": "only", **given, **changes})

    def stages(self, rng):
        yield self.stage()


def fitted(owner=Toy, **params):
    return owner(**{"random_state": 0, "device": "cpu", **params}).fit(VIEWS)
