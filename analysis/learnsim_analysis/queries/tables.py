"""What the summary, `explain`, the figures and the report all read from a run's tables."""

from collections import defaultdict
from typing import Any

from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import on_table


def on_tables(run: Run) -> DataFrame:
    """The scored processes that answer a table, those that do worst against the last value first."""
    processes = run.processes
    rows = processes[[on_table(run, name) for name in processes["process"]]].dropna(subset="raw_error")
    return rows.assign(ratio=rows["raw_error"] / rows["last_value_error"]).sort_values(
        "ratio", ascending=False
    )


def waited_by_reason(waits: DataFrame) -> dict[str, float]:
    """The whole time of these rows of `postponements`, the longest first."""
    return waited_by("all", waits.assign(all=0))[0]


def waited_by(column: str, waits: DataFrame) -> defaultdict[Any, dict[str, float]]:
    """The same for each job or each process."""
    totals = (waits["end"] - waits["start"]).groupby([waits[column], waits["reason"]]).sum()
    found: defaultdict[Any, dict[str, float]] = defaultdict(dict)
    longest_first = totals.sort_values(ascending=False, kind="stable")
    for (key, reason), total in zip(longest_first.index, longest_first, strict=True):
        found[key][reason] = total
    return found
