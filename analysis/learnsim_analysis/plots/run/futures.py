"""A run and a fork of it, together."""

import numpy as np
from matplotlib.figure import Figure

from learnsim.arrays import Doubles
from learnsim.results.run import Run
from learnsim_analysis.plots.run.marks import marked_page, marks
from learnsim_analysis.plots.run.parts import curve, from_zero, key, legend, stack, swatches
from learnsim_analysis.plots.run.span import Span, mean_error, totals
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEARNER_COLOURS, SERIES_COLOURS, label
from learnsim_analysis.queries.forks import fork_time, weighted
from learnsim_analysis.text.scores import ErrorUnit, ErrorUnits
from learnsim_analysis.text.wording import Moment

STEPS = 160
SCORED_PER_STEP = 24


@styled()
def futures(original: Run, fork: Run, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """The weighted error of a run and of its fork, their missed pursuits, and who had their learners.

    Examples:
        >>> import learnsim
        >>> entity = learnsim.Entity("xor")
        >>> entity.advance(100)
        >>> fork = entity.fork({"policy.kind": "never"})
        >>> figure = futures(entity.result(), fork.result())
    """
    time, span, unit = fork_time(original, fork), Span(fork, start, end), ErrorUnits(fork.info).overall
    runs = {"fork": fork, "original": original}
    missing = any(run.summary["missed"] for run in runs.values())
    heights = [1.4, *[0.9] * missing, 0.7, 0.7]
    sheet = marked_page(
        span,
        f"Two futures from {span.times.moment(time)}",
        heights,
        found=marks(span, ("jump", "new context", "shock")),
    )
    axes = [sheet.add(row) for row in range(len(heights))]
    edges = span.merged_intervals(int(np.clip(fork.summary["scored"] / SCORED_PER_STEP, 20, STEPS)))
    lines = []
    for (name, run), colour, ax in zip(runs.items(), (SERIES_COLOURS[1], INK), axes[:-3:-1], strict=True):
        errors = mean_error(edges, span.reported(weighted(run)))
        lines.append(curve(axes[0], span, edges, errors, color=colour, lw=0.9, label=name))
        if missing:
            curve(axes[1], span, edges, _missed(run, edges), color=colour, lw=0.9)
        rows, widths = span.reported(run.capacity), np.diff(span.intervals)
        shares = {
            own: totals(edges, rows["time"], rows[own] * widths) / np.diff(edges) for own in LEARNER_COLOURS
        }
        stack(ax, span, edges, shares, LEARNER_COLOURS)
        from_zero(ax, share=True, top=1)
        ax.set_title(f"who had the learners in the {name}")
    axes[0].set_title(f"weighted error ({unit})")
    from_zero(axes[0], share=unit == ErrorUnit.WRONG)
    lines[0].set_label(f"fork: {label(', '.join(fork.info['forks'][-1]['set']) or 'no change', 100)}")
    legend(sheet.figure, lines[::-1])
    key(axes[-2], swatches(LEARNER_COLOURS, LEARNER_COLOURS))
    if missing:
        axes[1].set_title("missed pursuits")
        from_zero(axes[1], share=True)
    for ax in axes:
        ax.axvline(float(span.x(time)), color=FAINT, lw=0.8, ls=(0, (4, 3)), zorder=4)
    span.dress(*sheet.strip, *axes)
    return sheet.figure


def _missed(run: Run, edges: Doubles) -> Doubles:
    """Their share of the pursuits that arrived in each step."""
    own = run.pursuits[run.pursuits["arrived"].between(edges[0], edges[-1])]
    arrived: Doubles = totals(edges, own["arrived"]).clip(1)
    return totals(edges, own["arrived"], own["outcome"] == "missed") / arrived
