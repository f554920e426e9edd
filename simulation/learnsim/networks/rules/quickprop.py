"""Quickprop (Fahlman, 1988): jump to the foot of the parabola through two successive slopes."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper

_ZERO, _ONE = np.float32(0), np.float32(1)


@helper
def quickprop(
    weights: Floats, gradient: Floats, moves: Floats, previous: Floats, rate: float, growth: float
) -> None:
    """One step, at most `growth` times the last. `moves` and the `previous` gradient start at zero."""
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
