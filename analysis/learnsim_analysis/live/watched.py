"""An entity that keeps what the live page draws."""

from collections.abc import Iterator
from heapq import nsmallest
from math import nan
from threading import Lock
from typing import Any

from learnsim.entity.model import Entity
from learnsim.results.run import describe
from learnsim.results.scores import score_of
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.job import Job
from learnsim_analysis.text.scores import ErrorUnits
from learnsim_analysis.text.wording import Times

MOST_ROWS = 24


class Watched(Entity):
    """It follows the most important goals and processes. Hold `lock` to read it while it plays."""

    def __init__(self, scenario: Scenario, command: str) -> None:
        super().__init__(scenario)
        info = describe(scenario, scenario.seed)
        self.command, self.lock = command, Lock()
        self.times, self.units = Times.of(info), ErrorUnits(info)
        self.score_unit = ErrorUnits(info, scenario.record.metric).overall
        goals = nsmallest(MOST_ROWS, self.goals.values(), key=lambda goal: goal.level)
        processes = nsmallest(MOST_ROWS, self.processes.values(), key=lambda process: process.spec.level)
        self.asked = {goal: self.world.asked(goal.name, self.recorder.edges) for goal in goals}
        self.pursuits = {goal: [0] for goal in goals}
        """So far, at each edge of a reporting interval."""
        self.errors: dict[Any, list[float]] = {process: [] for process in processes}
        """The average error at the end of each interval."""

    def step(self) -> None:
        with self.lock:
            if not self.running:
                return
            super().step()
            for goal, counts in self.pursuits.items():
                counts.append(goal.pursuits)
            for process, errors in self.errors.items():
                errors.append(process.error if process.uses else nan)

    @property
    def score(self) -> float | None:
        """Of the uses scored so far, by the scenario's metric."""
        self._catch_up()
        return score_of(self.recorder.tallies, self.spec.record.metric, self.spec.entity.weights)

    def at_work(self) -> list[tuple[Job, float]]:
        """Each running job, and the share of it that is done."""
        jobs = self.scheduler.dispatcher.running
        left = (job.remaining - (self.now - job.since) for job in jobs)
        return [
            (job, 1 - own / job.duration if job.duration else 1) for job, own in zip(jobs, left, strict=True)
        ]

    def queue(self) -> list[Job]:
        """The head of the waiting jobs, in the order in which they would be taken."""
        return nsmallest(MOST_ROWS, self._waiting_jobs(), key=lambda job: job.rank)

    def _waiting_jobs(self) -> Iterator[Job]:
        for desk in self.scheduler.dispatcher.desks.values():
            yield from (job for job in (*desk.started.values(), *desk.waiting.values()) if job.reason)
