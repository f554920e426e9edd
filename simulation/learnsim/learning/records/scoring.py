"""The errors and losses of answers whose truths are known."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined, lean_kernel, pinned
from learnsim.learning.metrics import ABSOLUTE, IN_SPREADS, RELATIVE, SQUARED
from learnsim.learning.records.columns import (
    ANSWERS,
    CAPPED_LOSS,
    ERROR,
    LAST_KNOWN,
    LAST_VALUE_ERROR,
    LOSS,
    PROBABILITIES,
    RAW_ERROR,
)
from learnsim.learning.records.moments import LOSS_KIND, MOST_ERROR, OUTPUTS, SPREAD, distance

_LEAST_PROBABILITY = 2.0**-52


@inlined
def block(moments: Doubles, number: int) -> int:
    """Where a block of marks begins."""
    return ANSWERS + number * int(moments[0, OUTPUTS])


@inlined
def log_loss(probability: float) -> float:
    return -np.log(max(probability, _LEAST_PROBABILITY))  # type: ignore[no-any-return]


@inlined
def number_loss(kind: int, miss: float, truth: float) -> float:
    """A truth of 0 has no relative error."""
    if kind == RELATIVE:
        return miss / abs(truth) if truth else np.nan
    return miss * miss if kind == SQUARED else miss


@inlined
def score(moments: Doubles, first_output: int, sheet: Doubles, marks: Doubles, row: int) -> None:
    """Mark a use with its errors and losses, and the error of repeating the last known truth."""
    outputs, kind = int(moments[0, OUTPUTS]), int(moments[0, LOSS_KIND])
    error = raw = repeated = loss = capped = 0.0
    for output in range(outputs):
        column, last = first_output + output, marks[row, block(moments, LAST_KNOWN) + output]
        truth = sheet[row, column]
        in_spreads, miss = distance(moments, column, marks[row, ANSWERS + output], truth)
        error, raw = error + in_spreads, raw + miss
        repeated += last if np.isnan(last) else distance(moments, column, last, truth)[1]
        if kind in (ABSOLUTE, SQUARED, RELATIVE):
            most = MOST_ERROR * moments[column, SPREAD]
            loss += number_loss(kind, miss, truth)
            capped += number_loss(kind, miss if miss < most else in_spreads * moments[column, SPREAD], truth)
        elif kind != IN_SPREADS:
            own = log_loss(marks[row, block(moments, PROBABILITIES + int(truth)) + output])
            loss, capped = loss + own, capped + (own if own < MOST_ERROR else MOST_ERROR)
    share = 1 / outputs
    marks[row, ERROR], marks[row, RAW_ERROR] = error * share, raw * share
    marks[row, LAST_VALUE_ERROR] = repeated * share
    marks[row, LOSS] = (error if kind == IN_SPREADS else loss) * share
    marks[row, CAPPED_LOSS] = (error if kind == IN_SPREADS else 0.0 if np.isnan(capped) else capped) * share


@pinned
@lean_kernel
def score_all(moments: Doubles, first_output: int, rows: Doubles, marks: Doubles) -> None:
    for row in range(len(rows)):
        score(moments, first_output, rows, marks, row)
