"""Small gradient steps on a few records each, checked only for being finite."""

import math

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, kernel, pinned
from learnsim.learning.model import Material
from learnsim.learning.neural.answering import tile_errors
from learnsim.learning.neural.changes import weight_change
from learnsim.learning.neural.network import Network
from learnsim.learning.neural.scaling import scale_tile
from learnsim.learning.result import Result, Turn
from learnsim.learning.tasks import Steps
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import backpropagate, collect_gradient, units, within
from learnsim.networks.core.simd import PARTS, total
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.gradient import backprop, safe_rate

NO_DRAWS = np.empty(0)


@helper
def add_gradient(
    graph: Graph,
    codes: Indices,
    slots: Doubles,
    weights: Floats,
    records: Doubles,
    rows: Indices,
    scratch: Floats,
    parts: Floats,
) -> tuple[float, float]:
    """Add to `parts` the gradient on a tile's worth of records. Returns their error and squared error.

    `scratch` has two rows for each unit and one for each slot, and starts at zero.
    """
    values, blame, tiles = scratch, scratch[units(graph) :], scratch[2 * units(graph) :]
    for lane in range(len(rows)):  # `values` is free until the pass
        scale_tile(slots, graph.inputs, records, rows[lane], 1, values)
        for slot in range(len(slots)):
            tiles[slot, lane] = values[slot, 0]
    counted = within(0, 0, len(rows))
    squares = backpropagate(graph, weights, tiles, 0, counted, values, blame, parts, 0.0)
    return total(tile_errors(graph, codes, tiles, 0, values) * counted), squares


@pinned
@kernel
def _step(
    graph: Graph,
    codes: Indices,
    slots: Doubles,
    weights: Floats,
    moves: Floats,
    records: Doubles,
    draws: Doubles,
    steps: Steps,
    decay: float,
) -> float:
    """Returns the mean error of the records, each as it was just before its step."""
    scratch = np.zeros((2 * units(graph) + len(slots), TILE), np.float32)
    parts, gradient = np.zeros((len(weights), PARTS), np.float32), np.zeros((1, len(weights)), np.float32)[0]
    size, rows = steps.size or len(records), np.zeros((1, TILE), np.int32)[0]
    rate = steps.rate * safe_rate(size, units(graph) - graph.outputs)
    error = 0.0
    for step in range(steps.count):
        for first in range(0, size, TILE):
            count = min(TILE, size - first)
            for lane in range(count):
                at = first + lane
                rows[lane] = int(draws[step * size + at] * len(records)) if steps.size else at
            error += add_gradient(graph, codes, slots, weights, records, rows[:count], scratch, parts)[0]
        collect_gradient(parts, weights, decay * size, gradient)
        backprop(weights, gradient, moves, rate, steps.momentum)
    return error / (steps.count * size)


def take_steps(material: Material[Network], steps: Steps) -> Result[Network]:
    """Nothing is measured afterwards, for that would cost a third as much again."""
    network, records, effort = material.model, material.records, material.effort
    weights, task = network.weights.copy(), effort.task
    last_moves = material.knowledge.model.carried
    goes_on = isinstance(last_moves, np.ndarray) and len(last_moves) == len(weights)
    moves = last_moves.copy() if goes_on else np.zeros(len(weights), np.float32)
    draws = effort.rng.random(steps.count * steps.size) if steps.size else NO_DRAWS
    decay = task.decay / material.settings.memory  # each record carries its share of a full memory's decay
    before = _step(network.graph, network.codes, network.slots, weights, moves, records, draws, steps, decay)
    each_record, update = 3 * len(weights) + len(network.slots), len(weights) * (2 if steps.momentum else 1)
    effort.work += steps.count * ((steps.size or len(records)) * each_record + update)
    turns, change = [Turn(task.techniques[0], before, math.nan, 0)], weight_change(network.weights, weights)
    if not math.isfinite(change[1]):
        return Result(None, before, math.nan, False, turns)
    network = network.with_weights(weights)
    network.carried = moves
    return Result(network, before, math.nan, True, turns, change)
