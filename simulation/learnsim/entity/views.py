"""The read-only faces that a policy gets. `learnsim.scheduling.views` says what each name means."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from learnsim.scheduling.dispatcher import Desk
from learnsim.scheduling.job import JobView, read_only


class ProcessFace:
    __slots__ = ("_desk", "_knowledge", "_process")

    def __init__(self, process: Any, desk: Desk) -> None:
        self._process, self._knowledge, self._desk = process, process.knowledge, desk

    name = read_only("_process.name")
    level = read_only("_process.spec.level")
    settings = read_only("_knowledge.settings")
    links = read_only("_process.links")
    truths = read_only("_knowledge.truths")
    trained = read_only("_knowledge.trained")
    written = read_only("_knowledge.memory.written")
    average_error = read_only("_knowledge.episodes.detector.average_loss")
    average_spreads = read_only("_knowledge.episodes.detector.average_error")
    total_error = read_only("_knowledge.episodes.detector.total_loss")
    hidden_neurons = read_only("_knowledge.model.hidden_neurons")
    switched = read_only("_knowledge.episodes.switched")
    uses = read_only("_process.uses")
    pursuits = read_only("_process.pursuits")
    unused_since = read_only("_process.unused_since")
    mean_gap = read_only("_process.mean_gap")

    @property
    def records(self) -> int:
        return len(self._knowledge.memory)

    @property
    def dendrites(self) -> int:
        return self._knowledge.model.size[1]  # type: ignore[no-any-return]

    @property
    def in_use(self) -> bool:
        return bool(self._process.using)

    @property
    def waiting(self) -> dict[str, JobView]:
        jobs = self._desk.waiting
        return {ground: job.view for ground, job in jobs.items()} if jobs else {}

    @property
    def started(self) -> dict[str, JobView]:
        jobs = self._desk.started
        return {ground: job.view for ground, job in jobs.items()} if jobs else {}


class EntityFace:
    __slots__ = ("_rng", "_scheduler")

    def __init__(self, scheduler: Any, rng: np.random.Generator) -> None:
        self._scheduler, self._rng = scheduler, rng

    now = read_only("_scheduler.clock.now")
    settings = read_only("_scheduler.settings")
    metric = read_only("_scheduler.metric")
    rng = read_only("_rng")
    look_again = read_only("_scheduler.review")
    skip_truths = read_only("_scheduler.skip_truths")
    retraining_charge = read_only("_scheduler.retraining_charge")
    waiting_pursuits = read_only("_scheduler.dispatcher.line.length")
    cycle = read_only("_scheduler.answering.meter.cycle")

    @property
    def processes(self) -> Mapping[str, ProcessFace]:
        return MappingProxyType(self._scheduler.faces)

    @property
    def free_learners(self) -> int:
        return max(0, int(self._scheduler.dispatcher.free))

    @property
    def load(self) -> float:
        return float(self._scheduler.answering.meter.present(self.now) / self.settings.learners)

    @property
    def mean_load(self) -> float:
        return float(self._scheduler.answering.meter.mean(self.now) / self.settings.learners)

    def usual_load(self, time: float) -> float:
        return float(self._scheduler.answering.meter.usual(time, self.now) / self.settings.learners)

    def note(
        self, process: str, event: str, detail: str = "", value: float = np.nan, time: float | None = None
    ) -> None:
        self._scheduler.recorder.events.append(
            (self.now if time is None else time, process, event, detail, value)
        )
