"""Running statistics of each column, over the truths that have arrived.

Where a process has lags of an output, the nearest lag is that series' *anchor*. The output and its lags are
then measured from a share of the anchor, so that a network learns what the last value leaves unexplained.
"""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined
from learnsim.learning.records.columns import Columns

OUTPUTS, CLASSES_KEPT, LOSS_KIND = range(3)
"""In the first row only: what kernels need to know of the process's `Columns`."""
CLASSES, WIRED, ANCHOR, SERIES, LAST, OFFSET, SPREAD, SLOPE, LOSSES = range(3, 12)
"""A row for each column, then one for each class, which has only a COUNT.

CLASSES is the row of a category's first class, and 0 for a number. WIRED marks the network's inputs. ANCHOR
and SERIES are the columns of the nearest lag and of the output that a column belongs to, or −1. OFFSET and
SPREAD are the mean and the standard deviation of value − SLOPE × anchor. LOSSES is `trust`'s.
"""
TRUSTS = 6
COUNT, MEAN, SQUARES, ANCHOR_MEAN, ANCHOR_SQUARES, PRODUCTS = range(LOSSES + TRUSTS, LOSSES + TRUSTS + 6)
"""Welford's sums, of the change from the anchor if there is one, and of the anchor itself."""

MOST_ERROR = 10.0
"""In spreads. No single use may outweigh a whole run."""


def new_moments(columns: Columns) -> Doubles:
    sizes = np.array([len(column.classes or ()) for column in columns.all])
    moments = np.zeros((columns.width + sizes.sum(), PRODUCTS + 1))
    moments[: columns.width, CLASSES] = np.where(sizes, columns.width + sizes.cumsum() - sizes, 0)
    moments[: len(columns.inputs), WIRED] = 1
    moments[0, :CLASSES] = len(columns.outputs), columns.classes_kept, columns.loss
    moments[:, LAST], moments[:, ANCHOR], moments[:, SERIES] = np.nan, -1, -1
    for output, lags in enumerate(columns.lags, columns.first_output):
        if lags:
            moments[[output, *lags], ANCHOR], moments[[output, *lags], SERIES] = lags[0], output
    return moments


def class_counts(moments: Doubles, columns: Columns, column: int) -> Doubles:
    """How often each class of a column has arrived; empty for a number."""
    first, classes = int(moments[column, CLASSES]), columns.all[column].classes or ()
    return moments[first : first + len(classes), COUNT]


def seen_classes(moments: Doubles, columns: Columns, column: int) -> list[int]:
    """The codes of a category that have arrived."""
    return np.flatnonzero(class_counts(moments, columns, column)).tolist()


@inlined
def anchor_of(moments: Doubles, sheet: Doubles, row: int, column: int) -> float:
    """The value that a cell's change is counted from."""
    anchor = int(moments[column, ANCHOR])
    return sheet[row, anchor] if anchor >= 0 and not moments[column, CLASSES] else 0.0


@inlined
def observe(moments: Doubles, sheet: Doubles, row: int) -> int:
    """Take a row in. Returns the number of classes seen for the first time."""
    new = 0
    for column in range(sheet.shape[1]):
        anchor = anchor_of(moments, sheet, row, column)
        value = sheet[row, column] - anchor
        if np.isnan(value):
            continue
        moments[column, COUNT] += 1
        if moments[column, CLASSES]:
            own = int(moments[column, CLASSES] + value)
            new += moments[own, COUNT] == 0
            moments[own, COUNT] += 1
            continue
        step = value - moments[column, MEAN]
        moments[column, MEAN] += step / moments[column, COUNT]
        moments[column, SQUARES] += step * (value - moments[column, MEAN])
        if moments[column, ANCHOR] >= 0:
            step = anchor - moments[column, ANCHOR_MEAN]
            moments[column, ANCHOR_MEAN] += step / moments[column, COUNT]
            moments[column, ANCHOR_SQUARES] += step * (anchor - moments[column, ANCHOR_MEAN])
            moments[column, PRODUCTS] += step * (value - moments[column, MEAN])
    return new


@inlined
def _share(moments: Doubles, output: int) -> float:
    """The slope of an output on its anchor; but 1 or 0 if it lies within three standard errors of that."""
    count, squares = moments[output, COUNT], moments[output, ANCHOR_SQUARES]
    if count < 4 or squares <= 0:
        return 1.0
    slope = moments[output, PRODUCTS] / squares
    unexplained = max(0.0, moments[output, SQUARES] - slope * moments[output, PRODUCTS])
    share, doubt = 1 + slope, 3 * np.sqrt(unexplained / squares / (count - 2))
    if share > 0.5:
        return 1.0 if share > 1 - doubt else share
    return 0.0 if share < doubt else share


@helper
def update_spreads(moments: Doubles, width: int) -> None:
    for column in range(width - 1, -1, -1):  # an output comes before its lags, which follow its share
        series = int(moments[column, SERIES])
        mean, squares, least = moments[column, MEAN], moments[column, SQUARES], 0.0
        if series >= 0 and not moments[column, CLASSES]:
            share = _share(moments, column) if series == column else moments[series, SLOPE]
            moments[column, SLOPE], rest = share, 1 - share
            mean += rest * moments[column, ANCHOR_MEAN]
            squares += rest * (2 * moments[column, PRODUCTS] + rest * moments[column, ANCHOR_SQUARES])
            # The changes of a straight line differ only by rounding, which is nothing to scale by.
            squares = max(squares, 1e-12 * moments[column, ANCHOR_SQUARES])
            least = 0.0 if series == column else moments[series, SPREAD]
        moments[column, OFFSET] = mean
        moments[column, SPREAD] = max(least, np.sqrt(squares / max(moments[column, COUNT], 1.0)))


@inlined
def distance(moments: Doubles, column: int, one: float, other: float) -> tuple[float, float]:
    """How far two values of an output lie apart: in spreads, and in the data's own units.

    With no spread to count in, or no answer, they are the same or not, as classes are.
    """
    raw, spread, wrong = abs(one - other), moments[column, SPREAD], 1.0 if one != other else 0.0
    if moments[column, CLASSES]:
        return wrong, wrong
    return min(raw / spread, MOST_ERROR) if spread > 0 and not np.isnan(raw) else wrong, raw
