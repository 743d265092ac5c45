"""Removing batches with Harmony, and refusing clusters that follow a batch unasked.

Clusters follow a column from an AMI of 0.25, relative to the simpler of the two, with p < 0.001.
Harmony sees up to 30 components. A batch that it leaves apart is first shifted within clusters.
"""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_mutual_info_score

from mvbench.clustering.harmonising import harmonised
from mvbench.clustering.normalisation import Normalised, with_views
from mvbench.errors import InputError, unknown_name
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.components import principal_components
from mvbench.numerics.filling import spread_rows
from mvbench.numerics.scaling import scale_view, varies
from mvbench.readers.names import words

KEEP = "none"
N_COMPONENTS = 30
#: Clusters follow a column if they share this much of the information of the simpler of the two,
#: beyond chance, and at this p-value of the χ² test.
FOLLOWING, LEVEL = 0.25, 1e-3
#: A word that marks a column of batches anywhere in its name, and names that do so as a whole.
_WORD = re.compile(
    "batch(es|id)?|(seq)?run(id)?|lane|plate|flowcell|librar(y|ies)|chip|slide|pool|plex|chemistry"
    "|kit|platform|instrument|scanner|donor"
)
_WHOLE = re.compile(
    "(origident|sample|patient|subject|mouse|site|cent(er|re)|hospital|lab|study|dataset|cohort"
    "|experiment|rep(licate)?|channel|tech(nology)?|protocol|gem(well|group)|operator"
    "|(seq(uencing)?|processing|prep|extraction|acquisition|scan|study|experiment)"
    "(date|day|site|cent(er|re)|round))(id|name|number|no)?"
)


def _batches_in(aside: pd.DataFrame, column: str) -> np.ndarray:
    """Each sample's batch, from 0. Those without one form a batch."""
    names = [name for name in aside if str(name) == column]
    names = names or [name for name in aside if str(name).lower() == column.lower()]
    if aside.columns.empty:
        raise InputError(f"The data has no column {column!r} beside its views, to name batches.")
    if not names:
        raise unknown_name("column", column, [*map(str, aside)])
    codes = _codes(aside[names[0]])
    if not _groups_samples(codes):
        raise InputError(
            f"{column} names no batches: it has {codes.max() + 1} values for {len(codes)} samples."
        )
    return codes


def refuse_batches(labels: np.ndarray, aside: pd.DataFrame) -> None:
    """Only the user knows whether batches that differ do so by accident."""
    named = {str(name): _codes(x) for name, x in aside.items() if _names_batches(str(name))}
    shares = {
        name: adjusted_mutual_info_score(codes, labels, average_method="min")
        for name, codes in named.items()
        if _groups_samples(codes) and chi2_contingency(pd.crosstab(codes, labels)).pvalue < LEVEL
    }
    if followed := [name for name, share in shares.items() if share >= FOLLOWING]:
        name = max(followed, key=lambda name: ("batch" in name.lower(), shares[name]))
        raise InputError(
            f"The clusters follow the column {name!r}, which seems to name batches (they share "
            f"{shares[name]:.0%} of their information). Give --batch {shlex.quote(name)} to "
            "remove its effect, or --batch none to keep it. In Python that is batch=."
        )


def corrected(
    prepared: Normalised, aside: pd.DataFrame, column: str, seed: int, device: str = "cpu"
) -> Normalised:
    """Each view apart, on its principal components."""
    data, codes = prepared.data, _batches_in(aside, column)
    views, changed = list(data.views), [False] * len(data.views)
    for i, (way, has) in enumerate(zip(prepared.ways, data.mask.T, strict=True)):
        rows = scale_view(views[i][has], data.kinds[i]) if way == "none" else views[i][has]
        if len(set(codes[has])) > 1 and varies(rows):
            points = to_host(principal_components(place(rows, device), N_COMPONENTS))
            views[i] = spread_rows(harmonised(points, codes[has], seed, device), has, fill=False)
            changed[i] = True
    note = (
        f"The {codes.max() + 1} batches of {column} were corrected in each view, by Harmony on up "
        f"to {N_COMPONENTS} components. A type or condition that coincides with a batch is lost."
    )
    return replace(
        prepared, data=with_views(data, views, changed, data.mask), notes=[*prepared.notes, note]
    )


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, use_na_sentinel=False)[0]


def _groups_samples(codes: np.ndarray) -> bool:
    return bool(codes.max() < len(codes) / 2)


def _names_batches(name: str) -> bool:
    parts = words(name.rpartition(":")[2])
    return any(map(_WORD.fullmatch, parts)) or bool(_WHOLE.fullmatch("".join(parts)))
