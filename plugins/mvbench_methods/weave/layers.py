"""One layer per view: its samples as points on a sphere, and their neighbour graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import mvbench
from mvbench.data import Kind
from mvbench.numerics import arrays
from mvbench.numerics.arrays import Array, like, to_host
from mvbench.numerics.company import LEAST_LIKENESS, Company, holds_links
from mvbench.numerics.fitted_scaling import Scaling, TermWeights, stored_entries
from mvbench.numerics.projection import Projection
from mvbench.numerics.scaling import LIKE_TEXT
from mvbench_methods.weave.graphs import Graph, Neighbourhoods

#: How much more a text view's words count than its components, in the similarity of two rows.
WORD_WEIGHT = 4.0
#: Links count in full from this likeness of the samples that share them, and below by its square.
FULL_LIKENESS = 0.2
#: No view is dropped outright, since it may be all that some samples have.
LEAST_WEIGHT = 0.01
#: In a view of so many columns, a row of zeros is no measurement.
MANY_COLUMNS = 50


@dataclass(frozen=True, eq=False)
class Layer:
    """A view, ready for fusion. A sample that lacks it has no point and no edges."""

    view: int
    projection: Projection | Company
    #: Whether a row of zeros is as good as missing.
    lacks_zeros: bool
    present: np.ndarray
    points: Array
    graph: Graph
    weight: float = 1.0
    #: Whether it is a graph, or has a few links or tags a row.
    links: bool = False

    @cached_property
    def rows(self) -> Array:
        """An index of the samples that are present."""
        return index_of(self.present, self.points)

    @cached_property
    def padded(self) -> Array:
        """The points of all samples, with zeros for those that lack the view."""
        padded = arrays.zeros((len(self.present), self.points.shape[1]), self.points)
        padded[self.rows] = self.points
        return padded

    @cached_property
    def second_moments(self) -> np.ndarray:
        return to_host(self.points.T @ self.points) / len(self.points)


@dataclass(frozen=True)
class LayerRecipe:
    """How views become layers; the other fields are ``Weave``'s parameters."""

    neighbourhoods: Neighbourhoods
    n_components: int
    root: bool
    lift: bool
    words: bool
    whiten: bool
    links: bool
    device: str

    def layers(self, data: mvbench.MultiViewData) -> list[Layer]:
        """A layer for each view that tells some samples apart."""
        layers, thin = [], []
        for index, (view, kind) in enumerate(zip(data.views, data.kinds, strict=True)):
            has = data.mask[:, index]
            present = usable(view, has, lacks_zeros=_lacks_zeros(view, kind))
            table = view if present.all() else view[present]
            # A graph has lost its links to the samples that lack it.
            kept = has.mean() if kind == "graph" else 1.0
            linking = self.links and kind in LIKE_TEXT
            if linking and holds_links(table := stored_entries(table), kept):
                thin.append((index, table, present, kind))
            else:
                layers += self._layer(index, table, present, kind)
        others = to_host(joint_points(layers)) if layers and thin else None
        for index, table, present, kind in thin:
            if others is not None and (company := Company.of(table, others[present], self.device)):
                graph = self.neighbourhoods.graph(points := company.points(table), present)
                weight = _earned(company.likeness)
                layers.append(Layer(index, company, True, present, points, graph, weight, True))
            else:
                weight = 1.0 if others is None else _earned(LEAST_LIKENESS)
                plain = self._layer(index, table, present, kind)
                layers += [replace(x, weight=weight, links=True) for x in plain]
        if not layers:
            raise mvbench.UnsupportedError("weave needs a view in which the samples differ")
        return layers

    def _layer(
        self, index: int, table: mvbench.View, present: np.ndarray, kind: Kind
    ) -> list[Layer]:
        """None or one."""
        if table.shape[0] < 2:
            return []
        scaling: Scaling | TermWeights
        if text := kind in LIKE_TEXT:
            scaling = TermWeights.of(table, self.device)
        else:
            scaling = Scaling.of(table, kind, self.device, root=self.root)
        scaled, lift = scaling.transform(table), self.lift and not text
        found = Projection.fitted(scaling, scaled, self.n_components, whiten=self.whiten, lift=lift)
        if found is None:
            return []
        projection, points = found
        words = like(to_host(scaled) * WORD_WEIGHT**0.5, scaled) if text and self.words else None
        graph = self.neighbourhoods.graph(points, present, words)
        lacks_zeros = _lacks_zeros(table, kind)
        return [Layer(index, projection, lacks_zeros, present, points, graph, 1.0, kind == "graph")]


def joint_points(layers: Sequence[Layer]) -> Array:
    """The layers' points side by side. A missing one is the mean of the sample's neighbours."""
    total, blocks = sum(layer.weight for layer in layers), []
    for layer in layers:
        points = layer.padded * (layer.weight / total) ** 0.5
        if (absent := ~layer.present).any():
            graph: Any = sum(x.weight * x.graph.matrix[absent] for x in layers)
            means = arrays.unit_rows(like(graph, points) @ layer.padded)
            points[index_of(absent, points)] = means * (layer.weight / total) ** 0.5
        blocks.append(points)
    return arrays.namespace(blocks[0]).concat(blocks, axis=1)


def usable(view: mvbench.View, has: np.ndarray, *, lacks_zeros: bool) -> np.ndarray:
    """Empty documents would all be each other's neighbours, and pass for a cluster."""
    return has & np.ravel((view != 0).sum(axis=1) > 0) if lacks_zeros else has


def _earned(likeness: float) -> float:
    return min(likeness / FULL_LIKENESS, 1) ** 2


def _lacks_zeros(view: mvbench.View, kind: Kind) -> bool:
    """Whether a row of zeros is as good as missing."""
    return kind in LIKE_TEXT or view.shape[1] >= MANY_COLUMNS


def index_of(chosen: np.ndarray, points: Array) -> Array:
    """Picks the chosen rows where the points lie, and makes no copy if that is all of them."""
    return slice(None) if chosen.all() else like(np.flatnonzero(chosen), points)
