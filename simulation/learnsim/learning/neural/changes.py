"""How much a job changed a network's weights."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.learning.neural.network import Network


@pinned
@lean_kernel
def weight_change(old: Floats, new: Floats) -> tuple[int, float]:
    """The sum is not finite if any new weight is not."""
    count, change = 0, 0.0
    for edge in range(len(old)):
        count += new[edge] != old[edge]
        change += abs(new[edge] - old[edge])
    return count, change


def rewired_change(old: Network, new: Network) -> tuple[int, float]:
    """`weight_change` between networks of the same units, where a missing dendrite weighs 0."""
    keys = [
        network.graph.targets.astype(int) * old.graph.units + network.graph.sources for network in (old, new)
    ]
    both = np.union1d(*keys)
    weights = np.zeros((2, len(both)), np.float32)
    for row, own, network in zip(weights, keys, (old, new), strict=True):
        row[np.searchsorted(both, own)] = network.weights
    return weight_change(*weights)
