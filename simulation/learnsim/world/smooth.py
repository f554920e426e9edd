"""The compiled loop of the `function` source."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined, kernel
from learnsim.jit.fast_tanh import SATURATED, fast_tanh


@inlined
def _fma(a: float, b: float, c: float) -> float:
    return a * b + c


@kernel
def add_units(rows: Doubles, weights: Doubles, mix: Doubles, shares: Doubles) -> None:
    """Add `shares · tanh(signals · weights) · mix` to the last columns. The signals are the first."""
    count, width = rows.shape
    units, signals = weights.shape
    outputs = mix.shape[1]
    sums = np.empty(count)
    for unit in range(units):
        for row in range(count):
            total = 0.0
            for signal in range(signals):
                total += weights[np.uintp(unit), np.uintp(signal)] * rows[np.uintp(row), np.uintp(signal)]
            sums[row] = total
        for row in range(count):
            sums[row] = shares[row] * fast_tanh(min(max(sums[row], -SATURATED), SATURATED), _fma)
        for output in range(outputs):
            column, weight = np.uintp(width - outputs + output), mix[unit, output]
            for row in range(count):
                rows[row, column] += weight * sums[row]


# Compile on import, so that a run's clock never counts it.
add_units(np.zeros((1, 2)), np.zeros((1, 1)), np.zeros((1, 1)), np.ones(1))
