"""Running statistics of each column, over the truths that have arrived."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined
from learnsim.learning.layout import Layout

COUNT, MEAN, SQUARES, SPREAD, LAST, CLASSES, WIRED = range(7)
"""A row for each column, then one for each class, which has only a COUNT.

CLASSES is the row of a category's first class, and 0 for a number. WIRED marks the network's inputs.
"""


def new_moments(layout: Layout) -> Doubles:
    sizes = np.array([len(column.classes or ()) for column in layout.columns])
    moments = np.zeros((layout.width + sizes.sum(), WIRED + 1))
    moments[: layout.width, CLASSES] = np.where(sizes, layout.width + sizes.cumsum() - sizes, 0)
    moments[: len(layout.inputs), WIRED] = 1
    moments[:, LAST] = np.nan
    return moments


def seen_classes(moments: Doubles, layout: Layout, column: int) -> list[int]:
    """The codes of a category that have arrived."""
    first, classes = int(moments[column, CLASSES]), layout.columns[column].classes or ()
    return np.flatnonzero(moments[first : first + len(classes), COUNT]).tolist()


@inlined
def observe(moments: Doubles, sheet: Doubles, row: int) -> int:
    """Take a row in, by Welford's method. Returns the number of classes seen for the first time."""
    new = 0
    for column in range(sheet.shape[1]):
        value = sheet[row, column]
        if np.isnan(value):
            continue
        moments[column, COUNT] += 1
        moments[column, LAST] = value
        if moments[column, CLASSES]:
            own = int(moments[column, CLASSES] + value)
            new += moments[own, COUNT] == 0
            moments[own, COUNT] += 1
        else:
            step = value - moments[column, MEAN]
            moments[column, MEAN] += step / moments[column, COUNT]
            moments[column, SQUARES] += step * (value - moments[column, MEAN])
    return new


@inlined
def update_spreads(moments: Doubles, width: int) -> None:
    for column in range(width):
        moments[column, SPREAD] = np.sqrt(moments[column, SQUARES] / max(moments[column, COUNT], 1.0))


@inlined
def distance(moments: Doubles, column: int, one: float, other: float) -> tuple[float, float]:
    """How far two values of an output lie apart: in spreads, and in the data's own units."""
    if moments[column, CLASSES]:
        wrong = 1.0 if one != other else 0.0
        return wrong, wrong
    raw, spread = abs(one - other), moments[column, SPREAD]
    return raw / spread if spread > 0 else raw, raw
