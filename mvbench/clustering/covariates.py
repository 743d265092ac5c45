"""The clusters against the columns that were set aside, such as a subtype, an age or a batch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score

#: Numbers with no more distinct values than this are taken as categories.
FEW_VALUES = 10
#: A column with more categories than this, or than half of its entries, is names or notes.
MOST_CATEGORIES = 60


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    #: For each sample, a number or a category; NaN where it is not known.
    values: pd.Series
    #: Clusters × categories with counts, or clusters × quartiles.
    table: pd.DataFrame
    #: From 0 to 1: Cramér's V, or the correlation ratio of the ranks.
    strength: float
    #: Of the χ² or Kruskal–Wallis test, adjusted over the columns by Benjamini and Hochberg.
    p: float
    ami: float = np.nan

    @property
    def numeric(self) -> bool:
        return pd.api.types.is_float_dtype(self.values)


def covariates(labels: np.ndarray, aside: pd.DataFrame) -> tuple[list[Covariate], list[str]]:
    """Those that can be compared, the strongest first, and the names of the others."""
    compared = {str(name): _compare(str(name), _tidied(x), labels) for name, x in aside.items()}
    found = [covariate for covariate in compared.values() if covariate]
    adjusted = stats.false_discovery_control([covariate.p for covariate in found])
    found = [replace(covariate, p=p) for covariate, p in zip(found, adjusted, strict=True)]
    others = [name for name, covariate in compared.items() if not covariate]
    return sorted(found, key=lambda covariate: -covariate.strength), others


def _tidied(column: pd.Series) -> pd.Series:
    known = column.astype(object).where(column.notna() & (column.astype(str) != ""))
    numbers = pd.to_numeric(known, errors="coerce").astype(float)
    # Also where texts differ and their numbers do not, as with 1.1 and 1.10.
    if numbers.nunique() < known.nunique() or pd.api.types.is_bool_dtype(column):
        return known.map(str, na_action="ignore").astype("category")
    if numbers.nunique() > FEW_VALUES:
        return numbers.where(np.isfinite(numbers))
    levels = numbers.astype("category").cat
    names: list[Any] = [str(x).removesuffix(".0") for x in levels.categories]
    return levels.rename_categories(names)


def _compare(name: str, values: pd.Series, labels: np.ndarray) -> Covariate | None:
    known, clusters = values.dropna(), labels[values.notna()]
    if min(known.nunique(), len(set(clusters))) < 2:
        return None
    if pd.api.types.is_float_dtype(values):
        groups = known.groupby(clusters)
        test = stats.kruskal(*(group for _, group in groups))
        table = groups.describe()[["count", "25%", "50%", "75%"]]
        strength = np.sqrt(max(test.statistic, 0) / (len(known) - 1))
        return Covariate(name, values, table, strength, np.nan_to_num(test.pvalue, nan=1))
    if known.nunique() > min(MOST_CATEGORIES, len(known) / 2):
        return None
    table = pd.crosstab(clusters, known)
    strength = stats.contingency.association(table.to_numpy())
    ami = adjusted_mutual_info_score(known.cat.codes, clusters)
    return Covariate(name, values, table, strength, stats.chi2_contingency(table).pvalue, ami)
