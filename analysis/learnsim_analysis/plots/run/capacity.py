"""How full the learners were, and who got their work."""

from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from pandas import DataFrame, concat

from learnsim.results.intervals import coverage
from learnsim.results.run import Run
from learnsim_analysis.plots.run.marks import marked_page
from learnsim_analysis.plots.run.parts import (
    bars,
    curve,
    from_zero,
    key,
    legend,
    level_swatches,
    remark,
    stack,
    swatches,
)
from learnsim_analysis.plots.run.span import Span, under_way
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEARNER_COLOURS, LEVEL_COLOURS, REASON_COLOURS
from learnsim_analysis.text.forks import learners_of
from learnsim_analysis.text.wording import Moment, percent


@styled()
def capacity(run: Run, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """The learners' time by who had it, the queue, and each level's share of the uses and of the work.

    Examples:
        >>> import learnsim
        >>> figure = capacity(learnsim.simulate("xor"))
    """
    span = Span(run, start, end)
    edges, levels = span.steps(), run.goals["level"].unique()
    heights = [1.35, 0.95, 0.5] if len(levels) > 1 else [1.35, 0.95]
    sheet = marked_page(span, "Capacity", heights, levels=True)
    busy, queue = sheet.add(0), sheet.add(1)
    learners, stints = span.learners(edges), span.stretches(run.stints)
    if len(answers := span.stretches(run.pursuits)):
        stints = concat(
            [stints[["ground", "start", "end"]], answers[["start", "end"]].assign(ground="answering")]
        )
    share = span.lengths(stints).sum() / (learners @ np.diff(edges))
    busy.set_title(f"{learners_of(run)}, busy {percent(share)} of the time")
    layers = {ground: own / learners for ground, own in under_way(edges, stints, "ground").items()}
    stack(busy, span, edges, layers, LEARNER_COLOURS)
    from_zero(busy, "share of learner time", share=True, top=1)
    key(busy, swatches(LEARNER_COLOURS, layers))
    _queue(queue, span)
    span.dress(*sheet.strip, busy, queue)
    if len(levels) > 1:
        _shares(sheet.add(2), span)
    legend(sheet.figure, level_swatches(levels) if len(levels) > 1 else [])
    return sheet.figure


def _queue(ax: Axes, span: Span) -> None:
    waits, edges = span.stretches(span.run.postponements), span.steps()
    ax.set_title("the queue")
    if not span.lengths(waits).any():
        remark(ax, "no job had to wait")
        return
    ready = waits[waits["reason"] == "no_capacity"]
    stack(ax, span, edges, {"no_capacity": coverage(edges, ready["start"], ready["end"])}, REASON_COLOURS)
    waiting = coverage(edges, waits["start"], waits["end"])
    line = curve(ax, span, edges, waiting, color=FAINT, lw=0.8, label="for any reason")
    from_zero(ax, "jobs waiting")
    (free,) = swatches(REASON_COLOURS, ["no_capacity"])
    free.set_label("for a free learner")
    key(ax, [free, line])


def _shares(ax: Axes, span: Span) -> None:
    uses = span.reported(span.run.goals).groupby("level")["uses"].sum()
    work = span.points(span.run.jobs, "started").groupby("level")["work"].sum()
    table = DataFrame({"uses": uses / (uses.sum() or 1), "work": work / (work.sum() or 1)}).fillna(0).T
    bars(ax, table.rename(columns=str), {str(level): own for level, own in LEVEL_COLOURS.items()}, "", True)
    for parts in cast(list[BarContainer], ax.containers):
        shown = [percent(bar.get_width()) * bool(bar.get_width() >= 0.04) for bar in parts]
        light = parts.get_label() in ("2", "4")
        ax.bar_label(parts, shown, label_type="center", size=6.5, color=INK if light else "white")
    ax.set_title("each level's share")
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
