"""Learning vector quantisation, LVQ1 (Kohonen, 1990), from a labelled map."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from learnsim.arrays import Floats
from learnsim.errors import InputError
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Classes
from learnsim.networks.estimators.competitive import Competitive
from learnsim.networks.estimators.validation import Whole, targets
from learnsim.networks.rules.competition import nearest, winner
from learnsim.networks.rules.kohonen import labelled, small_map, tally

_MAP_EPOCHS = 10


@pinned
@lean_kernel
def _quantise(
    prototypes: Floats,
    labels: np.ndarray,
    signals: Floats,
    classes: np.ndarray,
    order: np.ndarray,
    rate: float,
    squares: Floats,
) -> None:
    """The winner moves towards a record of its own class, and away from any other."""
    for at in order:
        best = winner(prototypes, len(labels), signals[at], squares)
        pull = rate if labels[best] == classes[at] else -rate
        for signal in range(len(prototypes)):
            prototypes[signal, best] += pull * (signals[at, signal] - prototypes[signal, best])


@dataclass(eq=False, repr=False)
class LVQ(Competitive):
    """Each class has a few prototypes, and the nearest one answers. Its targets are always classes.

    Examples:
        >>> net = LVQ(prototypes=2).fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
        >>> net.predict([[3]]).tolist()
        ['low']
    """

    prototypes: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """By default three for each class."""
    _: KW_ONLY
    epochs: Whole = 30
    rate: Annotated[float, Field(gt=0, lt=1)] = 0.05
    """It falls in a line to zero."""

    def _code(self, y: ArrayLike | None, count: int, classes: ArrayLike | None) -> Classes:
        array = targets(y, count)
        if self.classify is False:
            raise InputError("LVQ learns classes. For numbers use SOM, RBF or Rote.")
        return Classes.of(array if classes is None else np.asarray(classes), None)

    def _start(self, records: Records) -> None:
        count = self.prototypes or 3 * records.targets.shape[1]
        prototypes, work = small_map(records.signals, count, self._rng, _MAP_EPOCHS)
        labels = labelled(prototypes, tally(prototypes, *records)[0]).argmax(axis=1)
        self._take(prototypes, np.eye(records.targets.shape[1], dtype=np.float32)[labels], 0.0)
        self.work_ += work + len(records.signals) * self.size_

    def _learn(self, records: Records) -> None:
        self._epochs(records, self.rate * np.linspace(1, 0, self.epochs, endpoint=False))

    def _learn_more(self, records: Records) -> None:
        """One epoch at the full rate."""
        self._epochs(records, np.array([self.rate]))

    def _epochs(self, records: Records, rates: np.ndarray) -> None:
        signals, classes = records.signals, records.targets.argmax(axis=1)
        prototypes, labels = self._prototypes, self._answers.argmax(axis=1)
        _seat_every_class(prototypes, labels, signals, classes)
        squares = np.empty(len(labels), np.float32)
        for rate in rates:
            _quantise(
                prototypes, labels, signals, classes, self._rng.permutation(len(signals)), rate, squares
            )
        reach = max(self._reach, float(nearest(prototypes, signals)[1].max()))
        self._take(prototypes, np.eye(records.targets.shape[1], dtype=np.float32)[labels], reach)
        self.work_ += (len(rates) + 1) * len(signals) * (self.size_ + len(prototypes))


def _seat_every_class(prototypes: Floats, labels: np.ndarray, signals: Floats, classes: np.ndarray) -> None:
    """A class that won no neuron could never be answered. It takes one from the class that has most."""
    for missing in np.setdiff1d(classes, labels):
        if (seats := np.bincount(labels)).max() > 1:
            taken = np.argmax(labels == seats.argmax())
            prototypes[:, taken], labels[taken] = signals[classes == missing].mean(axis=0), missing
