"""A usage trace: when a goal was pursued, as a row for each pursuit or as counts per interval."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.source import Integers
from learnsim.world.tables.cells import Cells
from learnsim.world.tables.numbers import read_numbers
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.settings import TableFormat, TraceSettings
from learnsim.world.tables.strays import without_strays
from learnsim.world.tables.times import read_times

CHUNK = 8192
MOST_PURSUITS = 10**15
"""Whole numbers up to here are exact in floating point."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Times are in the file's own units: seconds since 1970 if `dated`."""

    dated: bool
    digest: str
    starts: Doubles
    widths: Doubles
    """Of the intervals; 0 where a row is a pursuit."""
    before: Integers
    """The pursuits before each interval, and lastly all of them."""
    strays: tuple[str, ...]
    """The first few cells with a stray time."""

    @property
    def start(self) -> float:
        return float(self.starts[0])

    @property
    def end(self) -> float:
        return float(self.starts[-1] + self.widths[-1])

    @property
    def total(self) -> int:
        return int(self.before[-1])

    def times(self) -> Iterator[Doubles]:
        """The time of every pursuit, ascending, in chunks."""
        for first in range(0, self.total, CHUNK):
            yield self._time_of(np.arange(first, min(first + CHUNK, self.total)))

    def between(self, edges: ArrayLike) -> Integers:
        """The pursuits from each edge up to, but not at, the next."""
        edges = np.asarray(edges, np.float64)
        # A bisection over pursuit numbers agrees with `times` to the last bit, without listing them.
        earlier = np.zeros(len(edges), np.int64)
        for bit in reversed(range(self.total.bit_length())):
            more = np.minimum(earlier + (1 << bit), self.total)
            earlier = np.where(self._time_of(more - 1) < edges, more, earlier)
        return np.diff(earlier)

    def _time_of(self, pursuits: Integers) -> Doubles:
        """An interval is cut into equal parts, with a pursuit in the middle of each."""
        interval = np.searchsorted(self.before, pursuits, side="right") - 1
        first = self.before[interval]
        share = (pursuits - first + 0.5) / (self.before[interval + 1] - first)
        return np.asarray(self.starts[interval] + share * self.widths[interval])


def read_trace(path: Path, settings: TraceSettings) -> Trace:
    counted = [] if settings.count is None else [settings.count]
    with open_cells(path, [*settings.time_columns, *counted]) as cells:
        times, dated = read_times(cells, settings)
        times, strays = without_strays(cells, settings, times)
        weights = None if settings.count is None else _counts(cells, settings.count, settings)
    starts, interval = np.unique(times, return_inverse=True)
    # Rounding the running total carries each remainder on, so that a small scale loses nothing.
    with np.errstate(over="ignore"):
        running = np.floor(np.cumsum(np.bincount(interval, weights)) * settings.scale + 0.5)
    if running[-1] > MOST_PURSUITS:
        raise InputError(f"{path}: {running[-1]:.3g} pursuits are too many. Set a smaller `scale`.")
    widths = _widths(starts) if counted else np.zeros(len(starts))
    return Trace(dated, cells.digest, starts, widths, np.append(0, running).astype(np.int64), strays)


def _counts(cells: Cells, name: str, settings: TraceSettings) -> Doubles:
    counts = read_numbers(cells, name, TableFormat(decimal=settings.decimal))
    if counts is None:
        raise InputError(f"{cells.where}, column {name!r}: expected counts, but it holds text.")
    if (bad := ~(counts >= 0)).any():
        raise cells.fault(bad, [name], "is not a count. Write 0 or more, or remove the row.")
    return counts


def _widths(starts: Doubles) -> Doubles:
    """An interval lasts until the next, but no longer than the usual step: an absent row is a quiet time."""
    gaps = np.diff(starts)
    usual = np.quantile(gaps, 0.5, method="lower") if len(gaps) else 1.0
    return np.append(gaps, usual).clip(max=usual)
