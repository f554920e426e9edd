"""What to expect of a run, worked out without simulating it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import ceil, exp

import numpy as np

from learnsim.scenario.spec import ProcessSpec, ScenarioSpec
from learnsim.world.cursor import drawing_on_tables
from learnsim.world.recorded import RowTimes
from learnsim.world.specs import GoalSpec
from learnsim.world.usage import Curve, Usage


class Outlook:
    def __init__(self, scenario: ScenarioSpec) -> None:
        self._scenario = scenario
        self._processes = {process.name: process for process in scenario.processes}
        self._goals: dict[str, list[GoalSpec]] = defaultdict(list)
        for goal in scenario.goals:
            for name in goal.processes:
                self._goals[name].append(goal)
        self._usages = {id(goal.usage): goal.usage for goal in scenario.goals}
        self._asked = cache(self._count)
        self._served = dict(self._shares_served())
        self._use_rates = {
            name: sum(goal.usage.rate * goal.uses for goal in goals) for name, goals in self._goals.items()
        }

    def pursuits(self, goal: GoalSpec, until: float | None = None) -> float:
        whole = self._asked(id(goal.usage), self._scenario.duration) * self._served.get(goal.name, 1)
        return whole if until is None else min(whole, self._asked(id(goal.usage), until))

    def scored_uses(self, goal: GoalSpec) -> float:
        """Those after the warm-up and `score_from` whose truth exists and arrives in time."""
        scenario, total = self._scenario, 0.0
        early = self.pursuits(goal, np.nextafter(scenario.record.score_from, -1))
        for process in map(self._processes.__getitem__, goal.processes):
            wait = goal.lasts + scenario.sources[process.source].settings.feedback_delay
            warming, rate = 0.0, goal.usage.rate
            if process.learning.warmup and rate:
                share = rate * goal.uses / self._use_rates[process.name]
                warming = ceil(share * process.learning.warmup / goal.uses) + rate * wait
            scored = self.pursuits(goal, scenario.duration - wait) - max(early, warming)
            total += max(0, scored) * goal.uses * self._share_known(process)
        return total

    def share_free(self, process: ProcessSpec) -> float:
        """Of the time, that no pursuit has the process in use."""
        free = 1.0
        for goal in self._goals.get(process.name, ()):
            if goal.lasts and isinstance(goal.usage, RowTimes):
                gaps = np.diff(goal.usage.times)
                free = min(free, np.maximum(0, gaps - goal.lasts).sum() / gaps.sum() if gaps.any() else 1)
            else:
                free *= exp(-goal.usage.rate * goal.lasts)
        return free

    def retraining_time(self, process: ProcessSpec) -> float:
        work = process.retraining_work(self._scenario.policy.epochs)
        return self._scenario.tariffs[process.name].charge(work, retrainings=1)[1]

    def load(self) -> float:
        """The share of the learners' time that retraining asks for: as often as the policy's `every` says, or
        else once at the start and once after each change of the process's source."""
        scenario, busy = self._scenario, 0.0
        every = getattr(scenario.policy, "every", None)
        for process in map(self._processes.__getitem__, self._goals):
            changes = scenario.sources[process.source].settings.changes(scenario.duration)
            wanted = scenario.duration / every if isinstance(every, float) else 1 + changes
            # A retraining only follows a new record.
            busy += min(wanted, scenario.duration / process.mean_gap) * self.retraining_time(process)
        return busy / scenario.duration / scenario.entity.learners

    def _count(self, key: int, until: float) -> float:
        usage: Usage = self._usages[key]
        if until < 0:
            return 0
        if isinstance(usage, Curve) and usage.settings.phase != "random":
            return float(usage.asked(np.array([0, until]), 0, "")[0])
        return usage.expected(until)

    def _shares_served(self) -> Iterator[tuple[str, float]]:
        """For goals that stop when their table ends, the share of their pursuits that get rows."""
        scenario = self._scenario
        for _, settings, rows, goals in drawing_on_tables(scenario.goals, scenario.sources, scenario.feeds):
            wanted = sum(self._asked(id(goal.usage), scenario.duration) * goal.uses for goal in goals)
            if settings.at_end == "stop" and wanted > rows:
                yield from ((goal.name, rows / wanted) for goal in goals)

    def _share_known(self, process: ProcessSpec) -> float:
        if not (replay := self._scenario.sources[process.source].replay):
            return 1
        truths = [replay.table.values[column.name][replay.rows] for column in process.outputs]
        return float(1 - np.isnan(truths).any(axis=0).mean())
