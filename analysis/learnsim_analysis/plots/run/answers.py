"""Answers against truth, in the data's own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.parts import key, page, remark
from learnsim_analysis.plots.run.span import Span
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEVEL_COLOURS, label, labels
from learnsim_analysis.queries.scenario import on_table, outputs_of, process_row
from learnsim_analysis.text.scores import ErrorUnits, against_last_value
from learnsim_analysis.text.wording import Moment, counted, percent

MOST_ROWS = 4
LAST, MOST = 240, 3000
"""The uses drawn over time: by default, and of a stretch that was asked for."""
MOST_CLASSES = 10


@styled()
def answers(
    run: Run, process: str | None = None, *, start: Moment | None = None, end: Moment | None = None
) -> Figure:
    """For each output, its last uses over time, and every answer against its truth. It needs `record.uses`.

    Without `process`, it shows the most important processes.

    Examples:
        >>> import learnsim
        >>> figure = answers(learnsim.simulate(learnsim.load("xor", {"record.uses": True})))
    """
    span = Span(run, start, end)
    ranked = run.processes.sort_values(["level", "uses"], ascending=[True, False])
    names = ranked["process"] if process is None else [process_row(run, process).process]
    series = [(name, output) for name in names for output in outputs_of(run, name)]
    uses, shown = span.points(run.uses), series[:MOST_ROWS]
    some = f": {len(shown)} of {len(series):,} outputs" * (len(series) > len(shown))
    figure = page(run, f"Answers against truth{some}", 2 * len(shown) + 0.35)
    grid = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(3.1, 1))
    titles = labels([name for name, _ in shown], 24)
    for (course, cloud), (name, output), title in zip(grid, shown, titles, strict=True):
        own = uses[(uses["process"] == name) & (uses["output"] == output)].sort_values("time", kind="stable")
        _row(course, cloud, span, own, name, output, title)
    return figure


def _row(course: Axes, cloud: Axes, span: Span, uses: DataFrame, name: str, output: str, title: str) -> None:
    run, known = span.run, uses[uses["scored"] > 0].dropna(subset=["answer", "truth"])
    row, classes = process_row(run, name), run.info["classes"].get(name, {}).get(output)
    if span.whole and len(outputs_of(run, name)) == 1 and on_table(run, name):
        own, reference, _ = against_last_value(row, ErrorUnits(run.info).process(name))
        title += f": {'mean error ' * (not classes)}{own}, last value {reference}"
    course.set_title(title)
    if known.empty:
        remark(course, "no use was scored")
        cloud.set_axis_off()
        return
    colour, last = LEVEL_COLOURS[row.level], uses.loc[: known.index[-1]].tail(LAST if span.whole else MOST)
    span.dress(course, ticks=6)
    _course(course, span.x(last["time"]), last, colour, bool(classes))
    course.set_ylabel(label(output, 24))
    if len(last) < len(uses):
        course.set_xlabel(f"{course.get_xlabel()}: the last {len(last):,} uses".removeprefix(": "))
    if classes and len(classes) <= MOST_CLASSES:
        course.set_yticks(range(len(classes)), labels(classes, 12))
        course.set_ylim(-0.5, len(classes) - 0.5)
        _confusion(cloud, known, classes, colour)
    else:
        _density(cloud, known, colour)
    cloud.set(xlabel="truth", ylabel="answer", box_aspect=1)
    cloud.set_title(counted(len(known), "scored use"), color=FAINT, size=7)


def _course(ax: Axes, x: Doubles, uses: DataFrame, colour: str, classes: bool) -> None:
    """Lines for a series; dots where several rows share a time; and of classes, the wrong answers."""
    if classes:
        wrong = (uses["answer"] != uses["truth"]) & uses["truth"].notna()
        ax.plot(x, uses["truth"], "|", color=INK, ms=6, mew=0.7, label="truth")
        ax.plot(x[wrong], uses["answer"][wrong] + 0.2, "x", color=colour, mew=0.9, label="wrong answer")
    else:
        style = "-" if np.diff(x).all() and len(x) > 1 else "."
        ax.plot(x, uses["truth"], style, color=INK, lw=0.7, ms=2.5, label="truth")
        ax.plot(x, uses["answer"], style, color=colour, lw=1, ms=2.5, label="answer")
    if x[0] < x[-1]:
        ax.set_xlim(x[0], x[-1])
    key(ax, ax.lines)
    ax.grid(axis="y")


def _shades(*colours: Any) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("shades", colours)


def _density(ax: Axes, uses: DataFrame, colour: str) -> None:
    shades = _shades(to_rgba(colour, 0.25), colour, INK)
    values = uses[["truth", "answer"]].to_numpy()
    counts, edges, _ = np.histogram2d(values[:, 0], values[:, 1], bins=np.histogram_bin_edges(values, 50))
    ax.pcolormesh(edges, edges, counts.T, cmap=shades, norm=LogNorm(1, max(2, counts.max())), rasterized=True)
    ax.plot(edges[[0, -1]], edges[[0, -1]], color=FAINT, lw=0.5)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _confusion(ax: Axes, uses: DataFrame, classes: Sequence[str], colour: str) -> None:
    edges = np.arange(len(classes) + 1) - 0.5
    shares = np.histogram2d(uses["answer"], uses["truth"], bins=edges)[0] / len(uses)
    ax.pcolormesh(edges, edges, shares, cmap=_shades("white", to_rgba(colour, 0.7)), vmin=0)
    names = labels(classes, 8)
    ax.set_xticks(range(len(names)), names, rotation=90 if len("".join(names)) > 16 else 0)
    ax.set_yticks(range(len(names)), names)
    if len(classes) <= 4:
        for (answer, truth), share in np.ndenumerate(shares):
            ax.text(truth, answer, percent(share).replace("under ", "<"), ha="center", va="center", size=7)
