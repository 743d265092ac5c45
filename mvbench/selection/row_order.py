"""The order of an export's rows, and which order some predictions are in.

Many datasets are sorted by class, and some methods read the order of the rows.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import permutation_test

from mvbench.errors import InputError, unknown_name

ORDERS = ("shuffled", "dataset")
#: Predictions fit an order if they agree with the classes better than so many permutations do.
N_PERMUTATIONS = 999
#: The test looks at no more than these.
MOST_ROWS, MOST_SEEDS = 5000, 5


def rows_in(order: str, n_samples: int) -> np.ndarray:
    """The dataset's row for each row of an export. Exports outlive releases: never change it."""
    if order not in ORDERS:
        raise unknown_name("order", order, ORDERS)
    shuffled = np.random.RandomState(271_828).permutation(n_samples)
    return shuffled if order == "shuffled" else np.arange(n_samples)


def order_of(seeds: Sequence[np.ndarray], classes: np.ndarray, exported: bool) -> str:
    """In the wrong order, predictions are independent of the classes.

    So a fit to the shuffled order proves it. A fit to the dataset's order does not where they
    may be of ``exported`` rows: cutting those into blocks would fit sorted classes too.
    """
    shuffled, own = (_fits(seeds, classes[rows_in(x, len(classes))]) for x in ORDERS)
    if not own:
        return "shuffled" if shuffled or exported else "dataset"
    if shuffled or exported:
        raise InputError(
            "The predictions fit the dataset's own order, but "
            + ("a shuffled export's too" if shuffled else "it was exported here with shuffled rows")
            + ". Give --order shuffled if they are for that export's rows, or --order dataset."
        )
    return "dataset"


def _fits(seeds: Sequence[np.ndarray], classes: np.ndarray) -> bool:
    rows = rows_in("shuffled", len(classes))[:MOST_ROWS]
    cells = [labels[rows] * (np.ptp(classes) + 1) for labels in seeds[:MOST_SEEDS]]

    def pairs_together(classes: np.ndarray) -> int:
        return sum((np.unique(x + classes, return_counts=True)[1] ** 2).sum() for x in cells)

    found = permutation_test(
        [classes[rows]],
        pairs_together,
        permutation_type="pairings",
        n_resamples=N_PERMUTATIONS,
        alternative="greater",
        random_state=0,
    )
    return bool(found.pvalue < 2 / (N_PERMUTATIONS + 1))
