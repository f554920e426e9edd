"""A turn of a gradient rule, over all the records at once."""

from functools import partial

import numpy as np

from learnsim.arrays import Floats, Indices
from learnsim.jit.decorators import kernel, pinned
from learnsim.learning.fitting.batch import Batch, guarded
from learnsim.learning.fitting.progress import BEST, FIRST, PASSES, judge_tile, tiles_of, turn_is_over
from learnsim.learning.objectives import Objective
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import backward, collect_gradient, forward_tile, units
from learnsim.networks.core.simd import wide
from learnsim.networks.rules.gradient import BACKPROP, QUICKPROP, RPROP, Rule, new_space, safe_rate, step

_PATIENCE = 3, 6, 3  # by rule: RProp's first steps overshoot, and it needs a few passes to shrink them


@pinned
@kernel
def _descend(
    rule: int,
    graph: Graph,
    codes: Indices,
    best: Floats,
    tiles: Floats,
    objective: Objective,
    epochs: int,
    decay: float,
) -> tuple[float, float, int]:
    space, weights = new_space(graph), np.zeros((1, len(best)), np.float32)[0]
    values, blame, parts = space[:3]
    standing = np.zeros((1, PASSES + 1), np.float64)[0]
    for edge in range(len(best)):
        weights[edge] = best[edge]
    rate = 0.02 if rule == RPROP else safe_rate(objective.end - objective.first, units(graph) - graph.outputs)
    settings = Rule(rule, rate, 0.8, 1.75, 0.0, 0.0)
    first, end = tiles_of(objective)
    passes = 0
    for epoch in range(epochs + 1):
        measure = squares = 0.0
        for tile in range(first, end):
            forward_tile(graph, weights, tiles, tile, values)
            part, squared = judge_tile(graph, codes, tiles, tile, objective, values, blame)
            measure, squares = measure + part, squares + squared
            if epoch < epochs:
                backward(wide(), graph, weights, values, blame, parts, 0.0)
        passes += 3 if epoch < epochs else 1
        if turn_is_over(standing, measure, squares, weights, best, objective, _PATIENCE[rule]):
            break
        collect_gradient(parts, weights, decay, space.gradient)
        step(settings, weights, space)
    return standing[FIRST], standing[BEST], passes * len(best) * (objective.end - objective.first)


def _turn(rule: int, batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
    network, task = batch.network, batch.effort.task
    before, after, work = _descend(
        rule, network.graph, network.codes, weights, batch.tiles, objective, task.epochs, task.decay
    )
    batch.effort.work += work
    return before, after


by_backprop = partial(guarded, partial(_turn, BACKPROP))
by_rprop = partial(guarded, partial(_turn, RPROP))
by_quickprop = partial(guarded, partial(_turn, QUICKPROP))
