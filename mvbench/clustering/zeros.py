"""Telling a zero that was measured from one that stands for no measurement.

- A row of zeros is a missing view in counts, and in measurements where 95% of the other rows have
  three values or more; not in calls or scores, whose columns have at most ten values.
- Samples that are zero in every view stand at the means, or are refused from five and 2% on. A
  method that cannot take missing views likewise gets a few at their view's mean.
- Among intensities, a zero over three deviations below 99% of the values is undetected. It gets its
  feature's mean, and up to three deviations less if like samples lack it too. So does an empty
  cell, if faint features have more of them. Each sample's loading is then removed, unless that
  is all that sets groups apart.
- A zero one step under a value that recurs in most rows is a low count.
"""

import numpy as np
from scipy import sparse, stats

from mvbench.data import View
from mvbench.numerics.scaling import dense

#: Here a row of zeros says nothing of its sample, whatever the other rows hold.
COUNTED = ("rna", "protein", "peaks", "abundances", "logs")
#: Measurements with no more distinct values than this are calls or scores, of which 0 is one.
FEW_VALUES = 10
#: Blank rows stand apart if nineteen of twenty other rows have at least so many values.
VALUES_EACH = 3
#: Zeros are no logarithms if all but the lowest 1% of the other values lie so many of a feature's
#: deviations above them. Narrower tables than this are not taken for intensities.
GAP, FEWEST_FEATURES = 3, 5
#: No instrument reaches 2 to this power.
HIGHEST_LOGARITHM = 64
#: Counts of 1 make up at least this share of a row's values where zeros are common.
ONES = 0.05
#: The p-value under which low features are taken to lack more values than high ones.
TREND = 1e-3
#: What a view is like is judged on about so many of its rows.
ROWS = 1000


def never_measured(view: View, kind: str) -> np.ndarray:
    """The rows of zeros that stand for samples which the assay never saw."""
    blank = np.ravel((view != 0).sum(axis=1)) == 0
    if kind in COUNTED:
        return blank & ~blank.all()
    if kind not in ("features", "embedding"):
        return np.zeros_like(blank)
    blank_value = 0
    if not (blank.any() or sparse.issparse(view)):
        # Zeros that were logged or scaled since are equal rows, and the lowest in every feature.
        lowest = (view == (blank_value := view.min(axis=0))).all(axis=1)
        blank = lowest & (lowest.sum() > 1)
    if not blank.any() or blank.all():
        return np.zeros_like(blank)
    others = dense(_some(view[~blank]))
    needed = np.clip(view.shape[1], 2, VALUES_EACH)
    apart = np.quantile((others != blank_value).sum(axis=1), 0.05) >= needed
    return blank & (apart and any(len(np.unique(x)) > FEW_VALUES for x in others.T))


def are_low_counts(view: View) -> bool:
    """Whether the zeros are one step under the lowest value, which then recurs in a typical row.

    That holds however each row of counts was scaled or logged.
    """
    rows = sparse.csr_matrix(_some(view))
    positives = (row[row > 0] for row in np.split(rows.data, rows.indptr[1:-1]))
    recurs = [(x == x.min()).sum() >= max(2, ONES * len(x)) for x in positives if len(x)]
    return 2 * sum(recurs) > len(recurs)


def are_undetected(view: View, *, logged: bool) -> bool:
    """Whether these are intensities, with 0 written for what was not detected."""
    if view.shape[1] < FEWEST_FEATURES or view.min() != 0 or are_low_counts(view):
        return False
    table = dense(_some(view))
    found = np.ma.masked_equal(table if logged else np.log1p(table), 0)
    spreads = found[:, found.count(axis=0) > 1].std(axis=0)
    if not spreads.size or found.max() > HIGHEST_LOGARITHM:
        return False
    return bool(np.quantile(found.compressed(), 0.01) > GAP * np.ma.median(spreads))


def faint_ones_lack(view: View) -> bool:
    """Whether the lower a feature is, the more zeros it has, as under a limit of detection."""
    found = np.ma.masked_equal(dense(_some(view)), 0)
    found = found[:, found.count(axis=0) > 0]
    trend = stats.kendalltau(found.mean(axis=0), found.count(axis=0), alternative="greater")
    return bool(trend.pvalue < TREND)


def _some(view: View) -> View:
    return view[:: max(view.shape[0] // ROWS, 1)]
