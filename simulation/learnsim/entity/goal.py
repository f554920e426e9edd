"""A goal as an agent: it starts and ends its pursuits."""

from typing import Any

import mesa

from learnsim.entity.clock import END, PURSUIT, Alarm
from learnsim.entity.service import Service
from learnsim.world.specs import GoalSpec


class Goal(mesa.Agent):  # type: ignore[misc]
    error = state = None  # the DataCollector asks every agent for these

    def __init__(self, model: mesa.Model, spec: GoalSpec, rank: int) -> None:
        super().__init__(model)
        self.spec, self.name, self.level, self.pursuits = spec, spec.name, spec.importance, 0
        self._clock, self._scheduler, self._lasts = model.clock, model.scheduler, spec.lasts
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
        self._chunks = model.world.pursuits(spec.name)
        self._times: list[float] = []
        """Of the present chunk's pursuits that are not yet set, the next one last."""

    @property
    def uses(self) -> int:
        return self.pursuits * self.spec.uses * len(self.services)

    def schedule_next(self) -> None:
        if self._times:
            self._clock.set(self._times.pop(), self._starting)
        elif chunk := next(self._chunks, None):
            for service in self.services:
                service.turn_page(chunk.times, chunk.sheets[service.process.name])
            self._times = chunk.times[::-1].tolist()
            self.schedule_next()

    def _pursue(self, _: Any) -> None:
        clock = self._clock
        clock.pursuing = now = clock.now
        self.pursuits += 1
        for service in self.services:
            service.answer(now)
        if self._lasts:
            for service in self.services:
                service.process.take_up()
            clock.set(now + self._lasts, self._ending)
        self.schedule_next()
        for service in self._by_name:
            clock.set_or_ring(now + self._lasts + service.delay, service.truth)

    def _end(self, _: Any) -> None:
        for service in self.services:
            if service.process.release(self._clock.now):
                self._scheduler.review(service.process.name)
