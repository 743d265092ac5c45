"""Recognising the mask that says which sample has which view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mvbench.data import View
from mvbench.errors import InputError
from mvbench.readers.formats.contents import MAX_VIEWS
from mvbench.readers.formats.variables import Variable, families, is_whole
from mvbench.readers.names import listing, suggests_mask
from mvbench.readers.options import NONE


@dataclass(frozen=True, eq=False)
class Mask:
    """An n × V table of flags, which may mark the present views or the missing ones."""

    name: str
    flags: np.ndarray
    sources: tuple[Variable, ...] = ()
    #: Lists of rows serve many purposes, so they count only where the views bear them out.
    needs_evidence: bool = False


def masks_in(variables: Sequence[Variable], n: int) -> list[Mask]:
    """All that is shaped like a mask: 0/1 matrices, and flags or row numbers for each view."""
    masks = []
    for family in families(variables):
        if not all(variable.is_numeric for variable in family):
            continue
        tables = [variable for variable in family if _is_flag_table(variable, n)]
        if len(tables) == len(family) or (len(tables) == 1 and family[0].in_cell):
            masks += [Mask(v.name, v.by_sample(n) == 1, (v,)) for v in tables]
        elif len(family) > 1 and all(len(variable.shape) <= 1 for variable in family):
            columns = [_flags(variable.dense().ravel(), n) for variable in family]
            if len(flags := [column for column in columns if column is not None]) == len(family):
                names = [variable.name for variable in family]
                name = family[0].family[:-2] if family[0].in_cell else "+".join(names)
                masks.append(Mask(name, np.column_stack(flags), tuple(family), True))
    return masks


def _is_flag_table(variable: Variable, n: int) -> bool:
    shape = variable.shape
    narrow = len(shape) == 2 and n in shape and 0 < sum(shape) - n <= MAX_VIEWS
    return narrow and bool(np.isin(variable.dense(), (0, 1)).all())


def _flags(values: np.ndarray, n: int) -> np.ndarray | None:
    if len(values) == n and np.isin(values, (0, 1)).all():
        return values == 1
    flags = np.isin(np.arange(1, n + 1), values)
    return flags if is_whole(values) and flags.sum() == len(values) else None


def choose_mask(masks: Sequence[Mask], views: Sequence[View], option: str) -> Mask | None:
    """The mask that holds, with flags for the present views and named as ``mask=`` would be."""
    masks = [mask for mask in masks if mask.flags.shape[1] == len(views)]
    if option not in ("", NONE) and not masks:
        raise InputError(
            f"mask={option} must hold 0 or 1 for each of {views[0].shape[0]} samples and "
            f"{len(views)} views."
        )
    if not masks or option == NONE:
        return None
    readings = [r for m in masks for r in (m, replace(m, name=f"~{m.name}", flags=~m.flags))]
    if option.startswith("~") and len(masks) == 1:
        return readings[1]
    blank = np.column_stack([_blank_rows(view) for view in views])
    possible = [reading for reading in readings if reading.flags.any(axis=1).all()]
    borne_out = [r for r in possible if not r.flags.all() and blank[~r.flags].all()]
    if borne_out:
        return min(borne_out, key=lambda reading: reading.flags.sum())
    if option and len(masks) == 1:
        return (possible or readings)[0]
    possible = [reading for reading in possible if option or not reading.needs_evidence]
    if not possible:
        return None
    first = possible[0]
    if all(np.array_equal(reading.flags, first.flags) for reading in possible) and (
        first.flags.all() or suggests_mask(first.name)
    ):
        return first
    name = first.name.removeprefix("~")
    raise InputError(
        f"{listing(dict.fromkeys(r.name.lstrip('~') for r in possible), 4)} may be a mask of "
        f"missing views, but the views have data in those rows. Give mask={name} if 1 means "
        f"present, mask=~{name} if 1 means missing, or mask=none."
    )


def _blank_rows(view: View) -> np.ndarray:
    """Rows that hold only zeros and NaN."""
    if sparse.issparse(view):
        return np.ravel((abs(view) > 0).sum(axis=1)) == 0
    return ~((view != 0) & (view == view)).any(axis=1)
