"""Two methods side by side, for Python and for the terminal."""

import math

import pandas as pd

from mvbench.reports.marks import COUNTED, legend_of, marked, signs
from mvbench.reports.quantities import counted, percent, scope_of
from mvbench.reports.text_table import TextTable
from mvbench.settings import COMPLETE

SIDES = ("first", "second")


def with_signs(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(**{f"{x} marks": [*map(signs, pairs[f"{x} marks"])] for x in SIDES})


def comparison_table(
    methods: tuple[str, str], pairs: pd.DataFrame, left_out: pd.DataFrame
) -> TextTable:
    last = pairs.iloc[-1]
    sides = dict(zip(SIDES, methods, strict=True))
    marks = {row: [x - COUNTED for x in pairs[f"{side} marks"]] for side, row in sides.items()}
    scope = scope_of(last["profile"], last.get("track", COMPLETE.track))
    return TextTable.of(
        f"{last['protocol'].capitalize()} {last['metric']} in percent ({scope})",
        ("dataset", pairs["dataset"]),
        *((row, map(marked, map(percent, pairs[x]), marks[row])) for x, row in sides.items()),
        ("difference", (f"{100 * difference:+z.1f}" for difference in pairs["difference"])),
        ("95% interval", map(_interval, pairs["low"], pairs["high"])),
        ("pairs", map(str, pairs["pairs"])),
        text_columns=["dataset"],
        notes=[
            f"Over {counted(last['pairs'], 'dataset')}, {methods[0]} wins {last['wins']:.0f}, "
            f"ties {last['ties']:.0f} and loses {last['losses']:.0f}. Wilcoxon's signed-rank test "
            f"gives p = {last['wilcoxon p']:.2g}.",
            *left_out_lines(left_out),
            *legend_of(marks),
            "The pairs are seeds within a dataset, and datasets in the last row. The intervals are",
            "Student's, each on its own: they are not corrected for their number.",
        ],
    )


def left_out_lines(left_out: pd.DataFrame) -> list[str]:
    """A method that fails on the hard datasets would otherwise seem to do well."""
    return [
        f"Left out, since {method} has no score there ({state}): {'; '.join(own['board'])}"
        for (method, state), own in left_out.groupby(["method", "state"], sort=False)
    ]


def _interval(low: float, high: float) -> str:
    if math.isnan(low):
        return "too few pairs"
    return "same in every pair" if high - low < 1e-9 else f"{100 * low:+z.1f} to {100 * high:+z.1f}"
