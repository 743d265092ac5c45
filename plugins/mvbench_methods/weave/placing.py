"""Placing samples that were not in the fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import mvbench
from mvbench.errors import InputError
from mvbench.numerics.arrays import Array, as_type, namespace, to_host, unit_rows, zeros
from mvbench.numerics.neighbour_search import Index
from mvbench_methods.weave import mixture
from mvbench_methods.weave.graphs import Neighbourhoods
from mvbench_methods.weave.layers import Layer, index_of, usable
from mvbench_methods.weave.rows import batches
from mvbench_methods.weave.ties import likeliest


@dataclass(frozen=True, eq=False)
class Placed:
    labels: np.ndarray
    confidence: np.ndarray
    embedding: np.ndarray


@dataclass(frozen=True, eq=False)
class Atlas:
    """The fitted samples, by which others are placed."""

    layers: Sequence[Layer]
    neighbourhoods: Neighbourhoods
    labels: np.ndarray
    embedding: Array
    #: Each view's mean row.
    means: Sequence[np.ndarray]

    def own(self) -> Placed:
        evidence = mixture.evidence(self._beliefs, self.layers)
        return Placed(self.labels, self._confidence(evidence, self.labels), to_host(self.embedding))

    def place(self, views: Sequence[mvbench.View], present: np.ndarray) -> Placed:
        widths, fitted = [x.shape[1] for x in views], [len(x) for x in self.means]
        if widths != fitted:
            raise InputError(f"The views have {widths} columns, and the fitted ones had {fitted}.")
        parts = (self._placed(*batch) for batch in batches(views, present, self.means))
        return Placed(*map(np.concatenate, zip(*parts, strict=True)))

    def _placed(self, views: list[mvbench.View], present: np.ndarray) -> tuple[np.ndarray, ...]:
        beliefs = self._beliefs
        evidence = zeros((len(present), beliefs.shape[1]), beliefs) + mixture.log_shares(beliefs)
        embedding = zeros((len(present), self.embedding.shape[1]), beliefs)
        for layer, index in zip(self.layers, self._indexes, strict=True):
            view = views[layer.view]
            has = usable(view, present[:, layer.view], lacks_zeros=layer.lacks_zeros)
            if not has.any():
                continue
            points = layer.projection.points(view if has.all() else view[has])
            rows, own = index_of(has, points), beliefs[layer.rows]
            links = self.neighbourhoods.links(points, index, len(own))
            odds = mixture.edge_odds(beliefs, layer.graph.times(beliefs))
            model = mixture.Gaussians.of(layer.points, layer.second_moments, own)
            said = mixture.gaussian_odds(model.log_likelihoods(points), beliefs)
            evidence[rows] += layer.weight * (said + mixture.through(links @ own, odds))
            embedding[rows] += layer.weight * (links @ self.embedding[layer.rows])
        labels = likeliest(evidence)
        return labels, self._confidence(evidence, labels), to_host(unit_rows(embedding))

    @cached_property
    def _beliefs(self) -> Array:
        return mixture.memberships(self.labels, self.embedding)

    @cached_property
    def _indexes(self) -> list[Index]:
        return [Index(layer.points, exact=False) for layer in self.layers]

    def _confidence(self, evidence: Array, labels: np.ndarray) -> np.ndarray:
        """As from one edge in one view: the whole evidence would make every sample certain."""
        edges = mixture.EDGE_EVIDENCE * sum(layer.weight for layer in self.layers)
        beliefs = to_host(
            mixture.softmax(as_type(evidence, namespace(evidence).float64) / (edges or 1))
        )
        return beliefs[np.arange(len(labels)), labels]
