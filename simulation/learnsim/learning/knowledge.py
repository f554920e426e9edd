"""All that one process knows, and how arriving truths and finished jobs change it."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.arrival import BREAK, NOTHING, SPOILED, arrive, observe_sane
from learnsim.learning.change.episodes import Episodes, Finding
from learnsim.learning.model import Model, errors_of
from learnsim.learning.records.columns import STANDING, UNKNOWN, Columns
from learnsim.learning.records.correction import Correction
from learnsim.learning.records.counters import new_counters
from learnsim.learning.records.memory import Memory
from learnsim.learning.records.moments import CLASSES, COUNT, WIRED, new_moments
from learnsim.learning.records.outliers import new_ranges
from learnsim.learning.result import Result
from learnsim.learning.settings import LearningSettings


class Knowledge:
    def __init__(
        self, columns: Columns, settings: LearningSettings, forgets: bool, rng: np.random.Generator
    ) -> None:
        self.columns, self.settings, self.forgets = columns, settings, forgets
        self._counters = new_counters(columns, settings, forgets)
        self.moments, self._ranges = new_moments(columns), new_ranges(columns.width)
        self.memory = Memory(self._counters, self.moments, columns.width)
        self.episodes = Episodes(
            self._counters, self.moments, self.memory, partial(errors_of, columns, self.moments)
        )
        self.model: Model = resolve_name(settings.model_kind.implementation).new(columns, settings, rng)
        """The one that serves."""
        self.correction = Correction(columns, self.moments) if columns.corrected else None
        self.trained = False
        self.truths = 0

    @property
    def classes(self) -> int:
        """How many have arrived, in all its categories together."""
        return int(self._counters.own["classes"])

    @property
    def records(self) -> Doubles:
        """What jobs train on: the kept samples, then memory."""
        kept = self.episodes.kept
        return np.vstack([kept, self.memory.records]) if len(kept) else self.memory.records

    def errors(self, model: Model, rows: Doubles) -> Doubles:
        """The error that a model makes on each of these rows or records."""
        return errors_of(self.columns, self.moments, model, rows)

    def receive(
        self, sheet: Doubles, marks: Doubles, start: int, end: int, time: float
    ) -> tuple[int, Sequence[Finding]]:
        """Take in the truths of some uses. Returns the number of mismatches, and the contradictions found."""
        memory, episodes, counters = self.memory, self.episodes, self._counters.array
        mismatches, row, resumed = 0, start, False
        findings: tuple[Finding, ...] = ()
        while row < end:
            reached, found, truths, missed = arrive(
                counters, self.moments, self._ranges, memory.space, memory.buckets,
                sheet, marks, row, end, time, resumed,
            )  # fmt: skip
            self.truths += truths
            mismatches, resumed = mismatches + missed, True
            if found == SPOILED:
                self._purge(sheet[start:end], marks[start:end])
            elif episodes.trial or found != NOTHING:
                findings += self._examine(found, sheet[row:reached])
            row = reached
        if self.correction:
            self.correction.learn(sheet, marks, start, end)
        if not self.trained:
            self.model = self.model.untrained(self.moments)
        return mismatches, findings

    def adopt(self, model: Model, result: Result[Model], outdated: bool) -> None:
        """Put a job's model into service."""
        self.trained = True
        self._serve(model)
        if result.growth:
            self.moments[[at for at in model.input_columns if at < self.columns.width], WIRED] = 1
            self.memory.replace(self.memory.records)  # twins are found by the wired inputs
        if result.growth or self.episodes.switched:
            self.episodes.on_result(result, outdated)

    def keep(self, forgets: bool, corrected: bool) -> None:
        """Follow another policy from now on. With a new correction, marks need more columns."""
        self.forgets = self._counters.own["forgets"] = forgets
        if not corrected:
            self.correction = None
        elif not self.correction:
            self.columns = self.columns._replace(corrected=True)
            self.correction = Correction(self.columns, self.moments)
            if self.trained:
                self.correction.restart()

    def _serve(self, model: Model) -> None:
        self.model = model
        if self.correction:
            self.correction.restart()

    def _examine(self, found: int, rows: Doubles) -> tuple[Finding, ...]:
        episodes = self.episodes
        findings = episodes.follow(episodes.trial, self.model, rows) if episodes.trial else []
        if findings and findings[0].restored:
            self._serve(findings[0].restored)
        if found != NOTHING and not (found == BREAK and episodes.trial):  # else the trial has seen it too
            findings += episodes.on_break(self.model) if found == BREAK else episodes.on_switch(self.model)
        return tuple(findings)

    def _purge(self, rows: Doubles, marks: Doubles) -> None:
        """Drop the wild records, and count the numbers' moments anew from the others and the rows at hand."""
        columns, records, fresh = self.columns, self.memory.records, new_moments(self.columns)
        known = marks[:, STANDING] != UNKNOWN
        both = np.vstack([records[:, : columns.width], rows[known]])
        observe_sane(self._ranges, fresh, both, wild := np.empty(len(both)))
        numbers = np.flatnonzero(fresh[: columns.width, CLASSES] == 0)
        self.moments[numbers, COUNT:] = fresh[numbers, COUNT:]
        observe_sane(self._ranges, self.moments, both[:0], wild[:0])
        marks[known, STANDING] = wild[len(records) :]
        if not self.settings.model_kind.takes_raw:
            self.memory.replace(records[wild[: len(records)] == 0])
