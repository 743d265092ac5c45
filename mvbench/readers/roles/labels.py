"""Recognising class labels, and choosing among several sets of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import sparse

from mvbench.errors import InputError
from mvbench.readers.formats.contents import MAX_VIEWS
from mvbench.readers.formats.variables import Column, Variable, is_whole
from mvbench.readers.names import listing, suggests_labels


@dataclass(frozen=True, eq=False)
class Labels:
    """One class per sample, from a variable or column that may be the ground truth."""

    name: str
    values: np.ndarray
    #: Whether the name is one that labels go by.
    named: bool
    sources: Sequence[Variable]
    form: str = ""
    #: Whether it is as likely to be one more thing that is known about the samples.
    doubtful: bool = False

    def __str__(self) -> str:
        texts = [value for value in pd.unique(self.values) if isinstance(value, str)]
        cased = len({text.lower() for text in texts}) < len(texts)
        remarks = [self.form, "some differ only in letter case, and are different classes" * cased]
        return self.name + "".join(f" ({remark})" for remark in remarks if remark)


def n_distinct(values: np.ndarray) -> int:
    return len(pd.factorize(values)[1])


def is_categorical(values: np.ndarray, *, named: bool = False) -> bool:
    """Whether a vector repeats a few texts or whole numbers, as labels do."""
    if values.dtype.kind not in "UO" and not is_whole(values):
        return False
    return 2 <= n_distinct(values) <= (len(values) - 1 if named else len(values) // 2)


def same_partition(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two vectors group the samples alike, whatever they call the groups."""
    return np.array_equal(pd.factorize(first)[0], pd.factorize(second)[0])


def from_one_hot(matrix: np.ndarray) -> np.ndarray | None:
    if np.count_nonzero(matrix[0] == 1) != 1:
        return None
    on = matrix == 1
    off = (matrix == 0) | (matrix == -1)
    return on.argmax(axis=1) + 1 if (on | off).all() and (on.sum(axis=1) == 1).all() else None


def labels_in(variable: Variable, n: int) -> Labels | None:
    """The labels of n samples that a variable holds: as a vector, repeated, or one-hot."""
    chosen = variable.role == "labels"
    shape, named = variable.shape, chosen or suggests_labels(variable.own_name)
    if n not in shape or len(shape) > 2 or variable.value.dtype.kind not in "biufU":
        return None
    if sparse.issparse(variable.value) and variable.value.nnz > n * MAX_VIEWS:
        return None
    if len(shape) == 2 and not named and sum(shape) - n > n // 2:
        return None
    if sparse.issparse(variable.value) and sum(shape) - n > MAX_VIEWS and variable.value.nnz != n:
        return None
    values, form = variable.by_sample(n), ""
    if values.ndim == 2:
        if (values[0] == values[0, 0]).all() and (values == values[:, :1]).all():
            values, form = values[:, 0], "repeated in every column"
        elif variable.is_numeric and (classes := from_one_hot(values)) is not None:
            values, form = classes, "one-hot"
        else:
            return None
    if values.dtype.kind == "U":
        values = np.array([text.strip() or None for text in values.tolist()], dtype=object)
    else:
        values = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    few = named and 2 <= n_distinct(values) <= n // 4
    if chosen or few or is_categorical(values, named=named):
        return Labels(variable.name, values, named, [variable], form)
    return None


def labels_among(columns: Sequence[Column], several: bool) -> list[Labels]:
    """The labels that columns hold: each its own, one-hot together, or each for some samples."""
    found = []
    for column in columns:
        values = pd.Series(column.classes)
        for other in (c.classes for c in columns if c.heading == column.heading):
            if ((values == other) | values.isna() | pd.isna(other)).all():
                values = values.where(values.notna(), other)
        name = column.name if several else column.own_name
        named = column.role in ("labels", "named")
        doubtful = column.role == "covariate" or (not named and values.isna().mean() > 0.5)
        found.append(Labels(name, values.to_numpy(), named, [column], doubtful=doubtful))
    classes = from_one_hot(np.array([c.numbers for c in columns]).T) if columns[1:] else None
    if classes is not None:
        span = f"{found[0].name} to {columns[-1].own_name}"
        return [Labels(span, classes, found[0].named, columns, "one-hot")]
    return found


def choose_labels(found: Sequence[Labels]) -> Labels | None:
    """The one set of labels; those with a conventional name go before the others."""
    distinct: list[Labels] = []
    each = [labels for labels in found if n_distinct(labels.values) == len(labels.values)]
    if each and len(each) == len(found):
        raise InputError(f"{each[0].name} has a class for each sample. Give labels= or sep=.")
    found = [labels for labels in found if n_distinct(labels.values) > 1 and labels not in each]
    for labels in [labels for labels in found if labels.named] or found:
        if not any(same_partition(labels.values, other.values) for other in distinct):
            distinct.append(labels)
    if len(distinct) > 1 or any(labels.doubtful for labels in distinct):
        choices = listing((f"{c.name} ({n_distinct(c.values)} classes)" for c in distinct), 4)
        cause = "More than one set of labels fits" if distinct[1:] else "These may be the labels"
        raise InputError(f"{cause}: {choices}. Give labels={distinct[0].name}, or labels=none.")
    if distinct and (slip := find_slip(distinct[0].values, once=True)):
        raise InputError(
            f"{distinct[0].name} has {slip[0]!r} once, where others have {slip[1]!r}. Correct it, "
            "or give labels=none."
        )
    return distinct[0] if distinct else None


def find_slip(values: np.ndarray, *, once: bool = False) -> tuple[str, str] | None:
    """A text and a commoner one, which differ only in case, width of letters or a full stop."""
    counts, usual = Counter(value for value in values if isinstance(value, str)), dict[str, str]()
    for text, count in counts.most_common():
        other = usual.setdefault(normalize("NFKC", text).lower().rstrip("."), text)
        if other != text and (not once or (count == 1 and counts[other] > 4)):
            return text, other
    return None
