"""Usage against the curve that was asked for; and where answering takes time, what came of it."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.groups import By, Group, groups
from learnsim_analysis.plots.run.marks import marked_page, marks
from learnsim_analysis.plots.run.parts import from_zero, legend, numbers, stack_at, swatches
from learnsim_analysis.plots.run.span import Span, middles, totals
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FATE_COLOURS, INK, LEARNER_COLOURS, OTHER
from learnsim_analysis.queries.pursuits import with_fates
from learnsim_analysis.text.wording import Moment, time_axis

STEPS = 240
FEWEST_CYCLES, MOST_CYCLES, CLOSE_CYCLES = 3, 30, 7
FEWEST_PHASES, MOST_PHASES = 4, 24
ASKED = "asked for"


class _Panel(NamedTuple):
    title: str
    amounts: DataFrame
    """A row for each reporting interval, by its start; a column for each layer, and perhaps `ASKED`."""
    colours: Mapping[str, str]
    period: float | None
    pursuits: float
    """Of one goal."""


@styled()
def utilisation(
    run: Run, *, by: By = "level", start: Moment | None = None, end: Moment | None = None
) -> Figure:
    """The uses of each level or goal, and what its curve asked for; beside them, the mean over one period.

    Where cycles are too many to see, a close-up of the first ones stands between. Where answering takes
    time, the uses are split by what came of them, and a last panel shows who had the learners.

    Examples:
        >>> import learnsim
        >>> figure = utilisation(learnsim.simulate("xor"), by="goal")
    """
    span = Span(run, start, end)
    found, fates = groups(span, by), with_fates(run)
    panels = [_uses(span, group, fates) for group in found]
    panels += [_learners(span)] if len(fates) else []
    periods = [panel.period for panel in panels]
    shortest = min(filter(None, periods), default=inf)
    crowded = span.end - span.start > MOST_CYCLES * shortest
    widths = (2.7, 2.7, 1) if crowded else (5.4, 1) if any(periods) else (1,)
    heights = [max(0.62, 1.8 / len(panels))] * len(panels)
    sheet = marked_page(
        span, "Utilisation", heights, widths, levels=True, found=marks(span, ("shock", "surge"))
    )
    axes, close = [sheet.add(row) for row in range(len(panels))], []
    close_span = Span(run, span.start, span.start + CLOSE_CYCLES * shortest) if crowded else span
    for row, (ax, panel) in enumerate(zip(axes, panels, strict=True)):
        top = _course(ax, span, panel, STEPS // 3 if crowded else STEPS)
        ax.set_title(panel.title)
        if crowded:
            close.append(_beside(sheet.add(row, 1, sharey=ax), "close-up" * (row == 0)))
            top = max(top, _course(close[-1], close_span, panel, STEPS))
        if panel.period:
            side = _beside(sheet.add(row, -1, sharey=ax), "mean cycle" * (not any(periods[:row])))
            side.set_xlabel(time_axis(span.times.unit) * (not any(periods[row + 1 :])))
            top = max(top, _cycle(side, span, panel, panel.period))
        share = ASKED not in panel.amounts
        from_zero(ax, share=share, top=1 if share else 1.04 * top or 1)
    span.dress(*sheet.strip, *axes, ticks=4 if crowded else 8)
    if crowded:
        close_span.dress(*close, ticks=4)
    sheet.figure.supylabel(f"uses per {span.times.unit}")
    own = FATE_COLOURS if len(fates) else _served(found[0].colour if len(found) == 1 else OTHER)
    keys = [*swatches(own, fates["fate"].unique() if len(fates) else own)]
    keys.append(Line2D([], [], color=INK, lw=0.8, label=ASKED))
    legend(sheet.figure, keys + swatches(LEARNER_COLOURS, LEARNER_COLOURS if len(fates) else ()), most=8)
    return sheet.figure


def _served(colour: str) -> dict[str, str]:
    return {"served": f"{colour}b3"}  # translucent, so that the curve stands out


def _uses(span: Span, group: Group, fates: DataFrame) -> _Panel:
    rows, edges, colours = group.rows, span.intervals, FATE_COLOURS
    amounts = {ASKED: totals(edges, rows["time"], rows["asked"])}
    if fates.empty:
        amounts["served"], colours = totals(edges, rows["time"], rows["uses"]), _served(group.colour)
    else:
        own = fates[fates["goal"].isin(rows["goal"].unique()) & fates["arrived"].between(edges[0], edges[-1])]
        amounts |= {str(fate): totals(edges, it["arrived"], it["uses"]) for fate, it in own.groupby("fate")}
    pursuits = rows["pursuits"].sum() / rows["goal"].nunique()
    period = _foldable(span, span.period(group.settings))
    return _Panel(group.title, DataFrame(amounts, edges[:-1]), colours, period, pursuits)


def _learners(span: Span) -> _Panel:
    shares = span.reported(span.run.capacity).set_index("time")[list(LEARNER_COLOURS)]
    times, period = shares.mul(np.diff(span.intervals), axis=0), _foldable(span, span.run.info["cycle"])
    return _Panel("who had the learners", times, LEARNER_COLOURS, period, len(span.run.pursuits))


def _foldable(span: Span, period: float | None) -> float | None:
    """The period, if it recurs often enough, and was recorded finely enough, for a mean cycle."""
    interval = span.intervals[1] - span.intervals[0]
    fits = period and FEWEST_PHASES * interval <= period <= (span.end - span.start) / FEWEST_CYCLES
    return period if fits else None


def _beside(ax: Axes, title: str) -> Axes:
    ax.set_title(title)
    ax.tick_params(labelleft=False)
    ax.grid(axis="y")
    return ax


def _draw(ax: Axes, x: Doubles, rates: dict[str, Doubles], colours: Mapping[str, str]) -> float:
    """Returns the highest value."""
    asked = rates.pop(ASKED, None)
    stack_at(ax, x, rates, colours)
    if asked is not None:
        ax.plot(middles(x), asked, color=INK, lw=0.8, label=ASKED)
    return float(max(np.nanmax(own) for own in (sum(rates.values()), asked) if own is not None))


def _course(ax: Axes, span: Span, panel: _Panel, steps: int) -> float:
    amounts = panel.amounts.loc[span.intervals[0] : span.intervals[-2]]
    edges = span.usage_intervals(steps, panel.pursuits * len(amounts) / len(panel.amounts))
    rates = {str(name): totals(edges, own.index, own) / np.diff(edges) for name, own in amounts.items()}
    return _draw(ax, span.x(edges), rates, panel.colours)


def _cycle(ax: Axes, span: Span, panel: _Panel, period: float) -> float:
    intervals = span.intervals
    edges = np.linspace(0, period, min(MOST_PHASES, int(period / (intervals[1] - intervals[0]))) + 1)
    phases = middles(intervals) % period
    time = totals(edges, phases, np.diff(intervals))
    time[time == 0] = np.nan
    ax.set_xlim(0, period)
    ax.set_xticks([0, period / 2, period])
    ax.xaxis.set_major_formatter(numbers())
    rates = {str(name): totals(edges, phases, own) / time for name, own in panel.amounts.items()}
    return _draw(ax, edges, rates, panel.colours)
