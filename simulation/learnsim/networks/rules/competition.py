"""Which prototype lies nearest to a record. Prototypes are signals × neurons, so the search vectorises."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, pinned, released_kernel
from learnsim.networks.estimators.base import Estimator


@helper
def winner(prototypes: Floats, count: int, record: Floats, squares: Floats) -> int:
    """The nearest of the first `count` prototypes. Leaves their squared distances in `squares`."""
    for neuron in range(np.uint32(count)):
        squares[neuron] = 0
    fours = len(record) // 4 * 4  # four signals at a time make a quarter of the stores
    for signal in range(0, fours, 4):
        p, q, r, s = record[signal], record[signal + 1], record[signal + 2], record[signal + 3]
        for neuron in range(np.uint32(count)):
            a, b = prototypes[signal, neuron] - p, prototypes[signal + 1, neuron] - q
            c, d = prototypes[signal + 2, neuron] - r, prototypes[signal + 3, neuron] - s
            squares[neuron] += (a * a + b * b) + (c * c + d * d)
    for signal in range(fours, len(record)):
        value, row = record[signal], prototypes[signal]
        for neuron in range(np.uint32(count)):
            squares[neuron] += (row[neuron] - value) * (row[neuron] - value)
    best, least = 0, squares[0]
    for neuron in range(np.uint32(count)):
        if squares[neuron] < least:
            best, least = np.int64(neuron), squares[neuron]  # type: ignore[assignment]
    return best


@pinned
@released_kernel
def _winners(prototypes: Floats, signals: Floats, squares: Floats, winners: Indices, least: Floats) -> None:
    for record in range(len(signals)):
        winners[record] = winner(prototypes, len(squares), signals[record], squares)
        least[record] = squares[winners[record]]


def nearest(prototypes: Floats, signals: Floats) -> tuple[Indices, Floats]:
    """For each record, the nearest prototype and the distance to it."""
    winners, least = np.empty(len(signals), np.int32), np.empty(len(signals), np.float32)
    squares = np.empty(prototypes.shape[1], np.float32)
    _winners(np.ascontiguousarray(prototypes), np.ascontiguousarray(signals), squares, winners, least)
    return winners, np.sqrt(least)


def sums_by(winners: Indices, values: Floats, count: int) -> Doubles:
    """For each prototype, the sum of the values of the records that it won."""
    return np.column_stack([np.bincount(winners, column, count) for column in values.T])


def some_of(signals: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` different records, as prototypes."""
    chosen: dict[bytes, int] = {}
    for at in rng.permutation(len(signals)):
        chosen.setdefault(signals[at].tobytes(), at)
        if len(chosen) == count:
            break
    return signals[list(chosen.values())].T.copy()


@dataclass(eq=False, repr=False)
class Competitive(Estimator):
    """The nearest prototype gives its own answer."""

    @property
    def prototypes_(self) -> Doubles:
        """A row for each, in the data's own units."""
        return self._scaling.undo(self._prototypes.T)

    @property
    def size_(self) -> int:
        return self._prototypes.size

    @property
    def neurons_(self) -> int:
        return len(self._prototypes.T)

    def distances(self, x: ArrayLike) -> Floats:
        """From each scaled record to its nearest prototype."""
        return self._in_chunks(x, lambda signals: nearest(self._prototypes, signals)[1])

    def recognises(self, x: ArrayLike, within: float = 0.25) -> NDArray[np.bool_]:
        """Every answer is one from training, so ask instead whether a record lies about as near a prototype
        as those in training did: no more than `within` beyond the farthest."""
        return self.distances(x) <= self._reach + within

    def _take(self, prototypes: Floats, answers: Floats, reach: float) -> None:
        self._prototypes, self._answers, self._reach = prototypes, answers, reach

    def _outputs(self, signals: Floats) -> Floats:
        return self._answers[nearest(self._prototypes, signals)[0]]
