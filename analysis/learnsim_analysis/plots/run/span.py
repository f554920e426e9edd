"""The stretch of a run that a figure shows: its steps, its rows, and its axis."""

from collections.abc import Iterable
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from pandas import DataFrame, Series

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.results.intervals import coverage, interval_of, mean_of_steps
from learnsim.results.run import Run
from learnsim.world.recorded import SECONDS
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import Moment, Times, time_axis

STEPS = 160
ROWS_PER_STEP = 25


class Span:
    def __init__(self, run: Run, start: Moment | None = None, end: Moment | None = None) -> None:
        self.run, self.times = run, Times.of(run.info)
        times, self._duration = self.times, self.times.duration or 1
        first = 0 if start is None else times.read(start)
        last = self._duration if end is None else times.read(end)
        self.start, self.end = max(first, 0), min(last, self._duration)
        if self.start >= self.end:
            raise InputError(
                f"There is nothing to draw from {times.moment(first)} to {times.moment(last)}. {times.extent}"
            )
        self.whole = self.start == 0 and self.end == self._duration

    # Steps

    @cached_property
    def intervals(self) -> Doubles:
        """The edges of the reporting intervals that it touches."""
        edges = np.append(self.run.capacity["time"], self._duration)
        return edges[edges.searchsorted(self.start, "right") - 1 : edges.searchsorted(self.end) + 1]

    def period(self, goals: Iterable[dict[str, Any]]) -> float | None:
        """The period of usage, if these goals have one and the same."""
        usages = (goal["usage"] for goal in goals if isinstance(goal["usage"], dict))
        periods = {usage["period"] for usage in usages if usage.get("amplitude")}
        return float(periods.pop()) if len(periods) == 1 else None

    def _width(self, steps: int, rhythm: float | None = None) -> float:
        """Steps that are too long to follow a rhythm hold whole cycles, or they would beat against it."""
        width = (self.end - self.start) / steps
        periods = [self.period([goal]) for goal in self.run.info["scenario"]["goals"].values()]
        day = SECONDS["day"] / SECONDS[self.times.unit] if self.times.origin else None
        cycle = min(filter(None, [*periods, day, rhythm]), default=np.inf)
        if width > cycle / 4:
            return ceil(width / cycle - 1e-9) * cycle
        return float(f"{width:.2g}")

    def steps(self, most: int = STEPS) -> Doubles:
        """The edges of equal steps, for what was recorded to the instant."""
        every = self.run.info["scenario"]["policy"].get("every")
        width = self._width(most, every if isinstance(every, int | float) else None)
        count = max(1, round((self.end - self.start) / width))
        return np.append(self.start + width * np.arange(count), self.end)

    def merged_intervals(self, most: int, cycles: bool = True) -> Doubles:
        """The edges of steps of whole reporting intervals. Errors need no whole `cycles`."""
        edges, width = self.intervals, self._width(most) if cycles else (self.end - self.start) / most
        return np.append(edges[: -1 : max(1, round(width / (edges[1] - edges[0])))], edges[-1])

    def usage_intervals(self, most: int, uses: float) -> Doubles:
        """For a rate of so many uses. Evenly spaced rows of a table would beat against short steps."""
        replayed = any(goal["usage"] == "rows" for goal in self.run.info["scenario"]["goals"].values())
        return self.merged_intervals(int(np.clip(uses / ROWS_PER_STEP, 8, most)) if replayed else most)

    def learners(self, edges: ArrayLike) -> Doubles:
        """Their mean number in each step. It changes only in a fork."""
        return mean_of_steps(self.run.info["learners"], edges)

    # Rows

    def points(self, rows: DataFrame, column: str = "time") -> DataFrame:
        return rows[rows[column].between(self.start, self.end)]

    def stretches(self, rows: DataFrame) -> DataFrame:
        return rows if self.whole else rows[(rows["end"] >= self.start) & (rows["start"] <= self.end)]

    def reported(self, rows: DataFrame) -> DataFrame:
        """Of a table with a row for each interval."""
        first, last = self.intervals[[0, -1]]
        return rows if self.whole else rows[rows["time"].between(first, last, "left")]

    def lengths(self, rows: DataFrame) -> Any:
        """How much of each stretch lies within."""
        return rows["end"].clip(self.start, self.end) - rows["start"].clip(self.start, self.end)

    # The axis

    def x(self, times: ArrayLike) -> Doubles:
        values = np.asarray(times, float)
        if origin := self.times.origin:
            days = float(dates.date2num(origin))  # type: ignore[no-untyped-call]
            values = days + values * SECONDS[self.times.unit] / SECONDS["day"]
        return values

    def dress(self, *axes: Axes, ticks: int = 8) -> None:
        """Give panels, from the top down, one axis of time; the last one labels it."""
        last = axes[-1]
        last.set_xlim(*self.x([self.start, self.end]))
        if self.times.origin:
            locator = dates.AutoDateLocator(minticks=ticks // 2, maxticks=ticks + 1)  # type: ignore[no-untyped-call]
            last.xaxis.set_major_locator(locator)
            last.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        else:
            last.xaxis.set_major_locator(ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10]))
            last.xaxis.set_major_formatter("{x:,.10g}")
            last.set_xlabel(time_axis(self.times.unit))
        for ax in axes[:-1]:
            ax.sharex(last)
            ax.tick_params(labelbottom=False)
            ax.xaxis.offsetText.set_visible(False)


def totals(edges: Doubles, times: ArrayLike, values: ArrayLike | None = None) -> Doubles:
    """In each step, the sum of the values, or else their number."""
    weights = None if values is None else np.nan_to_num(np.asarray(values, float))
    return np.bincount(interval_of(edges, times), weights, len(edges) - 1).astype(float)


def mean_error(edges: Doubles, rows: DataFrame, unit: ErrorUnit | None = None) -> Doubles:
    """In each step, from `usage` or `goals`; a step that scored nothing keeps the value before it.

    It is in spreads, or else by the run's metric, whose `unit` is then given.
    """
    values = rows["loss" if unit else "error"]
    scored = totals(edges, rows["time"], rows["scored"] * values.notna())
    means = totals(edges, rows["time"], values * rows["scored"]) / np.where(scored, scored, np.nan)
    means = np.sqrt(means) if unit == ErrorUnit.RMSE else means
    return np.asarray(Series(means).ffill(limit_area="inside"), np.float64)


def under_way(edges: Doubles, rows: DataFrame, column: str) -> dict[str, Doubles]:
    """For each value of a column, the mean number of its stretches that are under way in each step."""
    groups = rows[["start", "end"]].groupby(rows[column])
    return {str(name): coverage(edges, own["start"], own["end"]) for name, own in groups}


def middles(edges: Doubles) -> Doubles:
    return (edges[:-1] + edges[1:]) / 2
