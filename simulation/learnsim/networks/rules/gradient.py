"""The three gradient rules: their settings, the space that they work in, and when to give up."""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.jit.decorators import allocating, helper, inlined
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import units
from learnsim.networks.core.simd import PARTS
from learnsim.networks.core.tiles import TILE, aligned_rows

BACKPROP, RPROP, QUICKPROP = range(3)
RULES = {"backprop": BACKPROP, "rprop": RPROP, "quickprop": QUICKPROP}

_ZERO, _ONE = np.float32(0), np.float32(1)
_UP, _DOWN, _SMALLEST, _LARGEST = map(np.float32, (1.2, 0.5, 1e-6, 50))  # of RProp's steps


class Rule(NamedTuple):
    kind: int
    rate: float
    """On the gradient summed over a step's records. For RProp, the first step."""
    momentum: float = 0.0
    growth: float = 1.75
    """The most that a step of Quickprop may be, in steps before it."""
    decay: float = 0.0
    lift: float = 0.0


@inlined
def safe_rate(records: int, feeding: int) -> float:
    """The steepest curvature grows with the records of a step, and with the units that feed others."""
    return 1 / (records * (1 + 0.25 * feeding))


def usual_decay(records: int) -> float:
    """Without any, the fast rules fit noise with huge weights. With much, a few records cannot be fitted."""
    return min(records / 4000, 0.3)


@helper
def backprop(weights: Floats, gradient: Floats, moves: Floats, rate: float, momentum: float) -> None:
    """Descent with momentum (Rumelhart, Hinton and Williams, 1986). `moves` holds the step before."""
    for edge in range(len(weights)):
        moves[edge] = np.float32(momentum) * moves[edge] - np.float32(rate) * gradient[edge]
        weights[edge] += moves[edge]


@helper
def rprop(weights: Floats, gradient: Floats, steps: Floats, previous: Floats, first_step: float) -> None:
    """RProp (Riedmiller and Braun, 1993), without weight backtracking (Igel and Hüsken, 2000)."""
    for edge in range(len(weights)):
        turn = gradient[edge] * previous[edge]
        step = steps[edge] if steps[edge] > _ZERO else np.float32(first_step)
        step = step * _UP if turn > _ZERO else step * _DOWN if turn < _ZERO else step
        step = _LARGEST if step > _LARGEST else _SMALLEST if step < _SMALLEST else step
        slope = _ZERO if turn < _ZERO else gradient[edge]
        weights[edge] += -step if slope > _ZERO else step if slope < _ZERO else _ZERO
        steps[edge], previous[edge] = step, slope


@helper
def quickprop(
    weights: Floats, gradient: Floats, moves: Floats, previous: Floats, rate: float, growth: float
) -> None:
    """Quickprop (Fahlman, 1988): to the foot of the parabola through two successive slopes."""
    limit = np.float32(growth)
    for edge in range(len(weights)):
        slope, before, last = gradient[edge], previous[edge], moves[edge]
        ahead = _ONE if last > _ZERO else -_ONE
        move = -np.float32(rate) * slope if last == _ZERO or slope * ahead < _ZERO else _ZERO
        if slope * ahead <= limit / (_ONE + limit) * before * ahead or before == slope:
            move += limit * last
        else:
            move += last * slope / (before - slope)
        weights[edge] += move
        moves[edge], previous[edge] = move, slope


class Space(NamedTuple):
    """What training keeps from one step to the next. All of it starts at zero."""

    values: Floats
    blame: Floats
    parts: Floats
    gradient: Floats
    moves: Floats
    previous: Floats
    mark: Doubles


@allocating
def new_space(graph: Graph) -> Space:
    size, count = len(graph.sources), units(graph)
    rows, kept = aligned_rows(2 * count + size * PARTS // TILE + 1), np.zeros((3, size), np.float32)
    parts, mark = rows[2 * count :].reshape(-1, PARTS), np.zeros((1, 2), np.float64)[0]
    return Space(rows[:count], rows[count : 2 * count], parts, kept[0], kept[1], kept[2], mark)


@helper
def step(rule: Rule, weights: Floats, space: Space) -> None:
    """Down the gradient that `space` holds."""
    if rule.kind == RPROP:
        rprop(weights, space.gradient, space.moves, space.previous, rule.rate)
    elif rule.kind == QUICKPROP:
        quickprop(weights, space.gradient, space.moves, space.previous, rule.rate, rule.growth)
    else:
        backprop(weights, space.gradient, space.moves, rule.rate, rule.momentum)


class Patience(NamedTuple):
    """A stall is this many `epochs` in which a measure does not move by the share `change`."""

    epochs: int
    change: float = 0.01


ENDLESS = Patience(2**62)


@inlined
def stalled(patience: Patience, measure: float, mark: Doubles) -> bool:
    """`mark` starts as two zeros, and keeps the measure at its last move and the epochs since."""
    mark[1] += 1
    if abs(measure - mark[0]) > patience.change * mark[0]:
        mark[0], mark[1] = measure, 0
    return bool(mark[1] >= patience.epochs)
