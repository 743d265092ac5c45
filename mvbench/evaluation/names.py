"""What the name of a row says."""

from collections import Counter
from collections.abc import Collection

from mvbench.selection.tuned import SUFFIX


def plain_name(label: str) -> str:
    """Of a method or a dataset, without its parameters."""
    return label.partition("[")[0]


def method_of(row: str) -> str:
    """The method that a row is a setting of."""
    return plain_name(row).removesuffix(SUFFIX)


def is_tuned(row: str) -> bool:
    return plain_name(row).endswith(SUFFIX)


def variants_among(rows: Collection[str]) -> set[str]:
    """The rows with parameters whose method has another row."""
    n_rows = Counter(map(plain_name, set(rows)))
    return {row for row in rows if row != plain_name(row) and n_rows[plain_name(row)] > 1}
