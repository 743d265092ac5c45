"""Spectral clustering of neighbour graphs, with nothing learned and nothing tuned per dataset."""

from dataclasses import dataclass
from typing import Any, ClassVar

import mvbench
from mvbench.numerics.arrays import Array, namespace, to_host, unit_rows
from mvbench.numerics.components import principal_components
from mvbench.numerics.graphs import neighbour_affinity
from mvbench.numerics.parameters import Count
from mvbench.numerics.spectral import normalise_affinity, spectral_embedding
from mvbench_methods.device_method import Kinds, ScalingMethod


@dataclass(eq=False, repr=False, kw_only=True)
class GraphSum(ScalingMethod):
    """Spectral clustering of the sum of the views' normalised neighbour graphs."""

    name = "graph-sum"
    baseline = True
    search_space: ClassVar[dict[str, Any]] = {
        "scale": [False],
        "n_components": [100],
        "n_neighbors": [5, 7, 10, 15, 20, 30],
    }

    n_neighbors: Count = 10
    n_components: Count | None = 50

    def prepare(self, views: list[mvbench.View], kinds: Kinds = None) -> None:
        components = [
            principal_components(self.placed(view), self.n_components or min(view.shape))
            for view in self.scaled(views, kinds)
        ]
        graphs = [
            normalise_affinity(neighbour_affinity(points, self.n_neighbors))
            for points in self.graph_inputs(components)
        ]
        self.embeddings_ = [to_host(spectral_embedding(self.placed(sum(graphs)), self.n_clusters))]

    def graph_inputs(self, components: list[Array]) -> list[Array]:
        """The point sets that each get a graph."""
        return components


class ConcatSpectral(GraphSum):
    """Spectral clustering of one neighbour graph, built on all views side by side."""

    name = "concat-spectral"

    def graph_inputs(self, components: list[Array]) -> list[Array]:
        return [namespace(components[0]).concat(list(map(unit_rows, components)), axis=1)]
