"""Cells that lie so far from the rest of their column that they are most likely mistakes."""

from collections.abc import Iterable

import numpy as np

from learnsim.world.source import Integers
from learnsim.world.tables.reading import Table

FEWEST_ROWS = 20
FAR = 10
"""How many times the range of the rest a wild value lies beyond it."""


def wild_rows(table: Table, name: str, groups: Iterable[Integers]) -> Integers:
    """Each group is judged alone. The rest is all but the lowest and highest hundredth, or two rows."""
    found = [np.empty(0, np.int64)]
    for rows in () if table.columns[name].classes else groups:
        values = table.values[name][rows]
        if len(known := np.sort(values[~np.isnan(values)])) >= FEWEST_ROWS:
            few = max(2, len(known) // 100)
            low, high = known[few], known[-few - 1]
            if reach := FAR * (high - low):
                found.append(rows[(values < low - reach) | (values > high + reach)])
    return np.concatenate(found)
