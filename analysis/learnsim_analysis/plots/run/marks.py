"""Events on a time axis: a strip with a row for each kind."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from pandas import DataFrame

from learnsim_analysis.plots.run.parts import page, rows_named
from learnsim_analysis.plots.run.span import Span, totals
from learnsim_analysis.plots.style import FAINT, INK, LEVEL_COLOURS, RULE
from learnsim_analysis.text.wording import number


class Kind(NamedTuple):
    events: tuple[str, ...]
    marker: Any


KINDS = {
    "jump": Kind(("jump",), "o"),
    "new context": Kind(("context",), "s"),
    "shock": Kind(("shock",), "*"),
    "break": Kind(("break",), "v"),
    "break undone": Kind(("false_break",), "X"),
    "switch": Kind(("switch",), ">"),
    "alternation": Kind(("alternation",), "D"),
    "drift alarm": Kind(("drift",), "<"),
    "surge": Kind(("surge",), "^"),
    "growth": Kind(("signal", "context_neuron", "hidden_neuron"), "P"),
    "rewiring": Kind(("rewired",), "h"),
}
MAIN = tuple(kind for kind in KINDS if kind not in ("switch", "rewiring"))
MOST_MARKS = 150
"""Of one kind; more become a band that is darker where they are denser."""
_DENSITY = LinearSegmentedColormap.from_list("density", ["white", FAINT])

Marks = Mapping[str, DataFrame]


def marks(span: Span, kinds: Collection[str] = MAIN, process: str | None = None) -> Marks:
    """The events of each kind that occurs, with the level of their process."""
    events, levels = span.points(span.run.events), span.run.processes.set_index("process")["level"]
    if process is not None:
        events = events[events["process"] == process]
    found = {name: events[events["event"].isin(KINDS[name].events)] for name in kinds}
    return {name: own.assign(level=own["process"].map(levels)) for name, own in found.items() if len(own)}


class Marked(NamedTuple):
    """A page whose first row is the strip of events, if there are any."""

    figure: Figure
    grid: GridSpec
    strip: list[Axes]

    def add(self, row: int | slice, column: int | slice = 0, sharey: Axes | None = None) -> Axes:
        """A panel. Rows count from below the strip."""
        skip = len(self.strip)
        at = slice(row.start + skip, row.stop + skip) if isinstance(row, slice) else row + skip
        return self.figure.add_subplot(self.grid[at, column], sharey=sharey)


def marked_page(
    span: Span,
    title: str,
    heights: list[float],
    widths: tuple[float, ...] = (1,),
    levels: bool = False,
    found: Marks | None = None,
) -> Marked:
    """`heights` are those of the rows, in inches. With `levels`, a mark has its process's level's colour."""
    found = marks(span) if found is None else found
    strip = [0.125 * len(found) + 0.04] if found else []
    figure = page(span.run, title, sum(strip + heights) + 0.24 * len(heights) + 0.95)
    grid = figure.add_gridspec(
        len(strip + heights), len(widths), height_ratios=strip + heights, width_ratios=widths
    )
    axes = [figure.add_subplot(grid[0, 0]) for _ in strip]
    for ax in axes:
        _strip(ax, span, found, levels)
    return Marked(figure, grid, axes)


def _strip(ax: Axes, span: Span, found: Marks, levels: bool) -> None:
    names = []
    for row, (name, events) in enumerate(found.items()):
        names.append(name if len(events) <= MOST_MARKS else f"{name} × {number(len(events))}")
        if len(events) > MOST_MARKS:
            edges = span.steps()
            counts = totals(edges, events["time"])[None]
            ax.pcolormesh(
                span.x(edges), [row - 0.35, row + 0.35], counts, cmap=_DENSITY, vmin=0, rasterized=True
            )
            continue
        events = events.sort_values("level", ascending=False)
        ax.axhline(row, color=RULE, lw=0.5, zorder=0)
        colours = [LEVEL_COLOURS[level] if levels else INK for level in events["level"]]
        draw_marks(ax, name, span.x(events["time"]), np.full(len(events), row), colours)
    rows_named(ax, names)
    ax.tick_params(axis="x", length=0)
    ax.tick_params(axis="y", labelsize=6.5, labelcolor=FAINT, pad=5)
    ax.spines["bottom"].set_visible(False)


def draw_marks(ax: Axes, kind: str, x: Any, y: Any, colours: Any = INK) -> Any:
    marker = KINDS[kind].marker
    size = {"*": 44, "D": 15, "s": 15, "o": 18}.get(marker, 26)
    look: dict[str, Any] = {"edgecolors": "white", "linewidths": 0.4, "clip_on": False, "in_layout": False}
    return ax.scatter(x, y, size, colours, marker=marker, label=kind, zorder=4, **look)
