"""The `function` source: a random smooth function of normal signals."""

from typing import Annotated

import numpy as np
from pydantic import Field

from learnsim.arrays import Doubles
from learnsim.randomness import stream
from learnsim.world.changing import Changing, ChangingSettings, Width, numbered, stretches
from learnsim.world.source import Layout, Span

UNITS = 4
GAIN = 1.2
"""The typical spread of a unit's sum: enough to bend the function well away from a plane."""
ALIKE = 0.8
"""The correlation above which a jump or a context would hardly be one."""


class FunctionSettings(ChangingSettings):
    signals: Width = 4
    """How many signals, `x1`…, each standard normal."""
    outputs: Width = 1
    """How many outputs, `y1`…, each with a spread of about 1 before noise."""
    noise: Annotated[float, Field(ge=0, le=1e6)] = 0.05
    """The standard deviation of the noise on each output, in spreads."""
    drift: Span | None = None
    """The time over which it slowly becomes another function, again and again."""

    def layout(self) -> Layout:
        return Layout(numbered("x", self.signals), numbered("y", self.outputs), self.candidates())


def random_function(chance: np.random.Generator, signals: int, outputs: int) -> tuple[Doubles, Doubles]:
    """The weights into a few tanh units, and the mix of those that gives each output a spread of 1."""
    weights = chance.normal(0, GAIN / signals**0.5, (UNITS, signals))
    mix = chance.normal(size=(UNITS, outputs))
    return weights, mix / np.sqrt(covariance((weights, mix), (weights, mix)))


def covariance(one: tuple[Doubles, Doubles], other: tuple[Doubles, Doubles]) -> Doubles:
    """Of each output of two functions."""
    # tanh(z) is close to erf(0.8 z), and the covariance of erf units on normal signals is an arcsine.
    gain = 2 * 0.8**2
    lengths = [np.sqrt(1 + gain * (weights * weights).sum(1)) for weights, _ in (one, other)]
    overlap = gain * (one[0][:, None] * other[0]).sum(2) / lengths[1] / lengths[0][:, None]
    return np.einsum("io,ij,jo->o", one[1], 2 / np.pi * np.arcsin(overlap), other[1])  # type: ignore[no-any-return]


class Function(Changing):
    Settings = FunctionSettings

    def __init__(self, settings: FunctionSettings, seed: int, name: str) -> None:
        from learnsim.world.smooth import add_units

        super().__init__(settings, seed, name)
        self._add_units = add_units
        self._recent: dict[tuple[int, int, int], tuple[Doubles, Doubles]] = {}

    def apply(self, rows: Doubles, times: Doubles, jumps: int, context: int) -> None:
        rows[:, -self.settings.outputs :] *= self.settings.noise
        if not self.settings.drift:
            self._add_units(rows, *self._function(jumps, context, 0), np.ones(len(rows)))
            return
        steps, progress = np.divmod(times / self.settings.drift, 1)
        for part in stretches(steps):
            # The squares of the two shares sum to 1, so the spread holds on the way.
            step, ahead = int(steps[part.start]), progress[part]
            length = np.sqrt(ahead * ahead + (1 - ahead) * (1 - ahead))
            self._add_units(rows[part], *self._function(jumps, context, step), (1 - ahead) / length)
            self._add_units(rows[part], *self._function(jumps, context, step + 1), ahead / length)

    def _function(self, jumps: int, context: int, step: int) -> tuple[Doubles, Doubles]:
        key = jumps, context, step
        if key not in self._recent:
            if len(self._recent) > 4 * self.settings.contexts:
                self._recent.clear()
            self._recent[key] = self._unlike_the_last(*key)
        return self._recent[key]

    def _drawn(self, *key: int) -> tuple[Doubles, Doubles]:
        chance = stream(self.seed, self.name, "function", str(key))
        return random_function(chance, self.settings.signals, self.settings.outputs)

    def _unlike_the_last(self, jumps: int, context: int, step: int) -> tuple[Doubles, Doubles]:
        """An output that chance made like the one before it is turned over, so that a change is a change."""
        chain = [self._drawn(jumps, context, step)]
        while jumps or context:  # back to where no output could have been turned, which is seldom far
            jumps, context = (jumps, context - 1) if context else (jumps - 1, 0)
            if known := self._recent.get((jumps, context, step)):
                chain.append(known)
                break
            chain.append(self._drawn(jumps, context, step))
            if np.all(np.abs(covariance(*chain[-2:])) <= ALIKE):
                break
        last = chain.pop()
        for weights, mix in reversed(chain):
            last = weights, np.where(covariance((weights, mix), last) > ALIKE, -mix, mix)
        return last
