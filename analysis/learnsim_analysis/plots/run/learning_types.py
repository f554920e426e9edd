"""Which type of learning ran when, in which ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.marks import marked_page
from learnsim_analysis.plots.run.parts import (
    by_level,
    by_level_height,
    from_zero,
    legend,
    remark,
    stack,
    swatches,
)
from learnsim_analysis.plots.run.span import Span, totals, under_way
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, TYPE_COLOURS
from learnsim_analysis.text.wording import Moment

Layers = Mapping[str, Mapping[str, Doubles]]
"""By ground and type."""


@styled()
def learning_types(run: Run, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """By type and ground: the jobs that started, the learners' time that they took, and each level's jobs.

    Examples:
        >>> import learnsim
        >>> figure = learning_types(learnsim.simulate("xor"), end=200)
    """
    span = Span(run, start, end)
    jobs, stints = span.points(run.jobs, "started"), span.stretches(run.stints)
    timed, edges = bool(span.lengths(stints).any()), span.steps(120)
    counts = jobs.groupby(["ground", "level", "type"]).size().unstack(fill_value=0)
    heights = [1.5] * (1 + timed) + [by_level_height(counts)] * bool(len(jobs))
    sheet = marked_page(span, "Learning types", heights)
    axes = [sheet.add(row) for row in range(1 + timed)]
    widths = np.diff(edges)  # the last step may differ
    started: dict[str, dict[str, Doubles]] = {}
    for (ground, type), times in jobs["started"].groupby([jobs["ground"], jobs["type"]]):
        started.setdefault(str(ground), {})[str(type)] = totals(edges, times) * widths[0] / widths
    _mirrored(axes[0], span, edges, started, f"jobs in {span.times.length(widths[0])}", share=False)
    axes[0].set_title("jobs started")
    if timed:
        learners = span.learners(edges)
        running = {
            str(ground): {type: mean / learners for type, mean in under_way(edges, own, "type").items()}
            for ground, own in stints[["type", "start", "end"]].groupby(stints["ground"])
        }
        _mirrored(axes[1], span, edges, running, "share of learner time", share=True)
        axes[1].set_title("time taken")
    span.dress(*sheet.strip, *axes)
    by_level(sheet.figure, sheet.grid[-1, 0], counts, TYPE_COLOURS, "jobs started")
    legend(sheet.figure, swatches(TYPE_COLOURS, [*stints["type"].unique(), *jobs["type"].unique()]))
    return sheet.figure


def _mirrored(ax: Axes, span: Span, edges: Doubles, grounds: Layers, name: str, share: bool) -> None:
    """The foreground above the line, and the background below it, unless it is alone."""
    if not grounds:
        remark(ax, "no job started")
        return
    for ground, layers in grounds.items():
        side = -1 if ground == "background" and len(grounds) > 1 else 1
        stack(ax, span, edges, {type: side * own for type, own in layers.items()}, TYPE_COLOURS)
        words: dict[str, Any] = {"va": "bottom" if side > 0 else "top", "rotation": 90, "color": FAINT}
        place: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        ax.annotate(ground, (1, 0), (3, 3 * side), size=6.5, **place, **words)
    low, high = min(ax.dataLim.y0, 0), max(ax.dataLim.y1, 0)
    room = 0.62 * max(-low, high) * (len(grounds) > 1)  # for the two words
    from_zero(ax, name, share, whole=not share)
    ax.set_ylim(min(1.03 * low, -room), max(1.03 * high, room) or (0 if low else 1))
    ax.axhline(0, color="white", lw=0.5)
