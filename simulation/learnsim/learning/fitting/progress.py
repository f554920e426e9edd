"""How a turn measures a network, and keeps track of its way to the objective."""

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, inlined
from learnsim.learning.neural.answering import tile_errors
from learnsim.learning.objectives import Objective
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import blame_tile, forward_tile, within
from learnsim.networks.core.simd import if_above, like, total
from learnsim.networks.core.tiles import TILE

FIRST, FIRST_SQUARES, BEST, BEST_SQUARES, MARK, MARK_SQUARES, IDLE, PASSES = range(8)
"""A turn's *standing*: its first and best measure, the last marked progress, and the passes since."""


@inlined
def tiles_of(objective: Objective) -> tuple[int, int]:
    return objective.first // TILE, (objective.end + TILE - 1) // TILE


@inlined
def judge_tile(
    graph: Graph,
    codes: Indices,
    tiles: Floats,
    tile: int,
    objective: Objective,
    values: Floats,
    blame: Floats,
) -> tuple[float, float]:
    """A tile's part of the measure and of the squared error. Leaves the outputs' blame behind."""
    errors = tile_errors(graph, codes, tiles, tile, values)
    if objective.counts:
        errors = if_above(errors, objective.slack, 1.0, 0.0)
    share = 1.0 if objective.counts else 1 / (objective.end - objective.judged)
    if (
        objective.judged <= tile * TILE <= objective.end - TILE
    ):  # most tiles count whole, and masks cost a tenth of a pass
        return total(errors) * share, blame_tile(graph, tiles, tile, like(errors, 1.0), values, blame)
    part = total(errors * within(tile, objective.judged, objective.end)) * share
    return part, blame_tile(graph, tiles, tile, within(tile, objective.first, objective.end), values, blame)


@helper
def judge(
    graph: Graph,
    codes: Indices,
    weights: Floats,
    tiles: Floats,
    objective: Objective,
    values: Floats,
    blame: Floats,
) -> tuple[float, float]:
    """The measure and the squared error, by one forward pass."""
    measure = squares = 0.0
    first, end = tiles_of(objective)
    for tile in range(first, end):
        forward_tile(graph, weights, tiles, tile, values)
        part, squared = judge_tile(graph, codes, tiles, tile, objective, values, blame)
        measure, squares = measure + part, squares + squared
    return measure, squares


@helper
def turn_is_over(
    standing: Doubles,
    measure: float,
    squares: float,
    weights: Floats,
    best: Floats,
    objective: Objective,
    patience: int,
) -> bool:
    """Keep the best weights so far. A stall is `patience` passes that gain no hundredth.

    The squared error breaks ties and counts as progress, for a measure that counts moves in steps.
    """
    first = standing[PASSES] == 0
    standing[PASSES] += 1
    if first:
        standing[FIRST], standing[FIRST_SQUARES] = measure, squares
    elif not np.isfinite(squares):
        return True
    better = measure < standing[BEST] or (measure == standing[BEST] and squares < standing[BEST_SQUARES])
    better |= standing[PASSES] == 2 and not objective.may_stay
    # A gain on the judged records at the others' cost would only be dropped, so the turn goes on.
    if first or (better and (objective.judged == objective.first or squares <= standing[FIRST_SQUARES])):
        standing[BEST], standing[BEST_SQUARES] = measure, squares
        for edge in range(len(weights)):
            best[edge] = weights[edge]
    standing[IDLE] += 1
    if first or measure < 0.99 * standing[MARK]:
        standing[MARK], standing[IDLE] = measure, 0
    if first or squares < 0.99 * standing[MARK_SQUARES]:
        standing[MARK_SQUARES], standing[IDLE] = squares, 0
    return objective.stops and (standing[BEST] <= objective.target or standing[IDLE] >= patience)
