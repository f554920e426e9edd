"""A turn of a share technique: record by record, oldest first, each output neuron is put right."""

from functools import partial

import numpy as np

from learnsim.arrays import Floats, Indices
from learnsim.jit.decorators import helper, inlined, kernel, pinned
from learnsim.learning.fitting.batch import Batch, guarded
from learnsim.learning.fitting.progress import BEST, FIRST, PASSES, judge, turn_is_over
from learnsim.learning.objectives import Objective
from learnsim.networks.core.activations import activate, slope
from learnsim.networks.core.graph import KIND, Graph
from learnsim.networks.core.passes import dendrites, forward, forward_tile, target_row, units
from learnsim.networks.core.simd import like, narrow, total
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules import shares
from learnsim.networks.rules.shares import PROPAGATE, share

_PATIENCE = 1  # a pass ends on the same newest records, so a second one seldom ends elsewhere


@inlined
def forward_record(graph: Graph, weights: Floats, tiles: Floats, record: int, values: Floats) -> None:
    """Pass one record forward, in lane 0."""
    row = record // TILE * (graph.inputs + graph.outputs)
    for signal in range(graph.inputs):
        values[1 + signal, 0] = tiles[row + signal, record % TILE]
    forward(narrow(), graph, weights, values)


@inlined
def miss_of(
    graph: Graph, weights: Floats, tiles: Floats, record: int, values: Floats, lane: int, output: int
) -> float:
    """Target − answer of an output neuron as its weights now stand: the δ that its sum must move by."""
    neuron = len(graph.neurons) - 1 - graph.outputs + output
    first, end = dendrites(graph, neuron)
    net = np.float32(0)
    for edge in range(first, end):
        net += weights[edge] * values[graph.sources[edge], lane]
    answer = total(activate(graph.neurons[neuron, KIND], like(narrow(), net)))
    return tiles[target_row(graph, record // TILE) + output, record % TILE] - answer  # type: ignore[no-any-return]


@helper
def _pass(
    technique: int,
    graph: Graph,
    weights: Floats,
    tiles: Floats,
    objective: Objective,
    values: Floats,
    asked: Floats,
) -> int:
    hidden, work = len(graph.neurons) - 1 - graph.outputs, 0
    for record in range(objective.first, objective.end):
        lane = 0 if technique == PROPAGATE else record % TILE
        if technique == PROPAGATE:  # only it changes hidden neurons, so the others do a tile at a time
            forward_record(graph, weights, tiles, record, values)
        elif lane == 0 or record == objective.first:
            forward_tile(graph, weights, tiles, record // TILE, values)
        work += len(weights)
        for output in range(graph.outputs):
            delta = miss_of(graph, weights, tiles, record, values, lane, output)
            asked[hidden + output] = delta if abs(delta) > objective.slack else 0
        for neuron in range(hidden + graph.outputs - 1, -1 if technique == PROPAGATE else hidden - 1, -1):
            if asked[neuron] != 0 and neuron < hidden:
                # It was asked for a change of value. A flat neuron cannot give it, and is not forced to.
                value = like(narrow(), values[1 + graph.inputs + neuron, 0])
                asked[neuron] /= max(total(slope(graph.neurons[neuron, KIND], value)), 0.25)
            if asked[neuron] != 0:
                work += share(technique, graph, weights, values, lane, neuron, asked)
    return work


@pinned
@kernel
def _share_out(
    technique: int,
    graph: Graph,
    codes: Indices,
    best: Floats,
    tiles: Floats,
    objective: Objective,
    epochs: int,
) -> tuple[float, float, int]:
    scratch = np.zeros((2 * units(graph), TILE), np.float32)
    rows = np.zeros((2, len(best)), np.float32)
    weights, asked = rows[0], rows[1]
    standing = np.zeros((1, PASSES + 1), np.float64)[0]
    for edge in range(len(best)):
        weights[edge] = best[edge]
    work = 0
    for epoch in range(epochs + 1):
        measure, squares = judge(graph, codes, weights, tiles, objective, scratch, scratch[units(graph) :])
        work += len(weights) * (objective.end - objective.first)
        if turn_is_over(standing, measure, squares, weights, best, objective, _PATIENCE) or epoch == epochs:
            break
        work += _pass(technique, graph, weights, tiles, objective, scratch, asked)
    return standing[FIRST], standing[BEST], work


def _turn(technique: int, batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
    network, effort = batch.network, batch.effort
    before, after, work = _share_out(
        technique, network.graph, network.codes, weights, batch.tiles, objective, effort.task.epochs
    )
    effort.work += work
    return before, after


equal = partial(guarded, partial(_turn, shares.EQUAL))
by_signal = partial(guarded, partial(_turn, shares.BY_SIGNAL))
by_weight = partial(guarded, partial(_turn, shares.BY_WEIGHT))
least_change = partial(guarded, partial(_turn, shares.LEAST_CHANGE))
propagate = partial(guarded, partial(_turn, PROPAGATE))
