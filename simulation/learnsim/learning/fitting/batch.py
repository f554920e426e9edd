"""One network and the records that it is to learn, with a count of the work done on them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import kernel, pinned
from learnsim.learning.fitting.progress import judge
from learnsim.learning.model import Effort
from learnsim.learning.neural.network import Network
from learnsim.learning.neural.scaling import scaled_batch
from learnsim.learning.objectives import Objective
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import unit_values, units
from learnsim.networks.core.tiles import TILE, untiled


@pinned
@kernel
def _measure(graph: Graph, codes: Indices, weights: Floats, tiles: Floats, objective: Objective) -> float:
    scratch = np.zeros((2 * units(graph), TILE), np.float32)
    return judge(graph, codes, weights, tiles, objective, scratch, scratch[units(graph) :])[0]


_FLOAT = np.dtype(np.float32)


class Batch:
    __slots__ = ("count", "effort", "network", "tiles")

    def __init__(self, network: Network, records: Doubles, effort: Effort) -> None:
        self.network, self.count, self.effort = network, len(records), effort
        self.tiles = scaled_batch(network.slots, network.graph.inputs, records)
        effort.work += self.count * len(network.slots)

    def checked(self, weights: ArrayLike, objective: Objective | None = None) -> Floats:
        """Weights as kernels need them, which look at neither types nor bounds. A copy only if need be."""
        if not (type(weights) is np.ndarray and weights.dtype is _FLOAT and weights.flags.carray):
            weights = np.array(weights, np.float32)
        if weights.shape != self.network.weights.shape:
            raise ValueError(f"expected {len(self.network.weights)} weights in a row, not {weights.shape}")
        if objective and not 0 <= objective.first <= objective.judged < objective.end <= self.count:
            raise ValueError(f"the objective must lie within the batch's {self.count} records")
        return weights

    def measure(self, weights: ArrayLike, objective: Objective) -> float:
        """The objective's measure for these weights."""
        weights = self.checked(weights, objective)
        self.effort.work += len(weights) * (objective.end - objective.judged)
        only_judged = Objective(objective.judged, *objective[1:])
        return _measure(self.network.graph, self.network.codes, weights, self.tiles, only_judged)

    def error(self, weights: ArrayLike, first: int = 0, end: int | None = None) -> float:
        """The mean error on a stretch of the records."""
        return self.measure(weights, Objective(first, first, self.count if end is None else end, 0.0))

    def values(self, weights: ArrayLike) -> Floats:
        """The value of every unit, as records × units."""
        weights = self.checked(weights)
        self.effort.work += len(weights) * self.count
        return untiled(unit_values(self.network.graph, weights, self.tiles), self.count)

    @property
    def table(self) -> Floats:
        """The scaled inputs and targets, as records × slots."""
        return untiled(self.tiles, self.count)


Technique = Callable[[Batch, Floats, Objective], tuple[float, float]]
"""Runs one turn. Leaves the best weights that it found in the array given, adds its work to
`batch.effort.work`, and returns the measure before and after. One with settings is a class, made from an
object of its `Settings`."""


def guarded(turn: Technique, batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
    """Run a compiled technique on any array, for a plug-in may call it with its own."""
    own = batch.checked(weights, objective)
    measures = turn(batch, own, objective)
    if own is not weights:
        weights[:] = own
    return measures
