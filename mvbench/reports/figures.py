"""The site's figures. Methods are told apart by position and text, not colour."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox

from mvbench.evaluation.significance import critical_difference

STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "sans-serif"],
    # Names are the users', and a dollar sign in one is no formula.
    "text.parse_math": False,
    "text.usetex": False,
}
_FILES: dict[Any, Any] = {
    # TrueType. The default is Type 3, which IEEE, ACM and AAAI refuse.
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "svg.fonttype": "none",
    # With this and without a date, the same figure gives the same file.
    "svg.hashsalt": "mvbench",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
BLUE, ORANGE = "#0173b2", "#de8f05"


def saved(figure: Figure, form: str, **options: Any) -> bytes:
    image = io.BytesIO()
    with mpl.rc_context(_FILES):
        figure.savefig(image, format=form, metadata=_UNDATED.get(form), **options)
    return image.getvalue()


def draw(
    kind: str, points: pd.DataFrame, title: str, x_label: str, y_label: str, *notes: str
) -> tuple[bytes, bytes]:
    """One of the ``KINDS``, as SVG and PDF. They go by name, so that matplotlib loads late."""
    # A name in a script that the font lacks is still whole in the SVG, and in every table.
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((6, max(2.5, 0.6 + 0.22 * len(points))))
        KINDS[kind](axes := figure.subplots(), points)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.set_title(title, loc="left", fontsize=10, y=1, pad=26 if kind == "ranks" else 8)
        # bbox_inches="tight" would lay the figure out once more for each format.
        box = axes.get_tightbbox()
        assert box is not None
        lines = "\n".join(textwrap.fill(note, int(15 * box.width / figure.dpi)) for note in notes)
        corner = figure.transFigure.inverted().transform((box.x0, box.y0 - 8))
        text = figure.text(corner[0], corner[1], lines, va="top", size=8)
        box = Bbox.union([box, text.get_window_extent()])
        box = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.15)
        return saved(figure, "svg", bbox_inches=box), saved(figure, "pdf", bbox_inches=box)


def ranks(axes: Axes, points: pd.DataFrame) -> None:
    """Demšar's diagram: a bar joins methods that Nemenyi's test cannot tell apart."""
    from scikit_posthocs import critical_difference_diagram

    average = points.mean(axis="columns")
    gaps = abs(average.to_numpy()[:, None] - average.to_numpy())
    critical_difference_diagram(
        average,
        # It takes p-values.
        1.0 * pd.DataFrame(gaps <= critical_difference(*points.shape), points.index, points.index),
        ax=axes,
        label_fmt_left="{label} ({rank:.1f})",
        label_fmt_right="({rank:.1f}) {label}",
        text_h_margin=0.015 * len(points),
        color_palette=dict.fromkeys(points.index, "0.25"),
        elbow_props={"linewidth": 0.7},
        crossbar_props={"color": BLUE, "linewidth": 3},
        marker_props={"s": 14},
    )


def costs(axes: Axes, points: pd.DataFrame) -> None:
    """The names stand in a column, in the order of the scores, so that none hides another."""
    points = points.assign(score=100 * points["score"]).sort_values("score", kind="stable")
    for beaten, own in points.groupby("beaten"):
        colour, marker = (BLUE, "o") if beaten else (ORANGE, "D")
        axes.scatter(own["seconds"], own["score"], 30, colour, marker=marker, zorder=4)
    axes.set(xscale="log", xlim=(points["seconds"].min() / 3, points["seconds"].max() * 3))
    axes.set_ylim(axes.get_ylim())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())
    ends = [(1.04, (place + 0.5) / len(points)) for place in range(len(points))]
    for (name, row), end in zip(points.iterrows(), ends, strict=True):
        text = f"{name} ({row['score']:.1f}, {row['seconds']:.3g} s)"
        # Bold would be a second font to embed.
        colour = "0.35" if row["beaten"] else "black"
        axes.text(*end, text, transform=axes.transAxes, va="center", size=9, color=colour)
    starts = (axes.transData - axes.transAxes).transform(points[["seconds", "score"]].to_numpy())
    leaders = list(np.stack([starts, np.subtract(ends, (0.005, 0))], axis=1))
    look: dict[str, Any] = {"color": "0.7", "linewidth": 0.6, "clip_on": False}
    axes.add_collection(LineCollection(leaders, transform=axes.transAxes, **look), autolim=False)


def gains(axes: Axes, points: pd.DataFrame) -> None:
    """From the first column, which is without the labels, to the second."""
    (_, before), (_, after) = (100 * points).items()
    rows = np.arange(len(points))
    axes.hlines(rows, before, after, color="0.6", zorder=0)
    axes.scatter(after, rows, 60, ORANGE, marker="D", label=after.name)
    axes.scatter(before, rows, 30, BLUE, label=before.name)
    axes.set_yticks(rows, points.index)
    axes.set_ylim(len(points), -1)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


KINDS: dict[str, Callable[[Axes, pd.DataFrame], None]] = {
    kind.__name__: kind for kind in (ranks, costs, gains)
}
