"""Weighted nearest neighbours: each cell weighs the views by how well they predict it."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from sklearn.utils import check_random_state

import mvbench
from mvbench.numerics.arrays import unit_rows
from mvbench.numerics.components import principal_components
from mvbench.numerics.parameters import Count, Positive, Share
from mvbench_methods.device_method import DeviceMethod
from mvbench_methods.wnn.communities import Communities
from mvbench_methods.wnn.neighbours import (
    Modality,
    cell_weights,
    jaccard_graph,
    weighted_neighbours,
)


@dataclass(eq=False, repr=False)
class WNN(DeviceMethod):
    """Finds each cell's neighbours under its own view weights, and runs Louvain on their overlap.

    similarity(i, j) = Σ_v w_i^v exp(−δ_v(i, x_j^v) / σ_i^v)

    δ_v is the distance beyond that to i's nearest other. w_i^v is large where i's neighbours in v
    predict x_i^v better than its neighbours in the other views do. With ``n_clusters=None`` the
    clusters are those at ``resolution``; otherwise the resolution is bisected from there.

    It also sets ``cell_weights_`` (n × V), ``neighbors_``, ``graph_`` and ``resolution_``.
    """

    name = "wnn"
    citation = "Hao et al., Integrated analysis of multimodal single-cell data, Cell 184, 2021"
    min_views = 2
    min_samples = 3
    chooses_clusters = True
    precision = "float64, with Louvain in float32"
    developed_on = ("breast-tcga", "brca-379", "scgem", "snare", "cite-pbmc", "snare-cortex")
    quick_params: ClassVar[dict[str, Any]] = {"n_init": 2}
    search_space: ClassVar[dict[str, Any]] = {
        "n_neighbors": [10, 15, 20, 30, 50],
        "n_components": [10, 20, 30, 50],
    }

    n_clusters: Count | None = 8
    _: KW_ONLY
    random_state: int | None = None
    n_neighbors: Count = 20
    n_candidates: Count = 200
    n_components: Count = 30
    prune: Share = 1 / 15
    resolution: Positive = 0.8
    n_init: Count = 10

    def prepare(self, views: list[mvbench.View]) -> None:
        if self.n_neighbors < 2:
            raise mvbench.InputError("wnn: n_neighbors counts the cell itself, so give 2 or more.")
        count = min(self.n_neighbors, views[0].shape[0] - 1)
        modalities = [
            Modality(
                unit_rows(principal_components(self.placed(view), self.n_components)),
                count,
                max(self.n_candidates - 1, count),
            )
            for view in views
        ]
        self.cell_weights_ = cell_weights(modalities)
        self.view_weights_ = self.cell_weights_.mean(axis=0)
        self.neighbors_ = weighted_neighbours(modalities, self.cell_weights_, count)
        self.graph_ = jaccard_graph(self.neighbors_, self.prune)

    def finish(self) -> None:
        search = Communities(self.graph_, self.neighbors_, check_random_state(self.random_state))
        if self.n_clusters is None:
            self.resolution_ = self.resolution
            self.labels_ = search.at(self.resolution, self.n_init)
        else:
            self.resolution_, self.labels_ = search.numbering(
                self.n_clusters, self.resolution, self.n_init
            )
        self.n_clusters_ = int(self.labels_.max()) + 1

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        # Each view's candidates and points, the overlaps of the neighbourhoods, and the blocks.
        per_view = 8 * (self.n_candidates + 3 * self.n_components)
        per_cell = len(shape.view_dims) * per_view + 24 * self.n_neighbors**2
        return shape.n_samples * per_cell + 2**27
