"""What a method gets of each view: the rows that were measured, normalised by the view's kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mvbench.clustering import zeros
from mvbench.clustering.ways import WAYS
from mvbench.data import MultiViewData, View
from mvbench.errors import InputError, unknown_name
from mvbench.numerics.filling import spread_rows
from mvbench.numerics.scaling import dense

#: One way for all views, or a view's name or number → its way.
Asked: TypeAlias = str | Mapping[str | int, str] | None
CHOICES = ("auto", *WAYS)
#: From this number and this share of the samples on, rows that are filled alike form a cluster.
FEW, FEW_SHARE = 5, 0.02


@dataclass(frozen=True, eq=False)
class Normalised:
    #: What the method gets.
    data: MultiViewData
    #: For each view, the key of its way.
    ways: Sequence[str]
    #: n × V: the rows that took part.
    measured: np.ndarray
    notes: Sequence[str]


def normalised(
    data: MultiViewData, asked: Asked, *, device: str = "cpu", takes_mask: bool = True
) -> Normalised:
    wishes = _wishes(asked, data.view_names)
    measured = np.column_stack([_measured(data, i, wish) for i, wish in enumerate(wishes)])
    present = _present(data, measured, takes_mask)
    views, ways, notes = [], [], []
    for i, (name, wish, has) in enumerate(zip(data.view_names, wishes, measured.T, strict=True)):
        ways.append(way := _usual(data, i, has) if wish == "auto" else wish)
        try:
            view = WAYS[way].apply(own_rows(data, i, has, way), device)
        except InputError as error:
            raise InputError(f"{name} cannot be normalised as {way}. {error}") from None
        if count := data.mask[:, i].sum() - has.sum():
            notes.append(f"{name}: {count} samples with only zeros were taken as not measured.")
        if way != "none" or wish == "none":
            notes.append(f"{name}: {WAYS[way].description}.")
        views.append(view if has.all() else spread_rows(view, has, fill=(present[~has, i]).any()))
    # A method would itself normalise amounts that it was told of.
    changed = [way != "none" or k in zeros.COUNTED for way, k in zip(ways, data.kinds, strict=True)]
    return Normalised(with_views(data, views, changed, present), ways, measured, notes)


def own_rows(data: MultiViewData, i: int, has: np.ndarray, way: str) -> View:
    """The rows of a view that were measured. Among intensities, an empty cell becomes 0."""
    view = data.views[i] if has.all() else data.views[i][has]
    if way not in ("abundances", "logs"):
        return view
    table, means = dense(view), np.ravel(data.views[i].sum(axis=0)) / data.mask[:, i].sum()
    return np.where(np.isclose(table, means, rtol=1e-12, atol=0), 0, table)


def with_views(
    data: MultiViewData, views: list[View], changed: Sequence[bool], present: np.ndarray
) -> MultiViewData:
    """The data with other views, of which the changed ones are plain features."""
    kinds = ["features" if new else kind for new, kind in zip(changed, data.kinds, strict=True)]
    images = None if any(changed) else data.image_shapes
    return replace(data, views=views, kinds=kinds, image_shapes=images, present=present)


def _usual(data: MultiViewData, i: int, has: np.ndarray) -> str:
    if min(has.sum(), data.view_dims[i]) < 2:
        return "none"
    kind = data.kinds[i]
    if kind in ("features", "rna", "protein"):
        logged = kind == "features"
        if zeros.are_undetected(own_rows(data, i, has, "none"), logged=logged):
            return "logs" if logged else "abundances"
    if kind == "features" and not sparse.issparse(data.views[i]):
        some = has & (np.cumsum(has) % max(has.sum() // zeros.ROWS, 1) == 0)
        gapped = own_rows(data, i, some, "logs")
        if zeros.are_undetected(gapped, logged=True) and zeros.faint_ones_lack(gapped):
            return "logs"
    return kind if kind in WAYS else "none"


def _measured(data: MultiViewData, i: int, wish: str) -> np.ndarray:
    """Who has the view, less the rows of zeros that stand for no measurement."""
    has = data.mask[:, i].copy()
    if wish != "none":
        kind = data.kinds[i] if wish == "auto" else wish
        has[has.copy()] = ~zeros.never_measured(own_rows(data, i, has, "none"), kind)
    return has


def _present(data: MultiViewData, measured: np.ndarray, takes_mask: bool) -> np.ndarray:
    """A few unmeasured rows stand at their view's mean, where they cannot be called missing."""
    few = max(FEW, FEW_SHARE * data.n_samples)
    blank = np.flatnonzero(~measured.any(axis=1))
    if len(blank) >= few:
        first = f"sample {blank[0] + 1}" if data.ids is None else data.ids[blank[0]]
        raise InputError(
            f"{len(blank)} samples have only zeros in every view, the first being {first}, and "
            "would pass for a cluster. Remove them, or give --normalise none if they were measured."
        )
    if not takes_mask and (~measured).sum(axis=0).max() < few:
        return data.mask
    return np.where(measured.any(axis=1, keepdims=True), measured, data.mask)


def _wishes(asked: Asked, names: Sequence[str]) -> list[str]:
    if not isinstance(asked, Mapping):
        asked = {"*": "none" if asked is None else asked}
    wishes = ["auto"] * len(names)
    for key, way in sorted(asked.items(), key=lambda item: item[0] != "*"):
        if (wish := str(way).strip().lower()) not in CHOICES:
            raise InputError(f"Unknown normalisation {way!r}. Choose from: {', '.join(CHOICES)}.")
        for position in range(len(names)) if key == "*" else [_position(str(key), names)]:
            wishes[position] = wish
    return wishes


def _position(key: str, names: Sequence[str]) -> int:
    lowered = [name.lower() for name in names]
    stems = [name.partition(".")[0] for name in lowered]
    for spellings in (lowered, stems, [str(i + 1) for i in range(len(names))]):
        if spellings.count(key.strip().lower()) == 1:
            return spellings.index(key.strip().lower())
    raise unknown_name("view", key, names)
