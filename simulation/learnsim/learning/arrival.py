"""What happens when truths arrive: uses are scored, remembered and searched for contradictions."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.answering import block
from learnsim.learning.baseline import count_losses
from learnsim.learning.layout import (
    ANSWERS,
    BASELINE,
    BLOCKS,
    ERROR,
    LAST_KNOWN,
    LAST_VALUE_ERROR,
    PROPOSED,
    RAW_ERROR,
    WILD,
)
from learnsim.learning.memory import Buckets, remember
from learnsim.learning.moments import ANCHOR, LAST, anchor_of, distance, observe, update_spreads
from learnsim.learning.noticing import is_break, is_switch, note_error
from learnsim.learning.outliers import SANE, WILD_PAST, WILD_ROW, is_wild, screen
from learnsim.learning.state import State

NOTHING, BREAK, SWITCH, SPOILED = range(4)
"""What `arrive` found. SPOILED: the moments and memory hold a wild row."""


@inlined
def has_truth(moments: Doubles, sheet: Doubles, row: int, first_output: int) -> bool:
    """The first rows of a series do not count, for they have no last value to be measured from."""
    known = True
    for column in range(first_output, sheet.shape[1]):
        known &= not np.isnan(sheet[row, column] - anchor_of(moments, sheet, row, column))
    return known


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


@pinned
@lean_kernel
def observe_sane(ranges: Doubles, moments: Doubles, rows: Doubles, wild: Doubles) -> None:
    """Take in the rows that are not wild, and mark the wild ones."""
    for row in range(len(rows)):
        wild[row] = is_wild(ranges, moments, rows, row)
        if not wild[row]:
            observe(moments, rows, row)
    update_spreads(moments, len(ranges))


@pinned
@lean_kernel
def arrive(
    state: State,
    moments: Doubles,
    ranges: Doubles,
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
        found = SANE
        for row in range(start, end):
            for column in range(own["first_output"], sheet.shape[1]):
                if not np.isnan(sheet[row, column]):
                    moments[column, LAST] = sheet[row, column]
            if has_truth(moments, sheet, row, own["first_output"]):
                verdict = screen(ranges, moments, sheet, row)
                found, marks[row, WILD] = found | verdict, verdict & WILD_ROW
                if not marks[row, WILD]:
                    own["classes"] += observe(moments, sheet, row)
        update_spreads(moments, sheet.shape[1])
        if found & WILD_PAST:
            return start, SPOILED, 0, 0

    truths = mismatches = 0
    for row in range(start, end):
        if not has_truth(moments, sheet, row, own["first_output"]):
            continue
        score(moments, own["first_output"], sheet, marks, row)
        error = marks[row, ERROR]
        mismatch = error > own["tolerance"]
        truths, mismatches = truths + 1, mismatches + mismatch
        own["truths"] += 1
        if marks[row, WILD]:
            continue
        note_error(state, error)
        for column in range(own["first_output"], sheet.shape[1]):
            if own["trained"] and moments[column, ANCHOR] >= 0:
                said = marks[row, column - own["first_output"] :]
                baseline, proposed = said[block(marks, BASELINE)], said[block(marks, PROPOSED)]
                count_losses(moments, column, baseline, proposed, sheet[row, column])
        remembered = mismatch or not own["mismatches_only"]
        if remembered:
            remember(state, moments, space, buckets, sheet, row, time, error, float(own["truths"]))
        if own["forgets"] and is_break(state):
            return row + 1, BREAK, truths, mismatches
        if own["forgets"] and remembered and is_switch(state, moments, space):
            return row + 1, SWITCH, truths, mismatches
    return end, NOTHING, truths, mismatches
