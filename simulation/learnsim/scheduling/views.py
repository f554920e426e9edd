"""What a policy may see: only what has already happened, and none of it to change."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from learnsim.arrays import Doubles
from learnsim.scheduling.job import JobView


class ProcessView(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def level(self) -> int:
        """The importance of its most important goal."""

    @property
    def settings(self) -> Any:
        """Its `tolerance`, `warmup`, `memory`, `cost` and so on; and in `can`, what its model can do."""

    @property
    def links(self) -> tuple[str, ...]:
        """The processes whose answers it takes, and those that take its answers."""

    @property
    def truths(self) -> int:
        """How many have arrived."""

    @property
    def trained(self) -> bool:
        """A job has given it a model. In a fork, that may be before the policy starts."""

    @property
    def records(self) -> int:
        """How many are in memory."""

    @property
    def written(self) -> int:
        """A count that rises with every new record."""

    @property
    def average_error(self) -> float:
        """The mean loss of the latest 64 uses, as served, by the run's metric: squared for "rmse"."""

    @property
    def average_spreads(self) -> float:
        """The same uses' mean error in spreads, whatever the metric."""

    @property
    def total_error(self) -> float:
        """The sum of the losses so far, without those of wild rows."""

    @property
    def dendrites(self) -> int: ...

    @property
    def hidden_neurons(self) -> int: ...

    @property
    def switched(self) -> bool:
        """It has a context neuron, whose value its next job will choose again."""

    @property
    def uses(self) -> int: ...

    @property
    def pursuits(self) -> int: ...

    @property
    def in_use(self) -> bool: ...

    @property
    def unused_since(self) -> float:
        """When its last pursuit ended."""

    @property
    def mean_gap(self) -> float:
        """The mean time so far from the end of a pursuit to the start of the next."""

    @property
    def waiting(self) -> Mapping[str, JobView]:
        """Its jobs that have not started, by ground."""

    @property
    def started(self) -> Mapping[str, JobView]:
        """Those that run or were preempted, by ground."""


class EntityView(Protocol):
    @property
    def now(self) -> float: ...

    @property
    def processes(self) -> Mapping[str, ProcessView]:
        """In order of name."""

    @property
    def settings(self) -> Any:
        """Its `learners`, `speed`, `overhead`, `weights` and so on."""

    @property
    def metric(self) -> Any:
        """Its `score` turns a mean loss into the user's units."""

    @property
    def free_learners(self) -> int:
        """Those that neither answer nor learn."""

    @property
    def waiting_pursuits(self) -> int: ...

    @property
    def load(self) -> float:
        """The share of the learners' time that the latest pursuits asked for. It may be above 1."""

    @property
    def mean_load(self) -> float:
        """The same over the whole run so far."""

    @property
    def cycle(self) -> float | None:
        """The length of the usage cycle, if there is one."""

    def usual_load(self, time: float) -> float:
        """The mean load so far in the 24th of the cycle in which a time falls; a future time too."""

    @property
    def rng(self) -> np.random.Generator:
        """The policy's own random stream."""

    def retraining_charge(self, process: str, epochs: int, arithmetic: float) -> float:
        """The work that a retraining would be charged, with the process's `cost` and any stated time."""

    def look_again(self, process: str) -> None:
        """Have `hold` asked again about a process's waiting jobs."""

    def skip_truths(self, process: str, count: int) -> None:
        """Spare `on_truths` for a process until this many more have arrived; 0 takes that back."""

    def note(
        self, process: str, event: str, detail: str = "", value: float = np.nan, time: float | None = None
    ) -> None:
        """Add a row to the run's events; by default at the present time."""


class Truths:
    """The truths of one pursuit, for one process."""

    __slots__ = ("_losses", "arrived", "level", "mismatches", "served_by")

    def __init__(self, level: int, arrived: int, mismatches: int, losses: Doubles, served_by: str) -> None:
        """`losses` has a row for each use, which begins with its `spreads` and its `errors`."""
        self.level, self.arrived, self.mismatches, self._losses = level, arrived, mismatches, losses
        self.served_by = served_by
        """The learning type whose result gave the answers; "" for a new network."""

    @property
    def errors(self) -> Doubles:
        """The loss of each use by the run's metric; NaN where the truth is missing."""
        return self._losses[:, 1].copy()

    @property
    def spreads(self) -> Doubles:
        """The error of each use in spreads, whatever the metric."""
        return self._losses[:, 0].copy()


class Ended(NamedTuple):
    """How a job came out."""

    outcome: str
    before: float
    after: float
    """The job's own measure; NaN if it never ran to its end."""
    work: float
    memory_error: float
    """The mean error on the records of the network that it leaves, if it measured that; else NaN."""
    expected: float = np.nan
    """For Kalman updates, which measure nothing: what the filter expects `after` to be."""
