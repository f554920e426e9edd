"""A user's own estimator as a model. It gets the rows as the file has them, one estimator for each output."""

from collections.abc import Callable
from copy import copy
from functools import partial
from hashlib import sha256
from typing import Any, Self, TypeVar

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.errors import ModelError
from learnsim.learning.costs import retraining_work
from learnsim.learning.model import Effort, KnowledgeView, Material
from learnsim.learning.models.adapters import Adapter, RiverAdapter, adapter_for
from learnsim.learning.models.fit_cache import fitted_once
from learnsim.learning.models.refitting import refit
from learnsim.learning.models.scaled_estimator import ScaledEstimator
from learnsim.learning.neural.answering import serve
from learnsim.learning.records.columns import ERROR_MADE, FIT, PROBABILITIES, PROPOSED, USE, Columns
from learnsim.learning.result import Result, Turn
from learnsim.learning.settings import LearningSettings

T = TypeVar("T")

FEWEST_AHEAD = 64
"""Rows in one call of `predict`, whose fixed cost is that of some hundreds."""
_PLENTY = 1024  # records


class EstimatorModel:
    """It answers ahead as many rows as it is likely to serve, and keeps that in their marks."""

    size, hidden_neurons, context = (0, 0), 0, None

    def __init__(self, columns: Columns, settings: LearningSettings, scaling: ScaledEstimator) -> None:
        self._columns, self._recipe, self._steps = columns, settings.recipe, settings.can.step
        self._scaling = scaling
        """It answers until the first fit, and scales records for the detection of changes."""
        self._as_they_are = scaling.slots.copy()
        self._adapters: list[Adapter] = []
        self._fit = np.nan
        """Tells its own answers in the marks from those of other fits."""
        self._ahead, self._answered = 0 if columns.linked else 2**62, 0
        self._row_by_row: bool | None = None
        """Whether a row's answer depends on the other rows of a call; None until that has been tried."""
        self._lessons: list[Doubles] = []
        """Records to learn in place when it is first used, as its predecessor has then stopped serving."""
        self._learned = 0.0
        """The number of the newest truth that it has learned."""

    @classmethod
    def new(cls, columns: Columns, settings: LearningSettings, rng: np.random.Generator) -> Self:
        model = cls(columns, settings, ScaledEstimator.new(columns, settings, rng))
        if model._steps and isinstance((adapters := model._fresh())[0], RiverAdapter):
            model._adapters, model._ahead = adapters, 0  # it answers from the start
        return model

    @property
    def input_columns(self) -> list[int]:
        return list(range(len(self._columns.inputs)))

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        if not self._adapters:
            # On a copy, for it fills in missing lags, which the estimator is to see as they are.
            self._scaling.answer(moments, sheet[start:end].copy(), marks[start:end], 0, end - start, scored)
            return
        if end > start and marks.item(end - 1, FIT) != self._fit:
            until = min(
                len(sheet), max(end, start + max(self._ahead, 4 * self._answered * bool(self._ahead)))
            )
            self._guarded("predict", partial(self._predict, sheet, marks, start, end, until))
        self._answered += (end - start) * (end - start < len(sheet))
        serve(self._as_they_are, moments, sheet, marks, start, end, scored, False)

    def untrained(self, moments: Doubles) -> Self:
        model = copy(self)
        model._scaling = self._scaling.untrained(moments)
        return model

    def copy(self, knowledge: KnowledgeView, effort: Effort) -> Self:
        model = copy(self)
        model._fit, model._answered = effort.rng.random(), 0
        if not self._columns.linked and self._adapters and not self._row_by_row:
            model._ahead = max(FEWEST_AHEAD, 2 * self._answered)
        if knowledge.forgets:
            model._scaling = self._scaling.copy(knowledge, effort)
        return model

    def fit(self, material: Material[Any]) -> Result[Any]:
        if material.effort.task.checked:
            return refit(material, self._fitted, width=0)
        # Nothing asks how it does on its records, and two more predictions would take as long as the fit.
        return self._unmeasured(self._fitted(material), material.records, "fit", retrained=True)

    def update(self, material: Material[Any]) -> Result[Any]:
        if not self._steps:
            return self.fit(material._replace(records=material.knowledge.records))
        records = material.records[material.records[:, USE] > self._learned]
        if not len(records):
            return Result(None, np.nan, np.nan, met=False)
        material.effort.work += retraining_work(1, len(records))
        self._adapters, self._ahead = self._adapters or self._fresh(), 0
        self._lessons, self._learned = [*self._lessons, records], records[-1, USE]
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
            self._guarded("be made", partial(self._recipe.make, bool(own.classes)))
            for own in self._columns.outputs
        )
        return [adapter_for(estimator, self._columns, at) for at, estimator in enumerate(made)]

    def _fitted(self, material: Material[Any]) -> Self | None:
        """None if it needs more records than these."""
        rows = np.ascontiguousarray(material.records[:, : self._columns.width])

        def fit(rows: Doubles) -> list[Adapter]:
            return self._guarded("be fitted", lambda: [adapter.fit(rows) for adapter in self._fresh()])

        def key() -> str:
            return sha256(
                self._recipe.template + repr(self._columns[:3]).encode() + rows.tobytes()
            ).hexdigest()

        try:
            self._adapters = fitted_once(key, partial(fit, rows))
        except ModelError:
            if len(rows) >= min(material.settings.warmup, material.settings.memory):
                raise
            fit(rows[np.arange(_PLENTY) % len(rows)])  # many refuse a handful, which is no fault of theirs
            return None
        material.effort.work += retraining_work(1, len(rows))
        self._lessons, self._learned = [], material.records[-1, USE]
        return self

    def _predict(self, sheet: Doubles, marks: Doubles, start: int, end: int, until: int) -> None:
        columns = self._columns
        while self._lessons:
            records = self._lessons.pop(0)
            for adapter in self._adapters:
                self._guarded("learn", partial(adapter.learn, records))
        if self._row_by_row is None and until > end:
            self._row_by_row = any(
                _looks_at_others(own, sheet[start:until], end - start) for own in self._adapters
            )
        if self._row_by_row:
            until, self._ahead = end, 0
        for output, adapter in enumerate(self._adapters):
            answers, chances = adapter.predict(sheet[start:until])
            if not (np.isfinite(answers).all() or isinstance(adapter, RiverAdapter)):
                raise ValueError("an answer is not a finite number")
            marks[start:until, columns.block(PROPOSED).start + output] = answers
            for code in range(columns.classes_kept):
                chance = chances[:, code] if chances is not None and code < chances.shape[1] else 0
                marks[start:until, columns.block(PROBABILITIES + code).start + output] = chance
        marks[start:until, FIT] = self._fit

    def _guarded(self, what: str, call: Callable[[], T]) -> T:
        try:
            return call()
        except ModelError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            raise ModelError(f"the model {self._recipe.name!r} could not {what}. {cause}") from error


def _looks_at_others(adapter: Adapter, rows: Doubles, first: int) -> bool:
    """A pipeline that fills or centres by the rows of a call would see the later ones in it."""
    return not np.allclose(
        adapter.predict(rows[:first])[0], adapter.predict(rows)[0][:first], rtol=1e-6, atol=0
    )
