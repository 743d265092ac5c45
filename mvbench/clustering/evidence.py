"""How far the data bears out a clustering: its k, each sample, each cluster and each view."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from mvbench.numerics.judges import Jury


def k_evidence(partitions: Mapping[int, np.ndarray], jury: Jury) -> pd.DataFrame:
    """By the k that was asked for. Both scores are taken in the space that all views share."""
    from sknetwork.clustering import get_modularity

    silhouettes = jury.scores(list(partitions.values()), "silhouette")
    codes = [pd.factorize(labels)[0] for labels in partitions.values()]
    columns = {
        "modularity": [get_modularity(jury.shared_graph, x) for x in codes],
        "silhouette": np.where(np.isfinite(silhouettes), silhouettes, np.nan),
        "clusters found": [x.max() + 1 for x in codes],
        "smallest cluster": [np.bincount(x).min() for x in codes],
    }
    return pd.DataFrame(columns, pd.Index(partitions, name="k")).sort_index()


def confidence(labels: np.ndarray, jury: Jury) -> np.ndarray:
    """The share of each sample's neighbours that are in its cluster.

    Half of the weight lies on the shared space, and half on the views' own graphs.
    """
    if len(labels) < 2:
        return np.ones(len(labels))
    graph = sum((x / len(jury.graphs) for x in jury.graphs), jury.shared_graph)
    return (_weight_within(labels, graph) / np.ravel(graph.sum(axis=1))).clip(0, 1)


def view_support(labels: np.ndarray, jury: Jury, names: Sequence[str]) -> pd.DataFrame:
    """Clusters × views: the share of the members' neighbours that are members, above chance.

    It is 0 where a view knows nothing of a cluster, 1 where it sets it wholly apart, and NaN where
    it has none of its members, or nothing else.
    """
    support = pd.DataFrame(0.0, np.unique(labels), range(len(names)))
    for view, graph in jury.view_graphs.items():
        weights = {"within": _weight_within(labels, graph), "all": np.ravel(graph.sum(axis=1))}
        sums = pd.DataFrame(weights).groupby(labels).sum()
        chance = sums["all"] / sums["all"].sum()
        support[view] = (sums["within"] / sums["all"] - chance) / (1 - chance).where(chance < 1)
    return support.set_axis(list(names), axis=1)


def stability(labels: np.ndarray, refits: Sequence[tuple[np.ndarray, np.ndarray]]) -> pd.Series:
    """Each cluster's mean Jaccard index with its best match in a refit (Hennig, 2007).

    A refit is some of the rows, and their labels. One that has none of a cluster does not count.
    """
    best = {}
    for number, (rows, again) in enumerate(refits):
        both = pd.crosstab(labels[rows], again)
        either = np.add.outer(both.sum(axis=1).to_numpy(), both.sum().to_numpy()) - both
        best[number] = (both / either).max(axis=1)
    return pd.DataFrame(best, np.unique(labels), dtype=float).mean(axis=1)


def _weight_within(labels: np.ndarray, graph: sparse.csr_matrix) -> np.ndarray:
    edges = graph.tocoo()
    return np.bincount(
        edges.row, edges.data * (labels[edges.row] == labels[edges.col]), len(labels)
    )
