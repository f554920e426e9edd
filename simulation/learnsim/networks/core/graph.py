"""The one form of network: neurons in order, each with a slice of one edge list.

Units are numbered: 0 is the constant 1 behind every bias, then come the inputs, the hidden neurons and
last the outputs. A neuron reads only earlier units, and its first dendrite is its bias. Weights are an
array beside the graph, one for each dendrite. A graph is never changed: an edit makes a new one.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Floats, Indices

FIRST, KIND, BUNDLE = range(3)

BUNDLED = bool(get_host_cpu_features().get("avx512f"))
"""A bundle needs 32 wide registers. With narrower ones a single neuron already keeps the processor busy."""


class Graph(NamedTuple):
    inputs: int
    outputs: int
    neurons: Indices
    """A row for each neuron and a closing one: where its dendrites begin (FIRST), its activation (KIND),
    and its place from 1 to 4 in a BUNDLE of neurons with the same sources, or 0."""
    sources: Indices
    """For each dendrite, the unit that feeds it."""

    @property
    def hidden(self) -> int:
        return len(self.neurons) - 1 - self.outputs

    @property
    def units(self) -> int:
        return self.inputs + len(self.neurons)

    @property
    def kinds(self) -> Indices:
        return self.neurons[:-1, KIND]

    @property
    def targets(self) -> Indices:
        """For each dendrite, the unit that it belongs to."""
        units = np.arange(1 + self.inputs, self.units, dtype=np.int32)
        return np.repeat(units, np.diff(self.neurons[:, FIRST]))


def assemble(
    inputs: int, outputs: int, kinds: ArrayLike, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike
) -> tuple[Graph, Floats]:
    """A graph and its weights, from dendrites in any order."""
    sources, targets, kinds = np.asarray(sources), np.asarray(targets), np.asarray(kinds)
    order = np.lexsort((sources, targets))
    neurons = np.zeros((len(kinds) + 1, 3), np.int32)
    neurons[:, FIRST] = np.searchsorted(targets[order], 1 + inputs + np.arange(len(neurons)))
    neurons[:-1, KIND] = kinds
    graph = Graph(inputs, outputs, neurons, sources[order].astype(np.int32))
    if BUNDLED:
        _mark_bundles(graph)
    return graph, np.asarray(weights, np.float32)[order]


def _mark_bundles(graph: Graph) -> None:
    feeds = (graph.sources[first:end].tobytes() for first, end in pairwise(graph.neurons[:, FIRST].tolist()))
    neuron = 0
    for _, alike in groupby(feeds):
        count = len(list(alike))
        if count >= 4:
            graph.neurons[neuron : neuron + count // 4 * 4, BUNDLE] = [1, 2, 3, 4] * (count // 4)
        neuron += count


def layered(inputs: int, hidden: Sequence[int], outputs: int, activation: int, output: int) -> Graph:
    """Each layer fed by the whole of the one before."""
    bounds = np.cumsum([1, inputs, *hidden, outputs])
    layers = [np.arange(start, end) for start, end in pairwise(bounds)]
    sources = np.concatenate([np.tile(np.append(0, below), len(above)) for below, above in pairwise(layers)])
    targets = np.concatenate([np.repeat(above, len(below) + 1) for below, above in pairwise(layers)])
    kinds = [activation] * sum(hidden) + [output] * outputs
    return assemble(inputs, outputs, kinds, sources, targets, np.zeros(len(sources)))[0]


def random_weights(graph: Graph, rng: np.random.Generator, output_scale: float = 1) -> Floats:
    """Uniform weights that give each sum a spread of about 0.6 on standardised signals."""
    fan_in = np.diff(graph.neurons[:, FIRST])
    reach = 1 / np.sqrt(np.maximum(fan_in, 1))
    reach[graph.hidden :] *= output_scale
    return (rng.uniform(-1, 1, len(graph.sources)) * np.repeat(reach, fan_in)).astype(np.float32)


def keep_dendrites(graph: Graph, weights: Floats, kept: NDArray[np.bool_]) -> tuple[Graph, Floats]:
    """Without the dendrites that are not `kept`. Biases stay whatever `kept` says."""
    kept = kept | (graph.sources == 0)
    edges = graph.sources[kept], graph.targets[kept], weights[kept]
    return assemble(graph.inputs, graph.outputs, graph.kinds, *edges)


def add_dendrites(
    graph: Graph, weights: Floats, sources: ArrayLike, targets: ArrayLike
) -> tuple[Graph, Floats]:
    """With a dendrite from each source to each later target. New ones weigh 0, so the answers stay."""
    source, target = (
        grid.ravel() for grid in np.meshgrid(np.asarray(sources, int), np.asarray(targets, int))
    )
    present = graph.targets.astype(int) * graph.units + graph.sources
    new = (source < target) & ~np.isin(target * graph.units + source, present)
    edges = np.append(graph.sources, source[new]), np.append(graph.targets, target[new])
    return assemble(graph.inputs, graph.outputs, graph.kinds, *edges, np.pad(weights, (0, new.sum())))


def add_inputs(graph: Graph, count: int) -> Graph:
    """With `count` more inputs after the others, which feed nothing yet."""
    sources = graph.sources + count * (graph.sources > graph.inputs).astype(np.int32)
    return graph._replace(inputs=graph.inputs + count, sources=sources)


def add_neuron(graph: Graph, weights: Floats, kind: int, incoming: Floats) -> tuple[Graph, Floats]:
    """With a last hidden neuron that the outputs read at weight 0.

    `incoming` has a weight for each unit before the outputs; a zero one makes no dendrite.
    """
    unit = graph.units - graph.outputs
    feeding = np.union1d(0, np.flatnonzero(incoming))
    sources = np.concatenate([graph.sources, feeding, np.full(graph.outputs, unit)])
    moved = graph.targets + (graph.targets >= unit)
    targets = np.concatenate([moved, np.full(len(feeding), unit), unit + 1 + np.arange(graph.outputs)])
    grown = np.concatenate([weights, incoming[feeding], np.zeros(graph.outputs)])
    return assemble(
        graph.inputs, graph.outputs, np.insert(graph.kinds, graph.hidden, kind), sources, targets, grown
    )


def without_idle_neurons(graph: Graph, weights: Floats) -> tuple[Graph, Floats]:
    """Without the hidden neurons that no dendrite reads."""
    hidden = 1 + graph.inputs + np.arange(graph.hidden)
    idle = np.setdiff1d(hidden, graph.sources)
    return without_idle_neurons(*without_neurons(graph, weights, idle)) if len(idle) else (graph, weights)


def without_neurons(graph: Graph, weights: Floats, units: ArrayLike) -> tuple[Graph, Floats]:
    """Without these hidden units, and the dendrites to and from them."""
    stays = ~np.isin(np.arange(graph.units), units)
    numbers, kept = stays.cumsum() - 1, stays[graph.sources] & stays[graph.targets]
    edges = numbers[graph.sources[kept]], numbers[graph.targets[kept]], weights[kept]
    return assemble(graph.inputs, graph.outputs, graph.kinds[stays[1 + graph.inputs :]], *edges)
