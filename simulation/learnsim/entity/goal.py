"""A goal as an agent: it starts and ends its pursuits."""

from collections import deque
from typing import Any

import mesa

from learnsim.entity.clock import END, PURSUIT, Alarm
from learnsim.entity.service import Service
from learnsim.world.pursuits import Chunk
from learnsim.world.specs import GoalSpec


class Goal(mesa.Agent):  # type: ignore[misc]
    error = state = None  # the DataCollector asks every agent for these

    def __init__(self, model: mesa.Model, spec: GoalSpec, rank: int) -> None:
        super().__init__(model)
        self.spec, self.name, self.level, self.pursuits = spec, spec.name, spec.importance, 0
        self._clock, self._scheduler, self._lasts = model.clock, model.scheduler, spec.lasts
        self._answering = model.scheduler.answering
        services, goals = {}, len(model.spec.goals)
        for name in spec.processes:
            process, delay = model.processes[name], model.world.feedback_delay(name)
            service = services[name] = Service(
                spec, process, model.scheduler, delay, process.rank * goals + rank
            )
            service.upstream = [
                (column, services[other], output) for column, other, output in process.spec.links
            ]
            model.recorder.tallies.append(service.tally)
        self.services = list(services.values())
        self._by_name = [services[name] for name in sorted(services)]
        self._starting = Alarm(PURSUIT, rank, self._pursue)
        self._ending = Alarm(END, rank, self._end)
        self.chunks = model.world.pursuits(spec.name)
        self._times: list[float] = []
        """Of the present chunk's pursuits that are not yet set, the next one last."""
        self._drawn: deque[Chunk] = deque()
        """The chunks of which no pursuit has been answered or missed yet."""
        self._settled = self._on_pages = 0
        self._last_done = 0.0

    @property
    def uses(self) -> int:
        return self._settled * self.spec.uses * len(self.services)

    @property
    def waiting(self) -> int:
        """Its pursuits that have been neither answered nor missed."""
        return self.pursuits - self._settled

    def schedule_next(self) -> None:
        if self._times:
            self._clock.set(self._times.pop(), self._starting)
        elif chunk := next(self.chunks, None):
            self._drawn.append(chunk)
            self._times = chunk.times[::-1].tolist()
            self.schedule_next()

    def _pursue(self, _: Any) -> None:
        clock = self._clock
        clock.pursuing = now = clock.now
        queues = self._answering.takes or self._settled < self.pursuits
        self.pursuits += 1
        if queues:
            self._answering.arrive(self)
            self.schedule_next()
            return
        self._answer(now, now, False, now + self._lasts if self._lasts else None)
        self.schedule_next()
        for service in self._by_name:
            clock.set_or_ring(now + self._lasts + service.delay, service.truth)

    def settle(self, arrived: float, done: float, missed: bool) -> None:
        """Its truths come when they would have, but in order, and not before it is done."""
        ends = arrived + self._lasts
        self._answer(self._clock.now, arrived, missed, None if missed else max(ends, done))
        self._last_done = max(self._last_done, done)
        for service in self._by_name:
            self._clock.set(max(ends + service.delay, self._last_done), service.truth)

    def _answer(self, now: float, arrived: float, missed: bool, in_use_until: float | None) -> None:
        if self._settled == self._on_pages:
            chunk = self._drawn.popleft()
            self._on_pages += len(chunk.times)
            for service in self.services:
                service.turn_page(chunk.times, chunk.sheets[service.process.name])
        self._settled += 1
        for service in self.services:
            service.answer(now, arrived)
        if missed:
            for service in self.services:
                service.miss()
        if in_use_until is not None:
            for service in self.services:
                service.process.take_up()
            self._clock.set(in_use_until, self._ending)

    def _end(self, _: Any) -> None:
        for service in self.services:
            if service.process.release(self._clock.now):
                self._scheduler.review(service.process.name)
