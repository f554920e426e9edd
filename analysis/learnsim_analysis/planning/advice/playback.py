"""Puts a real fleet's answers and retrainings in the place of the simulated ones, under the same policy."""

from copy import copy
from typing import Any, Self

import numpy as np

from learnsim.arrays import Doubles
from learnsim.entity.clock import DISPATCH, PURSUIT, WINDOW, Alarm
from learnsim.entity.model import Entity
from learnsim.entity.process import Process
from learnsim.learning.model import Effort, KnowledgeView, Material
from learnsim.learning.models.scaled_estimator import ScaledEstimator
from learnsim.learning.neural.answering import serve
from learnsim.learning.records.columns import PROBABILITIES, PROPOSED
from learnsim.learning.result import Result
from learnsim.scheduling.job import Job, Request
from learnsim_analysis.planning.advice.log import Member, Retraining

_AFTER_TRUTHS = PURSUIT + 1 + WINDOW
"""The phase that follows an instant's answers and their truths."""


class LoggedModel:
    """A `Model` that says what the log says. Where that is empty, it answers as an untrained one does."""

    size, hidden_neurons, context = (0, 0), 0, None

    def __init__(self, process: Process, answers: list[Doubles]) -> None:
        self._process, self._answers, self._columns = process, answers, process.knowledge.columns
        self._logged = np.isfinite(np.hstack(answers).sum(axis=1))
        self._fallback = ScaledEstimator.new(self._columns, process.spec.learning, np.random.default_rng(0))
        self._as_they_are = self._fallback.slots.copy()

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        row, columns = self._process.uses, self._columns
        if not self._logged[row]:
            self._fallback.answer(moments, sheet[start:end].copy(), marks[start:end], 0, 1, scored)
            return
        for at, (output, answers) in enumerate(zip(columns.outputs, self._answers, strict=True)):
            given = answers[row]
            marks[start, columns.block(PROPOSED).start + at] = given.argmax() if output.classes else given[0]
            for code in range(columns.classes_kept):
                chance = given[code] if output.classes and code < len(given) else 0
                marks[start, columns.block(PROBABILITIES + code).start + at] = chance
        serve(self._as_they_are, moments, sheet, marks, start, end, scored, False)

    def untrained(self, moments: Doubles) -> Self:
        self._fallback = self._fallback.untrained(moments)
        return self

    def copy(self, knowledge: KnowledgeView, effort: Effort) -> Self:
        return copy(self)

    def fit(self, material: Material[Any]) -> Result[Any]:
        return Result(self, np.nan, np.nan, met=True, retrained=True)


class LoggedRetrainings:
    """What the policy asks for waits until the log shows a retraining. One that nobody advised counts too."""

    def __init__(self, entity: Entity, members: dict[str, Member]) -> None:
        self._entity, self._begin = entity, entity.scheduler.begin
        self._started: dict[str, float] = {}
        entity.scheduler.hold, entity.scheduler.begin = self._hold, self._time_of  # type: ignore[method-assign]
        for name, member in members.items():
            for own in member.retrainings:
                self._set(name, own)
            answered = member.times[~np.isnan(member.answers[0][:, 0])]
            if len(answered):
                entity.clock.set(answered[0], Alarm(DISPATCH, 1, self._find_in_service, (name, answered)))

    def _set(self, name: str, retraining: Retraining) -> None:
        phase = _AFTER_TRUTHS if retraining.after_answers else WINDOW
        alarm = Alarm(phase, 2, self._start, (name, retraining.takes))
        alarm.late_priority = alarm.priority
        self._entity.clock.set(retraining.start, alarm)

    def _find_in_service(self, alarm: Alarm) -> None:
        """A model that was trained before the log's first row counts as trained once it has a record."""
        (name, times), clock = alarm.about, self._entity.clock
        if len((knowledge := self._entity.processes[name].knowledge).memory):
            if not knowledge.trained and not self._entity.scheduler.faces[name].started:
                self._set(name, Retraining(clock.now, 0, after_answers=False))
        elif (later := times.searchsorted(clock.now, "right")) < len(times):
            clock.set(times[later], alarm)

    def _start(self, alarm: Alarm) -> None:
        (name, takes), scheduler = alarm.about, self._entity.scheduler
        self._started[name], policy, face = takes, scheduler.policy, scheduler.faces[name]
        if not face.waiting:
            unasked = Request(name, policy.retraining, face.level, face.level)  # type: ignore[attr-defined]
            scheduler.submit([unasked])
        scheduler.review(name)

    def _hold(self, job: Job) -> str | None:
        return None if job.process in self._started else "advised"

    def _time_of(self, job: Job) -> float:
        self._begin(job)
        return self._started.pop(job.process)
