"""The season that a table's step suggests, and the errors of repeating an earlier truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.world.recorded import SECONDS, are_tied
from learnsim.world.source import Integers

DAY = SECONDS["day"]
YEAR = 365.2425 * DAY


class Season(NamedTuple):
    name: str
    length: float
    """In the table's times."""
    steps: int

    def phases(self, times: Doubles) -> Integers:
        """The place in the season of each of a series' times, whatever rows are absent."""
        return np.asarray(np.rint((times - times[0]) * self.steps / self.length) % self.steps, np.int64)

    def rows(self, series: Sequence[Doubles]) -> int:
        """How many rows back the same place usually is: 5 in a week of working days."""
        reach = self.length * (1 + 0.5 / self.steps)
        back = [
            (np.arange(len(own)) - own.searchsorted(own - reach))[own >= own[0] + reach] for own in series
        ]
        return int(np.median(np.concatenate(back)))


_OF_DATES = (
    Season("week", 7 * DAY, 7),
    Season("year", 364 * DAY, 52),
    Season("year", YEAR, 12),
    Season("year", YEAR, 4),
)
_OF_YEARS = Season("year", 1, 12), Season("year", 1, 4)
"""R writes a month as a fraction of a year, such as 1949.083."""


def season_of(series: Sequence[Doubles], dated: bool) -> Season | None:
    """Of a table, from each member's times: a day for steps within it, a week for days, and a year for
    weeks, months and quarters. None for other steps, or if no member covers it twice."""
    single = [times for times in series if (dated or 1500 <= times[0] < 2200) and not are_tied(times)]
    steps = np.concatenate([[], *map(np.diff, single)])
    if not steps.any():
        return None
    step, span = float(np.median(steps[steps > 0])), max(times[-1] - times[0] for times in single)
    for season in (Season("day", DAY, max(2, round(DAY / step))), *_OF_DATES) if dated else _OF_YEARS:
        if abs(step * season.steps / season.length - 1) < 0.05 and span >= 2 * season.length:
            return season
    return None


def naive_answers(times: Doubles, truths: Doubles, delay: float, phases: Integers | None = None) -> Doubles:
    """For each row, answered at its own time, the newest truth that has arrived; NaN if none has.

    With `phases` it is the newest at the same place in the season, once there is one.
    """
    known = ~np.isnan(truths)
    started = times[known]
    arrived = np.minimum(
        started.searchsorted(times),
        (started + delay).searchsorted(times + 4 * np.spacing(abs(times)), "right"),
    )
    answers: Doubles = np.append(np.nan, truths[known])[arrived]
    if phases is None:
        return answers
    # Sorted by phase and then by time, the wanted truth stands just before the first that has not arrived.
    keys = phases[known] * len(times) + np.arange(len(started))
    order = keys.argsort()
    at = keys[order].searchsorted(phases * len(times) + arrived)
    same = np.append(-1, phases[known][order])[at] == phases
    return np.where(same, np.append(np.nan, truths[known][order])[at], answers)


def misses(answers: Doubles, truths: Doubles, is_class: bool) -> Doubles:
    """Absolute errors, or 1 for each wrong class. NaN where either is missing."""
    errors: Doubles = abs(answers - truths)
    return np.sign(errors) if is_class else errors
