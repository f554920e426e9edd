"""What came of the pursuits, where answering takes time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.results.intervals import coverage
from learnsim.results.log import Log
from learnsim.scheduling.pursuits import Pursuit


@dataclass(slots=True)
class _Totals:
    missed: int = 0
    waiting: int = 0
    wait: float = 0.0
    """Of those that were answered."""


class PursuitLog:
    """A row for each pursuit that has left the line, and totals by goal."""

    def __init__(self, duration: float) -> None:
        self.rows, self._duration = Log(), duration
        self.busy = 0.0
        self._totals: dict[str, _Totals] = defaultdict(_Totals)

    def add(self, pursuit: Pursuit, outcome: str, start: float, end: float) -> None:
        end, totals = min(end, self._duration), self._totals[pursuit.goal]
        self.rows.append((pursuit.goal, pursuit.level, outcome, pursuit.arrived, start, end))
        self.busy += end - start
        if outcome == "answered":
            totals.wait += start - pursuit.arrived
        elif outcome == "missed":
            totals.missed += 1
        else:
            totals.waiting += 1

    def figures(self, arrived: Mapping[str, int], goals: Iterable[str]) -> dict[str, Any]:
        """For the summary, of some goals together. `arrived` has the number of each one's pursuits."""
        totals = [(arrived[goal], self._totals[goal]) for goal in goals]
        pursuits, missed = sum(count for count, _ in totals), sum(own.missed for _, own in totals)
        waiting = sum(own.waiting for _, own in totals)
        answered = pursuits - missed - waiting
        return {
            "missed": missed / pursuits if pursuits else None,
            "answer_wait": sum(own.wait for _, own in totals) / answered if answered else None,
            "still_waiting": waiting,
        }

    def learners_answering(self, edges: Doubles) -> Doubles:
        """Their mean number in each interval."""
        spans = (np.array([row[-2:] for row in rows]).reshape(-1, 2) for rows in self.rows.parts())
        return np.asarray(sum(coverage(edges, *own.T) for own in spans))
