"""How much of the learners' time the pursuits ask for: lately, and as a rule at each time of the cycle."""

from math import exp

PARTS = 24
"""Of a cycle."""


class LoadMeter:
    """It knows only the pursuits that have arrived. A load of 1 would keep one learner answering.

    Examples:
        >>> meter = LoadMeter(cycle=24, memory=2)
        >>> for noon in 12, 36:
        ...     meter.add(noon, 0.5)
        >>> meter.usual(60, now=48), meter.usual(50, now=48), round(meter.present(36), 2)
        (0.5, 0.0, 0.25)
    """

    def __init__(self, cycle: float | None, memory: float) -> None:
        self.cycle, self._memory = cycle, memory
        self._recent = self._last = 0.0
        self._asked = [0.0] * PARTS

    def add(self, now: float, time: float) -> None:
        """A pursuit asks for this much of a learner's time."""
        self._recent, self._last = self.present(now) + time / self._memory, now
        self._asked[self._part(now)] += time

    def present(self, now: float) -> float:
        return self._recent * exp((self._last - now) / self._memory)

    def mean(self, now: float) -> float:
        return sum(self._asked) / now if now else 0.0

    def usual(self, time: float, now: float) -> float:
        """With no cycle, or before that part of it has been seen whole, the mean so far."""
        if not self.cycle:
            return self.mean(now)
        part, step = self._part(time), self.cycle / PARTS
        cycles, into = divmod(now, self.cycle)
        seen = cycles + min(max(into / step - part, 0), 1)
        return self._asked[part] / (seen * step) if seen >= 1 else self.mean(now)

    def _part(self, time: float) -> int:
        return int(time * PARTS / self.cycle) % PARTS if self.cycle else 0
