"""Why jobs waited."""

from matplotlib.figure import Figure
from pandas import DataFrame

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
from learnsim_analysis.plots.run.span import Span, under_way
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import REASON_COLOURS
from learnsim_analysis.text.wording import Moment


@styled()
def postponements(run: Run, *, start: Moment | None = None, end: Moment | None = None) -> Figure:
    """The number of waiting jobs by reason; below it, the mean wait of a job of each level and ground.

    Examples:
        >>> import learnsim
        >>> figure = postponements(learnsim.simulate("xor"), start=100, end=200)
    """
    span = Span(run, start, end)
    waits, edges = span.stretches(run.postponements), span.steps()
    means = _mean_waits(span, waits)
    heights = [1.9, by_level_height(means)] if len(means.columns) else [1.2]
    sheet = marked_page(span, "Postponements", heights)
    ax = sheet.add(0)
    span.dress(*sheet.strip, ax)
    if not len(means.columns):
        remark(ax, "no job had to wait")
        return sheet.figure
    stack(ax, span, edges, under_way(edges, waits, "reason"), REASON_COLOURS)
    from_zero(ax, "jobs waiting")
    name = f"mean wait of a job ({span.times.unit}s)"
    by_level(sheet.figure, sheet.grid[-1, 0], means, REASON_COLOURS, name)
    legend(sheet.figure, swatches(REASON_COLOURS, means.columns))
    return sheet.figure


def _mean_waits(span: Span, waits: DataFrame) -> DataFrame:
    """By ground and level, with a column for each reason. Jobs that did not wait count too."""
    jobs = span.run.jobs[["job", "ground", "level", "requested", "finished"]].set_index("job")
    jobs = jobs[(jobs["requested"] <= span.end) & ~(jobs["finished"] < span.start)]
    by_job = span.lengths(waits).groupby([waits["job"], waits["reason"]]).sum().unstack(fill_value=0)
    by_job = by_job.loc[:, by_job.any()].reindex(jobs.index, fill_value=0)
    return DataFrame(by_job.groupby([jobs["ground"], jobs["level"]]).mean())
