"""One network and the records that it is to learn, with a count of the work done on them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import kernel, pinned
from learnsim.learning.aim import Aim, judge
from learnsim.learning.network import Network
from learnsim.learning.scaling import scaled_batch
from learnsim.learning.task import Task
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import unit_values, units
from learnsim.networks.core.tiles import TILE, untiled


@pinned
@kernel
def _measure(graph: Graph, codes: Indices, weights: Floats, batch: Floats, aim: Aim) -> float:
    scratch = np.zeros((2 * units(graph), TILE), np.float32)
    return judge(graph, codes, weights, batch, aim, scratch, scratch[units(graph) :])[0]


class Effort:
    """What all the lessons of one job share."""

    __slots__ = ("options", "rng", "task", "work")

    def __init__(self, task: Task, rng: np.random.Generator, options: Mapping[str, Any] = {}) -> None:
        self.task, self.rng, self.options, self.work = task, rng, options, 0.0


class Lesson:
    __slots__ = ("batch", "count", "effort", "network")

    def __init__(self, network: Network, records: Doubles, effort: Effort) -> None:
        self.network, self.count, self.effort = network, len(records), effort
        self.batch = scaled_batch(network.slots, network.graph.inputs, records)
        effort.work += self.count * len(network.slots)

    def checked(self, weights: ArrayLike, aim: Aim | None = None) -> Floats:
        """Weights as kernels need them, which look at neither types nor bounds. A copy only if need be."""
        weights = np.require(weights, np.float32, ["C", "A", "W"])
        if weights.shape != self.network.weights.shape:
            raise ValueError(f"expected {len(self.network.weights)} weights in a row, not {weights.shape}")
        if aim and not 0 <= aim.first <= aim.judged < aim.end <= self.count:
            raise ValueError(f"the aim must lie within the lesson's {self.count} records")
        return weights

    def measure(self, weights: ArrayLike, aim: Aim) -> float:
        """The aim's measure for these weights."""
        weights = self.checked(weights, aim)
        self.effort.work += len(weights) * (aim.end - aim.judged)
        only_judged = Aim(aim.judged, *aim[1:])
        return _measure(self.network.graph, self.network.codes, weights, self.batch, only_judged)

    def error(self, weights: ArrayLike, first: int = 0, end: int | None = None) -> float:
        """The mean error on a stretch of the records."""
        return self.measure(weights, Aim(first, first, self.count if end is None else end, 0.0))

    def values(self, weights: ArrayLike) -> Floats:
        """The value of every unit, as records × units."""
        weights = self.checked(weights)
        self.effort.work += len(weights) * self.count
        return untiled(unit_values(self.network.graph, weights, self.batch), self.count)

    @property
    def table(self) -> Floats:
        """The scaled inputs and targets, as records × slots."""
        return untiled(self.batch, self.count)


Technique = Callable[[Lesson, Floats, Aim], tuple[float, float]]
"""Runs one turn. Leaves the best weights that it found in the array given, adds its work to
`lesson.effort.work`, and returns the measure before and after. One with settings is a class, made from an
object of its `Settings`."""


def guarded(turn: Technique, lesson: Lesson, weights: Floats, aim: Aim) -> tuple[float, float]:
    """Run a compiled technique on any array, for a plug-in may call it with its own."""
    own = lesson.checked(weights, aim)
    measures = turn(lesson, own, aim)
    if own is not weights:
        weights[:] = own
    return measures
