"""When a goal is pursued: what every kind of usage offers, and the sinusoid."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import asin, cos, pi, tau
from typing import Annotated, Literal, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from learnsim.arrays import Doubles
from learnsim.randomness import stream
from learnsim.settings import Settings
from learnsim.world.shocks import Shocks
from learnsim.world.source import Span

Rate = Annotated[float, Field(ge=0, le=1e15)]


class Usage(Protocol):
    """The seed and the goal's name key whatever is random."""

    @property
    def rate(self) -> float:
        """Pursuits per time unit in the long run, shocks aside. It does not depend on the duration."""

    @property
    def end(self) -> float | None:
        """The time after which there are no more pursuits, if there is one."""

    @property
    def shocks(self) -> Shocks: ...

    def expected(self, until: float) -> float:
        """The pursuits to expect up to then, whatever the seed."""

    def asked(self, edges: Doubles, seed: int, goal: str) -> Doubles:
        """The pursuits to expect between consecutive edges."""

    def arrivals(self, until: float, block: int, seed: int, goal: str) -> Iterator[Doubles]:
        """The times of the pursuits up to and including `until`. `block` suggests how many to give at
        once, and changes none of them."""


class CurveSettings(Settings):
    mean: Rate
    """Pursuits per time unit, about which the rate swings."""
    amplitude: Rate = 0
    """How far the rate swings each way. It never goes below 0."""
    period: Span | None = None
    """The time of one swing. Needed with an amplitude."""
    phase: Annotated[float, Field(ge=-1e6, le=1e6)] | Literal["random"] = 0
    """In radians, or "random": drawn from the seed for each goal."""

    @model_validator(mode="after")
    def _has_period(self) -> Self:
        if self.amplitude and not self.period:
            raise ValueError("an amplitude needs a period")
        return self


@dataclass(frozen=True)
class Curve:
    """A Poisson stream of rate max(0, mean + amplitude · sin(2πt / period + phase)), times any shock."""

    settings: CurveSettings
    shocks: Shocks
    end = None

    @property
    def period(self) -> float | None:
        return self.settings.period if self.settings.amplitude else None

    @property
    def rate(self) -> float:
        mean, amplitude = self.settings.mean, self.settings.amplitude
        if amplitude <= mean:
            return mean
        rise = -asin(mean / amplitude)
        return (mean * (pi - 2 * rise) + 2 * amplitude * cos(rise)) / tau

    def expected(self, until: float) -> float:
        if not self.shocks.listed:
            return self.rate * until
        return self.rate * float(self.shocks.scale(np.diff, np.array([0, until]))[0])

    def asked(self, edges: Doubles, seed: int, goal: str) -> Doubles:
        phase = self._phase(seed, goal)
        return self.shocks.scale(lambda times: np.maximum(0, np.diff(self._integral(times, phase))), edges)

    def arrivals(self, until: float, block: int, seed: int, goal: str) -> Iterator[Doubles]:
        """Draw at the peak rate, and keep each time with the chance of its own rate against the peak."""
        mean, amplitude, period = self.settings.mean, self.settings.amplitude, self.period
        peak = mean + amplitude
        if peak < 1e-100:
            return
        chance, phase = stream(seed, goal, "arrivals"), self._phase(seed, goal)
        shocked = reached = 0.0
        while reached <= until:
            gaps, lots = chance.standard_exponential((block, 2)).T
            gaps /= peak
            gaps[0] += shocked
            drawn = gaps.cumsum()
            times = self.shocks.real_time(drawn)
            shocked, reached = drawn[-1], times[-1]
            times = times[: times.searchsorted(until, "right")]
            if period:
                rates = mean + amplitude * np.sin(times * (tau / period) + phase)
                times = times[peak * np.exp(-lots[: len(times)]) < rates]
            yield times

    def _phase(self, seed: int, goal: str) -> float:
        phase = self.settings.phase
        return stream(seed, goal, "phase").uniform(0, tau) if phase == "random" else phase

    def _integral(self, times: Doubles, phase: float) -> Doubles:
        """An antiderivative of the rate: whole humps of the sinusoid above zero, and a part of one."""
        mean, amplitude = self.settings.mean, self.settings.amplitude
        if not self.period:
            return mean * times
        rise = -asin(min(1, mean / amplitude))
        humps, angle = np.divmod(times * (tau / self.period) + phase - rise, tau)
        angle = np.minimum(angle, pi - 2 * rise)
        part = mean * angle + amplitude * (cos(rise) - np.cos(rise + angle))
        total: Doubles = self.period * (humps * self.rate + part / tau)
        return total
