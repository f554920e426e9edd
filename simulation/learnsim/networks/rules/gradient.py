"""A gradient rule with its settings, the space that it works in, and when to give up on it."""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.jit.decorators import helper, inlined
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.simd import PARTS
from learnsim.networks.core.tiles import TILE, aligned_rows
from learnsim.networks.rules.backprop import backprop
from learnsim.networks.rules.quickprop import quickprop
from learnsim.networks.rules.rprop import rprop

BACKPROP, RPROP, QUICKPROP = range(3)
RULES = {"backprop": BACKPROP, "rprop": RPROP, "quickprop": QUICKPROP}


class Rule(NamedTuple):
    kind: int
    rate: float
    """On the gradient summed over a step's records. For RProp, the first step."""
    momentum: float = 0.0
    growth: float = 1.75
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
def step(rule: Rule, weights: Floats, gradient: Floats, moves: Floats, previous: Floats) -> None:
    if rule.kind == RPROP:
        rprop(weights, gradient, moves, previous, rule.rate)
    elif rule.kind == QUICKPROP:
        quickprop(weights, gradient, moves, previous, rule.rate, rule.growth)
    else:
        backprop(weights, gradient, moves, rule.rate, rule.momentum)


class Space(NamedTuple):
    """What training keeps from one call to the next."""

    values: Floats
    blame: Floats
    parts: Floats
    gradient: Floats
    moves: Floats
    previous: Floats
    mark: Doubles

    @classmethod
    def of(cls, graph: Graph) -> "Space":
        size = len(graph.sources)
        parts = aligned_rows(size * PARTS // TILE + 1).reshape(-1, PARTS)
        gradient, moves, previous = np.zeros((3, size), np.float32)
        values, blame = aligned_rows(graph.units), aligned_rows(graph.units)
        return cls(values, blame, parts, gradient, moves, previous, np.zeros(2))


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
