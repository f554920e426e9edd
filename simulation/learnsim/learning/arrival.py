"""What happens when truths arrive: uses are scored, remembered and searched for contradictions."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined, lean_kernel, pinned
from learnsim.learning.change.detectors import is_break, note_error
from learnsim.learning.change.twins import is_switch
from learnsim.learning.records.columns import (
    BASELINE,
    CAPPED_LOSS,
    ERROR,
    PROPOSED,
    SOUND,
    STANDING,
    UNKNOWN,
    WILD,
)
from learnsim.learning.records.counters import CounterArray
from learnsim.learning.records.memory import Buckets, remember
from learnsim.learning.records.moments import ANCHOR, LAST, anchor_of, observe, update_spreads
from learnsim.learning.records.outliers import SANE, WILD_PAST, WILD_ROW, is_wild, screen
from learnsim.learning.records.scoring import block, score
from learnsim.learning.records.trust import count_losses

NOTHING, BREAK, SWITCH, SPOILED = range(4)
"""What `arrive` found. SPOILED: the moments and memory hold a wild row."""


@inlined
def is_known(state: CounterArray, moments: Doubles, sheet: Doubles, row: int) -> bool:
    """Whether a row has its truth. The first rows of a series do not count, as they lack their lags."""
    own = state[0]
    own["to_skip"] -= 1
    known: bool = own["to_skip"] < 0
    for column in range(own["first_output"], sheet.shape[1]):
        anchor = 0.0 if own["takes_raw"] else anchor_of(moments, sheet, row, column)
        known &= not np.isnan(sheet[row, column] - anchor)
    return known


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
    state: CounterArray,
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
            marks[row, STANDING] = UNKNOWN
            if is_known(state, moments, sheet, row):
                verdict = screen(ranges, moments, sheet, row)
                found, marks[row, STANDING] = found | verdict, WILD if verdict & WILD_ROW else SOUND
                if marks[row, STANDING] == SOUND:
                    own["classes"] += observe(moments, sheet, row)
        update_spreads(moments, sheet.shape[1])
        if found & WILD_PAST:
            return start, SPOILED, 0, 0

    truths = mismatches = 0
    for row in range(start, end):
        if marks[row, STANDING] == UNKNOWN:
            continue
        score(moments, own["first_output"], sheet, marks, row)
        error = marks[row, ERROR]
        mismatch = error > own["tolerance"]
        truths, mismatches = truths + 1, mismatches + mismatch
        own["truths"] += 1
        remembered = mismatch or not own["mismatches_only"]
        if remembered and (marks[row, STANDING] == SOUND or own["takes_raw"]):
            remember(state, moments, space, buckets, sheet, row, time, error, float(own["truths"]))
        if marks[row, STANDING] == WILD:
            continue
        note_error(state, error, marks[row, CAPPED_LOSS])
        for column in range(own["first_output"], sheet.shape[1]):
            if moments[column, ANCHOR] >= 0:
                said = marks[row, column - own["first_output"] :]
                baseline, proposed = said[block(moments, BASELINE)], said[block(moments, PROPOSED)]
                anchor = sheet[row, int(moments[column, ANCHOR])]
                count_losses(moments, column, anchor, baseline, proposed, sheet[row, column])
        if own["forgets"] and is_break(state):
            return row + 1, BREAK, truths, mismatches
        if own["forgets"] and remembered and is_switch(state, moments, space):
            return row + 1, SWITCH, truths, mismatches
    return end, NOTHING, truths, mismatches
