"""Which of a user's views hold counts, and the usual normalisation of each."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mvbench.clustering.samples import Samples
from mvbench.data import MultiViewData, View
from mvbench.errors import InputError, unknown_name
from mvbench.numerics.counts import DEPTH, normalise_peaks, normalise_protein, normalise_rna

#: One way for all views, or a view's name or number → its way.
Asked: TypeAlias = str | Mapping[str | int, str] | None

_WAYS: dict[str, tuple[Callable[[View], np.ndarray], str]] = {
    "rna": (
        normalise_rna,
        "RNA counts: log(1 + 10,000 x / total), z-scores of up to 2,000 variable genes, and up "
        "to 30 principal components",
    ),
    "protein": (normalise_protein, "protein counts: centred log-ratio in each sample, z-scores"),
    "peaks": (normalise_peaks, "peak counts: tf-idf, and z-scores of LSI components 2 to 30"),
}
CHOICES = ("auto", "none", *_WAYS)
_PEAK = re.compile(r"(chr)?\w{1,2}[:_-]\d{3,}[_-]\d{3,}")
_GENE = re.compile(r"ENS[A-Z]*G\d+")
_BARCODE = re.compile(r"[ACGT]{12,}")
#: Unnamed counts of cells pass for RNA if they are this wide, and reach this value. That leaves
#: out panels of antibodies, and calls such as mutations or copy numbers.
FEWEST_GENES, LOWEST_PEAK = 200, 10


@dataclass(frozen=True, eq=False)
class Normalised:
    #: What the method gets.
    data: MultiViewData
    #: For each view, ``none`` or the normalisation that it got.
    ways: Sequence[str]
    notes: Sequence[str]


def normalised(samples: Samples, asked: Asked) -> Normalised:
    data, views, ways, notes = samples.data, [], [], []
    for i, wish in enumerate(_wishes(asked, data.view_names)):
        name, view, has = data.view_names[i], data.views[i], data.mask[:, i]
        way, note = _usual(samples, i) if wish == "auto" else (wish, "left as it is, as asked")
        if way != "none":
            normalise, description = _WAYS[way]
            try:
                table = normalise(view if has.all() else view[has])
            except InputError as error:
                raise InputError(f"{name} cannot be normalised as {way}. {error}") from None
            view, note = np.zeros((len(has), table.shape[1])), f"normalised as {description}"
            view[has] = table
        views.append(view)
        ways.append(way)
        notes += [f"{name}: {note}."] * bool(note)
    if set(ways) == {"none"}:
        return Normalised(data, ways, notes)
    return Normalised(replace(data, views=views, image_shapes=None), ways, notes)


def by_feature(view: View, way: str) -> View:
    """The normalisation, short of the steps that drop or mix features."""
    if way in ("rna", "peaks"):
        return (DEPTH * normalize(sparse.csr_matrix(view), "l1")).log1p()
    return normalise_protein(view) if way == "protein" else view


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


def _usual(samples: Samples, i: int) -> tuple[str, str]:
    """The way for a view, or ``none`` and why, if a user might have expected otherwise."""
    view, features = samples.data.views[i], samples.features[i]
    if samples.kinds is None or min(view.shape) < 2:
        return "none", ""
    kind = "peaks" if _mostly(_PEAK, features) else samples.kinds[i]
    kind = kind or "rna" * _mostly(_GENE, features)
    values = view.data if sparse.issparse(view) else view
    if values.min(initial=0) < 0 or not _whole_but_for_gaps(view, samples.data.mask[:, i].sum()):
        return "none", "left as it is, since its values are not counts" * bool(kind)
    if kind:
        return kind, ""
    if values.max(initial=0) < LOWEST_PEAK:
        return "none", ""
    of_cells = samples.annotated or any(samples.kinds) or _mostly(_BARCODE, samples.data.ids or ())
    if of_cells and view.shape[1] >= FEWEST_GENES:
        return "rna", ""
    return "none", (
        "left as it is, since nothing says what its whole numbers count. To normalise them: "
        f"--normalise {i + 1}=rna, protein or peaks"
    )


def _whole_but_for_gaps(view: View, n_present: int) -> bool:
    """A missing cell was filled with its column's mean, and the others are counts all the same."""
    values = view.data if sparse.issparse(view) else view
    if not (broken := values % 1 != 0).any():
        return True
    means = np.ravel(view.sum(axis=0)) / n_present
    own = means[view.indices] if sparse.issparse(view) else np.broadcast_to(means, view.shape)
    return not broken.all() and np.allclose(values[broken], own[broken], rtol=1e-9, atol=0)


def _mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    first = names[:200]
    return 2 * sum(bool(pattern.search(str(name))) for name in first) > len(first)
