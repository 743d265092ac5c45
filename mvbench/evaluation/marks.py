"""What qualifies a cell's scores."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from mvbench.evaluation.cells import ScoredCell
from mvbench.settings import PROFILES
from mvbench.store import records

#: The marks of a record, and those that follow from a cell's runs and from where it came.
Mark: TypeAlias = (
    records.Mark | Literal["split", "few seeds", "published", "outdated", "unweighted"]
)
Marks: TypeAlias = frozenset[Mark]
#: The marks by which a dataset had a say in a row's setting.
SEEN: Marks = frozenset(["developed", "tuned", "tuned here"])


def marks_of(scored: ScoredCell) -> Marks:
    data, profile = scored.data, PROFILES.get(scored.cell.profile)
    holds: dict[Mark, bool] = {
        "split": data is not None and any(s.n_clusters > data.n_classes for s in scored.seeds),
        "few seeds": profile is not None and len(scored.seeds) < profile.n_seeds,
        "published": scored.published,
        "outdated": scored.outdated,
        "unweighted": scored.release == "0.2" and "filled" in scored.marks,
    }
    return frozenset([*scored.marks, *(mark for mark, found in holds.items() if found)])


def pool(marks: Iterable[Marks]) -> Marks:
    """A figure over several cells has the marks of them all."""
    return frozenset().union(*marks)
