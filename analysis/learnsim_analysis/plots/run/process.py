"""One process's life on a page."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.plots.run.lanes import lane
from learnsim_analysis.plots.run.marks import KINDS, marked_page, marks
from learnsim_analysis.plots.run.network import network, network_height
from learnsim_analysis.plots.run.parts import curve, from_zero, key, remark, rows_named, swatches
from learnsim_analysis.plots.run.span import Span, mean_error, totals
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import (
    GROUND_COLOURS,
    INK,
    LEVEL_COLOURS,
    REASON_COLOURS,
    TYPE_COLOURS,
    label,
)
from learnsim_analysis.queries.scenario import process_row, settings_of
from learnsim_analysis.text.scores import score_units
from learnsim_analysis.text.wording import Moment, counted

STEPS = 700
SCORED_PER_STEP = 8
MOST_TURNS = 400


@styled()
def process(run: Run, name: str, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """Its events, usage with turning points, error, jobs and waits, and its network at the end.

    Examples:
        >>> import learnsim
        >>> figure = process(learnsim.simulate("xor"), "parity")
    """
    span, level = Span(run, start, end), process_row(run, name).level
    usage, stints, waits, jobs = (
        table[table["process"] == name] for table in (run.usage, run.stints, run.postponements, run.jobs)
    )
    drawable = bool((run.dendrites["process"] == name).any())
    heights = [1, 1.1, 0.5, 0.5] + [network_height(run, name) + 0.3] * drawable
    sheet = marked_page(span, f"{label(name, 32)}, level {level}", heights, found=marks(span, KINDS, name))
    axes = [sheet.add(row) for row in range(4)]
    _usage(axes[0], span, span.reported(usage), name)
    _error(axes[1], span, span.reported(usage), name, LEVEL_COLOURS[level])
    waits = waits.assign(ground=waits["job"].map(jobs.set_index("job")["ground"]))
    _lanes(axes[2], span, stints, "type", TYPE_COLOURS, "jobs")
    _lanes(axes[3], span, waits[waits["end"] > waits["start"]], "reason", REASON_COLOURS, "waits")
    span.dress(*sheet.strip, *axes)
    return network(run, name, ax=sheet.add(4)) if drawable else sheet.figure


def _usage(ax: Axes, span: Span, usage: DataFrame, name: str) -> None:
    edges = span.usage_intervals(STEPS, usage["uses"].sum())
    base = np.zeros(len(edges))
    for level in sorted(usage["level"].unique()):
        own, colour = usage[usage["level"] == level], LEVEL_COLOURS[level]
        top = base + np.append(totals(edges, own["time"], own["uses"]) / np.diff(edges), 0)
        ax.fill_between(
            span.x(edges), base, top, step="post", color=colour, alpha=0.7, lw=0, label=f"level {level}"
        )
        base = top
    events, window = span.points(span.run.events), span.run.info["scenario"]["policy"].get("window")
    for kind, fill in (("peak", INK), ("trough", "white")):
        turns = events[(events["process"] == name) & (events["event"] == kind)]
        if window and 0 < len(turns) <= MOST_TURNS:
            size = 3 if len(turns) < 50 else 2
            x, y = span.x(turns["time"]), turns["value"] / window
            ax.plot(x, y, "o", ms=size, mfc=fill, mec=INK, mew=0.5, label=kind, clip_on=False)
    ax.set_title(f"usage: {counted(usage['uses'].sum(), 'use')}")
    from_zero(ax, f"uses per {span.times.unit}")
    key(ax, ax.get_legend_handles_labels()[0])


def _error(ax: Axes, span: Span, usage: DataFrame, name: str, colour: str) -> None:
    if not (scored := usage["scored"].sum()):
        ax.set_title("error")
        remark(ax, "no use was scored")
        return
    edges = span.merged_intervals(int(np.clip(scored / SCORED_PER_STEP, 60, STEPS)), cycles=False)
    unit = score_units(span.run).process(name).over_time
    curve(ax, span, edges, mean_error(edges, usage, unit), color=colour, lw=1)
    if unit.is_metric:
        ax.set_title(f"{unit.metric.words}: {unit.of(unit.mean(usage))}")
        from_zero(ax, unit.short, share=unit.is_share)
    else:
        tolerance = settings_of(span.run, "processes", name)["tolerance"]
        key(ax, [ax.axhline(tolerance, color=INK, lw=0.6, ls=(0, (4, 3)), label="tolerance")])
        ax.set_title(f"error: mean {unit.of(unit.mean(usage))}")
        from_zero(ax, "share wrong" if unit.is_share else "spreads", share=unit.is_share)
    ax.set_ylim(-0.015 * ax.get_ylim()[1])  # a line of no error stays in sight


def _lanes(ax: Axes, span: Span, rows: DataFrame, column: str, colours: dict[str, str], title: str) -> None:
    rows, shown = span.stretches(rows), []
    for place, ground in enumerate(GROUND_COLOURS):
        shown += lane(ax, span, rows[rows["ground"] == ground], column, colours, (place - 0.38, 0.76))
    rows_named(ax, list(GROUND_COLOURS))
    ax.set_title(title)
    key(ax, swatches(colours, shown))
    if not shown:
        remark(ax, "none")
