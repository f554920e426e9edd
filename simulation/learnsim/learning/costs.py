"""The one place that turns work into time."""

from math import inf
from typing import NamedTuple

USUAL_EPOCHS = 30


def retraining_work(dendrites: int, records: int, epochs: int = USUAL_EPOCHS) -> int:
    """A pass forward and back for each epoch, and one to check the result."""
    return dendrites * records * (3 * epochs + 1)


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
