"""A second change soon after a break, found in the records themselves.

The errors cannot show it, for they are still high from the first. So this is Chow's test: does a linear model
fit much better if it may change at some record?
"""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, kernel, pinned

FEWEST_AFTER = 8
_PRIOR = 100.0
"""The variance of a coefficient before any record."""


@helper
def _sum_residuals(table: Doubles, inputs: int, backwards: bool, scratch: Doubles, sums: Doubles) -> None:
    """By recursive least squares, the residual sum of squares of the first 1, 2, 3 … rows, or of the last."""
    size = table.shape[1]
    covariance, coefficients, gain = scratch, scratch[size:], scratch[2 * size]
    for one in range(inputs):
        covariance[one, one] = _PRIOR
    for count in range(len(table)):
        row, variance = table[len(table) - 1 - count if backwards else count], 1.0
        for one in range(inputs):
            gain[one] = 0.0
            for other in range(inputs):
                gain[one] += covariance[one, other] * row[other]
            variance += gain[one] * row[one]
        sums[count + 1] = sums[count]
        for output in range(inputs, size):
            miss = row[output]
            for one in range(inputs):
                miss -= coefficients[output, one] * row[one]
            sums[count + 1] += miss * miss / variance
            for one in range(inputs):
                coefficients[output, one] += gain[one] * miss / variance
        for one in range(inputs):
            for other in range(inputs):
                covariance[one, other] -= gain[one] * gain[other] / variance


@pinned
@kernel
def likeliest_change(table: Doubles, inputs: int) -> tuple[int, float]:
    """How many of the last rows follow it, and its evidence. The first input is a constant 1.

    The evidence is twice the log likelihood ratio, less 2 for each coefficient that the change adds.
    """
    count, size = table.shape
    freedom, sums = count - 2 * inputs, np.zeros((2, count + 1), np.float64)
    if freedom < FEWEST_AFTER:
        return 0, 0.0
    for way in range(2):
        _sum_residuals(table, inputs, way == 1, np.zeros((2 * size + 1, size), np.float64), sums[way])
    best, least = 0, sums[0, count]
    for after in range(FEWEST_AFTER, count - inputs - FEWEST_AFTER + 1):
        split = sums[0, count - after] + sums[1, after]
        if split < least:
            best, least = after, split
    return best, freedom * np.log(sums[0, count] / least) - 2 * inputs if best else 0.0
