"""The scheme's own techniques: a neuron's sum moves by δ, and its dendrites share the change."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper, inlined
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import dendrites

EQUAL, BY_SIGNAL, BY_WEIGHT, LEAST_CHANGE, PROPAGATE = range(5)

_ZERO, _HALF, _QUARTER = np.float32(0), np.float32(0.5), np.float32(0.25)


@inlined
def pull(technique: int, weight: np.float32, signal: np.float32, largest: np.float32) -> np.float32:
    """A dendrite's share divided by its signal, before the shares are made to sum to 1."""
    if technique == EQUAL:
        # A faint signal would need a huge change of weight to carry an equal share.
        return np.float32(1) / signal if abs(signal) >= _QUARTER * largest else _ZERO
    if technique == LEAST_CHANGE:
        return signal
    size = abs(weight) if technique == BY_WEIGHT else np.float32(1)
    return size if signal > _ZERO else -size if signal < _ZERO else _ZERO


@helper
def share(
    technique: int, graph: Graph, weights: Floats, values: Floats, lane: int, neuron: int, asked: Floats
) -> int:
    """Move a neuron's sum by `asked[neuron]` on the record in `lane`. Returns the work.

    With PROPAGATE a dendrite that a neuron feeds takes half its part, and adds the rest to `asked`.
    """
    first, end = dendrites(graph, neuron)
    largest = whole = _ZERO
    if technique == EQUAL:
        for edge in range(first, end):
            size = abs(values[graph.sources[edge], lane])
            largest = size if size > largest else largest
    for edge in range(first, end):
        signal = values[graph.sources[edge], lane]
        whole += pull(technique, weights[edge], signal, largest) * signal
    if whole > _ZERO:
        delta = asked[neuron] / whole
        for edge in range(first, end):
            signal, feeder = values[graph.sources[edge], lane], graph.sources[edge] - graph.inputs - 1
            change = delta * pull(technique, weights[edge], signal, largest)
            if technique == PROPAGATE and feeder >= 0 and abs(weights[edge] + _HALF * change) > abs(change):
                # The test leaves out weights so small that the neuron would be asked for more than it has.
                weights[edge] += _HALF * change
                asked[feeder] += _HALF * change * signal / weights[edge]
            else:
                weights[edge] += change
    asked[neuron] = _ZERO
    return 2 * (int(end) - int(first))
