"""A class of `NETWORKS` as a model. It has `fit` and `predict`, and is made anew for each output of each fit.

It sees the scaled inputs. Its target is one column: a number in spreads, or a class as text.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.learning.model import Effort, KnowledgeView, Material
from learnsim.learning.models.refitting import refit
from learnsim.learning.neural.answering import LEAST_SCORE, fill_anchors, serve
from learnsim.learning.neural.scaling import CODE, COLUMN, NUMBER, current_scaling, new_slot, scaled, slots_of
from learnsim.learning.records.columns import PROBABILITIES, PROPOSED, Columns
from learnsim.learning.records.moments import seen_classes
from learnsim.learning.records.scoring import block
from learnsim.learning.result import Result
from learnsim.learning.settings import NETWORKS, LearningSettings

_PLENTY = 1024  # records


class Fitted(NamedTuple):
    """The estimator of one output."""

    estimator: Any
    """None if there was only one class."""
    codes: Doubles | None
    """Of the classes that it met."""
    size: int
    neurons: int
    work: float

    def predict(self, signals: Doubles) -> Doubles:
        """A number in spreads, or the code of a class."""
        if self.codes is None:
            return np.ravel(self.estimator.predict(signals))
        if self.estimator is None:
            return np.full(len(signals), self.codes[0])
        return self.codes[np.searchsorted(_names(self.codes), np.ravel(self.estimator.predict(signals)))]


@dataclass(frozen=True, eq=False)
class ScaledEstimator:
    columns: Columns
    slots: Doubles
    inputs: int
    fits: tuple[Fitted, ...] = ()
    hidden_neurons = 0
    context = None

    @classmethod
    def new(cls, columns: Columns, settings: LearningSettings, rng: np.random.Generator) -> Self:
        outputs = enumerate(columns.outputs, columns.first_output)
        return cls(
            columns, np.array([new_slot(at, 1 if own.classes else NUMBER) for at, own in outputs], float), 0
        )

    @property
    def size(self) -> tuple[int, int]:
        return sum(own.neurons for own in self.fits), sum(own.size for own in self.fits)

    @property
    def input_columns(self) -> list[int]:
        return self.slots[: self.inputs, COLUMN].astype(int).tolist()  # type: ignore[no-any-return]

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        outputs, first = self.slots[self.inputs :], block(moments, PROPOSED)
        fill_anchors(outputs, moments, sheet, start, end)
        marks[start:end, self.columns.block(PROPOSED)] = 0
        if self.fits and end > start:
            signals = self.scaled(sheet[start:end])[0].astype(np.float64, order="C")
            for column, own in enumerate(self.fits, first):
                marks[start:end, column] = np.nan_to_num(own.predict(signals), posinf=0, neginf=0)
        serve(outputs, moments, sheet, marks, start, end, scored, True)
        mark_certain(self.columns, marks, start, end)

    def untrained(self, moments: Doubles) -> Self:
        current_scaling(slots := self.slots.copy(), self.inputs, moments, False)
        return replace(self, slots=slots)

    def copy(self, knowledge: KnowledgeView, effort: Effort) -> Self:
        """A fit starts from nothing, so only the scaling is made."""
        columns, moments = knowledge.columns, knowledge.moments
        inputs = [slot for at in range(len(columns.inputs)) for slot in slots_of(columns, moments, at)]
        inputs.sort(key=lambda slot: slot[CODE] != NUMBER)
        outputs = [
            new_slot(at, code)
            for at, own in enumerate(columns.outputs, columns.first_output)
            for code in (sorted({1, *seen_classes(moments, columns, at)} - {0}) if own.classes else [NUMBER])
        ]
        current_scaling(slots := np.array(inputs + outputs, float), len(inputs), moments, True)
        return type(self)(columns, slots, len(inputs))

    def fit(self, material: Material[Any]) -> Result[Any]:
        return refit(material, self._fitted, len(self.slots))

    def update(self, material: Material[Any]) -> Result[Any]:
        """It cannot build on a few new records, so it is fitted to them all."""
        return self.fit(material._replace(records=material.knowledge.records))

    def scaled(self, records: Doubles) -> tuple[Floats, Floats]:
        return scaled(self.slots, self.inputs, records)

    def wiring(self, columns: Columns) -> tuple[Any, Any, Any]:
        return (np.empty(0, object),) * 2 + (np.empty(0, np.float32),)

    def _fitted(self, material: Material[Any]) -> Self | None:
        """None if it needs more records than these."""
        records = material.records
        try:
            return self._fitted_to(records, material)
        except ValueError:
            try:  # many refuse a handful of records, which is no fault of the scenario
                self._fitted_to(records[np.arange(max(_PLENTY, len(records))) % len(records)], material)
            except ValueError as error:
                name = material.settings.network
                raise InputError(f"The network {name!r} could not be fitted: {error}") from error
        return None

    def _fitted_to(self, records: Doubles, material: Material[Any]) -> Self:
        signals, targets = (own.astype(np.float64, order="C") for own in self.scaled(records))
        outputs, fits = self.slots[self.inputs :], []
        for at in np.unique(outputs[:, COLUMN], return_index=True)[1]:
            is_class = outputs[at, CODE] != NUMBER
            truths = records[:, int(outputs[at, COLUMN])] if is_class else targets[:, at]
            estimator = _new_estimator(material.settings, material.effort.rng)
            fits.append(_fit(estimator, signals, truths, is_class, material.effort.task.epochs))
        material.effort.work += sum(own.work for own in fits) if records is material.records else 0
        return replace(self, fits=tuple(fits))


def mark_certain(columns: Columns, marks: Doubles, start: int, end: int) -> None:
    """The probabilities of a model that gives none: as sure of its answer as a network ever is."""
    for code in range(columns.classes_kept):
        proposed = marks[start:end, columns.block(PROPOSED)] == code
        counts = np.array([len(own.classes or ()) for own in columns.outputs])
        others = (code < counts) * LEAST_SCORE / np.maximum(counts - 1, 1)
        marks[start:end, columns.block(PROBABILITIES + code)] = np.where(proposed, 1 - LEAST_SCORE, others)


def _names(codes: Doubles) -> np.ndarray:
    """Text, so that an estimator of numbers refuses classes and does not average their codes."""
    return np.array([f"class {int(code):09}" for code in codes])


def _new_estimator(settings: LearningSettings, rng: np.random.Generator) -> Any:
    make, options = NETWORKS[settings.network], settings.options
    try:
        made = make(make.Settings(**options)) if hasattr(make, "Settings") else make(**options)
    except TypeError as error:
        raise InputError(f"The network {settings.network!r} could not be made: {error}") from error
    if hasattr(made, "get_params"):  # a run must repeat, so a seed that the scenario left open is its own
        seeds = (name for name in made.get_params() if name.split("__")[-1] in ("seed", "random_state"))
        made.set_params(**{name: int(rng.integers(2**31)) for name in seeds if name not in options})
    return made


def _fit(estimator: Any, signals: Doubles, truths: Doubles, is_class: bool, epochs: int) -> Fitted:
    codes = None
    if is_class:
        codes, which = np.unique(truths, return_inverse=True)
        if len(codes) == 1:
            return Fitted(None, codes, 1, 1, len(truths))
        truths = _names(codes)[which]
    estimator.fit(signals, truths)
    estimator.predict(signals[:1])  # some refuse too few records only now
    size = int(getattr(estimator, "size_", signals.shape[1] + 1))
    work = float(getattr(estimator, "work_", 3 * epochs * size * len(signals)))
    return Fitted(estimator, codes, size, int(getattr(estimator, "neurons_", 1)), work)
