"""Usage that a file dictates: the times of a table's rows, or a trace."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.world.shocks import Shocks

if TYPE_CHECKING:
    from learnsim.world.replay import Replay
    from learnsim.world.tables.trace import Trace

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


def has_arrived(started: Doubles, due: Doubles, now: Doubles) -> NDArray[np.bool_]:
    """Whether each truth has come. All pursuits of one instant answer before any gets its truth."""
    # A delay of exactly k rows must not hang on how the times were rounded.
    return np.asarray((started < now) & (due <= now + 4 * np.spacing(now)))


def are_tied(times: Doubles) -> bool:
    """Whether so many of these ascending times repeat that the rows are no one series.

    The last value is then that of another shop or sensor, and no reference for an error.
    """
    return 5 * int((np.diff(times) == 0).sum()) > len(times)


@dataclass(frozen=True)
class TimeAxis:
    """Converts a file's times: `zero` is the scenario's time 0, and `unit` one time unit."""

    zero: float
    unit: float

    def read(self, stamp: float) -> float:
        return float(stamp - self.zero) / self.unit

    def times(self, stamps: Doubles) -> Doubles:
        return (stamps - self.zero) / self.unit


@dataclass(frozen=True)
class RowTimes:
    """One pursuit for each row of a table, at the row's own time."""

    replay: "Replay"
    axis: TimeAxis
    shocks = Shocks()

    @property
    def times(self) -> Doubles:
        return self.axis.times(self.replay.table.times[self.replay.rows])

    @property
    def end(self) -> float:
        return self.axis.read(self.replay.table.times[self.replay.rows[-1]])

    @property
    def rate(self) -> float:
        # Counting gaps, not rows, gives a regular table the same rate wherever it is cut.
        span = self.end - self.axis.read(self.replay.table.times[self.replay.rows[0]])
        return (len(self.replay.rows) - 1) / span if span else float(len(self.replay.rows))

    def expected(self, until: float) -> float:
        return len(self.replay.rows) if until >= self.end else float((self.times <= until).sum())

    def asked(self, edges: Doubles, seed: int, goal: str) -> Doubles:
        times = self.times
        before = np.append(times.searchsorted(edges[:-1]), times.searchsorted(edges[-1], "right"))
        return np.diff(before).astype(np.float64)

    def arrivals(self, until: float, block: int, seed: int, goal: str) -> Iterator[Doubles]:
        times = self.times
        yield times[: times.searchsorted(until, "right")]


@dataclass(frozen=True)
class TraceTimes:
    """The pursuits of a trace. A shock repeats each of them, or drops some, by its factor."""

    trace: "Trace"
    axis: TimeAxis
    shocks: Shocks

    @property
    def end(self) -> float:
        return self.axis.read(self.trace.end)

    @property
    def rate(self) -> float:
        return self.trace.total / (self.end - self.axis.read(self.trace.start) or 1)

    def expected(self, until: float) -> float:
        return float(self.asked(np.array([0, until]), 0, "")[0])

    def asked(self, edges: Doubles, seed: int, goal: str) -> Doubles:
        def between(times: Doubles) -> Doubles:
            stamps = self.axis.zero + times * self.axis.unit
            stamps[-1] = np.nextafter(stamps[-1], np.inf)
            return np.asarray(self.trace.between(stamps), np.float64)

        return self.shocks.scale(between, edges)

    def arrivals(self, until: float, block: int, seed: int, goal: str) -> Iterator[Doubles]:
        owed = 0.5
        for stamps in self.trace.times():
            times = self.axis.times(stamps)
            due = times[: times.searchsorted(until, "right")]
            if self.shocks.listed:
                totals = np.append(owed, self.shocks.factor(due)).cumsum()
                owed = totals[-1]
                yield from _repeated(due, np.floor(totals), block)
            else:
                yield due
            if len(due) < len(times):
                return


def _repeated(times: Doubles, totals: Doubles, block: int) -> Iterator[Doubles]:
    """Each time as often as the running total grows there, a block at once."""
    for first in range(int(totals[0]), int(totals[-1]), block):
        yield times[totals.searchsorted(np.arange(first, min(first + block, totals[-1])), "right") - 1]
