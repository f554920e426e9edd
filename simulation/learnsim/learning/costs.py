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
    speed: float
    overhead: float
    retraining_takes: float | None = None
    """The stated time of a retraining, for a process of the mean cost."""
    mean_cost: float = 1.0

    def charge(self, cost: float, work: float, retrainings: float = 0) -> tuple[float, float]:
        """The work and the time of a job, from its process's cost and the arithmetic that it did.

        A job that is a retraining, or a part of one, takes the stated time however few its records were.
        """
        work = self.overhead + cost * work
        if self.retraining_takes is None or not retrainings:
            return work, work / self.speed
        time = self.retraining_takes * retrainings * (cost / self.mean_cost)
        return work if self.speed == inf else time * self.speed, time
