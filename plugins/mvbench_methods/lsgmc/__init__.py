"""Local similarity graph based multi-view clustering."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy.stats import loguniform

import mvbench
from mvbench.engine import Batch, Stage, Terms, summed
from mvbench.numerics import graphs
from mvbench.numerics.arrays import place
from mvbench.numerics.parameters import Count, Share, Switch, Weight
from mvbench.numerics.scaling import dense
from mvbench.numerics.spectral import laplacian_norm
from mvbench_methods.dccae import DCCAE
from mvbench_methods.lsgmc.batches import neighbourly_batches

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(eq=False, repr=False, kw_only=True)
class LSGMC(DCCAE):
    """DCCAE, plus a pull between samples that are neighbours in any view.

    loss = DCCAE's + Σ_v λ_v mean_{(i,j) ∈ G} ‖U_v[i] − U_v[j]‖²    (Jiang, 2020, 4.3 and 4.5)

    G is the union of the views' graphs G_v, and λ_v = ‖X_v‖_F / ‖Laplacian(G_v)‖₂. A batch sees
    the edges with both ends in it. ``must_link`` pairs are added to every G_v and
    ``cannot_link`` pairs are removed from it (section 4.7). Beyond the thesis, cannot-link pairs
    are also pushed apart, whether or not they were edges:

    + Σ_v mean_{(i,j) ∈ cannot_link} max(0, margin − ‖U_v[i] − U_v[j]‖ / s_v)²

    where s_v is the root mean square distance between the batch's codes.

    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> list(LSGMC(3, hidden=(8,), epochs=2).fit(views, cannot_link=[[0, 1]]).history_)
    ['correlation', 'reconstruction', 'proximity', 'separation']
    """

    name = "lsgmc"
    citation = (
        "Jiang, Deep multi-view clustering using local similarity graphs, CMU-CS-20-115, 2020"
    )
    search_space: ClassVar[dict[str, Any]] = {
        **DCCAE.search_space,
        "n_neighbors": [5, 10, 20],
        "proximity_weight": loguniform(0.1, 10),
        "final_cca": [False, True],
    }

    n_neighbors: Count = 10
    #: A factor on every λ_v.
    proximity_weight: Weight = 1.0
    #: Zero leaves cannot-link pairs to the graph alone, as in the thesis.
    margin: Weight = 1.0
    #: The least share of G that an epoch sees. The thesis's five random batches see a fifth.
    edge_share: Share = 0.2
    final_cca: Switch = False

    def prepare(
        self,
        views: list[mvbench.View],
        must_link: np.ndarray | None = None,
        cannot_link: np.ndarray | None = None,
    ) -> None:
        from mvbench.numerics.devices import to_index

        self._n_samples = views[0].shape[0]
        joined, parted = graphs.constraint_edges(must_link, cannot_link, self._n_samples)
        super().prepare(views)
        device = self.inputs[0].device
        found = [
            graphs.mutual_neighbour_edges(place(view, device), self.n_neighbors) for view in views
        ]
        # From the graphs as found, so that constraints change the edges and not their weight.
        self.view_weights_ = [
            float(np.linalg.norm(dense(self._sized(view))))
            / (laplacian_norm(graphs.adjacency(edges, self._n_samples)) or 1.0)
            for view, edges in zip(views, found, strict=True)
        ]
        self.graphs_ = [
            graphs.edge_difference(graphs.edge_union([edges, joined]), parted) for edges in found
        ]
        self.edges_ = graphs.edge_union(self.graphs_)
        self._joined, self._parted = to_index(self.edges_.T, device), to_index(parted.T, device)

    def main_stage(self) -> Stage:
        sizes = self._n_samples, self.batch_size, self.edge_share
        batches = partial(neighbourly_batches, self.edges_, *sizes)
        return replace(super().main_stage(), batches=batches)

    def loss(self, batch: Batch) -> Terms:
        terms = {**super().loss(batch), "proximity": self.proximity_weight * self.proximity(batch)}
        if self.margin and self._parted.numel():
            terms["separation"] = self.separation(batch)
        return terms

    def proximity(self, batch: Batch) -> "Tensor":
        """The mean squared length of the edges within the batch, summed over weighted views."""
        import torch

        from mvbench.engine.shapes import kept_edges

        ends, count = kept_edges(self._places(batch)[self._joined], len(batch.rows))
        weighted = [w**0.5 * u for w, u in zip(self.view_weights_, batch.codes, strict=True)]
        start, end = torch.hstack(weighted).index_select(0, ends.ravel()).tensor_split(2)
        return (start - end).square().sum() / count.clamp(min=1)

    def separation(self, batch: Batch) -> "Tensor":
        """The margin loss of some cannot-link pairs: those of the batch's first rows."""
        import torch

        # Few pairs have both ends in one batch, so their rows are encoded on their own.
        nearest = self._places(batch)[self._parted].amin(dim=0).argsort(stable=True)
        pairs = self._parted[:, nearest[: max(len(batch.rows) // 4, 1)]]
        shortfalls = []
        for codes, ends in zip(batch.codes, Batch(self, pairs.ravel()).codes, strict=True):
            typical = (2 * codes.var(dim=0, correction=0).sum() + self.ridge).sqrt()
            distances = torch.linalg.vector_norm(torch.sub(*ends.chunk(2)), dim=1)
            shortfalls.append((self.margin - distances / typical).relu().square().mean())
        return summed(shortfalls)

    def _places(self, batch: Batch) -> "Tensor":
        """Each sample's place in the batch, or the batch's size if it is not in it."""
        import torch

        places = batch.rows.new_full((self._n_samples,), len(batch.rows))
        return places.index_copy_(
            0, batch.rows, torch.arange(len(batch.rows), device=places.device)
        )
