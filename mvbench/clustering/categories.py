"""A view of coded answers, perhaps with some numbers among them, as columns of like weight."""

import numpy as np

from mvbench.data import View
from mvbench.numerics.components import Components
from mvbench.numerics.counts import z_scores
from mvbench.numerics.scaling import dense

#: Whole numbers with no more distinct values than this are codes.
MOST_CODES = 20
#: The deviation by which equal rows are set apart, where two answers are 1 apart. With less, they
#: are so tight that the view drowns the others.
DITHER = 0.25


def indicators(view: View) -> np.ndarray:
    """Centred. Equal rows are set slightly apart if the answers go together.

    A method cannot tell from a few distinct rows whether they form groups, and plays them down.
    That is right for independent answers, whose every combination would pass for a cluster.
    """
    table = np.hstack([_coded(column) for column in dense(view).T])
    if len(np.unique(table, axis=0)) < len(table) and _go_together(table):
        return table + np.random.RandomState(0).normal(0, DITHER, table.shape)
    return table


def _coded(column: np.ndarray) -> np.ndarray:
    """A number is scaled to vary as much as an even choice of two does (Gelman, 2008)."""
    # All of a column's empty cells were filled with one number, its mean.
    whole = column % 1 == 0
    levels = np.unique(column[whole])
    if not 0 < len(levels) <= MOST_CODES or len(np.unique(column[~whole])) > 1:
        return z_scores(column[:, None]) / 2
    answers = column[:, None] == (levels[1:] if len(levels) == 2 else levels)
    return (answers - answers[whole].mean(axis=0)) * whole[:, None]


def _go_together(table: np.ndarray) -> bool:
    """Whether the correlations' first eigenvalue passes what independent questions would give.

    One question's columns give at most 2, and chance multiplies that (Marchenko and Pastur, 1967).
    """
    n, width = table.shape
    first = Components.of(z_scores(table), 1).singular_values[0] ** 2 / n
    return bool(first > 2 * (1 + np.sqrt(width / 2 / n)) ** 2)
