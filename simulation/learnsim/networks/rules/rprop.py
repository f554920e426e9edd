"""RProp (Riedmiller and Braun, 1993), in the form without weight backtracking (Igel and Hüsken, 2000)."""

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper

_UP, _DOWN, _SMALLEST, _LARGEST, _ZERO = map(np.float32, (1.2, 0.5, 1e-6, 50, 0))


@helper
def rprop(weights: Floats, gradient: Floats, steps: Floats, previous: Floats, first_step: float) -> None:
    """One step. `steps` and the `previous` gradient start at zero."""
    for edge in range(len(weights)):
        turn = gradient[edge] * previous[edge]
        step = steps[edge] if steps[edge] > _ZERO else np.float32(first_step)
        step = step * _UP if turn > _ZERO else step * _DOWN if turn < _ZERO else step
        step = _LARGEST if step > _LARGEST else _SMALLEST if step < _SMALLEST else step
        slope = _ZERO if turn < _ZERO else gradient[edge]
        weights[edge] += -step if slope > _ZERO else step if slope < _ZERO else _ZERO
        steps[edge], previous[edge] = step, slope
