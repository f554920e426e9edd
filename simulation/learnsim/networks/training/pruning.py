"""Optimal Brain Damage (Le Cun, Denker and Solla, 1990): remove the weights whose loss would cost least."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.core.activations import slope
from learnsim.networks.core.graph import KIND, Graph, keep_dendrites, without_idle_neurons
from learnsim.networks.core.passes import dendrites, forward_tile, units, within
from learnsim.networks.core.simd import add_products, fma, load, store, take_sum, wide
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.gradient import Space, new_space
from learnsim.networks.training.loop import Training

_FLOOR = 1e-3  # of the squared error: a share of nothing would allow nothing
_TRIES = 3  # the saliency is an estimate, so a removal that fails is not yet the end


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
    space = new_space(graph)
    _curvatures(graph, weights, batch, count, space)
    return space.gradient * weights * weights * np.float32(0.5), 3.0 * len(weights) * count


def least_salient(
    graph: Graph, weights: Floats, batch: Floats, count: int, removable: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], float]:
    """The `removable` weights, the cheapest to lose first; and the work."""
    saliency, work = saliencies(graph, weights, batch, count)
    order = np.argsort(saliency, kind="stable")
    return order[removable[order]], work


def prune(
    start: Training,
    batch: Floats,
    count: int,
    retrain: Callable[[Training], object],
    error_of: Callable[[Training], float],
    tolerance: float,
) -> tuple[Training, float]:
    """The smallest network found whose error rose by no more than the share `tolerance`; and the work."""
    allowed = (1 + tolerance) * error_of(start) + _FLOOR
    best, stride, failures, work = start, len(start.weights), 0, 0.0
    while failures < _TRIES:
        order, cost = least_salient(best.graph, best.weights, batch, count, _free(best))
        if len(order := order[failures:]) <= 1:
            break
        stride = max(1, min(stride, len(order) // 10))
        retrain(smaller := _without(best, order[:stride]))
        work += cost + smaller.work + count * len(smaller.weights)
        if np.isfinite(smaller.weights).all() and error_of(smaller) <= allowed:
            best, failures = smaller, 0
        else:
            stride, failures = stride // 2, failures + (stride == 1)
    best.work, best.errors = 0, start.errors
    return best, work


def _free(training: Training) -> np.ndarray:
    return training.free > 0 if len(training.free) else np.ones(len(training.weights), bool)


def _without(training: Training, removed: np.ndarray) -> Training:
    """A graph keeps its biases, so a removed one is held at 0."""
    free = _free(training)
    free[removed] = False
    kept = [
        without_idle_neurons(*keep_dendrites(training.graph, values.astype(np.float32), free))
        for values in (training.weights * free, free)
    ]
    return Training(*kept[0], kept[1][1])
