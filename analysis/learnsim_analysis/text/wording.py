"""Numbers, lists, times and reasons to wait, as a person would write them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import ceil, isfinite, isnan, log10
from typing import TYPE_CHECKING, Any, Self

from learnsim.errors import InputError
from learnsim.world.recorded import SECONDS

if TYPE_CHECKING:
    from learnsim.scenario.scenario import Scenario

Moment = float | str | datetime

NO_UNIT = "time unit"
_BECAUSE = {
    "own_job": "another job of its process was under way",
    "in_use": "the process was in use",
    "too_few_records": "there were too few records",
    "not_rested": "the process had not rested",
    "unneeded": "the process was hardly used",
    "linked_error": "a linked process had to learn first",
    "backing_off": "the last job of its type had failed",
    "peak_load": "it was a busy time of the usage cycle",
    "no_capacity": "no learner was free",
}


def because(reason: str) -> str:
    """A clause to follow "it waited because"."""
    return _BECAUSE.get(reason, f"the policy held it for {reason}")


WAIT_PLACES = 9
"""Beyond these decimal places, a wait is only the clock's rounding."""


def number(value: float | None, digits: int = 3) -> str:
    """Whole from 1,000 to a million, else to so many digits; a dash for none."""
    if value is None or isnan(value):
        return "–"
    if 10**digits - 0.5 <= abs(value) < 1e6 or 1000 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return _short_exponent(f"{value:.{digits}g}")


def settings(values: Iterable[float]) -> list[str]:
    """To six digits, or to as many more as it takes for no two to look alike."""
    values = list(values)
    ways = [[f"{own:,.{digits}g}" for own in values] for digits in range(6, 18)]
    shortest = max(ways, key=lambda texts: len(set(texts)))
    return [number(None) if text == "nan" else _short_exponent(text) for text in shortest]


def _short_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def time_axis(unit: str) -> str:
    return "time" if unit == NO_UNIT else f"time ({unit}s)"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def counted(count: float, one: str, many: str = "") -> str:
    return f"{count:,.0f} {one if count == 1 else many or one + 's'}"


def listed(names: Iterable[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    unique = list(dict.fromkeys(names))
    if len(unique) > most:
        unique[most:] = [f"{len(unique) - most:,} more"]
    return " and ".join(filter(None, [", ".join(unique[:-1]), *unique[-1:]]))


@dataclass(frozen=True)
class Times:
    """A run's times in words: dates if it replays dates, else numbers with their unit."""

    duration: float
    unit: str
    origin: datetime | None

    @classmethod
    def of(cls, info: Mapping[str, Any]) -> Self:
        """From `Run.info`."""
        scenario, origin = info["scenario"], info["origin"]
        unit = scenario["time_unit"] or NO_UNIT
        return cls(scenario["duration"], unit, origin and datetime.fromisoformat(origin))

    def moment(self, time: float) -> str:
        if self.origin:
            date = self.origin + timedelta(seconds=round(time * SECONDS[self.unit]))
            return f"{date:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
        decimals = max(2, 5 - ceil(log10(self.duration or 1)))
        return f"{self.noun} {time:,.{decimals}f}".rstrip("0").rstrip(".")

    @property
    def noun(self) -> str:
        """What stands before a moment: "hour 12", or "time 12" if the scenario names no unit."""
        return "time" if self.unit == NO_UNIT else self.unit

    @property
    def whole(self) -> str:
        """The run's length, with its dates if it has any."""
        dates = f", from {self.moment(0)} to {self.moment(self.duration)}" if self.origin else ""
        return self.length(self.duration) + dates

    def length(self, length: float) -> str:
        if 0 < length < 0.001 and self.unit in SECONDS and self.unit != "second":
            return self.spent(length)
        size = number(length)
        return f"{size} {self.unit}{'' if size == '1' else 's'}"

    def spent(self, length: float) -> str:
        """A learner's time, in whichever unit suits it: a fit may take a millionth of a day."""
        if self.unit not in SECONDS or not length > 0:
            return number(length) if isnan(length) else self.length(length)
        seconds = length * SECONDS[self.unit]
        unit = next((own for own in ("hour", "minute") if seconds >= 2 * SECONDS[own]), "second")
        return replace(self, unit=unit).length(seconds / SECONDS[unit])

    def read(self, moment: Moment) -> float:
        """A time of the run, from a number or a date as in ISO 8601."""
        try:
            time = self._since_origin(moment) if isinstance(moment, datetime) else float(moment)
        except ValueError:
            try:
                time = self._since_origin(datetime.fromisoformat(str(moment)))
            except ValueError:
                time = float("nan")
        if not isfinite(time):
            dates = f", or a date such as {self.origin:%Y-%m-%dT%H:%M}" if self.origin else ""
            raise InputError(f"{str(moment)!r} is not a time of this run. Expected a number{dates}.")
        return time

    def _since_origin(self, date: datetime) -> float:
        if self.origin is None:
            raise ValueError
        seconds = (
            date.replace(tzinfo=None) - (date.utcoffset() or timedelta()) - self.origin
        ).total_seconds()
        return seconds / SECONDS[self.unit]

    @property
    def extent(self) -> str:
        return f"The run goes from {self.moment(0)} to {self.moment(self.duration)}."


def times_of(scenario: "Scenario") -> Times:
    return Times(scenario.duration, scenario.named_time_unit or NO_UNIT, scenario.origin)
