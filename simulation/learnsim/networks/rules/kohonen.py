"""The rule of the self-organising map (Kohonen, 1982), which SOM, LVQ and RBF all start from."""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import WORK_OF_A_CALL, inlined, lean_kernel, pinned
from learnsim.networks.rules.competition import nearest, sums_by, winner


class Schedule(NamedTuple):
    """Over `steps`, the rate and the radius shrink geometrically from their first to their last values."""

    steps: int
    rate: float
    last_rate: float
    radius: float
    last_radius: float
    square: bool


@inlined
def _closeness(gap: int, radius: float, square: bool) -> float:
    if square:
        return 1.0 if abs(gap) <= radius else 0.0
    return np.exp(-0.5 * (gap / radius) ** 2) if abs(gap) < 5 * radius else 0.0


@pinned
@lean_kernel
def _organise(
    prototypes: Floats, signals: Floats, order: np.ndarray, done: int, schedule: Schedule, pulls: Floats
) -> None:
    """`pulls` is scratch in the map's shape, with two more layers."""
    rows, columns = pulls.shape[1:]
    flat = pulls.reshape(3, -1)
    pull, squares, across = flat[0], flat[1], flat[2]
    for step in range(len(order)):
        record = signals[order[step]]
        best = winner(prototypes, rows * columns, record, squares)
        age = min((done + step) / schedule.steps, 1.0)
        rate = schedule.rate * (schedule.last_rate / schedule.rate) ** age
        radius = schedule.radius * (schedule.last_radius / schedule.radius) ** age
        for column in range(columns):
            across[column] = _closeness(column - best % columns, radius, schedule.square)
        top, bottom = rows, 0
        for row in range(rows):
            down = np.float32(rate * _closeness(row - best // columns, radius, schedule.square))
            if down > 0:
                top, bottom = min(top, row), row + 1
            for column in range(columns):
                pulls[0, row, column] = down * across[column]
        # Only the rows in reach, widened to whole vectors.
        first, end = top * columns // 32 * 32, min((bottom * columns + 31) // 32 * 32, len(pull))
        near = pull[first:end]
        for signal in range(len(record)):
            value, weights = record[signal], prototypes[signal, first:end]
            for neuron in range(len(near)):
                weights[neuron] += near[neuron] * (value - weights[neuron])


def organise(
    prototypes: Floats,
    shape: tuple[int, int],
    signals: Floats,
    schedule: Schedule,
    rng: np.random.Generator,
    done: int,
    steps: int,
) -> float:
    """Take more steps, showing every record once before any comes again. Returns the work."""
    pulls, count, end = np.empty((3, *shape), np.float32), len(signals), done + steps
    epochs = max(1, min(WORK_OF_A_CALL // prototypes.size, steps + count - 1, 10**6) // count)
    while done < end:
        order = rng.permuted(np.tile(np.arange(count), (epochs, 1)), axis=1).ravel()[: end - done]
        _organise(prototypes, signals, order, done, schedule, pulls)
        done += len(order)
    return 2.0 * steps * prototypes.size


def usual_schedule(shape: tuple[int, int], steps: int, square: bool = False) -> Schedule:
    return Schedule(steps, 0.5, 0.05, max(max(shape) / 2, 1.0), 0.5, square)


def small_map(signals: Floats, count: int, rng: np.random.Generator, epochs: int) -> tuple[Floats, float]:
    """The prototypes of the squarest map with `count` neurons; and the work."""
    rows = max(rows for rows in range(1, int(count**0.5) + 1) if count % rows == 0)
    shape, steps = (rows, count // rows), epochs * len(signals)
    prototypes = signals[rng.integers(len(signals), size=count)].T.copy()
    schedule = usual_schedule(shape, steps)._replace(last_radius=0.3)
    return prototypes, organise(prototypes, shape, signals, schedule, rng, 0, steps)


def labelled(prototypes: Floats, sums: np.ndarray) -> Floats:
    """Each neuron's mean target, from a `tally`. One that won nothing asks the nearest that did."""
    won = np.flatnonzero(sums[:, 0])
    source = won[nearest(prototypes[:, won], prototypes.T)[0]]
    source[won] = won
    return (sums[source, 1:] / sums[source, :1]).astype(np.float32)  # type: ignore[no-any-return]


def tally(prototypes: Floats, signals: Floats, targets: Floats) -> tuple[np.ndarray, float]:
    """The sums that `labelled` needs; and the farthest that a record lies from its winner."""
    winners, distances = nearest(prototypes, signals)
    sums = sums_by(winners, np.column_stack([np.ones(len(signals)), targets]), prototypes.shape[1])
    return sums, float(distances.max())
