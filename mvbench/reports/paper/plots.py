"""What a paper's figures show and say, before anything is drawn."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from mvbench.evaluation.boards import Board, plain_name
from mvbench.evaluation.marks import Marks, pool
from mvbench.evaluation.paper.curves import Decline, Trace
from mvbench.evaluation.paper.excerpt import Excerpt
from mvbench.evaluation.paper.sweeps import Surface
from mvbench.reports.marks import legend, marked
from mvbench.reports.paper.layout import Style
from mvbench.reports.paper.notes import over_seeds, scope_sentences

_BANDS = "With several seeds, the shade is one standard deviation to each side."


@dataclass(frozen=True)
class Curve:
    #: Curves of one name look alike in all panels. One without a name is not in the legend.
    name: str
    x: Sequence[float]
    y: Sequence[float]
    #: Empty for a plain line, which has no markers either.
    deviations: Sequence[float] = ()


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    #: Empty where the axis is one of numbers.
    x_ticks: Sequence[tuple[float, str]] = ()
    curves: Sequence[Curve] = ()
    #: In place of curves, a heat map: a row for each of ``y_ticks``.
    heat: Sequence[Sequence[float]] = ()
    y_ticks: Sequence[str] = ()


@dataclass(frozen=True)
class Plot:
    panels: Sequence[Panel]
    caption: str
    #: Printed within the figure, so that they cannot be lost.
    notes: Sequence[str]


def sensitivity(
    excerpt: Excerpt, surfaces: Sequence[Surface], every_metric: bool, style: Style
) -> Plot:
    """A heat map shows one metric, so without ``every_metric`` it is the first alone."""
    metrics, panels = [style.metric(metric.name) for metric in excerpt.metrics], []
    for surface in surfaces:
        method = style.labels.get(surface.method, plain_name(surface.method))
        title = _title(method, surface.marks, surface.board, style)
        title += "".join(f", {name}={value}" for name, value in surface.held.items())
        if len(surface.axes) == 1:
            panels.append(_along(surface, title, metrics))
        else:
            shown = enumerate(metrics if every_metric else metrics[:1])
            panels += [_across(surface, f"{title}: {name} (%)", i) for i, name in shown]
    names = dict.fromkeys(name for surface in surfaces for name in surface.axes)
    caption = [
        f"Sensitivity to {', '.join(names)}, by each setting's blind scores.",
        f"Lines are means over the seeds. {_BANDS}" * any(panel.curves for panel in panels),
        "A heat map has means over the seeds." * any(panel.heat for panel in panels),
    ]
    return _plot(excerpt, panels, caption, (surface.marks for surface in surfaces))


def convergence(excerpt: Excerpt, traces: Sequence[Trace], style: Style) -> Plot:
    panels = [
        Panel(
            title=_title(style.name(trace.method), trace.marks, trace.board, style),
            x_label="iteration",
            y_label=trace.term,
            curves=[_known_values(seed) for seed in trace.seeds],
        )
        for trace in traces
    ]
    caption = ["Convergence: each term by iteration or epoch, with a line for each seed."]
    return _plot(excerpt, panels, caption, (trace.marks for trace in traces))


def _known_values(values: Sequence[float | None]) -> Curve:
    """A term has no value in the epochs of other stages."""
    known = {step: value for step, value in enumerate(values, 1) if value is not None}
    return Curve("", list(known), list(known.values()))


def missing(excerpt: Excerpt, declines: Sequence[Decline], n_methods: int, style: Style) -> Plot:
    """``n_methods`` is how many there were to choose from."""
    marks = {
        method: pool(value.marks for decline in declines for value in decline.values[method])
        for method in excerpt.methods
    }
    panels = [
        Panel(
            title=style.name(decline.dataset),
            x_label=f"missing rate ({decline.convention} masks)",
            y_label=f"{style.metric(decline.metric)} (%)",
            x_ticks=[(rate, f"{rate:g}") for rate in decline.rates],
            curves=[
                Curve(
                    marked(style.name(method), marks[method]),
                    decline.rates,
                    [100 * value.mean for value in values],
                    [100 * value.deviation for value in values],
                )
                for method, values in decline.values.items()
            ],
        )
        for decline in declines
    ]
    shown = len(excerpt.methods)
    masked = (
        value
        for decline in declines
        for values in decline.values.values()
        for rate, value in zip(decline.rates, values, strict=True)
        if rate
    )
    own = "ours and " * any("published" not in pooled for pooled in marks.values())
    caption = [
        f"Scores by missing rate. Above rate 0, a point is the mean{over_seeds(masked)}.",
        f"{_BANDS} A missing point is a cell with no score.",
        f"Shown are {shown} of {n_methods} methods: {own}the best." * (shown < n_methods),
    ]
    plot = _plot(excerpt, panels, caption, marks.values())
    pooled = ["A mark holds for at least one point of the method's curves."] * any(marks.values())
    return replace(plot, notes=[*pooled, *plot.notes])


def _along(surface: Surface, title: str, metrics: Sequence[str]) -> Panel:
    ((name, values),) = surface.axes.items()
    spreads = [surface.spreads[value,] for value in values]
    curves = [
        Curve(
            metric,
            range(len(values)),
            [100 * spread.means[i] for spread in spreads],
            [100 * spread.deviations[i] for spread in spreads],
        )
        for i, metric in enumerate(metrics)
    ]
    ticks = list(enumerate(values))
    return Panel(title=title, x_label=name, y_label="score (%)", x_ticks=ticks, curves=curves)


def _across(surface: Surface, title: str, metric: int) -> Panel:
    (x_name, xs), (y_name, ys) = surface.axes.items()
    means = {point: 100 * spread.means[metric] for point, spread in surface.spreads.items()}
    return Panel(
        title=title,
        x_label=x_name,
        y_label=y_name,
        x_ticks=list(enumerate(xs)),
        heat=[[means.get((x, y), math.nan) for x in xs] for y in ys],
        y_ticks=ys,
    )


def _title(method: str, marks: Marks, board: Board, style: Style) -> str:
    return f"{marked(method, marks)} on {style.board(board)}"


def _plot(
    excerpt: Excerpt, panels: Sequence[Panel], caption: Sequence[str], marks: Iterable[Marks]
) -> Plot:
    text = " ".join(filter(None, [*caption, *scope_sentences(excerpt)]))
    return Plot(panels, text, [*legend(marks), *scope_sentences(excerpt, of_track=False)])
