"""The adapter: any model with `fit` and `predict` as a process's network, one model for each output.

A model sees the scaled inputs. Its target is one column: a number in spreads, or a class as text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.learning.answering import block, serve
from learnsim.learning.layout import PROPOSED
from learnsim.learning.network import Network
from learnsim.learning.scaling import CODE, COLUMN, NUMBER, scaled_batch
from learnsim.learning.settings import NETWORKS, LearningSettings
from learnsim.networks.core.tiles import untiled

_PLENTY = 1024  # records


class Fitted(NamedTuple):
    """The model of one output."""

    answer: Callable[[Doubles], NDArray[Any]]
    """From scaled inputs, to a number in spreads or the code of a class."""
    size: int
    neurons: int
    work: float


@dataclass(slots=True, eq=False)
class Adapted(Network):
    """Its graph is a perceptron that is never trained. That keeps the slots, and answers about the mean."""

    models: tuple[Fitted, ...] = ()

    @property
    def size(self) -> tuple[int, int]:
        return sum(model.neurons for model in self.models), sum(model.size for model in self.models)

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        Network.answer(self, moments, sheet, marks, start, end, scored)
        if self.models and end > start:
            signals = signals_of(self, sheet[start:end])
            for column, model in enumerate(self.models, block(marks, PROPOSED)):
                marks[start:end, column] = np.nan_to_num(model.answer(signals), posinf=0, neginf=0)
            serve(self.slots[self.graph.inputs :], moments, sheet, marks, start, end, scored)


def signals_of(network: Network, rows: Doubles) -> Doubles:
    inputs = network.graph.inputs
    return untiled(scaled_batch(network.slots[:inputs], inputs, rows), len(rows)).astype(
        np.float64, order="C"
    )


def fitted(
    network: Network, records: Doubles, settings: LearningSettings, epochs: int, rng: np.random.Generator
) -> Adapted | None:
    """New models in this network's scaling. None if they need more records than these."""
    signals, slots = signals_of(network, records), network.slots[network.graph.inputs :]
    firsts = slots[np.unique(slots[:, COLUMN], return_index=True)[1]]
    targets = untiled(scaled_batch(firsts, 0, records), len(records)).astype(np.float64)

    def fit(rows: Any) -> tuple[Fitted, ...]:
        truths = (
            (targets[:, at] if slot[CODE] == NUMBER else records[:, int(slot[COLUMN])])[rows]
            for at, slot in enumerate(firsts)
        )
        return tuple(
            _fit(_new_model(settings, rng), signals[rows], own, slot, epochs)
            for own, slot in zip(truths, firsts, strict=True)
        )

    try:
        models = fit(slice(None))
    except ValueError:
        try:  # many models refuse a handful of records, which is no fault of the scenario
            fit(np.arange(max(_PLENTY, len(records))) % len(records))
        except ValueError as error:
            raise InputError(f"The network {settings.network!r} could not be fitted: {error}") from error
        return None
    return Adapted(
        network.graph, network.weights, network.slots, network.codes, classes=network.classes, models=models
    )


def _new_model(settings: LearningSettings, rng: np.random.Generator) -> Any:
    make, options = NETWORKS[settings.network], settings.options
    try:
        model = make(make.Settings(**options)) if hasattr(make, "Settings") else make(**options)
    except TypeError as error:
        raise InputError(f"The network {settings.network!r} could not be made: {error}") from error
    if hasattr(model, "get_params"):  # a run must repeat, so a seed that the scenario left open is its own
        seeds = (name for name in model.get_params() if name.split("__")[-1] in ("seed", "random_state"))
        model.set_params(**{name: int(rng.integers(2**31)) for name in seeds if name not in options})
    return model


def _fit(model: Any, signals: Doubles, truths: Doubles, slot: Doubles, epochs: int) -> Fitted:
    if slot[CODE] == NUMBER:
        model.fit(signals, truths)

        def answer(signals: Doubles) -> NDArray[Any]:
            return np.ravel(model.predict(signals))
    else:
        codes, which = np.unique(truths, return_inverse=True)
        if len(codes) == 1:
            return Fitted(lambda signals: np.full(len(signals), codes[0]), 1, 1, len(truths))
        # Text, so that a model of numbers refuses classes and does not average their codes.
        names = np.array([f"class {int(code):09}" for code in codes])
        model.fit(signals, names[which])

        def answer(signals: Doubles) -> NDArray[Any]:
            return codes[np.searchsorted(names, np.ravel(model.predict(signals)))]

    answer(signals[:1])  # some models refuse too few records only now
    size = int(getattr(model, "size_", signals.shape[1] + 1))
    work = float(getattr(model, "work_", 3 * epochs * size * len(signals)))
    return Fitted(answer, size, int(getattr(model, "neurons_", 1)), work)
