"""Answering that takes time: a pursuit waits for a learner, holds it for a while, or misses its deadline."""

from collections.abc import Callable
from typing import Protocol

from learnsim.entity.clock import DEADLINE, FINISH, Alarm, Clock
from learnsim.results.recorder import Recorder
from learnsim.scheduling.dispatcher import Dispatcher
from learnsim.scheduling.load import LoadMeter
from learnsim.scheduling.pursuits import Pursuit
from learnsim.world.specs import GoalSpec

PURSUITS_REMEMBERED = 20
"""The present load is a mean over the time of about this many, but at most a twelfth of the cycle."""


class Pursuer(Protocol):
    spec: GoalSpec

    def settle(self, arrived: float, done: float, missed: bool) -> None:
        """Answer its oldest pursuit now, or give it up. That is over at `done`."""


class Answering:
    """Joins the dispatcher's line of pursuits to the clock, to the goals and to the recorder."""

    def __init__(
        self, clock: Clock, recorder: Recorder, dispatcher: Dispatcher, wake: Callable[[], None]
    ) -> None:
        self._clock, self._log, self._dispatcher, self._wake = clock, recorder.pursuits, dispatcher, wake
        self.goals: dict[str, Pursuer] = {}
        """Those that have queued."""
        scenario = recorder.scenario
        rate, cycle = sum(goal.usage.rate for goal in scenario.goals), scenario.cycle
        memory = PURSUITS_REMEMBERED / rate if rate else scenario.duration
        self.meter = LoadMeter(cycle, min(memory, cycle / 12) if cycle else memory)
        self.takes = scenario.answer_times
        self._finishing = Alarm(FINISH, 0, self._finish)

    def arrive(self, goal: Pursuer) -> None:
        spec, now = goal.spec, self._clock.now
        self.goals[spec.name], takes = goal, self.takes.get(spec.name, 0.0)
        self._dispatcher.line.join(Pursuit(spec.importance, now, spec.name, spec.processes, takes))
        self.meter.add(now, takes)
        if spec.deadline is not None:
            self._clock.set(now + spec.deadline, Alarm(DEADLINE, 0, self._expire, spec))
        self._wake()

    def start(self, pursuit: Pursuit) -> None:
        now = self._clock.now
        self._clock.set(done := now + pursuit.takes, self._finishing)
        self._log.add(pursuit, "answered", now, done)
        self.goals[pursuit.goal].settle(pursuit.arrived, done, missed=False)

    def stop(self) -> None:
        """The run is over."""
        line = self._dispatcher.line
        for goal in self.goals:
            while line.oldest(goal):
                self._log.add(line.take(goal), "waiting", self._clock.now, self._clock.now)

    def _finish(self, _: Alarm) -> None:
        self._dispatcher.answered()
        self._wake()

    def _expire(self, alarm: Alarm) -> None:
        spec, line, now = alarm.about, self._dispatcher.line, self._clock.now
        if (pursuit := line.oldest(spec.name)) and pursuit.arrived + spec.deadline <= now:
            self._log.add(line.take(spec.name), "missed", now, now)
            self.goals[spec.name].settle(pursuit.arrived, now, missed=True)
