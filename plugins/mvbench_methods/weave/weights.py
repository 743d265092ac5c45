"""How much each view counts."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from mvbench.numerics.arrays import column_means, inner, like, to_host, unit_rows
from mvbench.numerics.components import Components
from mvbench_methods.weave.graphs import Neighbourhoods
from mvbench_methods.weave.layers import Layer, index_of
from mvbench_methods.weave.mixture import memberships, predictability
from mvbench_methods.weave.spectra import Spectrum

#: A view counts in full once its agreement reaches this share of the best view's.
FULL_AGREEMENT = 0.2
#: Below this, no two views are taken to agree at all.
LEAST_AGREEMENT = 0.02
#: No view is dropped outright, since it may be all that some samples have.
LEAST_WEIGHT = 0.01
#: A view has clusters of its own if its graph is so many times easier to cut than a Gaussian's.
CLEAR_CUT = 2.0
#: Cuts that are cheaper than this all count as free.
FREE_CUT = 0.005


def by_agreement(layers: Sequence[Layer], recipe: Neighbourhoods, n_clusters: int) -> np.ndarray:
    """1 for a view that agrees with some other view, falling towards 0 for one that does not.

    Weights that grew with agreement would favour redundant views over complementary ones.
    """
    if len(layers) == 1:
        return np.ones(1)
    agreement = np.zeros((len(layers), len(layers)))
    for u, v in permutations(range(len(layers)), 2):
        agreement[u, v] = _autocorrelation(layers[u], layers[v])
    best = (agreement + agreement.T).max(axis=1)
    if best.max() >= LEAST_AGREEMENT:
        return np.clip(best / (FULL_AGREEMENT * best.max()), LEAST_WEIGHT, 1)
    # The views may each know a part of the truth, or some may be noise. Narrow noise would win
    # the spectrum with its smooth graph, so each must show clusters of its own.
    clustered = np.array([_cut_ratio(layer, recipe, n_clusters) > CLEAR_CUT for layer in layers])
    return np.where(clustered | ~clustered.any(), 1, LEAST_WEIGHT)


def contributions(layers: Sequence[Layer], labels: np.ndarray) -> np.ndarray:
    """Each layer's weight times how well it alone predicts the clusters; the largest is 1."""
    beliefs = memberships(labels, layers[0].points)
    shares = np.array([layer.weight * predictability(beliefs, layer) for layer in layers])
    return shares / shares.max()


def _cut_ratio(layer: Layer, recipe: Neighbourhoods, n_clusters: int) -> float:
    """The largest ratio of a Laplacian eigenvalue of a Gaussian like the view to the view's."""
    points, n = layer.points, len(layer.points)
    shape = Components.of(points, points.shape[1])
    noise = np.random.RandomState(0).normal(size=(n, shape.axes.shape[1])) / np.sqrt(n)
    gaussian = shape.mean + like(noise, points, points.dtype) * shape.singular_values @ shape.axes.T
    costs = [
        FREE_CUT + 1 - Spectrum.of(recipe.graph(x, np.ones(n, bool)).times, x, n_clusters).values
        for x in (unit_rows(gaussian), points)
    ]
    return float((costs[0] / costs[1])[:n_clusters].max())


def _autocorrelation(first: Layer, second: Layer) -> float:
    """Moran's I of the second's points on the first's graph, less three standard errors."""
    shared = first.present & second.present
    graph = first.graph.matrix if shared.all() else first.graph.matrix[shared][:, shared]
    if not graph.nnz:
        return 0.0
    rows = index_of(shared, second.points)
    centred = second.padded - column_means(second.padded[rows])
    points = centred * like(shared[:, None], centred)
    covariance = to_host(points.T @ points) / shared.sum()
    observed = inner(points, first.graph.times(points))
    error = np.sqrt(2) * np.linalg.norm(graph.data) * np.linalg.norm(covariance)
    return float(max(observed - 3 * error, 0) / (graph.sum() * np.trace(covariance) or 1.0))
