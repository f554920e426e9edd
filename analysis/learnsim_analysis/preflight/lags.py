"""The earlier rows from which a series is best predicted."""

from collections.abc import Sequence
from math import ceil
from statistics import median_low

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.scenario.resolve.lags import nearest_lag
from learnsim.world.seasons import season_of

FEWEST_REPEATS = 3
"""A series must be this many times as long as a seasonal lag."""


def lags_for(series: Sequence[Doubles], dated: bool, delay: float) -> list[int]:
    """The nearest lag whose truth has arrived. With a season, also the nearest whole seasons beyond it,
    and the row before each of the two, which shows the change since then.

    `series` has each member's times, and `delay` is in their unit.
    """
    first = nearest_lag([(times - times[0], times - times[0] + delay) for times in series]) if delay else 1
    if first is None:
        raise InputError("--horizon is longer than the table: no truth would arrive in time to be used.")
    season = season_of(series, dated)
    if not season or not (rows := season.rows(series)):
        return [first]
    # Once a whole season is unknown, one more is taken: for hours a week, which says more than two days.
    further = 7 * rows if season.name == "day" else 2 * rows
    periods = [rows, further] if first >= rows else [rows]
    wanted = first, *(period * ceil(first / period) for period in periods)
    lags = [lag for lag in wanted if FEWEST_REPEATS * (lag + 1) <= median_low(map(len, series))]
    return sorted({first, *lags, *(lag + 1 for lag in lags)})
