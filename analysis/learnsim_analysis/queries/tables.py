"""What the summary, `explain`, the figures and the report all read from a run's tables."""

from pandas import DataFrame, Series

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import on_table


def on_tables(run: Run) -> DataFrame:
    """The scored processes that answer a table, those that do worst against the last value first."""
    processes = run.processes
    rows = processes[[on_table(run, name) for name in processes["process"]]].dropna(subset="raw_error")
    return rows.assign(ratio=rows["raw_error"] / rows["last_value_error"]).sort_values(
        "ratio", ascending=False
    )


def waited_by_reason(waits: DataFrame) -> "Series[float]":
    """The whole time of these rows of `postponements`, the longest first."""
    return (waits["end"] - waits["start"]).groupby(waits["reason"]).sum().sort_values(ascending=False)
