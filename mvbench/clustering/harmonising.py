"""Harmony (Korsunsky et al., 2019) on one view's components, also where batches lie far apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from warnings import catch_warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.components import Components
from mvbench.numerics.kmeans import kmeans
from mvbench.numerics.neighbour_search import nearest_neighbours

#: Harmony's own number of samples for each of its soft clusters.
SAMPLES_EACH = 30
#: A batch is apart if, of its samples' nearest neighbours, under this share of the number that
#: chance would give are from other batches.
N_NEIGHBOURS, MIXED = 3, 0.15
#: The batches' shifts are estimated so many times, within at most so many clusters.
ROUNDS, MOST_CLUSTERS = 3, 30


def harmonised(points: np.ndarray, batches: np.ndarray, seed: int, device: str) -> np.ndarray:
    """Harmony joins only what its soft clusters span, so batches that it leaves apart are moved.

    Moving them first in every case would harm batches that differ in their mix of types.
    """
    batches = pd.factorize(batches)[0]
    found = _harmony(points, batches, seed, device)
    nearest = to_host(nearest_neighbours(place(found, device), N_NEIGHBOURS, exact=False)[0])
    foreign = pd.Series((batches[nearest] != batches[:, None]).mean(axis=1)).groupby(batches)
    if (foreign.mean() >= MIXED * (1 - foreign.size() / len(points))).all():
        return found
    return _harmony(_moved_together(points, batches, seed, device), batches, seed, device)


def _moved_together(points: np.ndarray, batches: np.ndarray, seed: int, device: str) -> np.ndarray:
    """Less each batch's shift within clusters, which are first found across the shifts' axes."""
    members, moved = np.eye(batches.max() + 1)[batches], _centred(points, batches)
    axes = Components.of(points - moved, max(min(batches.max(), points.shape[1] // 3), 1)).axes
    moved = moved - moved @ axes @ axes.T
    for _ in range(ROUNDS):
        count = int(np.clip(len(points) // SAMPLES_EACH, 1, MOST_CLUSTERS))
        clusters = kmeans(place(moved, device), count, seed, 2)
        ridge = Ridge(fit_intercept=False)
        ridge.fit(_centred(members, clusters), _centred(points, clusters))
        moved = points - ridge.predict(members).reshape(points.shape)
    return moved - moved.mean(axis=0)


def _centred(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return table - pd.DataFrame(table).groupby(groups).transform("mean").to_numpy()


def _harmony(points: np.ndarray, batches: np.ndarray, seed: int, device: str) -> np.ndarray:
    from harmony import harmonize

    # Its k-means warns of equal rows, which do no harm.
    with _globals_kept(), catch_warnings(action="ignore"):
        return harmonize(
            points,
            pd.DataFrame({"batch": batches}),
            "batch",
            # Its defaults leave few rows no cluster, and blocks of no rows, which never end.
            n_clusters=int(np.clip(len(points) // SAMPLES_EACH, 1, 100)),
            block_proportion=max(0.05, 1.5 / len(points)),
            random_state=seed,
            use_gpu=device.startswith("cuda"),
            n_jobs=1,
            verbose=False,
        )


@contextmanager
def _globals_kept() -> Iterator[None]:
    """Harmony reseeds NumPy's global generator, and sets torch's threads."""
    import torch

    state, threads = np.random.get_state(), torch.get_num_threads()
    try:
        yield
    finally:
        np.random.set_state(state)
        torch.set_num_threads(threads)
