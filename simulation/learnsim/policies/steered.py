"""A policy that decides nothing itself: it says what it sees, and turns an agent's choices into requests."""

from collections.abc import Iterable, Sequence

import numpy as np

from learnsim.arrays import Floats
from learnsim.learning.tasks import LADDER, Task
from learnsim.policies.importance.levels import techniques_for
from learnsim.policies.rival import Rival
from learnsim.scheduling.job import Request
from learnsim.scheduling.views import ProcessView

RETRAIN = "retrain"
CHOICES = (RETRAIN, *LADDER)
"""What a process can be told to learn: a plain retraining, or a learning type."""
OF_A_PROCESS = ("weight", "error", "news", "records", "trained", "usage", "in_use", "waiting", "started")
OF_THE_ENTITY = ("load", "next_load", "mean_load", "phase", "free_learners", "waiting_pursuits")
HIGHEST = 10
"""No feature is above this, or below 0."""


class Steered(Rival):
    def on_start(self) -> None:
        super().on_start()
        self._uses = dict.fromkeys(self.entity.processes, 0)

    def requests(self, choices: Iterable[tuple[str, str] | None]) -> list[Request]:
        """From what each process is to learn and in which ground, if anything."""
        requests = []
        for process, choice in zip(self.entity.processes.values(), choices, strict=True):
            if choice and process.records:
                self._written[process.name], (type, ground), level = process.written, choice, process.level
                requests.append(Request(process.name, self._task(process, type), level, level, ground))
        return requests

    def _task(self, process: ProcessView, type: str) -> Task:
        if type != RETRAIN:
            return Task(type, techniques_for(process.level, type, None), "the agent")
        rule = self.settings.rule if process.settings.smooth else "least_change"
        return self.retraining._replace(techniques=(rule,), why="the agent")

    def observe(self, window: float) -> dict[str, Floats]:
        """Once for each window. The features are those of `OF_A_PROCESS` and `OF_THE_ENTITY`."""
        entity, now = self.entity, self.entity.now
        learners, phase = entity.settings.learners, now / entity.cycle % 1 if entity.cycle else 0
        loads = entity.load, entity.usual_load(now + window / 2), entity.mean_load
        seen: dict[str, Sequence[object]] = {
            "processes": [self._features(process, window) for process in entity.processes.values()],
            "entity": (*loads, phase, entity.free_learners / learners, entity.waiting_pursuits / learners),
        }
        self._uses = {name: process.uses for name, process in entity.processes.items()}
        return {key: np.array(own, np.float32).clip(0, HIGHEST) for key, own in seen.items()}

    def _features(self, process: ProcessView, window: float) -> tuple[float, ...]:
        memory, usual = process.settings.memory, process.uses * window / max(self.entity.now, window)
        return (
            self.weights[process.level] / max(self.weights),
            process.average_spreads,
            min(1, self.news(process) / memory),
            process.records / memory,
            process.trained,
            (process.uses - self._uses[process.name]) / (usual or 1),
            process.in_use,
            bool(process.waiting),
            bool(process.started),
        )
