"""A user's own estimator as a model. It gets the rows as the file has them, one estimator for each output."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy, deepcopy
from functools import partial
from hashlib import sha256
from typing import Any, Self, TypeVar

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.errors import ModelError
from learnsim.learning.costs import retraining_work
from learnsim.learning.model import Effort, KnowledgeView, Material
from learnsim.learning.models.adapters import Adapter, RiverAdapter, adapter_for
from learnsim.learning.models.batching import Batching
from learnsim.learning.models.calling import guarded
from learnsim.learning.models.fit_cache import fitted_once
from learnsim.learning.models.refitting import refit
from learnsim.learning.models.scaled_estimator import ScaledEstimator
from learnsim.learning.neural.answering import serve
from learnsim.learning.records.columns import ERROR_MADE, FIT, PROBABILITIES, PROPOSED, USE, Columns
from learnsim.learning.records.moments import class_counts
from learnsim.learning.result import Result, Turn
from learnsim.learning.settings import LearningSettings

T = TypeVar("T")

FEWEST_AHEAD = 64
"""Rows in one call of `predict`, whose fixed cost is that of some hundreds."""
_PLENTY = 1024  # records


class EstimatorModel:
    """It answers ahead as many rows as it is likely to serve, and keeps that in their marks.

    A step is too small to be worth a copy of the estimators, so the models before and after it share them.
    The later one holds the step as its *lesson*, and learns that only once it has come into service.
    """

    size, hidden_neurons, context = (0, 0), 0, None

    def __init__(self, columns: Columns, settings: LearningSettings, scaling: ScaledEstimator) -> None:
        self._columns, self._settings, self._batching = columns, settings, Batching(len(columns.inputs))
        self._scaling = scaling
        """It answers until the first fit, and scales records for the detection of changes."""
        self._as_they_are = scaling.slots.copy()
        self._adapters: list[Adapter] = []
        self._fit = np.nan
        """Tells its own answers in the marks from those of other fits."""
        self._ahead, self._answered = 2**62, 0
        """The fewest rows for one call, or 0 to answer none ahead; and the rows that it has served."""
        self._lesson: Doubles | None = None
        self._learned = 0.0
        """The number of the newest truth in its fit or lesson."""

    @classmethod
    def new(cls, columns: Columns, settings: LearningSettings, rng: np.random.Generator) -> Self:
        model = cls(columns, settings, ScaledEstimator.new(columns, settings, rng))
        if settings.can.step and isinstance((adapters := model._fresh())[0], RiverAdapter):
            model._adapters, model._ahead = adapters, 0  # it has an answer even before any truth
        return model

    @property
    def input_columns(self) -> list[int]:
        return list(range(len(self._columns.inputs)))

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        if self._adapters and (
            end == start or self._propose(sheet[start:], marks[start:], end - start, scored)
        ):
            self._answered += (end - start) * (end - start < len(sheet))
            serve(self._as_they_are, moments, sheet, marks, start, end, scored, False)
        else:
            self._answer_without(moments, sheet[start:end], marks[start:end], scored)

    def untrained(self, moments: Doubles) -> Self:
        model = copy(self)
        model._scaling, model._adapters = self._scaling.untrained(moments), []
        return model

    def copy(self, knowledge: KnowledgeView, effort: Effort) -> Self:
        self._learn_lesson()
        model = copy(self)
        model._fit, model._answered = effort.rng.random(), 0
        model._ahead = max(FEWEST_AHEAD, 2 * self._answered) if self._learned else 2**62
        if knowledge.forgets:
            model._scaling = self._scaling.copy(knowledge, effort)
        return model

    def fit(self, material: Material[Any]) -> Result[Any]:
        if material.effort.task.checked:
            return refit(material, self._fitted, width=0)
        # Nothing asks how it does on its records, and two more predictions would take as long as the fit.
        return self._unmeasured(self._fitted(material), material.records, "fit", retrained=True)

    def update(self, material: Material[Any]) -> Result[Any]:
        knowledge = material.knowledge
        if not material.settings.can.step:
            return self.fit(material._replace(records=knowledge.records))
        # All that is new, and not only the task's: the request that this one replaced had rows too.
        records = knowledge.records[knowledge.records[:, USE].searchsorted(self._learned, "right") :].copy()
        if not len(records):
            return Result(None, np.nan, np.nan, met=False)
        material.effort.work += retraining_work(1, len(records))
        if any(episode.model._adapters is self._adapters for episode in knowledge.episodes.past):
            self._adapters = deepcopy(self._adapters)  # what was set aside stays as it was
        self._adapters, self._ahead = self._adapters or self._fresh(), 0
        self._lesson, self._learned = records, records[-1, USE]
        return self._unmeasured(self, records, "step", retrained=False)

    def scaled(self, records: Doubles) -> tuple[Floats, Floats]:
        return self._scaling.scaled(records)

    def wiring(self, columns: Columns) -> tuple[Any, Any, Any]:
        return self._scaling.wiring(columns)

    def _unmeasured(
        self, model: Self | None, records: Doubles, technique: str, retrained: bool
    ) -> Result[Any]:
        before = float(records[:, ERROR_MADE].mean())
        turns = [Turn(technique, before, np.nan, 0)] if model else []
        return Result(
            model, before, np.nan, bool(model), turns, (0, np.nan), retrained=retrained and bool(model)
        )

    def _fresh(self) -> list[Adapter]:
        made = (
            self._guarded("be made", partial(self._settings.recipe.make, bool(own.classes)))
            for own in self._columns.outputs
        )
        return [adapter_for(estimator, self._columns, at) for at, estimator in enumerate(made)]

    def _fitted(self, material: Material[Any]) -> Self | None:
        """None if it needs more records than these."""
        rows = np.ascontiguousarray(material.records[:, : self._columns.width])

        def fit(rows: Doubles) -> list[Adapter]:
            fresh = self._fresh()
            return self._guarded("be fitted", lambda: [adapter.fit(rows) for adapter in fresh])

        def key() -> str:
            return sha256(
                self._settings.recipe.template + repr(self._columns[:3]).encode() + rows.tobytes()
            ).hexdigest()

        early = len(rows) < min(material.settings.warmup, material.settings.memory)
        try:
            self._adapters = fitted_once(key, partial(fit, rows))
            if early:  # some refuse too few records only now
                self._predictions(rows[-1:])
        except ModelError:
            if not early:
                raise
            fit(rows[np.arange(_PLENTY) % len(rows)])  # many refuse a handful, which is no fault of theirs
            return None
        material.effort.work += retraining_work(1, len(rows))
        self._learned = material.records[-1, USE]
        return self

    def _answer_without(self, moments: Doubles, rows: Doubles, marks: Doubles, scored: bool) -> None:
        """While the estimators have too little to go by. A class is as likely as it has been common."""
        # On a copy, for it fills in missing lags, which the estimator is to see as they are.
        self._scaling.answer(moments, rows.copy(), marks, 0, len(rows), scored)
        columns = self._columns
        for output in range(len(columns.outputs) if columns.classes_kept else 0):
            counts = class_counts(moments, columns, columns.first_output + output) + 1
            for code, count in enumerate(counts):
                marks[:, columns.block(PROBABILITIES + code).start + output] = count / counts.sum()

    def _learn_lesson(self) -> None:
        if (records := self._lesson) is not None:
            self._lesson = None
            for adapter in self._adapters:
                self._guarded("learn", partial(adapter.learn, records))

    def _propose(self, rows: Doubles, marks: Doubles, asked: int, scored: bool) -> bool:
        """Mark the first `asked` rows with what the estimators say. In the warm-up they may fail to."""
        if marks.item(0, FIT) == marks.item(asked - 1, FIT) == self._fit:
            return True
        self._learn_lesson()
        try:
            if not self._propose_ahead(rows, marks, asked):
                self._mark(self._predictions(rows[:asked]), marks[:asked])
        except ModelError:
            if scored or self._learned >= self._settings.warmup:
                raise
            return False
        return True

    def _propose_ahead(self, rows: Doubles, marks: Doubles, asked: int) -> bool:
        """For more than the first `asked` of these rows, if it may."""
        count = min(len(rows), max(self._ahead, 4 * self._answered))
        if count <= asked or not self._ahead or self._columns.linked or not self._batching.safe:
            return False
        rows = rows[:count]
        # A later row that it cannot take is no fault yet, for another fit may serve by then.
        with suppress(ModelError):
            said = self._predictions(rows)
            if self._guarded("predict", lambda: self._batching.check(self._adapters, rows, said)):
                self._mark(said, marks[:count])
                return True
        self._ahead = 0
        return False

    def _predictions(self, rows: Doubles) -> list[Doubles]:
        return self._guarded("predict", lambda: [adapter.predict(rows) for adapter in self._adapters])

    def _mark(self, said: list[Doubles], marks: Doubles) -> None:
        columns = self._columns
        for output, own in enumerate(said):
            marks[:, columns.block(PROPOSED).start + output] = own[:, 0]
            for code in range(columns.classes_kept):
                chances = own[:, 1 + code] if 1 + code < own.shape[1] else 0
                marks[:, columns.block(PROBABILITIES + code).start + output] = chances
        marks[:, FIT] = self._fit

    def _guarded(self, what: str, call: Callable[[], T]) -> T:
        return guarded(self._settings.recipe.name, what, call)
