"""Titles, legends, stacks and bars that the figures of a run share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator
from pandas import DataFrame

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.span import Span, middles
from learnsim_analysis.plots.sheet import sheet
from learnsim_analysis.plots.style import FAINT, GROUND_COLOURS, LEVEL_COLOURS, colour, label, labels
from learnsim_analysis.queries.scenario import policy_of
from learnsim_analysis.text.wording import number


def page(run: Run, title: str, height: float) -> Figure:
    figure, scenario = sheet(height), run.info["scenario"]
    figure.suptitle(title, x=0.009, ha="left")
    credit = f"{label(scenario['name'], 24)} · {label(policy_of(run), 16)} · seed {scenario['seed']}"
    figure.text(0.992, 1 - 0.165 / height, credit, ha="right", va="bottom", color=FAINT, size=7)
    return figure


def panel(run: Run, title: str, height: float, ax: Axes | None) -> tuple[Figure, Axes]:
    """For a figure of one panel: the user's axes, or those of a new page."""
    ax = ax or page(run, title, height).add_subplot()
    figure = ax.get_figure(root=True)
    assert figure
    return figure, ax


def in_order(colours: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """As the palette has them, then those that it does not know."""
    present = set(names)
    return [name for name in colours if name in present] + sorted(present - set(colours))


def swatches(colours: Mapping[str, str], names: Iterable[str]) -> list[Artist]:
    return [Patch(color=colour(colours, name), label=label(name), lw=0) for name in in_order(colours, names)]


def level_swatches(levels: Iterable[int]) -> list[Artist]:
    return [Patch(color=LEVEL_COLOURS[level], label=f"level {level}", lw=0) for level in sorted(set(levels))]


def legend(figure: Figure, handles: Sequence[Artist], most: int = 6) -> None:
    """Below the panels, in rows of equal length."""
    if handles:
        rows = -(-len(handles) // most)
        figure.legend(handles=handles, loc="outside lower center", ncols=-(-len(handles) // rows))


def key(ax: Axes, handles: Sequence[Artist]) -> None:
    """A panel's own legend, to the right of its title."""
    if handles:
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
        ax.legend(handles=handles, ncols=6, borderpad=0.3, columnspacing=1, **place)


def remark(ax: Axes, text: str) -> None:
    """In place of an empty panel."""
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", va="center", color=FAINT, style="italic")
    ax.set_yticks([])


def from_zero(
    ax: Axes, name: str = "", share: bool = False, top: float | None = None, whole: bool = False
) -> None:
    """An axis of amounts. Those that are drawn below the line are amounts too."""
    ax.set_ylim(0, top)
    ax.set_ylabel(name)
    ax.yaxis.set_major_locator(
        MaxNLocator("auto", steps=[1, 2, 2.5, 5, 10] if share else [1, 2, 5, 10], integer=whole)
    )
    ax.yaxis.set_major_formatter(numbers(share))
    ax.grid(axis="y")


def numbers(share: bool = False) -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{number(abs(100 * value))}%" if share else number(abs(value)))


def stack(
    ax: Axes, span: Span, edges: Doubles, layers: Mapping[str, Doubles], colours: Mapping[str, str]
) -> None:
    stack_at(ax, span.x(edges), layers, colours)


def stack_at(ax: Axes, x: Doubles, layers: Mapping[str, Doubles], colours: Mapping[str, str]) -> None:
    base = np.zeros(len(x))
    for name in in_order(colours, layers):
        top = base + np.append(layers[name], layers[name][-1])
        ax.fill_between(x, base, top, step="post", color=colour(colours, name), lw=0, label=label(name))
        base = top


def curve(ax: Axes, span: Span, edges: Doubles, values: Doubles, **look: Any) -> Artist:
    """Through the middle of each step that has a value."""
    known = np.isfinite(values)
    marker = "." if known.sum() < 20 else ""
    return ax.plot(span.x(middles(edges)[known]), values[known], marker=marker, zorder=3, **look)[0]


def rows_named(ax: Axes, names: Sequence[object], least: int = 1) -> None:
    """One row for each name, the first at the top."""
    ax.set_yticks(range(len(names)), labels(names, 26))
    ax.set_ylim(max(len(names), least) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0, labelcolor=ax.yaxis.label.get_color())
    ax.spines["left"].set_visible(False)


def bars(ax: Axes, table: DataFrame, colours: Mapping[str, str], name: str, share: bool = False) -> None:
    """A bar for each row, with a part for each column."""
    left = np.zeros(len(table))
    for column in in_order(colours, table.columns):
        widths = table[column].to_numpy(float)
        if len(rows := np.flatnonzero(widths)):
            ax.barh(rows, widths[rows], 0.66, left[rows], color=colour(colours, column), label=label(column))
        left = left + widths
    rows_named(ax, list(table.index))
    ax.set_xlim(0, 1 if share else 1.03 * left.max(initial=0) or 1)
    ax.set_xlabel(name)
    whole = all(dtype.kind == "i" for dtype in table.dtypes)
    ax.xaxis.set_major_locator(MaxNLocator(2 if share else 4, steps=[1, 2, 5, 10], integer=whole))
    ax.xaxis.set_major_formatter(numbers(share))
    ax.grid(axis="x")


def by_level_height(table: DataFrame) -> float:
    return 0.15 * table.index.get_level_values("level").nunique() + 0.55


def by_level(
    figure: Figure, place: SubplotSpec, table: DataFrame, colours: Mapping[str, str], name: str
) -> None:
    """A panel of bars for each ground, from a table whose rows are a ground and a level."""
    grounds = in_order(GROUND_COLOURS, table.index.get_level_values("ground"))
    levels = sorted(set(table.index.get_level_values("level")))
    places = place.subgridspec(1, max(1, len(grounds)))
    for column, ground in enumerate(grounds):
        ax = figure.add_subplot(places[column])
        own = DataFrame(table.loc[ground]).reindex(levels, fill_value=0)
        bars(ax, own.rename(index="level {}".format), colours, name)
        ax.set_title(ground)
