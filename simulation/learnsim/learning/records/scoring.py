"""The errors of answers whose truths are known."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.records.columns import ANSWERS, BLOCKS, ERROR, LAST_KNOWN, LAST_VALUE_ERROR, RAW_ERROR
from learnsim.learning.records.moments import distance


@inlined
def block(marks: Doubles, number: int) -> int:
    """Where a block of marks begins."""
    return ANSWERS + number * ((marks.shape[1] - ANSWERS) // BLOCKS)  # type: ignore[no-any-return]


@helper
def score(moments: Doubles, first_output: int, sheet: Doubles, marks: Doubles, row: int) -> None:
    """Mark a use with its error, its raw error, and that of repeating the last known truth."""
    outputs = (marks.shape[1] - ANSWERS) // BLOCKS
    error = raw = repeated = 0.0
    for output in range(outputs):
        column, last = first_output + output, marks[row, block(marks, LAST_KNOWN) + output]
        in_spreads, in_units = distance(moments, column, marks[row, ANSWERS + output], sheet[row, column])
        error, raw = error + in_spreads, raw + in_units
        repeated += last if np.isnan(last) else distance(moments, column, last, sheet[row, column])[1]
    share = 1 / outputs
    marks[row, ERROR], marks[row, RAW_ERROR] = error * share, raw * share
    marks[row, LAST_VALUE_ERROR] = repeated * share


@pinned
@lean_kernel
def score_all(moments: Doubles, first_output: int, rows: Doubles, marks: Doubles) -> None:
    for row in range(len(rows)):
        score(moments, first_output, rows, marks, row)
