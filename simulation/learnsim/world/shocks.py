"""Shocks: stretches of time in which a goal's rate is multiplied."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from learnsim.arrays import Doubles
from learnsim.settings import Settings
from learnsim.world.source import Span, Time


class Shock(Settings):
    at: Time
    """When it begins."""
    lasts: Span
    """How long it lasts."""
    factor: Annotated[float, Field(ge=0, le=1e6)]
    """Multiplies the rate; 0 silences the goal. Where shocks overlap, their factors multiply."""


class Shocks:
    """The factor on the rate as a step function. *Shocked time* is its integral."""

    def __init__(self, shocks: Sequence[Shock] = ()) -> None:
        self.listed = tuple(shocks)
        spans = [(shock.at, shock.at + shock.lasts) for shock in shocks]
        self._knots: Doubles = np.array(sorted({0.0}.union(*spans)))
        self._factors = np.ones(len(self._knots))
        for shock, span in zip(shocks, spans, strict=True):
            factors = self._factors[slice(*self._knots.searchsorted(span))]
            np.minimum(factors * shock.factor, 1e100, out=factors)
        self._shocked = np.append(0, np.cumsum(np.diff(self._knots) * self._factors[:-1]))

    def factor(self, times: Doubles) -> Doubles:
        return self._factors[self._knots.searchsorted(times, "right") - 1]

    def real_time(self, shocked: Doubles) -> Doubles:
        if not self.listed:
            return shocked
        step = self._shocked.searchsorted(shocked, "right") - 1
        times: Doubles = self._knots[step] + (shocked - self._shocked[step]) / self._factors[step]
        times.clip(max=np.append(self._knots[1:], np.inf)[step], out=times)
        return times

    def scale(self, between: Callable[[Doubles], Doubles], edges: Doubles) -> Doubles:
        """The amounts between consecutive edges under the shocks, given those without them."""
        if not self.listed:
            return between(edges)
        fine = np.union1d(edges, self._knots[(self._knots > edges[0]) & (self._knots < edges[-1])])
        totals = np.append(0, np.cumsum(between(fine) * self.factor(fine[:-1])))
        return np.diff(totals[fine.searchsorted(edges)])
