"""The scheme's selective technique: change few dendrites, chosen by their size and by the size of δ."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper, inlined
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import dendrites

SMALL, AVERAGE, BIG = range(3)
ONE_TAKES, ALL_SHARE, REMOVE, CHANGE_POOL = range(4)

_POOL_CENTRES = (0.125, 0.5, 1.0)  # in mean weights


@inlined
def pool_of(weight: float, mean: float) -> int:
    return SMALL if abs(weight) < 0.25 * mean else BIG if abs(weight) >= 0.75 * mean else AVERAGE


@inlined
def choose_move(delta: float, net: float, alternative: bool, chance: float) -> tuple[int, int]:
    """What to do, and to which pool, for a sum `net` that must change by `delta`."""
    increase = delta * net >= 0
    if abs(delta) > 0.625 * abs(net):
        return (ALL_SHARE, BIG) if alternative else (ONE_TAKES, SMALL if increase else BIG)
    if abs(delta) < 0.375 * abs(net):
        return (ALL_SHARE, SMALL) if increase else (REMOVE, int(3 * chance))
    return (ALL_SHARE, BIG if chance < 0.5 else AVERAGE) if alternative else (CHANGE_POOL, int(3 * chance))


@helper
def selective(
    graph: Graph, weights: Floats, values: Floats, lane: int, neuron: int, delta: float, chances: Floats
) -> int:
    """Make one move on a neuron for the record in `lane`, by three uniform `chances`. Returns the work."""
    first, end = dendrites(graph, neuron)
    mean = net = 0.0
    for edge in range(first, end):
        mean += abs(weights[edge]) / (end - first)
        net += weights[edge] * values[graph.sources[edge], lane]
    move, pool = choose_move(delta, net, chances[0] < 0.25, chances[1])

    members, signals = 0, 0.0
    for edge in range(first, end):
        if pool_of(weights[edge], mean) == pool:
            members += 1
            signals += abs(values[graph.sources[edge], lane])

    countdown = int(chances[2] * members)
    for edge in range(first, end):
        if pool_of(weights[edge], mean) != pool:
            continue
        signal = values[graph.sources[edge], lane]
        if move == ALL_SHARE and signal != 0:
            weights[edge] += delta / signals if signal > 0 else -delta / signals
        elif countdown == 0 and move == ONE_TAKES and signal != 0:
            weights[edge] += delta / signal
        elif countdown == 0 and move == REMOVE:
            weights[edge] = 0
        elif countdown == 0 and move == CHANGE_POOL:
            grow = weights[edge] * signal * delta >= 0
            neighbour = AVERAGE if pool != AVERAGE else BIG if grow else SMALL
            weights[edge] = np.copysign(_POOL_CENTRES[neighbour] * mean, weights[edge])
        countdown -= 1
    return 3 * (int(end) - int(first))
