"""How many samples a file's arrays describe, which of them are views, and which way they lie.

- Views are the matrices of a cell, or else separate variables and fields in natural order. A copy
  counts once, and an n × n matrix beside numbered views not at all. Image stacks are flattened. A
  lone 3-D array with an axis of at most 6 is a stack of views, as is one of kernels or graphs.
- Samples lie along the axis that is as long as the labels, or else the one that the views share.
  Outside ``.mat`` files rows win a tie, unless they are fewer. A square view lies as the others do.
- Labels are whole numbers or text: a vector, a copy per view, or one-hot. A customary name (``Y``,
  ``gt``, ``labels``) goes first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.data import View, is_symmetric, mostly_zero
from mvbench.errors import InputError
from mvbench.readers.formats.contents import MAX_VIEWS, Contents
from mvbench.readers.formats.variables import Column, Table, Variable, families
from mvbench.readers.names import listing, suggests_labels
from mvbench.readers.roles.labels import labels_in

#: An axis shorter than this holds the samples only if no other can.
_FEW_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class OrientedView:
    name: str
    values: View
    #: What ``views=`` calls it.
    source: str
    features: Sequence[str] = ()
    #: The columns that it was made of, if it is part of a table.
    columns: Sequence[Column] = ()
    table: Table | None = None
    image_shape: tuple[int, int] | None = None
    transposed: bool = False
    #: Whether it was cut or flattened from an array of more than two axes.
    reshaped: bool = False


def count_samples(
    matrices: Sequence[Variable], others: Sequence[Variable], contents: Contents
) -> int:
    """The length of the tables, or of labels that fit, else the size that most matrices share."""
    if contents.tables:
        return len(contents.tables[0].lines)
    samples = contents.options.samples
    data = [m for m in matrices if not suggests_labels(m.own_name)] or matrices
    support = {
        size: [matrix for matrix in data if size in _sizes(matrix, samples)]
        for size in sorted({size for matrix in data for size in _sizes(matrix, samples)})
    }

    def evidence(n: int) -> tuple[bool, bool, bool, bool]:
        found = [labels for v in others if (labels := labels_in(v, n))]
        named = any(labels.named for labels in found)
        several = len(support[n]) > 1 or support[n][0].value.ndim > 2
        return named, n >= _FEW_SAMPLES and several, bool(found), n >= _FEW_SAMPLES

    ranks = {n: evidence(n) for n in support}
    best = [n for n in support if ranks[n] == max(ranks.values())]
    if not ranks[best[0]][2]:
        best = [n for n in best if len(support[n]) == max(len(support[m]) for m in best)]
    if len(best) == 1:
        return best[0]
    if all(support[n] == support[best[0]] for n in best):
        first = support[best[0]][0]
        if best[0] <= MAX_VIEWS and _kernels(first, best[-1], "rows"):
            return best[-1]
        images = len(first.shape) > 2 and first.shape.count(best[-1]) == 1
        if images or (contents.rows_by_custom and first.shape[0] == best[-1]):
            return best[-1]
        raise InputError(
            f"{listing(map(str, support[best[0]]), 4)} could hold {best[0]} or {best[-1]} "
            "samples. Give samples=rows or samples=columns."
        )
    if all(len(support[n]) == 1 for n in best):
        raise different_lengths(data)
    readings = "; ".join(f"{n} samples in {_option(support[n])}" for n in best[:4])
    raise InputError(f"More than one reading fits: {readings}. Choose with views= and labels=.")


def _sizes(variable: Variable, samples: str) -> tuple[int, ...]:
    shape = variable.shape
    return {"rows": shape[:1], "columns": shape[-1:]}.get(samples, shape)


def _option(variables: Sequence[Variable]) -> str:
    first = variables[0]
    if first.in_cell and len(families(variables)) == 1:
        return f"views={first.family[:-2]}"
    return "views=" + "+".join(variable.name for variable in variables[:12])


def different_lengths(variables: Sequence[Variable]) -> InputError:
    return InputError(
        f"The views differ in their number of samples: {listing(map(str, variables))}. "
        "If some of them are not views, name those that are with views=."
    )


def choose_views(candidates: Sequence[Variable], n: int) -> list[Variable]:
    """The views among the arrays that have no other role."""
    groups = [
        [variable for variable in family if variable.is_matrix or variable.shape == (n,)]
        for family in families(candidates)
        if any(variable.is_matrix and n in variable.shape for variable in family)
    ]
    if not groups:
        raise InputError(
            f"No matrix of features for {n} samples was found among "
            f"{listing(map(str, candidates))}. Name the views with views=."
        )
    sets = [group for group in groups if len(group) > 1]
    whole = [group for group in sets if all(n in variable.shape for variable in group)]
    if sets and not whole:
        raise different_lengths(sets[0])
    loose = [group[0] for group in groups if len(group) == 1]
    if not whole:
        _refuse_near_misses(loose, candidates, n)
        return [v for i, v in enumerate(loose) if not any(_same_data([v], [u]) for u in loose[:i])]
    views = whole[0]
    rivals = [group for group in whole[1:] if not _same_data(group, views)]
    # A cell is a deliberate list of views, and an n × n matrix beside numbered ones is a graph.
    extra = [] if views[0].in_cell else [v for v in loose if v.shape != (n, n)]
    if rivals or extra:
        everything = [variable for group in [views, *rivals, extra] for variable in group]
        choices = [views, *rivals[:3], everything]
        raise InputError(
            f"More than one set of views fits {n} samples. Choose one of: "
            f"{'; '.join(map(_option, choices))}."
        )
    return views


def _refuse_near_misses(views: list[Variable], candidates: Sequence[Variable], n: int) -> None:
    """A matrix that is a few samples short is a broken view, not a bystander."""
    widths = {size for view in views for size in view.shape}
    misfits = [
        variable
        for variable in candidates
        if variable.is_matrix
        and n not in variable.shape
        and (
            len(views) == 1
            or variable.alone
            or any(0.7 * n < size < 1.4 * n for size in set(variable.shape) - widths)
        )
    ]
    if misfits:
        raise different_lengths([*views, *misfits])


def _same_data(first: Sequence[Variable], second: Sequence[Variable]) -> bool:
    return len(first) == len(second) and all(
        _equal(a.value, b.value) or _equal(a.value, b.value.T)
        for a, b in zip(first, second, strict=True)
    )


def _equal(first: Any, second: Any) -> bool:
    if first.shape != second.shape:
        return False
    if sparse.issparse(first) or sparse.issparse(second):
        return not (sparse.csr_matrix(first) != sparse.csr_matrix(second)).nnz
    return np.array_equal(first, second, equal_nan=True)


def orient(views: Sequence[Variable], n: int, contents: Contents) -> list[OrientedView]:
    """Put the samples in rows. A square view lies the way that the other views do."""
    samples = contents.options.samples
    stacks = {view: _kernels(view, n, samples) for view in views}
    if any(n not in _sizes(view, samples) and not stacks[view] for view in views):
        raise different_lengths(views)
    if len(views) == 1 and (slices := stacks[views[0]] or _stacked_views(views[0], n)):
        return slices
    if not samples:
        ways = {v.shape[0] == n for v in views if v.is_matrix and v.shape.count(n) == 1}
        if len(ways) == 1 or contents.rows_by_custom:
            samples = "columns" if ways == {False} else "rows"
    return [found for view in views for found in stacks[view] or [_oriented(view, n, samples)]]


def _kernels(view: Variable, n: int, samples: str = "") -> list[OrientedView]:
    """The slices of a 3-D array, however many, if they are n × n and symmetric, or thin links."""
    for axis in range(3) if len(view.shape) == 3 else ():
        slices = np.moveaxis(view.dense(), axis, 0)
        if slices.shape[1:] != (n, n):
            continue
        if all(map(is_symmetric, slices)) or (len(slices) <= MAX_VIEWS < n and mostly_zero(slices)):
            return _slices(view, slices, n, samples)
    return []


def _stacked_views(view: Variable, n: int) -> list[OrientedView]:
    """The slices of a lone 3-D array, when one axis is too short to be an image's side."""
    shape = view.shape
    if len(shape) != 3 or min(shape) > 6 or sorted(shape)[1] == min(shape) or min(shape) == n:
        return []
    return _slices(view, np.moveaxis(view.dense(), shape.index(min(shape)), 0), n)


def _slices(view: Variable, slices: np.ndarray, n: int, samples: str = "") -> list[OrientedView]:
    return [
        replace(_oriented(Variable(name, values), n, samples), source=view.name, reshaped=True)
        for name, values in ((f"{view.name} slice {i + 1}", v) for i, v in enumerate(slices))
    ]


def _oriented(view: Variable, n: int, samples: str) -> OrientedView:
    shape = view.shape
    if len(shape) == 1:
        return OrientedView(view.name, view.dense()[:, None], view.name)
    values = view.value if sparse.issparse(view.value) else view.dense()
    axis = shape.index(n)
    if shape.count(n) > 1:
        if not samples and not (len(shape) == 2 and is_symmetric(values)):
            raise InputError(
                f"{view} could have its samples either way. Give samples=rows or samples=columns."
            )
        axis = len(shape) - 1 if samples == "columns" else axis
    if len(shape) == 2:
        return OrientedView(
            view.name, values.T if axis else values, view.name, transposed=bool(axis)
        )
    images = np.moveaxis(values, axis, 0)
    grey = (images.shape[1], images.shape[2]) if images.ndim == 3 else None
    flat = OrientedView(view.name, images.reshape(n, -1), view.name, transposed=bool(axis))
    return replace(flat, image_shape=grey, reshaped=True)
