"""Gradient descent with momentum (Rumelhart, Hinton and Williams, 1986)."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper


@helper
def backprop(weights: Floats, gradient: Floats, moves: Floats, rate: float, momentum: float) -> None:
    """One step. `moves` holds the step before, and starts at zero."""
    for edge in range(len(weights)):
        moves[edge] = np.float32(momentum) * moves[edge] - np.float32(rate) * gradient[edge]
        weights[edge] += moves[edge]
