"""Optimal Brain Damage (Le Cun, Denker and Solla, 1990): what the loss of each dendrite would cost."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.core.activations import slope
from learnsim.networks.core.graph import KIND, Graph
from learnsim.networks.core.passes import dendrites, forward_tile, units, within
from learnsim.networks.core.simd import add_products, fma, load, store, take_sum, wide
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.gradient import Space


@pinned
@lean_kernel
def _curvatures(graph: Graph, weights: Floats, batch: Floats, count: int, space: Space) -> None:
    """The backward pass with every factor squared. Leaves the result in `space.gradient`."""
    values, curvature = space.values, space.blame
    for tile in range((count + TILE - 1) // TILE):
        forward_tile(graph, weights, batch, tile, values)
        for unit in range(units(graph)):
            store(curvature, unit, within(tile, 0, count if unit >= units(graph) - graph.outputs else 0))
        for neuron in range(len(graph.neurons) - 2, -1, -1):
            unit = 1 + graph.inputs + neuron
            steepness = slope(graph.neurons[neuron, KIND], load(wide(), values, unit))
            passed = load(wide(), curvature, unit) * steepness * steepness
            first, end = dendrites(graph, neuron)
            for edge in range(first, end):
                source, square = graph.sources[edge], weights[edge] * weights[edge]
                signal = load(wide(), values, source)
                add_products(space.parts, edge, passed, signal * signal)
                store(curvature, source, fma(square, passed, load(wide(), curvature, source)))
    for edge in range(len(weights)):
        space.gradient[edge] = take_sum(space.parts, edge)


def saliencies(graph: Graph, weights: Floats, batch: Floats, count: int) -> tuple[Floats, float]:
    """Half of each weight's square times the diagonal of the Gauss-Newton curvature; and the work."""
    space = Space.of(graph)
    _curvatures(graph, weights, batch, count, space)
    return space.gradient * weights * weights * np.float32(0.5), 3.0 * len(weights) * count
