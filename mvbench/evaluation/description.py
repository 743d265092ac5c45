"""What a dataset looks like, for someone who is about to trust a score on it."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from mvbench.data import MultiViewData, View
from mvbench.numerics.graph_quality import estimate_graph_quality


@dataclass(frozen=True, kw_only=True)
class ViewDescription:
    name: str
    kind: str
    width: int
    sparse: bool
    zero_share: float
    #: Samples that lack this view; they are left out of the other figures.
    missing_samples: int
    constant_columns: int
    zero_rows: int
    #: Rows that repeat an earlier one.
    duplicate_rows: int
    #: The share of its neighbour graph's edges that are correct, estimated without labels.
    graph_quality: float | None


@dataclass(frozen=True, kw_only=True)
class Description:
    name: str
    n_samples: int
    view_dims: Sequence[int]
    kinds: Sequence[str]
    n_classes: int | None
    class_sizes: Mapping[str, int]
    sorted_by_class: bool | None
    #: Samples that repeat an earlier one in every view.
    duplicate_samples: int
    content_hash: str
    views: Sequence[ViewDescription]
    #: How the data was read, and what was mended.
    notes: Sequence[str]
    credit: str
    terms: str
    #: Each file, variable and column of the user's that is not used → why.
    left_out: Mapping[str, str] = field(default_factory=dict)


def describe_data(
    data: MultiViewData, name: str, content_hash: str, credit: str, terms: str
) -> Description:
    keys = [_row_keys(view) for view in data.views]
    # The table says it better, such as that a view is constant.
    with warnings.catch_warnings(action="ignore"):
        qualities = estimate_graph_quality(data)
    labelled = data.labels is not None
    known = data.labels[data.labels >= 0] if labelled else np.zeros(0, int)
    sizes = np.bincount(known).tolist()
    return Description(
        name=name,
        n_samples=data.n_samples,
        view_dims=list(data.view_dims),
        kinds=list(data.kinds),
        n_classes=data.n_classes,
        class_sizes=dict(zip(data.class_names, sizes, strict=False)),
        sorted_by_class=int(np.count_nonzero(np.diff(known))) < len(sizes) if labelled else None,
        duplicate_samples=data.n_samples - len(np.unique(np.column_stack(keys), axis=0)),
        content_hash=content_hash,
        views=[
            _describe_view(title, kind, view[has], rows[has], int((~has).sum()), quality)
            for title, kind, view, rows, has, quality in zip(
                data.view_names, data.kinds, data.views, keys, data.mask.T, qualities, strict=True
            )
        ],
        notes=list(data.notes),
        credit=credit,
        terms=terms,
    )


def _describe_view(
    name: str, kind: str, view: View, keys: np.ndarray, missing: int, quality: float | None
) -> ViewDescription:
    nonzero_per_row = np.ravel((view != 0).sum(axis=1))
    varying = (view.max(axis=0) != view.min(axis=0)).sum()
    return ViewDescription(
        name=name,
        kind=kind,
        width=view.shape[1],
        sparse=sparse.issparse(view),
        zero_share=float(1 - nonzero_per_row.mean() / view.shape[1]),
        missing_samples=missing,
        constant_columns=int(view.shape[1] - varying),
        zero_rows=int((nonzero_per_row == 0).sum()),
        duplicate_rows=len(keys) - len(np.unique(keys)),
        graph_quality=quality,
    )


def _row_keys(view: View) -> np.ndarray:
    """Equal rows get equal numbers."""
    if not sparse.issparse(view):
        # Adding zero turns −0 into 0, which has other bytes.
        return np.array([hash((row + 0.0).tobytes()) for row in view])
    tidy = view.sorted_indices()
    tidy.eliminate_zeros()
    rows = zip(*(np.split(a, tidy.indptr[1:-1]) for a in (tidy.indices, tidy.data)), strict=True)
    return np.array([hash(columns.tobytes() + values.tobytes()) for columns, values in rows])
