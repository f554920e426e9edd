"""How each learning type has served a process, and the walk up the ladder that follows from it."""

from collections.abc import Sequence
from math import sqrt

from learnsim.learning.why import Reason

RECENT = 64
"""The recent average forgets over about this many uses."""


class Demand:
    """Requests per use: ΔL(type) under one type, or ΔLT under all."""

    __slots__ = ("average", "recent", "requests", "uses")

    def __init__(self) -> None:
        self.uses = self.requests = 0
        self.average = self.recent = 0.0

    def credit(self, uses: int, requests: int) -> None:
        weight = 1 - (1 - 1 / RECENT) ** uses if self.uses >= RECENT else uses / (self.uses + uses)
        self.uses += uses
        self.requests += requests
        self.average = self.requests / self.uses
        self.recent += weight * (requests / uses - self.recent)

    @property
    def rising(self) -> bool:
        average = self.average
        return self.recent - average > 2 * sqrt(average * (1 - average) / (2 * RECENT)) + 1e-12

    @property
    def run(self) -> float:
        """ΔLU(type): the mean run of uses without a request."""
        return (self.uses - self.requests) / (self.requests + 1)


class History:
    def __init__(self) -> None:
        self.overall = Demand()
        self.types: dict[str, Demand] = {}
        self.tried: set[str] = set()

    def credit(self, type: str, uses: int, requests: int) -> None:
        """Count uses to the type whose result answered them."""
        self.overall.credit(uses, requests)
        if type not in self.types:
            self.types[type] = Demand()
        self.types[type].credit(uses, requests)

    def objection(self, type: str, shortest_run: float) -> str | None:
        """Why the walk goes on past a type."""
        own, overall = self.types.get(type), self.overall
        if own is None:
            return "never served" if type in self.tried else None
        if overall.rising and own.rising:
            return "requests rising"
        if own.average > overall.average and any(
            other.average < own.average for other in self.types.values()
        ):
            return "above average"
        if own.rising and own.run < shortest_run:
            return "short runs"
        return None

    def walk(self, type: str, ladder: Sequence[str], shortest_run: float) -> tuple[str, list[Reason]]:
        """The type to apply, from `type` up; and each step taken."""
        steps: list[Reason] = []
        for rung in range(ladder.index(type), len(ladder)):
            objection = self.objection(ladder[rung], shortest_run)
            if objection is None:
                untried = [] if ladder[rung] in self.types else [Reason(("untried",), ladder[rung])]
                return ladder[rung], steps + untried
            steps.append(Reason((objection,), ladder[rung + 1] if rung + 1 < len(ladder) else "past the top"))
        served = [other for other in ladder if other in self.types]
        calmest = min(served, key=lambda other: self.types[other].average, default=type)
        return calmest, [*steps, Reason(("unstable",), calmest)]
