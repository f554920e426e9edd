"""A job's measure and target, and how a turn keeps track of its way there."""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, inlined
from learnsim.learning.answering import tile_errors
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import blame_tile, forward_tile, within
from learnsim.networks.core.simd import if_above, like, total
from learnsim.networks.core.tiles import TILE


class Aim(NamedTuple):
    """Train on the records from `first` up to `end`; measure on those from `judged` on."""

    first: int
    judged: int
    end: int
    target: float
    slack: float = 0.0
    """A record with no more error than this needs no change."""
    counts: bool = False
    """The measure is the number of records past the slack, and not the mean error."""
    stops: bool = True
    """A turn ends at the target or on a stall."""
    may_stay: bool = True
    """The weights that it starts from count among the best."""


FIRST, FIRST_SQUARES, BEST, BEST_SQUARES, MARK, MARK_SQUARES, IDLE, PASSES = range(8)
"""A turn's *standing*: its first and best measure, the last marked progress, and the passes since."""


@inlined
def tiles_of(aim: Aim) -> tuple[int, int]:
    return aim.first // TILE, (aim.end + TILE - 1) // TILE


@inlined
def judge_tile(
    graph: Graph, codes: Indices, batch: Floats, tile: int, aim: Aim, values: Floats, blame: Floats
) -> tuple[float, float]:
    """A tile's part of the measure and of the squared error. Leaves the outputs' blame behind."""
    errors = tile_errors(graph, codes, batch, tile, values)
    if aim.counts:
        errors = if_above(errors, aim.slack, 1.0, 0.0)
    share = 1.0 if aim.counts else 1 / (aim.end - aim.judged)
    if (
        aim.judged <= tile * TILE <= aim.end - TILE
    ):  # most tiles count whole, and masks cost a tenth of a pass
        return total(errors) * share, blame_tile(graph, batch, tile, like(errors, 1.0), values, blame)
    part = total(errors * within(tile, aim.judged, aim.end)) * share
    return part, blame_tile(graph, batch, tile, within(tile, aim.first, aim.end), values, blame)


@helper
def judge(
    graph: Graph, codes: Indices, weights: Floats, batch: Floats, aim: Aim, values: Floats, blame: Floats
) -> tuple[float, float]:
    """The measure and the squared error, by one forward pass."""
    measure = squares = 0.0
    first, end = tiles_of(aim)
    for tile in range(first, end):
        forward_tile(graph, weights, batch, tile, values)
        part, squared = judge_tile(graph, codes, batch, tile, aim, values, blame)
        measure, squares = measure + part, squares + squared
    return measure, squares


@helper
def turn_is_over(
    standing: Doubles, measure: float, squares: float, weights: Floats, best: Floats, aim: Aim, patience: int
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
    better |= standing[PASSES] == 2 and not aim.may_stay
    # A gain on the judged records at the others' cost would only be dropped, so the turn goes on.
    if first or (better and (aim.judged == aim.first or squares <= standing[FIRST_SQUARES])):
        standing[BEST], standing[BEST_SQUARES] = measure, squares
        for edge in range(len(weights)):
            best[edge] = weights[edge]
    standing[IDLE] += 1
    if first or measure < 0.99 * standing[MARK]:
        standing[MARK], standing[IDLE] = measure, 0
    if first or squares < 0.99 * standing[MARK_SQUARES]:
        standing[MARK_SQUARES], standing[IDLE] = squares, 0
    return aim.stops and (standing[BEST] <= aim.target or standing[IDLE] >= patience)
