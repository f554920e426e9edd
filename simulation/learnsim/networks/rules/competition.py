"""Which prototype lies nearest to a record. Prototypes are signals × neurons, so the search vectorises."""

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, pinned, released_kernel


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
