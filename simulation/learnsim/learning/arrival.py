"""What happens when truths arrive: uses are scored, remembered and searched for contradictions."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.layout import ANSWERS, ERROR, LAST_VALUE_ERROR, RAW_ERROR
from learnsim.learning.memory import Buckets, remember
from learnsim.learning.moments import distance, observe, update_spreads
from learnsim.learning.noticing import is_break, is_switch, note_error
from learnsim.learning.state import State

NOTHING, BREAK, SWITCH = range(3)


@inlined
def has_truth(sheet: Doubles, row: int, first_output: int) -> bool:
    known = True
    for column in range(first_output, sheet.shape[1]):
        known &= not np.isnan(sheet[row, column])
    return known


@helper
def score(moments: Doubles, first_output: int, sheet: Doubles, marks: Doubles, row: int) -> None:
    """Mark a use with its error, its raw error, and that of repeating the last known truth."""
    outputs = (marks.shape[1] - ANSWERS) // 2
    error = raw = repeated = 0.0
    for output in range(outputs):
        column, last = first_output + output, marks[row, ANSWERS + outputs + output]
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


@pinned
@lean_kernel
def arrive(
    state: State,
    moments: Doubles,
    space: Doubles,
    buckets: Buckets,
    sheet: Doubles,
    marks: Doubles,
    start: int,
    end: int,
    time: float,
    resumed: bool,
) -> tuple[int, int, int, int]:
    """Take in a batch of truths, stopping after any use that shows a contradiction.

    Returns the row reached, what was found there, and the truths and mismatches on the way.
    """
    own = state[0]
    if not resumed:  # the spreads include the whole batch
        for row in range(start, end):
            if has_truth(sheet, row, own["first_output"]):
                own["classes"] += observe(moments, sheet, row)
        update_spreads(moments, sheet.shape[1])

    truths = mismatches = 0
    for row in range(start, end):
        if not has_truth(sheet, row, own["first_output"]):
            continue
        score(moments, own["first_output"], sheet, marks, row)
        error = marks[row, ERROR]
        mismatch = error > own["tolerance"]
        truths, mismatches = truths + 1, mismatches + mismatch
        own["truths"] += 1
        note_error(state, error)
        remembered = mismatch or not own["mismatches_only"]
        if remembered:
            remember(state, moments, space, buckets, sheet, row, time, error, float(own["truths"]))
        if own["forgets"] and is_break(state):
            return row + 1, BREAK, truths, mismatches
        if own["forgets"] and remembered and is_switch(state, moments, space):
            return row + 1, SWITCH, truths, mismatches
    return end, NOTHING, truths, mismatches
