"""Stray times, such as the 1970 of a clock that was not set."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.world.tables.cells import Cells
from learnsim.world.tables.settings import Spelling

FEWEST_TIMES = 20
MOST_CITED = 3


def without_strays(cells: Cells, spelling: Spelling, times: Doubles) -> tuple[Doubles, tuple[str, ...]]:
    """The times with each stray set between its neighbours in the file, and the first few strays' cells.

    Left in place, strays would set the duration, and with it every rate, default and axis. Up to a hundredth
    of the times are stray if the gap to the rest is longer than the rest. More need a longer gap.
    """
    distinct = np.unique(times)
    if (count := len(distinct)) < FEWEST_TIMES:
        return times, ()
    few, beyond = count // 10, np.minimum(np.arange(1, count), np.arange(count - 1, 0, -1))
    span = (distinct[-few - 1] - distinct[few]) / 0.8
    gaps = np.flatnonzero((beyond <= few) & (np.diff(distinct) > span * np.maximum(1, 100 * beyond / count)))
    first = distinct[gaps[gaps < few].max(initial=-1) + 1]
    last = distinct[gaps[gaps >= few].min(initial=len(distinct) - 1)]
    is_stray = (times < first) | (times > last)
    strays, others, mended = np.flatnonzero(is_stray), np.flatnonzero(~is_stray), times.copy()
    mended[strays] = np.interp(strays, others, times[others])
    return mended, tuple(cells.cite(row, spelling.time_columns) for row in strays[:MOST_CITED])
