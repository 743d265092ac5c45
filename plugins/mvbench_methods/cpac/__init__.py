"""Clustering-driven deep embedding with pairwise constraints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from scipy.stats import loguniform

import mvbench
from mvbench.engine import Batch, Optimiser, Stage, Terms
from mvbench.numerics.arrays import place
from mvbench.numerics.parameters import Count, CountOrZero, Positive, Share, Switch, Widths
from mvbench_methods.device_method import Kinds
from mvbench_methods.rcc.graph import SCALING_DEVELOPED_ON, Graph, Scaling, concatenate

if TYPE_CHECKING:
    from torch import Tensor, nn


def geman_mcclure(differences: "Tensor", mu: "Tensor") -> "Tensor":
    """ρ_μ(s) = μs / (μ + s) of each row's squared norm s."""
    squares = differences.square().sum(dim=-1)
    return mu * squares / (mu + squares)


@dataclass(eq=False, repr=False, kw_only=True)
class CPAC(mvbench.Network):
    """Trains an autoencoder while neighbours' codes are drawn together, until clusters coalesce.

    RCC on the codes Z of an autoencoder that is trained along with the representatives U.

    loss = (λ/p) Σ_(i,j) w_ij ρ_μ₂(‖u_i − u_j‖²) + (1/p) Σ_i ρ_μ₁(‖u_i − z_i‖²) + (1/d) ‖X − X̂‖²

    X is the views side by side, with d features; a code has p. The clusters are the components of
    the edges that end up short, so the method chooses their number (Fogel et al., 2019).

    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(CPAC(hidden=(8,), pretrain_epochs=1, epochs=2).fit(views).history_)
    ['pretraining', 'reconstruction', 'pairwise', 'attachment']
    """

    name = "cpac"
    citation = (
        "Fogel, Averbuch-Elor, Cohen-Or and Goldberger, Clustering-driven deep embedding with "
        "pairwise constraints, 2019"
    )
    quick_params: ClassVar[dict[str, Any]] = {
        "hidden": (64,),
        "init_std": 0.1,
        "batch_size": 256,
        "pretrain_epochs": 10,
        "pretrain_rate": 3e-3,
        "epochs": 24,
        "anneal_every": 3,
        "representative_rate": 0.06,
        "relative_rate": True,
    }
    published_params: ClassVar[dict[str, Any]] = {"epochs": 1000}
    developed_on = SCALING_DEVELOPED_ON
    search_space: ClassVar[dict[str, Any]] = {
        "scaling": ["variance"],
        "n_components": [100],
        "n_neighbors": [10, 15, 20],
        "graph_on": ["inputs", "codes"],
        "hidden": [(64,), (128,), (500, 500, 2000)],
        "init_std": [0.1],
        "pretrain_rate": loguniform(1e-3, 1e-2),
        "batch_size": [256],
        "epochs": [40, 300, 1000],
        "anneal_every": [3],
        "relative_rate": [True],
        "representative_rate": loguniform(0.04, 0.12),
        "threshold_factor": loguniform(0.3, 2),
    }

    scaling: Scaling = "balanced"
    n_components: Count | None = 50
    n_neighbors: Count = 10
    #: Whether neighbours are sought among the inputs or the z-scored codes after pre-training.
    graph_on: Literal["inputs", "codes"] = "inputs"
    hidden: Widths = (500, 500, 2000)
    embedding_dim: Count = 10
    init_std: Positive = 0.01
    dropout: Share = 0.2
    #: For each pair of layers, and again for the whole network.
    pretrain_epochs: CountOrZero = 50
    pretrain_rate: Positive = 1e-4
    #: ``admm`` moves U and the network in alternate epochs.
    mode: Literal["joint", "admm"] = "joint"
    epochs: Count = 300
    batch_size: Count = 128
    learning_rate: Positive = 1e-4
    #: The rate for U, and the epochs between halvings of μ; by default see ``schedule``.
    representative_rate: Positive | None = None
    anneal_every: Count | None = None
    #: Whether the rate for U is in units of ε. RMSprop's steps are as long as its rate, so a short
    #: schedule needs one that suits the scale of the codes.
    relative_rate: Switch = False
    #: A factor on ε, the length below which an edge joins its ends.
    threshold_factor: Positive = 1.0

    def build(self, widths: list[int]) -> "nn.Module":
        from mvbench_methods.cpac.autoencoder import Autoencoder

        self.network_ = Autoencoder([*widths, *self.hidden, self.embedding_dim], self.init_std)
        return self.network_

    def encode(self, views: list["Tensor"]) -> list["Tensor"]:
        return [self.network_.encoder(views[0])]

    def pretraining_loss(self, depth: int, dropout: float, batch: Batch) -> Terms:
        from torch.nn.functional import mse_loss

        [samples] = batch.views
        return {"pretraining": mse_loss(self.network_.rebuild(samples, depth, dropout), samples)}

    def loss(self, batch: Batch, fixed_codes: bool = False) -> Terms:
        """The batch's rows are the numbers of edges. With ``fixed_codes`` no network is run."""
        u, edges, width = self.representatives_, batch.rows, self.embedding_dim
        ends = u.edges[edges]
        shares, moved, terms = u.shares[ends], u.at(ends), {}
        if fixed_codes:
            codes = u.codes[ends]
        else:
            samples = self.inputs[0][ends]
            codes = self.network_.encoder(samples)
            errors = (self.network_.decoder(codes) - samples).square().mean(dim=-1)
            terms["reconstruction"] = (shares * errors).sum()
        pulls = u.weights[edges] * geman_mcclure(moved[:, 0] - moved[:, 1], u.edge_mu)
        terms["pairwise"] = u.balance * pulls.sum() / width
        terms["attachment"] = (shares * geman_mcclure(moved - codes, u.code_mu)).sum() / width
        if self.mode == "admm":
            terms["dual"] = -(u.multipliers[ends] * (moved - codes)).sum() / width
        return {name: term / len(edges) for name, term in terms.items()}

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        self._points = concatenate(views, self.scaling, self.n_components, kinds)
        super().prepare([self._points])

    def stages(self, rng: np.random.RandomState) -> Iterator[Stage | tuple[Stage, ...]]:
        from mvbench.numerics.devices import to_array
        from mvbench_methods.cpac.representatives import Representatives

        network, stage = self.network_, partial(Stage, batch_size=self.batch_size)
        for depth in range(1, network.depth + 1):
            loss = partial(self.pretraining_loss, depth, self.dropout)
            pair = Optimiser(self.pretrain_rate, weights=network.pair(depth))
            yield stage(f"layers {depth}", loss, self.pretrain_epochs, pair)
        loss = partial(self.pretraining_loss, network.depth, 0.0)
        yield stage("pre-training", loss, self.pretrain_epochs, Optimiser(self.pretrain_rate))

        [start], points = super().embed(), self.__dict__.pop("_points")
        if self.graph_on == "codes":
            codes = to_array(start)
            points = (codes - codes.mean(axis=0)) / np.maximum(codes.std(axis=0), 1e-12)
        self.graph_ = Graph.of(place(points, start.device), self.n_neighbors)
        self.representatives_ = Representatives(start, self.graph_)
        self.scales_ = self.representatives_.scales
        yield self._clustering()

    def _clustering(self) -> tuple[Stage, ...]:
        u = self.representatives_
        rate, period = self.schedule(len(u.points), len(u.edges))
        rate *= u.scales.epsilon if self.relative_rate else 1
        of_network = Optimiser(self.learning_rate, "RMSprop")
        of_u = Optimiser(rate, "RMSprop", weights=u.points)

        def refresh(epoch: int) -> None:
            if epoch and epoch % period == 0:
                u.lower_scales()
            if self.mode == "admm" and epoch % 2:
                u.multipliers += 0.01 / self.embedding_dim * (u.codes - u.points)
            elif self.mode == "admm":
                u.codes.copy_(super(CPAC, self).embed()[0])

        edges = np.arange(len(u.edges))
        stage = partial(Stage, batch_size=self.batch_size, rows=edges, refresh=refresh)
        if self.mode == "joint":
            return (stage("clustering", self.loss, self.epochs, (of_network, of_u)),)
        fixed = partial(self.loss, fixed_codes=True)
        return (
            stage("representatives", fixed, range(0, self.epochs, 2), of_u),
            stage("network", self.loss, range(1, self.epochs, 2), of_network),
        )

    def embed(self) -> list["Tensor"]:
        return [self.representatives_.points.detach()]

    def answer(self, embeddings: list["Tensor"]) -> np.ndarray:
        from mvbench.numerics.devices import to_array

        lengths = self.graph_.lengths(to_array(embeddings[0]))
        labels = self.graph_.components(lengths <= self.threshold_factor * self.scales_.epsilon)
        self.n_clusters_ = int(labels.max()) + 1
        return labels

    def work(self, shape: mvbench.DataShape) -> float:
        joined = replace(shape, view_dims=(sum(shape.view_dims),))
        epoch = super().work(joined) / (self.pretrain_epochs + self.epochs)
        # Each pair of layers is pre-trained, and then all. A later epoch goes through the edges.
        pretraining = (len(self.hidden) + 2) * self.pretrain_epochs
        return epoch * (pretraining + self.n_neighbors / 2 * self.epochs)

    def schedule(self, n_samples: int, n_edges: int) -> tuple[float, int]:
        """The rate for U and the epochs between halvings of μ: as given, or as released."""
        is_sparse = n_edges < 0.001 * n_samples**2
        if self.mode == "joint":
            rate, period = 0.04 if is_sparse else 0.01, 30
        else:
            rate, period = 0.04, 60 if is_sparse else 10
        return self.representative_rate or rate, self.anneal_every or period
