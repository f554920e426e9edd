"""A turn of a Kalman filter: each epoch sweeps the records, oldest first, with an update for every four."""

from functools import partial

import numpy as np

from learnsim.arrays import Floats, Indices
from learnsim.jit.decorators import kernel, pinned
from learnsim.learning.costs import SWEPT_TOGETHER
from learnsim.learning.fitting.batch import Batch, guarded
from learnsim.learning.fitting.progress import BEST, FIRST, PASSES, judge, turn_is_over
from learnsim.learning.objectives import Objective
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import backward, blame_tile, collect_gradient, forward_tile, units, within
from learnsim.networks.core.simd import PARTS, wide
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.kalman import (
    BY_SIGNAL,
    SINGLE,
    WHOLE,
    Blocks,
    blocks_of,
    kalman,
    kalman_work,
    new_covariance,
)

_PATIENCE = 2


@pinned
@kernel
def _sweep(
    graph: Graph,
    codes: Indices,
    best: Floats,
    tiles: Floats,
    objective: Objective,
    epochs: int,
    blocks: Blocks,
    covariance: Floats,
) -> tuple[float, float, int]:
    scratch = np.zeros((2 * units(graph), TILE), np.float32)
    values, blame = scratch, scratch[units(graph) :]
    parts, rows = np.zeros((len(best), PARTS), np.float32), np.zeros((3, len(best)), np.float32)
    weights, gradient, gain = rows[0], rows[1], rows[2]
    standing = np.zeros((1, PASSES + 1), np.float64)[0]
    for edge in range(len(best)):
        weights[edge] = best[edge]
    count, work = objective.end - objective.first, 0
    for epoch in range(epochs + 1):
        measure, squares = judge(graph, codes, weights, tiles, objective, values, blame)
        work += len(best) * count
        if turn_is_over(standing, measure, squares, weights, best, objective, _PATIENCE) or epoch == epochs:
            break
        noise = 2 * (0.04 + squares / count)
        for first in range(objective.first - objective.first % SWEPT_TOGETHER, objective.end, SWEPT_TOGETHER):
            tile = first // TILE
            forward_tile(graph, weights, tiles, tile, values)
            group = within(tile, max(first, objective.first), min(first + SWEPT_TOGETHER, objective.end))
            missed = blame_tile(graph, tiles, tile, group, values, blame)
            backward(wide(), graph, weights, values, blame, parts, 0.0)
            collect_gradient(parts, weights, 0.0, gradient)
            kalman(blocks, weights, gradient, covariance, gain, missed, noise)
            work += kalman_work(covariance, weights)
        work += 3 * len(best) * count
    return standing[FIRST], standing[BEST], work


def _turn(reach: int, batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
    network, effort = batch.network, batch.effort
    blocks = blocks_of(network.graph, reach)
    covariance = new_covariance(blocks, 0.3)
    before, after, work = _sweep(
        network.graph, network.codes, weights, batch.tiles, objective, effort.task.epochs, blocks, covariance
    )
    effort.work += work
    return before, after


diagonal = partial(guarded, partial(_turn, SINGLE))
by_signal = partial(guarded, partial(_turn, BY_SIGNAL))
whole = partial(guarded, partial(_turn, WHOLE))
