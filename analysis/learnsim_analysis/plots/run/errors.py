"""Error over time, and by process."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.plots.run.groups import By, groups
from learnsim_analysis.plots.run.marks import marked_page
from learnsim_analysis.plots.run.parts import (
    curve,
    from_zero,
    legend,
    level_swatches,
    numbers,
    remark,
    rows_named,
)
from learnsim_analysis.plots.run.span import Span, mean_error
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEVEL_COLOURS
from learnsim_analysis.text.scores import ErrorUnit, score_units
from learnsim_analysis.text.wording import Moment

STEPS = 320
SCORED_PER_STEP = 24
MOST_NAMED = 24


@styled()
def errors(run: Run, *, by: By = "level", start: Moment | None = None, end: Moment | None = None) -> Figure:
    """The score of each level or goal over time, on one scale; beside them, that of each process.

    Examples:
        >>> import learnsim
        >>> figure = errors(learnsim.simulate("xor"), by="goal")
    """
    span = Span(run, start, end)
    unit = (units := score_units(run)).overall.over_time
    panels, processes, shares = groups(span, by), _by_process(span, unit), unit.is_share
    height = max(1.9, 0.13 * len(processes)) if len(processes) <= MOST_NAMED else 2.4
    heights = [max(0.62, height / len(panels))] * len(panels)
    sheet = marked_page(span, "Errors", heights, (3.9, 1) if len(processes) > 1 else (1,), levels=True)
    axes, top = [sheet.add(row) for row in range(len(panels))], 0.0
    for ax, group in zip(axes, panels, strict=True):
        rows = group.rows
        ax.set_title(group.title)
        if not (scored := rows["scored"][rows["loss"].notna()].sum()):
            remark(ax, "no use was scored")
            continue
        edges = span.merged_intervals(int(np.clip(scored / SCORED_PER_STEP, 20, STEPS)), cycles=False)
        values, mean = mean_error(edges, rows, unit), unit.mean(rows)
        curve(ax, span, edges, values, color=group.colour, lw=1)
        ax.axhline(mean, color=INK, lw=0.6, ls=(0, (4, 3)))
        ax.set_title(
            f"mean {units.goals(rows['goal'].unique()).over_time.of(mean)}", loc="right", color=FAINT, size=7
        )
        top = max(top, np.nanmax(values))
    for ax in axes:
        if ax.lines:
            from_zero(ax, share=shares, top=1.05 * top or 1)
            ax.set_ylim(-0.015 * top)  # a line of no error stays in sight
    span.dress(*sheet.strip, *axes)
    sheet.figure.supylabel(unit.metric.words if unit.is_metric else f"error ({unit})")
    if len(processes) > 1:
        side = sheet.add(slice(0, len(panels)), 1)
        (_named if len(processes) <= MOST_NAMED else _ranked)(
            side, processes, unit.short if unit.is_metric else "mean error"
        )
        side.set_xlim(0)
        side.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        side.xaxis.set_major_formatter(numbers(shares))
        side.grid(axis="x")
    mean_key = Line2D([], [], color=INK, lw=0.6, ls=(0, (4, 3)), label="mean")
    legend(sheet.figure, [*level_swatches(run.goals["level"].unique()), mean_key])
    return sheet.figure


def _by_process(span: Span, unit: ErrorUnit) -> DataFrame:
    usage = span.reported(span.run.usage).dropna(subset="loss")
    sums = usage.assign(loss=usage["loss"] * usage["scored"]).groupby("process")[["loss", "scored"]].sum()
    errors = (sums["loss"] / sums["scored"]).map(unit.metric.score)
    levels = span.run.processes.set_index("process")["level"][sums.index]
    return DataFrame({"error": errors, "level": levels}).sort_values(["level", "error"])


def _named(ax: Axes, processes: DataFrame, name: str) -> None:
    colours = [LEVEL_COLOURS[level] for level in processes["level"]]
    ax.barh(range(len(processes)), processes["error"], 0.6, color=colours)
    rows_named(ax, list(processes.index), least=6)
    ax.set(title="by process", xlabel=name)


def _ranked(ax: Axes, processes: DataFrame, name: str) -> None:
    for level in processes["level"].unique():
        own = processes.loc[processes["level"] == level, "error"]
        ax.ecdf(own, color=LEVEL_COLOURS[level])
    from_zero(ax, "share of each level's processes", share=True, top=1.01)
    ax.set(title=f"{len(processes):,} processes", xlabel=f"{name} at most")
