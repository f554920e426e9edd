"""The forward and backward pass: the only code that evaluates a network.

`values` and `blame` have a row for each unit and a lane for each record. A batch (see `tiled`) has the
inputs as its first columns and the targets after them.

A bundle is four neurons with the same sources, taken together so that each signal is fetched once. Its sums
and their order are those of single neurons, so a network gives the same numbers either way.
"""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper, inlined, kernel
from learnsim.networks.core.activations import activate, slope
from learnsim.networks.core.graph import BUNDLE, FIRST, KIND, Graph
from learnsim.networks.core.simd import (
    Lanes,
    add_products,
    fma,
    if_above,
    is_wide,
    like,
    load,
    positions,
    store,
    take_sum,
    total,
    wide,
)
from learnsim.networks.core.tiles import TILE


@inlined
def units(graph: Graph) -> int:
    return graph.inputs + len(graph.neurons)


@inlined
def dendrites(graph: Graph, neuron: int) -> tuple[int, int]:
    """Where a neuron's dendrites begin and end. Unsigned, which spares each access a test for negatives."""
    return np.uint32(graph.neurons[neuron, FIRST]), np.uint32(graph.neurons[neuron + 1, FIRST])  # type: ignore[return-value]


@inlined
def within(tile: int, start: int, end: int) -> Lanes:
    """1 in the lanes of a tile that hold the records from `start` up to `end`, else 0."""
    lane = positions(wide())
    return if_above(start - tile * TILE, lane, 0.0, if_above(end - tile * TILE, lane, 1.0, 0.0))


@helper
def _sum_bundle(graph: Graph, weights: Floats, values: Floats, neuron: int) -> None:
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
def _blame_bundle(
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


@helper
def forward(zero: Lanes, graph: Graph, weights: Floats, values: Floats) -> None:
    """Fill in the value of every neuron from those of the inputs, in as many lanes as `zero` has."""
    store(values, 0, like(zero, 1.0))
    for neuron in range(len(graph.neurons) - 1):
        unit, place = 1 + graph.inputs + neuron, graph.neurons[neuron, BUNDLE] * is_wide(zero)
        if place == 1:
            _sum_bundle(graph, weights, values, neuron)
        if place:
            net = load(zero, values, unit)
        else:
            first, end = dendrites(graph, neuron)
            net = like(zero, 0.0)
            for edge in range(first, end):
                net = fma(weights[edge], load(zero, values, graph.sources[edge]), net)
        store(values, unit, activate(graph.neurons[neuron, KIND], net))


@helper
def backward(
    zero: Lanes, graph: Graph, weights: Floats, values: Floats, blame: Floats, parts: Floats, lift: float
) -> None:
    """Pass the outputs' blame back, and add each dendrite's gradient to its partial sums.

    `lift` is added to every slope, against flat spots. The hidden rows of `blame` start and end at zero.
    """
    for neuron in range(len(graph.neurons) - 2, -1, -1):
        unit = 1 + graph.inputs + neuron
        delta = load(zero, blame, unit) * (
            slope(graph.neurons[neuron, KIND], load(zero, values, unit)) + lift
        )
        place = graph.neurons[neuron, BUNDLE] * is_wide(zero)
        if place:
            store(blame, unit, delta)
            if place == 1:
                _blame_bundle(graph, weights, values, blame, parts, neuron)
            continue
        store(blame, unit, like(zero, 0.0))
        first, end = dendrites(graph, neuron)
        for edge in range(first, end):
            source = graph.sources[edge]
            add_products(parts, edge, delta, load(zero, values, source))
            if source > graph.inputs:
                store(blame, source, fma(weights[edge], delta, load(zero, blame, source)))


@inlined
def forward_tile(graph: Graph, weights: Floats, batch: Floats, tile: int, values: Floats) -> None:
    row = tile * (graph.inputs + graph.outputs)
    for signal in range(graph.inputs):
        store(values, 1 + signal, load(wide(), batch, row + signal))
    forward(wide(), graph, weights, values)


@inlined
def target_row(graph: Graph, tile: int) -> int:
    """The row of a batch with a tile's first target."""
    return tile * (graph.inputs + graph.outputs) + graph.inputs


@inlined
def miss_of(graph: Graph, batch: Floats, tile: int, output: int, values: Floats) -> Lanes:
    """Answer − target."""
    answer = load(wide(), values, units(graph) - graph.outputs + output)
    return answer - load(wide(), batch, target_row(graph, tile) + output)


@inlined
def blame_tile(
    graph: Graph, batch: Floats, tile: int, counted: Lanes, values: Floats, blame: Floats
) -> float:
    """Set each output's blame to answer − target in the `counted` lanes. Returns the squared error."""
    squares = wide()
    for output in range(graph.outputs):
        miss = miss_of(graph, batch, tile, output, values) * counted
        store(blame, units(graph) - graph.outputs + output, miss)
        squares = fma(miss, miss, squares)
    return total(squares)  # type: ignore[no-any-return]


@inlined
def backpropagate(
    graph: Graph,
    weights: Floats,
    batch: Floats,
    tile: int,
    counted: Lanes,
    values: Floats,
    blame: Floats,
    parts: Floats,
    lift: float,
) -> float:
    """Add to `parts` the gradient on the `counted` lanes of a tile. Returns their squared error."""
    forward_tile(graph, weights, batch, tile, values)
    squares = blame_tile(graph, batch, tile, counted, values, blame)
    backward(wide(), graph, weights, values, blame, parts, lift)
    return squares


@inlined
def collect_gradient(parts: Floats, weights: Floats, decay: float, gradient: Floats) -> None:
    """Turn the partial sums into the gradient of half the squared error, with `decay` × weight added."""
    for edge in range(len(weights)):
        gradient[edge] = take_sum(parts, edge) + np.float32(decay) * weights[edge]


@kernel
def unit_values(graph: Graph, weights: Floats, batch: Floats) -> Floats:
    """The value of every unit for every record, as a batch with a column for each unit."""
    tiles = len(batch) // (graph.inputs + graph.outputs)
    values = np.empty((tiles * units(graph), TILE), np.float32)
    for tile in range(tiles):
        forward_tile(graph, weights, batch, tile, values[tile * units(graph) :])
    return values
