"""Usage against the curve that was asked for."""

from math import inf

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.groups import By, Group, groups
from learnsim_analysis.plots.run.marks import marked_page, marks
from learnsim_analysis.plots.run.parts import from_zero, legend, numbers
from learnsim_analysis.plots.run.span import Span, middles, totals
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import INK, OTHER
from learnsim_analysis.text.wording import Moment, time_axis

STEPS = 240
FEWEST_CYCLES, MOST_CYCLES, CLOSE_CYCLES = 3, 30, 7
FEWEST_PHASES, MOST_PHASES = 4, 24


@styled()
def utilisation(
    run: Run, *, by: By = "level", start: Moment | None = None, end: Moment | None = None
) -> Figure:
    """The uses of each level or goal, and what its curve asked for; beside them, the mean over one period.

    Where cycles are too many to see, a close-up of the first ones stands between.

    Examples:
        >>> import learnsim
        >>> figure = utilisation(learnsim.simulate("xor"), by="goal")
    """
    span = Span(run, start, end)
    panels = groups(span, by)
    periods = [_period(span, group) for group in panels]
    shortest = min(filter(None, periods), default=inf)
    crowded = span.end - span.start > MOST_CYCLES * shortest
    widths = (2.7, 2.7, 1) if crowded else (5.4, 1) if any(periods) else (1,)
    heights = [max(0.62, 1.8 / len(panels))] * len(panels)
    sheet = marked_page(
        span, "Utilisation", heights, widths, levels=True, found=marks(span, ("shock", "surge"))
    )
    axes, close = [sheet.add(row) for row in range(len(panels))], []
    close_span = Span(run, span.start, span.start + CLOSE_CYCLES * shortest) if crowded else span
    for row, (ax, group, period) in enumerate(zip(axes, panels, periods, strict=True)):
        top = _course(ax, span, group, STEPS // 3 if crowded else STEPS)
        ax.set_title(group.title)
        if crowded:
            close.append(_beside(sheet.add(row, 1, sharey=ax), "close-up" * (row == 0)))
            top = max(top, _course(close[-1], close_span, group, STEPS))
        if period:
            side = _beside(sheet.add(row, -1, sharey=ax), "mean cycle" * (not any(periods[:row])))
            side.set_xlabel(time_axis(span.times.unit) * (not any(periods[row + 1 :])))
            top = max(top, _cycle(side, span, group, period))
        from_zero(ax, top=1.04 * top or 1)
    span.dress(*sheet.strip, *axes, ticks=4 if crowded else 8)
    if crowded:
        close_span.dress(*close, ticks=4)
    sheet.figure.supylabel(f"uses per {span.times.unit}")
    served = Patch(color=panels[0].colour if len(panels) == 1 else OTHER, label="served", alpha=0.7, lw=0)
    legend(sheet.figure, [served, Line2D([], [], color=INK, lw=0.8, label="asked for")])
    return sheet.figure


def _beside(ax: Axes, title: str) -> Axes:
    ax.set_title(title)
    ax.tick_params(labelleft=False)
    ax.grid(axis="y")
    return ax


def _draw(ax: Axes, x: Doubles, served: Doubles, asked: Doubles, colour: str) -> float:
    """Returns the highest value."""
    ax.fill_between(x, np.append(served, 0), step="post", color=colour, alpha=0.7, lw=0, label="served")
    ax.plot(middles(x), asked, color=INK, lw=0.8, label="asked for")
    return float(np.nanmax([served, asked]))


def _course(ax: Axes, span: Span, group: Group, steps: int) -> float:
    rows = span.reported(group.rows)
    edges = span.usage_intervals(steps, rows["pursuits"].sum() / rows["goal"].nunique())
    served, asked = (totals(edges, rows["time"], rows[own]) / np.diff(edges) for own in ("uses", "asked"))
    return _draw(ax, span.x(edges), served, asked, group.colour)


def _period(span: Span, group: Group) -> float | None:
    """If it recurs often enough, and was recorded finely enough, for a mean cycle."""
    period, interval = span.period(group.settings), span.intervals[1] - span.intervals[0]
    fits = period and FEWEST_PHASES * interval <= period <= (span.end - span.start) / FEWEST_CYCLES
    return period if fits else None


def _cycle(ax: Axes, span: Span, group: Group, period: float) -> float:
    intervals, rows = span.intervals, group.rows
    edges = np.linspace(0, period, min(MOST_PHASES, int(period / (intervals[1] - intervals[0]))) + 1)
    phases = middles(intervals) % period
    time = totals(edges, phases, np.diff(intervals))
    served, asked = (
        totals(edges, phases, totals(intervals, rows["time"], rows[own])) / np.where(time, time, np.nan)
        for own in ("uses", "asked")
    )
    ax.set_xlim(0, period)
    ax.set_xticks([0, period / 2, period])
    ax.xaxis.set_major_formatter(numbers())
    return _draw(ax, edges, served, asked, group.colour)
