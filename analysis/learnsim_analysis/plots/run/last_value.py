"""Errors in the data's own units, beside those of the last known value and the seasonal naive answer."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from learnsim.errors import InputError
from learnsim.results.run import Run
from learnsim_analysis.plots.run.parts import panel, rows_named
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEVEL_COLOURS
from learnsim_analysis.queries.tables import on_tables
from learnsim_analysis.text.scores import ErrorUnits, against_last_value, beating

MOST_NAMED = 24
CUT = 4
"""A bar ends here, however much worse than the last value its process is."""


@styled()
def last_value(run: Run, *, ax: Axes | None = None) -> Figure:
    """For each process on a table, its error over that of the last value, in the whole run.

    A mark shows the seasonal naive error on the same scale.

    Examples:
        >>> import learnsim
        >>> from pandas import DataFrame
        >>> scenario = {
        ...     "sources": {"shop": {"kind": "table", "outputs": ["sales"]}},
        ...     "processes": {"guess": {"source": "shop", "lags": {"sales": [2]}}},
        ...     "goals": {"stock": {"importance": 1, "processes": ["guess"], "usage": "rows"}},
        ... }
        >>> run = learnsim.simulate(scenario, tables={"shop": DataFrame({"sales": [3, 8] * 100})})
        >>> figure = last_value(run)
    """
    rows = on_tables(run).dropna(subset="ratio").iloc[::-1]
    if rows.empty:
        raise InputError("No process of this run was scored on a table, so there is no last value to beat.")
    named, ratios = len(rows) <= MOST_NAMED, rows["ratio"].clip(upper=CUT)
    figure, ax = panel(run, "Against the last value", 0.2 * len(rows) + 1.2 if named else 3, ax)
    colours = [LEVEL_COLOURS[level] for level in rows["level"]]
    if named:
        ax.barh(range(len(rows)), ratios, 0.6, color=colours)
        rows_named(ax, list(rows["process"]))
        units = ErrorUnits(run.info)
        scores = (against_last_value(row, units.process(str(row.process))) for row in rows.itertuples())
        side = ax.secondary_yaxis("right")
        side.set_yticks(range(len(rows)), ["{} against {}: {}".format(*own) for own in scores])
        side.tick_params(length=0, labelcolor=INK)
        side.spines["right"].set_visible(False)
    else:
        ax.scatter(ratios, range(1, len(rows) + 1), max(4, 600 / len(rows)), colours, linewidths=0)
        ax.set_ylabel("processes, best first")
        ax.set_ylim(len(rows) * 1.02, -0.02 * len(rows))
    seasonal = (rows["seasonal_error"] / rows["last_value_error"]).clip(upper=CUT)
    if seasonal.notna().any():
        places, size = np.arange(len(rows)) + (not named), 9 if named else max(2, 150 / len(rows))
        ax.plot(seasonal, places, "|", color=INK, ms=size, mew=1.4, label="seasonal naive", clip_on=False)
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    widest = np.nanmax([ratios, seasonal])
    ax.axvline(1, color=INK, lw=0.8)
    ax.set_xlim(0, max(1.1, 1.02 * widest))
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.set_xlabel(
        "mean error, over that of repeating the last known value" + f" (cut at {CUT})" * bool(widest == CUT)
    )
    ax.set_title(beating(rows), color=FAINT, size=7)
    ax.grid(axis="x")
    return figure
