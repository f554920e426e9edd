"""What the rivals have in common."""

import sys
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, NonNegativeInt, PositiveFloat

from learnsim.errors import nearest
from learnsim.learning.settings import LearningSettings
from learnsim.learning.tasks import FILTERS, GRADIENT_RULES, TECHNIQUES, Retraining, Task
from learnsim.policies.refit_gains import GROWTH
from learnsim.policies.settings import PolicySettings, Workload
from learnsim.scheduling.job import BACKGROUND, Request
from learnsim.scheduling.policy import Policy, Requests
from learnsim.scheduling.queue import Queue
from learnsim.scheduling.views import ProcessView, Truths


def _known(technique: str) -> str:
    if technique not in TECHNIQUES:
        raise ValueError(f"there is no technique {technique!r}. {nearest(technique, TECHNIQUES)}")
    return technique


TechniqueName = Annotated[str, AfterValidator(_known)]


class RivalSettings(PolicySettings):
    rule: TechniqueName = "rprop"
    """The technique of a retraining."""
    by_importance: bool = True
    """Favour processes by the level of their most important goal."""
    records: NonNegativeInt = 0
    """Train on only this many of the newest records; 0 for all of memory."""
    forget: bool = False
    """At a break, set the older records aside. `entity.forget_on_break` goes over it."""
    check: bool = False
    """Drop a retraining that does worse on its records than the network that it would replace."""

    def choices(self) -> dict[str, list[Any]]:
        rules = [*GRADIENT_RULES, "block_kalman", "kalman"]
        own: dict[str, list[Any]] = {
            "rule": rules,
            "records": [0, 128, 64, 32, 16],
            "by_importance": [True, False],
            "forget": [True, False],
            "check": [True, False],
            "correct": [True, False],
        }
        if self.rule in FILTERS:  # they have no decay, and need few epochs
            return own | {"epochs": [1, 2, 3, 6, 12]}
        return super().choices() | own

    def objection(self, learning: LearningSettings) -> str | None:
        if self.rule in GRADIENT_RULES + FILTERS and not learning.smooth:
            return (
                f'the rule {self.rule!r} follows a slope, and "step" and "sign" neurons have none. '
                'Use "tanh" or "sigmoid" neurons, or a policy that retrains with rule = "least_change"'
            )
        return None


class WindowSettings(RivalSettings):
    every: PositiveFloat | None = None
    """The time between rounds of retrainings. Default: that of 64 uses of the average process."""

    def filled(self, workload: Workload) -> Self:
        return self.model_copy(update={"every": self.every or 64 * workload.use_gap})


class GrowingSettings(RivalSettings):
    until_full: bool = False
    """Also retrain whenever the records have tripled, and when they first fill memory."""


class TriggerSettings(RivalSettings):
    cadence: PositiveFloat | None = None
    """After the first fit, decide on a retraining only at multiples of this time, as a nightly job would.
    Default: at every truth. `value` applies it only to a `model`."""


class Rival(Policy):
    """A policy whose jobs are retrainings in the background.

    Examples:
        >>> from learnsim import simulate
        >>> class EveryHundred(Rival):
        ...     def on_truths(self, process, truths):
        ...         return self.retrain(process) if self.news(process) >= 100 else []
        >>> set(simulate("xor", policy=EveryHundred()).jobs["type"])
        {'historical_learn'}
    """

    Settings: ClassVar[Any] = RivalSettings
    ground = BACKGROUND

    def on_start(self) -> None:
        settings = self.settings
        self.retraining = Task(
            "historical_learn",
            (settings.rule,),
            settings.kind,
            settings.epochs,
            settings.decay,
            retraining=Retraining(settings.check),
            newest=settings.records,
        )
        self.weights = (0, *(self.entity.settings.weights if settings.by_importance else (1,) * 5))
        """By level: those of `weighted_error`, or all alike without `by_importance`."""
        self._written = {name: own.written * own.trained for name, own in self.entity.processes.items()}

    def news(self, process: ProcessView) -> int:
        """How many records have been written since the last request."""
        return process.written - self._written[process.name]

    def first_is_due(self, process: ProcessView) -> bool:
        """Whether the warm-up is over, and nothing has been requested yet."""
        return not self._written[process.name] and process.truths >= process.settings.warmup

    def has_grown(self, process: ProcessView) -> bool:
        """Whether `until_full` asks for a retraining."""
        memory, seen = process.settings.memory, self._written[process.name]
        grown: bool = 0 < seen < memory and process.written >= min(GROWTH * seen, memory)
        return grown and self.settings.until_full

    def first_fit(self, process: ProcessView) -> list[Request]:
        return self.retrain(process) if self.first_is_due(process) else []

    def retrain(
        self, process: ProcessView, task: Task | None = None, priority: float | None = None
    ) -> list[Request]:
        """A retraining, but only after a new record: else infinite speed would never leave the instant."""
        name, level, written = process.name, process.level, process.written
        if written <= self._written[name]:
            return []
        self._written[name] = written
        if priority is None:
            priority = level if self.settings.by_importance else 3
        return [Request(name, task or self.retraining, level, priority, self.ground)]


class Trigger(Rival):
    """Decides by the errors: as each truth arrives, or at its `cadence`."""

    def on_start(self) -> None:
        super().on_start()
        self.window = self.settings.cadence
        self._watched: dict[str, ProcessView] = {}

    def decide(self, process: ProcessView) -> Requests:
        raise NotImplementedError

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        if self.window and self.first_is_due(process):
            self._watched[process.name] = process
            self.entity.skip_truths(process.name, sys.maxsize)
        elif self.window:
            return ()
        return self.decide(process)

    def on_window(self) -> Requests:
        return [request for process in self._watched.values() for request in self.decide(process)]


class WhenFree(Rival):
    """Whenever a learner is free, retrains the first in line of the processes that have a new record."""

    def on_start(self) -> None:
        super().on_start()
        self.line = Queue[str]()
        self.front = 0.0
        """The place of the process that was taken last."""

    def place(self, process: ProcessView) -> float:
        """Where a process joins the line. Lower goes first."""
        raise NotImplementedError

    def share(self, process: ProcessView) -> float:
        """Of the turns. The root of the weight, for that gives the least weighted age of the networks."""
        return float(max(self.weights[process.level], 1e-12) ** 0.5)

    def put(self, name: str, place: float) -> None:
        """Join the line, or move in it."""
        self.line.put(name, (place, name))

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        if process.name not in self.line and self.news(process):
            self.put(process.name, self.place(process))
        return ()

    def on_idle(self) -> Requests:
        if (name := self.line.first()) is None:
            return ()
        self.front = self.line.discard(name)[0]
        return self.retrain(self.entity.processes[name])
