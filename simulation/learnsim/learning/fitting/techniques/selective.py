"""A turn of the selective technique: one small move a pass, undone unless it lowers the measure."""

from functools import partial

import numpy as np

from learnsim.arrays import Floats, Indices
from learnsim.jit.decorators import kernel, pinned
from learnsim.learning.fitting.batch import Batch, guarded
from learnsim.learning.fitting.progress import BEST, FIRST, PASSES, judge, turn_is_over
from learnsim.learning.fitting.techniques.shares import forward_record, miss_of
from learnsim.learning.objectives import Objective
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import units
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.selective import selective

_PATIENCE = 8


@pinned
@kernel
def _select(
    graph: Graph, codes: Indices, best: Floats, tiles: Floats, objective: Objective, chances: Floats
) -> tuple[float, float, int]:
    scratch = np.zeros((2 * units(graph), TILE), np.float32)
    weights = np.zeros((1, len(best)), np.float32)[0]
    standing = np.zeros((1, PASSES + 1), np.float64)[0]
    count, hidden = objective.end - objective.first, len(graph.neurons) - 1 - graph.outputs
    work = visit = 0
    for epoch in range(len(chances) + 1):
        for edge in range(len(best)):
            weights[edge] = best[edge]
        searched = visit + count
        while epoch and visit < searched:  # the next output of the next record that is past the slack
            record, output = objective.first + visit % count, epoch % graph.outputs
            forward_record(graph, weights, tiles, record, scratch)
            delta = miss_of(graph, weights, tiles, record, scratch, 0, output)
            work, visit = work + len(weights), visit + 1
            if abs(delta) > objective.slack:
                work += selective(graph, weights, scratch, 0, hidden + output, delta, chances[epoch - 1])
                break
        measure, squares = judge(graph, codes, weights, tiles, objective, scratch, scratch[units(graph) :])
        work += len(weights) * count
        # A move must lower the measure itself, so the squared error is given no say.
        if turn_is_over(standing, measure, 0.0 * squares, weights, best, objective, _PATIENCE):
            break
    return standing[FIRST], standing[BEST], work


def _turn(batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
    network, effort = batch.network, batch.effort
    chances = effort.rng.random((effort.task.epochs, 3), np.float32)
    before, after, work = _select(network.graph, network.codes, weights, batch.tiles, objective, chances)
    effort.work += work
    return before, after


selecting = partial(guarded, _turn)
