"""One process at work for one goal: its answers, and the truths that follow them."""

from collections import deque
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.entity.clock import TRUTH, Alarm
from learnsim.entity.process import Process
from learnsim.entity.scheduler import Scheduler
from learnsim.errors import ModelError
from learnsim.learning.records.columns import ANSWERS, CORRECTED, Columns
from learnsim.learning.records.fallback import fall_back, score_instead
from learnsim.results.tally import Tally
from learnsim.world.specs import GoalSpec


class Page:
    """A chunk of pursuits. Row numbers say how far its answers, truths and recording have come."""

    __slots__ = ("answered", "arrived", "counted", "marks", "missed", "sheet", "times")

    def __init__(self, times: Doubles, sheet: Doubles, columns: Columns) -> None:
        self.times, self.sheet = times, np.ascontiguousarray(sheet)
        self.marks = columns.new_marks(len(sheet))
        self.answered = self.arrived = self.counted = 0
        self.missed: dict[int, Doubles] = {}
        """By the first row of a missed pursuit whose truths are to come: the marks of the model's answers."""


class Service:
    page: Page

    def __init__(
        self, goal: GoalSpec, process: Process, scheduler: Scheduler, delay: float, rank: int
    ) -> None:
        self.process, self._knowledge, self._scheduler = process, process.knowledge, scheduler
        self._clock, self._name = scheduler.clock, process.name
        self._waiting_jobs = scheduler.waiting_jobs(process.name)
        self._uses, self._level, self.delay = goal.uses, goal.importance, delay
        learning = process.spec.learning
        self._warmup, self._score_from = learning.warmup, scheduler.recorder.scenario.record.score_from
        self.upstream: list[tuple[int, Service, int]] = []
        self.tally = Tally(
            process.name, goal.name, self._level, process.knowledge.columns, learning.tolerance
        )
        self._pages: deque[Page] = deque()
        self._served_by: deque[str] = deque()
        self.truth = Alarm(TRUTH, rank, self._receive)

    def turn_page(self, times: Doubles, sheet: Doubles) -> None:
        self.page = Page(times, sheet, self._knowledge.columns)
        self._pages.append(self.page)

    def start_correcting(self) -> None:
        """Make room in the marks at hand. None of their answers was corrected."""
        width = self._knowledge.columns.new_marks(0).shape[1]

        def widened(marks: Doubles) -> Doubles:
            marks[:, CORRECTED] = 0
            return np.pad(marks, ((0, 0), (0, width - marks.shape[1])))

        for page in self._pages:
            page.marks = widened(page.marks)
            page.missed = {row: widened(marks) for row, marks in page.missed.items()}

    def answer(self, now: float, arrived: float) -> None:
        page, process, knowledge = self.page, self.process, self._knowledge
        start = page.answered
        page.answered = end = start + self._uses
        for column, service, output in self.upstream:
            page.sheet[start:end, column] = service.page.marks[start:end, ANSWERS + output]
        scored = knowledge.truths >= self._warmup and arrived >= self._score_from
        try:
            knowledge.model.answer(knowledge.moments, page.sheet, page.marks, start, end, scored)
        except ModelError as error:
            raise process.failure(error) from error.__cause__
        if knowledge.correction:
            knowledge.correction.apply(page.marks, start, end)
        process.use(now, self._uses)
        self._served_by.append(process.serving)
        if self._waiting_jobs or self._scheduler.hears_uses:
            self._scheduler.on_use(self._name, self._level, self._uses)

    def miss(self) -> None:
        """The last answers came too late. They still tell the process how right its model is, so that a
        crowd does not look like a change of the world; but the fallback is what is scored."""
        page, start = self.page, self.page.answered - self._uses
        marks = page.marks[start : page.answered]
        page.missed[start] = marks.copy()
        fall_back(self._knowledge.columns, self._knowledge.moments, marks)

    def _receive(self, _: Any) -> None:
        page, knowledge, scheduler = self._pages[0], self._knowledge, self._scheduler
        start, known, served_by = page.arrived, knowledge.truths, self._served_by.popleft()
        page.arrived = end = start + self._uses
        served = None
        if page.missed and start in page.missed:
            served, page.marks[start:end] = page.marks[start:end].copy(), page.missed.pop(start)
        mismatches, findings = knowledge.receive(page.sheet, page.marks, start, end, self._clock.now)
        if findings:
            scheduler.on_findings(self.process, self._level, findings)
        if self._waiting_jobs or scheduler.fills_idle or knowledge.truths >= scheduler.heard_from[self._name]:
            scheduler.on_truths(self._name, self._level, known, mismatches, page.marks[start:end], served_by)
        if served is not None:
            rows, marks = page.sheet[start:end], page.marks[start:end]
            score_instead(knowledge.columns, knowledge.moments, rows, marks, served)
        if end == len(page.sheet):
            self._record(self._pages.popleft(), end)

    def catch_up(self, at_end: bool = False) -> None:
        """Record the uses whose truths have arrived; at the end of the run, also those that have none."""
        for page in self._pages:
            self._record(page, page.answered if at_end else page.arrived)

    def _record(self, page: Page, end: int) -> None:
        start, page.counted = page.counted, max(end, page.counted)
        if end > start:
            times = page.times[start // self._uses : end // self._uses]
            self._scheduler.recorder.served(self.tally, times, page.sheet[start:end], page.marks[start:end])
