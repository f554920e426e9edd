"""Writes down what happens during a run. It does as little as it can until a table is asked for."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.records.columns import ANSWERS, ERROR, PROBABILITIES, SCORED, Columns
from learnsim.results.intervals import edges_of, interval_of
from learnsim.results.log import Log
from learnsim.results.pursuits import PursuitLog
from learnsim.results.scores import rankings
from learnsim.results.seasonal import SeasonalErrors
from learnsim.results.tally import Tally
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.job import Job

LEVELS = range(1, 6)


class Recorder:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.edges = edges_of(scenario.duration, scenario.record.interval)
        self.learners = [(0.0, scenario.entity.learners)]
        """How many there are from each time on. Only a fork has more than one."""
        self.jobs, self.stints, self.postponements, self.events = Log(), Log(), Log(), Log()
        self.uses = Log(part=64) if scenario.record.uses else None
        self.pursuits = PursuitLog(scenario.duration)
        self.seasonal = SeasonalErrors(scenario)
        self.tallies: list[Tally] = []
        self.types, self.reasons = Counter[str](), Counter[str]()
        self.busy = 0.0
        self.process_work = {process.name: 0.0 for process in scenario.processes}
        self.process_time, self.retrainings = dict(self.process_work), Counter[str]()
        self._positives = _positive_classes(scenario) if scenario.record.metric == "auc" else None
        self.level_jobs = dict.fromkeys(LEVELS, 0)
        self.level_work, self.level_wait = dict.fromkeys(LEVELS, 0.0), dict.fromkeys(LEVELS, 0.0)

    def served(self, tally: Tally, times: Doubles, sheet: Doubles, marks: Doubles) -> None:
        """Some pursuits whose truths have arrived, or never will."""
        tally.add(interval_of(self.edges, times).astype(np.float64), sheet, marks)
        self.seasonal.add(tally, marks)
        if self._positives:
            tally.rankings += rankings(tally.columns, self._positives, sheet, marks)
        if self.uses:
            outputs = tally.columns.outputs
            answers, truths = marks[:, ANSWERS : ANSWERS + len(outputs)], sheet[:, -len(outputs) :]
            names = tally.process, tally.goal, tally.level, [output.name for output in outputs]
            kept = (
                answers.copy(),
                truths.copy(),
                marks[:, [ERROR, SCORED]],
                _probabilities(tally.columns, marks),
            )
            self.uses.append((names, times.copy(), *kept))

    def cost(self, learner_time: float) -> float | None:
        price = self.scenario.entity.price
        return None if price is None else price * learner_time

    def waited(self, job: Job, end: float) -> None:
        assert job.reason
        self.reasons[job.reason] += 1
        self.postponements.append((job.number, job.process, job.reason, job.since, end))

    def ran(self, job: Job, end: float) -> None:
        self.busy += end - job.since
        self.process_time[job.process] += end - job.since
        self.stints.append((job.number, job.process, job.level, job.ground, job.task.type, job.since, end))

    def ended(
        self, job: Job, now: float, outcome: str, work: float, learned: Iterable[Any], retrained: bool
    ) -> None:
        """`learned` is the technique, the techniques tried, the measure before and after, and the change."""
        technique, tried, before, after, (changed, change) = learned
        level, task = job.level, job.task
        waited = max(0.0, now - job.requested - (job.duration - job.remaining))
        self.process_work[job.process] += work
        if retrained:
            self.retrainings[job.process] += 1
        self.level_jobs[level] += 1
        self.level_work[level] += work
        self.level_wait[level] += waited
        if job.started is not None:
            self.types[task.type] += 1
        finished = None if outcome == "unfinished" else now
        self.jobs.append((
            job.number, job.process, level, job.priority, job.ground, task.type, str(task.why), technique,
            job.requested, job.started, finished, job.preemptions, work, before, after, changed, change,
            outcome, tried, waited, retrained,
        ))  # fmt: skip


def _positive_classes(scenario: Scenario) -> dict[str, str]:
    """By output: the class whose name sorts last, for each member of a family numbers them in its own way."""
    outputs = (output for process in scenario.processes for output in process.outputs)
    return dict(sorted((output.name, max(output.classes or ("",))) for output in outputs))


def _probabilities(columns: Columns, marks: Doubles) -> list[Doubles | None]:
    """For each output that is a class: uses × classes."""
    first, step = columns.block(PROBABILITIES).start, len(columns.outputs)
    return [
        marks[:, first + at :: step][:, : len(own.classes)].copy() if own.classes else None
        for at, own in enumerate(columns.outputs)
    ]
