"""One gradient step on each new batch of records."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt

from learnsim.learning.tasks import FILTERS, Steps, Task, Updates
from learnsim.policies.rival import Rival, RivalSettings
from learnsim.policies.settings import Workload
from learnsim.scheduling.job import JobView
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import ProcessView, Truths


class OnlineSettings(RivalSettings):
    kind: str = "online"
    rule: Literal["backprop"] = "backprop"
    """A single step has no past from which another rule could set its size."""
    rate: PositiveFloat = 0.4
    """On the batch's mean gradient. It is divided by 1 plus a quarter of the units that feed others."""
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.5
    """The share of the last step that is added to this one."""
    batch: PositiveInt = 1
    """Wait until this many truths are new. Those of one pursuit always go together."""
    filtering: bool = False
    """Take Kalman updates in place of the gradient step, as `value` does."""
    filter: Literal["diagonal_kalman", "block_kalman", "kalman"] = "block_kalman"
    """Their technique."""
    group: Annotated[int, Field(ge=1, le=64)] = 4
    """The records in each."""

    def filled(self, workload: Workload) -> Self:
        """The filter restarts after a break, so it forgets unless it is told not to."""
        return (
            self if "forget" in self.model_fields_set else self.model_copy(update={"forget": self.filtering})
        )

    def choices(self) -> dict[str, list[Any]]:
        shared: dict[str, list[Any]] = {
            "batch": [1, 4, 16],
            "by_importance": [True, False],
            "forget": [True, False],
            "correct": [True, False],
        }
        if self.filtering:
            return shared | {"filter": list(FILTERS), "group": [1, 2, 4, 8, 16]}
        return shared | {
            "rate": [0.03, 0.1, 0.25, 0.5, 0.8, 1.2, 1.7, 2.3],
            "momentum": [0.0, 0.5, 0.8],
            "decay": [0.0, 0.3],
        }


class Online(Rival):
    Settings = OnlineSettings

    def on_start(self) -> None:
        super().on_start()
        self._arrived = dict.fromkeys(self.entity.processes, 0)
        self._asked: dict[str, tuple[float, int]] = {}
        """The time of each process's last request, and its records."""
        self._tasks: dict[int, Task] = {}
        self._broken: set[str] = set()

    def on_contradiction(self, process: ProcessView, kind: str, level: int) -> Requests:
        if kind == "break":
            self._broken.add(process.name)
        elif kind == "false_break":
            self._broken.discard(process.name)
        return ()

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        """A step that still waits gives way to this one: a slow learner drops batches."""
        name = process.name
        self._arrived[name] = arrived = self._arrived[name] + truths.arrived
        if arrived < self.settings.batch:
            return ()
        self._arrived[name] = 0
        size = min(arrived, self.news(process), self.settings.records or arrived)
        now, (asked, earlier) = self.entity.now, self._asked.get(name, (-1.0, 0))
        if asked == now and process.waiting:  # no learner could have started between truths of one instant
            size += earlier
        self._asked[name] = now, size
        return self.retrain(process, self._tasks.get(size) or self._step(size))

    def _step(self, size: int) -> Task:
        steps = Steps(1, 0, self.settings.rate, self.settings.momentum)
        self._tasks[size] = self.retraining._replace(type="adjust", newest=size, method=steps)
        return self._tasks[size]

    def task(self, job: JobView, process: ProcessView) -> Any:
        if not self.settings.filtering:
            return job.task
        size, group = job.task.newest, self.settings.group
        updates = Updates(size, -(-size // group), group, restart=process.name in self._broken)
        self._broken.discard(process.name)
        return job.task._replace(techniques=(self.settings.filter,), method=updates)
