"""What learning costs: the work to expect of a job, and the one place that turns work into time."""

from math import inf
from typing import NamedTuple

USUAL_EPOCHS = 30
SWEPT_TOGETHER = 4
"""The records of an update when a filter is a technique."""


def retraining_work(dendrites: int, records: int, epochs: int = USUAL_EPOCHS) -> int:
    """A pass forward and back for each epoch, and one to check the result."""
    return dendrites * records * (3 * epochs + 1)


def covariance_entries(dendrites: int, hidden_neurons: int, reach: int) -> int:
    """About how many a filter has. Its reach is its place in `FILTERS`."""
    return dendrites * (1, hidden_neurons + 1, dendrites)[reach]


def update_work(dendrites: int, hidden_neurons: int, reach: int) -> int:
    """Of one Kalman update, besides the pass of its records."""
    return 3 * dendrites + 2 * covariance_entries(dendrites, hidden_neurons, reach)


def sweep_work(dendrites: int, hidden_neurons: int, reach: int) -> float:
    """What a filter, as a rule, adds to each record and epoch of a retraining."""
    return dendrites + update_work(dendrites, hidden_neurons, reach) / SWEPT_TOGETHER


class Tariff(NamedTuple):
    """What the jobs of one process cost."""

    speed: float
    """The entity's."""
    overhead: float
    cost: float
    own_speed: float
    """The entity's too, unless the process has a stated time of its own."""
    retraining_takes: float | None

    def charge(self, arithmetic: float, retrainings: float = 0) -> tuple[float, float]:
        """The work and the time of a job. A retraining, or a part of one, takes the stated time."""
        work = self.overhead + self.cost * arithmetic
        if self.retraining_takes is not None and retrainings:
            time = self.retraining_takes * retrainings
        elif self.own_speed == self.speed:
            return work, work / self.speed
        else:
            time = work / self.own_speed
        return work if self.speed == inf else time * self.speed, time
