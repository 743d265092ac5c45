"""The features that tell each cluster from the other samples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.preprocessing import StandardScaler

from mvbench.data import View
from mvbench.numerics.scaling import dense

#: In each direction, so many features are ranked: those whose means differ most, in deviations.
SHORTLIST = 25
#: Divided by the view's width, the p-value that a marker must stay under.
LEVEL = 0.05
COLUMNS = ["cluster", "feature", "auc", "mean in cluster", "mean elsewhere"]


def markers(labels: np.ndarray, values: View, names: Sequence[str]) -> pd.DataFrame:
    """One view's markers, the strongest first. Ranks and means both point the same way.

    ``auc`` is the chance that a member has a higher value than another sample, ties counting half.
    """
    moments = StandardScaler(with_mean=False).fit(values)
    rows = []
    for cluster in np.unique(labels) if len(set(labels)) > 1 else ():
        inside = labels == cluster
        excess = (np.ravel(values[inside].mean(axis=0)) - moments.mean_) / moments.scale_
        order = np.argsort(excess, kind="stable")
        listed = np.union1d(order[:SHORTLIST], order[-SHORTLIST:])
        table = dense(values[:, listed])
        test = mannwhitneyu(table[inside], table[~inside], method="asymptotic")
        areas = test.statistic / inside.sum() / (~inside).sum()
        rows += [
            (cluster, names[listed[i]], areas[i], table[inside, i].mean(), table[~inside, i].mean())
            for i in np.argsort(-abs(areas - 0.5), kind="stable")
            if test.pvalue[i] < LEVEL / values.shape[1] and (areas[i] - 0.5) * excess[listed[i]] > 0
        ]
    return pd.DataFrame(rows, columns=COLUMNS)
