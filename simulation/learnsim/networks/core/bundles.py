"""Four neurons with the same sources, taken together, so that each signal is fetched once for all four.

The sums and their order are those of single neurons, so a network gives the same numbers either way.
"""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper
from learnsim.networks.core.graph import FIRST, Graph
from learnsim.networks.core.simd import add_products, fma, load, store, wide


@helper
def sum_bundle(graph: Graph, weights: Floats, values: Floats, neuron: int) -> None:
    """Leave the sums of a neuron and the next three in place of their values."""
    first = np.uint64(graph.neurons[neuron, FIRST])
    size = np.uint64(graph.neurons[neuron + 1, FIRST]) - first
    a = b = c = d = wide()
    for edge in range(first, first + size):
        signal = load(a, values, graph.sources[edge])
        a = fma(weights[edge], signal, a)
        b = fma(weights[edge + size], signal, b)
        c = fma(weights[edge + size + size], signal, c)
        d = fma(weights[edge + size + size + size], signal, d)
    unit = 1 + graph.inputs + neuron
    store(values, unit, a)
    store(values, unit + 1, b)
    store(values, unit + 2, c)
    store(values, unit + 3, d)


@helper
def blame_bundle(
    graph: Graph, weights: Floats, values: Floats, blame: Floats, parts: Floats, neuron: int
) -> None:
    """Pass back the deltas of a neuron and the next three, which stand in place of their blame."""
    first = np.uint64(graph.neurons[neuron, FIRST])
    size = np.uint64(graph.neurons[neuron + 1, FIRST]) - first
    unit, zero = 1 + graph.inputs + neuron, wide()
    a, b = load(zero, blame, unit), load(zero, blame, unit + 1)
    c, d = load(zero, blame, unit + 2), load(zero, blame, unit + 3)
    for edge in range(first, first + size):
        source = graph.sources[edge]
        second, third, fourth = edge + size, edge + size + size, edge + size + size + size
        signal = load(zero, values, source)
        add_products(parts, edge, a, signal)
        add_products(parts, second, b, signal)
        add_products(parts, third, c, signal)
        add_products(parts, fourth, d, signal)
        if source > graph.inputs:
            passed = fma(weights[third], c, fma(weights[fourth], d, load(zero, blame, source)))
            store(blame, source, fma(weights[edge], a, fma(weights[second], b, passed)))
    for member in range(4):
        store(blame, unit + member, zero)
