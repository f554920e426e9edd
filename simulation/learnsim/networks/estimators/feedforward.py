"""What the networks in edge-list form share: a graph, its weights, and answering."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from threading import get_ident
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from learnsim.arrays import Floats
from learnsim.errors import InputError
from learnsim.jit.decorators import pinned, released_kernel
from learnsim.networks.core.graph import Graph, layered, random_weights
from learnsim.networks.core.passes import forward, units
from learnsim.networks.core.simd import wide
from learnsim.networks.core.tiles import TILE, aligned_rows
from learnsim.networks.estimators.base import Estimator, Records
from learnsim.networks.estimators.coding import Span

Activation = Literal["tanh", "sigmoid", "linear", "step", "sign"]

SPANS: dict[str, Span] = {"tanh": (-1, 1), "sigmoid": (0, 1), "step": (0, 1), "sign": (-1, 1)}
MOST_DENDRITES = 10**7


@lru_cache(maxsize=64)
def _scratch(rows: int, thread: int) -> Floats:
    return aligned_rows(rows)


@pinned
@released_kernel
def _respond(graph: Graph, weights: Floats, signals: Floats, values: Floats, outputs: Floats) -> None:
    for first in range(0, len(signals), TILE):
        count = np.uint32(min(TILE, len(signals) - first))
        for lane in range(count):
            for signal in range(np.uint32(graph.inputs)):
                values[1 + signal, lane] = signals[np.uint64(first + lane), signal]
        forward(wide(), graph, weights, values)
        for output in range(np.uint32(graph.outputs)):
            unit = np.uint32(units(graph) - graph.outputs + output)
            for lane in range(count):
                outputs[np.uint64(first + lane), output] = values[unit, lane]


def respond(graph: Graph, weights: Floats, signals: Floats) -> Floats:
    """The values of the output neurons, as records × outputs."""
    outputs = np.empty((len(signals), graph.outputs), np.float32)
    _respond(graph, weights, signals, _scratch(graph.units, get_ident()), outputs)
    return outputs


def squared_error(graph: Graph, weights: Floats, records: Records) -> float:
    misses = (respond(graph, weights, records.signals) - records.targets).ravel()
    return float(np.square(misses).sum(dtype=np.float64)) / len(misses)


def layers_for(records: Records, hidden: Sequence[int], activation: int, output: int) -> Graph:
    sizes = [records.signals.shape[1], *map(int, hidden), records.targets.shape[1]]
    dendrites = sum((below + 1) * above for below, above in pairwise(sizes))
    if dendrites > MOST_DENDRITES:
        raise InputError(f"Layers of {sizes} have {dendrites:,} dendrites. The most is {MOST_DENDRITES:,}.")
    return layered(sizes[0], sizes[1:-1], sizes[-1], activation, output)


def first_weights(graph: Graph, initial: float | Sequence[float] | None, rng: np.random.Generator) -> Floats:
    """Drawn to suit each neuron's dendrites, or drawn within ± a number, or as listed."""
    if initial is None:
        return random_weights(graph, rng)
    given, size = np.array(initial, np.float32), len(graph.sources)
    if not given.ndim:
        return given * rng.uniform(-1, 1, size).astype(np.float32)
    if len(given) != size:
        raise InputError(f"initial has {len(given)} weights, but the network has {size}, with its biases.")
    return given


@dataclass(eq=False, repr=False)
class Feedforward(Estimator):
    @property
    def graph_(self) -> Graph:
        return self._graph

    @property
    def weights_(self) -> Floats:
        """One for each dendrite: neuron after neuron, each with its bias first. They act on scaled values."""
        return self._weights

    @property
    def size_(self) -> int:
        return len(self._weights)

    def _take(self, graph: Graph, weights: Floats) -> None:
        self._graph, self._weights = graph, weights

    def _outputs(self, signals: Floats) -> Floats:
        return respond(self._graph, self._weights, signals)


@dataclass(eq=False, repr=False)
class Validated(Feedforward):
    def fit(
        self, x: ArrayLike, y: ArrayLike | None = None, validation: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Self:
        """Learn afresh. With `validation`, keep the network that did best on those records."""
        return self._fit_with(lambda records: self._learn(records, self._held(validation)), x, y)

    @abstractmethod
    def _learn(self, records: Records, held: Records | None = None) -> None: ...

    def _held(self, validation: tuple[ArrayLike, ArrayLike] | None) -> Records | None:
        if validation is None:
            return None
        if not isinstance(validation, tuple | list) or len(validation) != 2:
            raise InputError("validation must be a pair: (x, y).")
        try:
            return self._coded(*validation)
        except InputError as error:
            raise InputError(f"In validation: {error}") from None
