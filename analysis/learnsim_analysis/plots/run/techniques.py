"""Which techniques and types did the learning, how that came out, and what it cost."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator
from pandas import DataFrame, Series

from learnsim.results.run import Run
from learnsim_analysis.plots.run.parts import bars, in_order, page, remark, rows_named, swatches
from learnsim_analysis.plots.run.span import Span
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, OUTCOME_COLOURS, TYPE_COLOURS
from learnsim_analysis.text.wording import Moment

NONE = "(none)"
"""A job whose target already held, or that was cut short, has no technique."""


@styled()
def techniques(run: Run, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """Jobs, outcomes and work: by the technique that gained most in a job, and by learning type.

    Examples:
        >>> import learnsim
        >>> figure = techniques(learnsim.simulate("xor"))
    """
    jobs = Span(run, start, end).points(run.jobs, "started")[["technique", "type", "outcome", "work"]]
    if jobs.empty:
        ax = (figure := page(run, "Techniques", 1.5)).add_subplot()
        remark(ax, "no job started")
        ax.set_axis_off()
        return figure
    jobs = jobs.replace({"technique": {"": NONE}}).astype(dict.fromkeys(jobs.columns[:3], "category"))
    rows = {
        "technique": sorted(jobs["technique"].value_counts().index, key=NONE.__eq__),
        "type": in_order(TYPE_COLOURS, jobs["type"].unique()),
    }
    heights = [0.17 * len(names) + 0.1 for names in rows.values()]
    figure = page(run, "Techniques", sum(heights) + 1.9)
    grid = figure.subplots(2, 3, height_ratios=heights, width_ratios=(1.3, 1, 1))
    for axes, (column, names) in zip(grid, rows.items(), strict=True):
        _row(axes, jobs, column, names)
    grid[0, 2].sharex(grid[1, 2])
    outcomes = swatches(OUTCOME_COLOURS, jobs["outcome"].unique())
    figure.legend(handles=swatches(TYPE_COLOURS, rows["type"]), loc="outside lower left", ncols=3)
    figure.legend(handles=outcomes, loc="outside lower right", ncols=3)
    return figure


def _counts(rows: "Series[str]", columns: "Series[str]") -> DataFrame:
    return rows.groupby([rows, columns], observed=True).size().unstack(fill_value=0)


def _row(axes: Sequence[Axes], jobs: DataFrame, column: str, names: list[str]) -> None:
    counts, outcomes, work = axes
    keys, last = jobs[column].rename("key"), column == "type"
    types = _counts(keys, jobs["type"]).loc[names]
    bars(counts, types, TYPE_COLOURS, "jobs" * last)
    for row, total in enumerate(types.sum(axis=1)):
        counts.text(total, row, f" {total:,}", va="center", color=FAINT, size=6.5, in_layout=False)
    counts.set_xlim(0, 1.2 * counts.get_xlim()[1])
    counts.set_title("by learning type" if last else "by the technique that gained most")
    ends = _counts(keys, jobs["outcome"]).loc[names]
    shares = ends.div(ends.sum(axis=1), axis=0)
    bars(outcomes, shares, OUTCOME_COLOURS, "share of jobs" * last, share=True)
    low, median, high = (
        jobs["work"].groupby(keys, observed=True).quantile(q)[names] for q in (0.1, 0.5, 0.9)
    )
    work.hlines(range(len(names)), low.clip(lower=1), high.clip(lower=1), color=FAINT, lw=1)
    work.plot(median.clip(lower=1), range(len(names)), "o", color=INK)
    work.set_xscale("log")
    work.set_xlim(max(1, jobs["work"].min()) / 3, max(1, jobs["work"].max()) * 3)
    work.xaxis.set_major_locator(LogLocator(numticks=4))
    work.xaxis.set_major_formatter(EngFormatter(sep=""))
    work.xaxis.set_minor_locator(NullLocator())
    work.grid(axis="x")
    rows_named(work, names)
    if last:
        work.set_xlabel("median, and 10% to 90%")
    else:
        outcomes.set_title("outcomes")
        work.set_title("work of a job")
    for ax in (outcomes, work):
        ax.set_yticks([])
