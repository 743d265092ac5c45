"""Choosing among clusterings of one dataset without its labels."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr
from sklearn.metrics import adjusted_mutual_info_score, pairwise_distances, silhouette_score
from sklearn.preprocessing import normalize

from mvbench.data import Kind, MultiViewData, View
from mvbench.errors import InputError, unknown_name
from mvbench.numerics.arrays import computing_on, place, to_host
from mvbench.numerics.components import principal_components
from mvbench.numerics.neighbour_search import nearest_neighbours
from mvbench.numerics.preparation import Preparation
from mvbench.numerics.scaling import varies

JUDGES = ("silhouette", "consensus", "block-model")
#: The principal components kept of each view, and of all views side by side.
VIEW_COMPONENTS = 50
SHARED_COMPONENTS = 20
N_NEIGHBOURS = 10
SHARED_NEIGHBOURS = 15
#: The silhouette needs all distances, so it is taken on a fixed sample of at most this many rows.
SILHOUETTE_ROWS = 3000
#: The height of the constant column in ``_on_sphere``, in units of the typical row length.
LIFT = 0.5


def judge(
    views: list[View], candidates: Sequence[np.ndarray], by: str, present: np.ndarray | None = None
) -> np.ndarray:
    """One score per candidate; higher is better. For several calls on one dataset, use ``Jury``.

    >>> truth = np.arange(40) % 2
    >>> views = [np.random.RandomState(0).normal(size=(40, 3)) + 9 * truth[:, None]]
    >>> int(judge(views, [np.arange(40) % 3, truth, np.zeros(40)], "silhouette").argmax())
    1
    """
    return Jury(views, present).scores(candidates, by)


class Jury:
    """The judges of one dataset. What they need of its views is computed once, on first use."""

    def __init__(
        self,
        views: list[View],
        present: np.ndarray | None = None,
        device: str = "cpu",
        kinds: Sequence[Kind] = (),
    ) -> None:
        self._data, self._device = MultiViewData(views, present=present, kinds=kinds), device

    def scores(self, candidates: Sequence[np.ndarray], by: str) -> np.ndarray:
        """One score per candidate, and -inf for one cluster or all singletons.

        ``silhouette`` is taken in ``points``. ``consensus`` is the mean AMI with the other distinct
        candidates, and 0 if there are none. ``block-model`` is ``edge_information`` in ``graphs``.
        """
        if by not in JUDGES:
            raise unknown_name("judge", by, JUDGES)
        partitions = [self._canonical(labels) for labels in candidates]
        distinct = {labels.tobytes(): labels for labels in partitions if _is_proper(labels)}
        if by == "consensus":
            values = _agreements(list(distinct.values()))
        elif by == "silhouette":
            values = [self._silhouette(labels) for labels in distinct.values()]
        else:
            values = [edge_information(labels, self.graphs) for labels in distinct.values()]
        known = dict(zip(distinct, values, strict=True))
        return np.array([known.get(labels.tobytes(), -np.inf) for labels in partitions])

    @cached_property
    def points(self) -> np.ndarray:
        """The space that all candidates share. A missing view stands at that view's mean."""
        n_samples = self._data.n_samples
        blocks = [np.zeros((n_samples, 1))]
        for rows, reduced in self._reduced.values():
            blocks.append(np.zeros((n_samples, reduced.shape[1])))
            blocks[-1][rows] = reduced - reduced.mean(axis=0)
        return _on_sphere(self._components(np.hstack(blocks), SHARED_COMPONENTS))

    @property
    def graphs(self) -> list[sparse.csr_matrix]:
        return list(self.view_graphs.values())

    @cached_property
    def view_graphs(self) -> dict[int, sparse.csr_matrix]:
        """By position, each view's neighbour graph. The r-th neighbour weighs 1 / (r + 1)."""
        weights = 1 / (np.arange(N_NEIGHBOURS) + 2)
        return {view: self._graph(*part, weights) for view, part in self._reduced.items()}

    @cached_property
    def shared_graph(self) -> sparse.csr_matrix:
        """The neighbour graph of ``points``, in which all neighbours weigh the same."""
        rows = np.arange(self._data.n_samples)
        return self._graph(rows, self.points, np.ones(SHARED_NEIGHBOURS))

    def _graph(
        self, rows: np.ndarray, points: np.ndarray, weights: np.ndarray
    ) -> sparse.csr_matrix:
        """Symmetric, and with a total weight of 1 for each of the rows."""
        with computing_on(self._device) as device:
            found = nearest_neighbours(place(points, device), len(weights), exact=False)
        neighbours = to_host(found[0])
        weights = weights[: neighbours.shape[1]]
        ends = np.repeat(rows, len(weights)), rows[neighbours].ravel()
        shares = np.tile(weights / (2 * weights.sum()), len(rows))
        directed = sparse.csr_matrix((shares, ends), (self._data.n_samples,) * 2)
        return directed + directed.T

    @cached_property
    def _reduced(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each view that tells samples apart: the rows that have it, and their points."""
        views = Preparation("auto").apply(self._data).views
        present = map(np.flatnonzero, self._data.mask.T)
        return {
            i: (rows, _on_sphere(self._components(table, VIEW_COMPONENTS)))
            for i, (view, rows) in enumerate(zip(views, present, strict=True))
            if varies(table := view[rows])
        }

    def _components(self, table: View, count: int) -> np.ndarray:
        with computing_on(self._device) as device:
            return to_host(principal_components(place(table, device), count))

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.random.RandomState(0).permutation(self._data.n_samples)[:SILHOUETTE_ROWS]
        return rows, pairwise_distances(self.points[rows])

    def _silhouette(self, labels: np.ndarray) -> float:
        rows, distances = self._sample
        if not _is_proper(labels[rows]):
            return -np.inf
        return float(silhouette_score(distances, labels[rows], metric="precomputed"))

    def _canonical(self, labels: np.ndarray) -> np.ndarray:
        """Clusters numbered by first appearance, so that equal partitions are equal arrays."""
        if np.shape(labels) != (self._data.n_samples,):
            raise InputError(
                f"A candidate has shape {np.shape(labels)}, not one label for each of "
                f"{self._data.n_samples} samples."
            )
        return pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]


def edge_information(labels: np.ndarray, graphs: Sequence[sparse.csr_matrix]) -> float:
    """Σ over symmetric graphs of the mutual information between the clusters at an edge's ends.

    Each graph counts by its total weight per sample. The sum is a block model's gain in
    log-likelihood, and is divided by the root of the partition's entropy. It is not adjusted for
    chance, and so leans towards many clusters.
    """
    n_samples = len(labels)
    _, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = sparse.csr_matrix((np.ones(n_samples), (np.arange(n_samples), clusters)))
    information = 0.0
    for graph in graphs:
        joint = members.T @ graph @ members / graph.sum()
        mutual = 2 * entr(np.asarray(joint.sum(axis=0))).sum() - entr(joint.data).sum()
        information += max(mutual, 0) * graph.sum() / n_samples
    return float(information / np.sqrt(entr(sizes / n_samples).sum() or 1.0))


def _is_proper(labels: np.ndarray) -> bool:
    return 1 < len(np.unique(labels)) < len(labels)


def _agreements(partitions: Sequence[np.ndarray]) -> list[float]:
    table = np.zeros((len(partitions),) * 2)
    for i, j in combinations(range(len(partitions)), 2):
        table[i, j] = table[j, i] = adjusted_mutual_info_score(partitions[i], partitions[j])
    return list(table.sum(axis=1) / max(len(partitions) - 1, 1))


def _on_sphere(table: np.ndarray) -> np.ndarray:
    """Centred unit rows, so that no outlier passes for a cluster.

    A constant column keeps the distance from the mean, which angles alone would forget.
    """
    centred = table - table.mean(axis=0)
    radius = np.sqrt((centred**2).sum(axis=1).mean()) or 1.0
    return normalize(np.column_stack([centred / radius, np.full(len(table), LIFT)]))
