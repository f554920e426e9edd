"""Tells a wild cell, such as a slip of the keyboard, from a value to believe."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined
from learnsim.learning.records.moments import ANCHOR, CLASSES, anchor_of

SEEN, LOW, HIGH, NEXT_LOW, NEXT_HIGH, WILD, SUSPECT = range(7)
"""*Ranges* have a row for each column: the count of its values and the extremes of those that are believed;
the runners-up among the first few; how many were wild; and the previous value, if it was."""

FIRST_FEW = 16
"""These have no range to be judged by. They are judged by each other once all are in."""
REACH = 1.5
"""A value is wild if it lies further outside the range than this many times its width."""

SANE, WILD_ROW, WILD_PAST = range(3)


def new_ranges(width: int) -> Doubles:
    return np.tile([0, np.inf, -np.inf, np.inf, -np.inf, 0, np.nan], (width, 1))


@inlined
def _judged(moments: Doubles, rows: Doubles, row: int, column: int) -> float:
    """In a series the change counts, for a wild value may well lie within the range of a long trend."""
    if moments[column, CLASSES]:
        return np.nan
    from_anchor = moments[column, ANCHOR] != column
    return rows[row, column] - (anchor_of(moments, rows, row, column) if from_anchor else 0.0)  # type: ignore[no-any-return]


@inlined
def _beyond(value: float, low: float, high: float) -> bool:
    return max(value - high, low - value) > REACH * (high - low) + 1e-12 * abs(value)


@inlined
def _take_early(own: Doubles, value: float) -> bool:
    """Returns whether the first few, now complete, held a wild one."""
    own[NEXT_LOW], own[LOW] = min(own[NEXT_LOW], max(own[LOW], value)), min(own[LOW], value)
    own[NEXT_HIGH], own[HIGH] = max(own[NEXT_HIGH], min(own[HIGH], value)), max(own[HIGH], value)
    if own[SEEN] < FIRST_FEW:
        return False
    for extreme, runner_up in ((LOW, NEXT_LOW), (HIGH, NEXT_HIGH)):
        if _beyond(own[extreme], own[NEXT_LOW], own[NEXT_HIGH]):
            own[extreme], own[WILD] = own[runner_up], own[WILD] + 1
    return own[WILD] > 0  # type: ignore[no-any-return]


@inlined
def _believes(own: Doubles, value: float) -> bool:
    """A value out of reach is real if the one before was like it, or if such values are not rare."""
    low, high = own[LOW], own[HIGH]
    lasting = abs(value - own[SUSPECT]) < max(value - high, low - value) / 2
    common = own[WILD] >= (2 + own[SEEN] / 100 if high > low else 1)
    return lasting or common or not _beyond(value, low, high)


@inlined
def screen(ranges: Doubles, moments: Doubles, sheet: Doubles, row: int) -> int:
    """Take a row into the ranges. Says whether it is wild, or shows that an earlier one was."""
    found = SANE
    for column in range(len(ranges)):
        value = _judged(moments, sheet, row, column)
        if np.isnan(value):
            continue
        ranges[column, SEEN] += 1
        if ranges[column, LOW] <= value <= ranges[column, HIGH] and ranges[column, SEEN] > FIRST_FEW:
            ranges[column, SUSPECT] = np.nan
            continue
        own = ranges[column]
        if own[SEEN] <= FIRST_FEW:
            found |= WILD_PAST * _take_early(own, value)
        elif _believes(own, value):
            own[LOW], own[HIGH], own[SUSPECT] = min(own[LOW], value), max(own[HIGH], value), np.nan
        else:
            own[WILD], own[SUSPECT] = own[WILD] + 1, value
            found |= WILD_ROW
    return found


@helper
def is_wild(ranges: Doubles, moments: Doubles, rows: Doubles, row: int) -> bool:
    """By the ranges as they now stand."""
    wild = False
    for column in range(len(ranges)):
        value, own = _judged(moments, rows, row, column), ranges[column]
        wild |= own[SEEN] >= FIRST_FEW and _beyond(value, own[LOW], own[HIGH])
    return wild
