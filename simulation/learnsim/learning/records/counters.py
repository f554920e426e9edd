"""The counters that a process's kernels share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnsim.learning.records.columns import Columns
from learnsim.learning.settings import LearningSettings

HISTORY = 128

CounterArray = NDArray[np.void]
"""An array of one such record."""

_FIELDS = np.dtype(
    [
        # Memory, which expects these first. Records are numbered as they come; number `base` is in row 0.
        ("base", "i8"),
        ("oldest", "i8"),
        ("written", "i8"),
        # Settings
        ("first_output", "i8"),
        ("capacity", "i8"),
        ("tolerance", "f8"),
        ("mismatches_only", "?"),
        ("forgets", "?"),
        ("takes_raw", "?"),
        ("to_skip", "i8"),
        # Arrivals
        ("truths", "i8"),
        ("classes", "i8"),
        # Errors as served: the running total after each of the latest uses.
        ("served", "i8"),
        ("totals", "f8", (HISTORY,)),
        ("loss_totals", "f8", (HISTORY,)),
        # Breaks
        ("since_break", "i8"),
        ("quiet", "i8"),
        ("floor", "f8"),
        ("ratio", "f8"),
        # Twins: records with an earlier one of equal inputs; those that proved a lone dissent; and all that
        # disagreed with it.
        ("repeats", "i8"),
        ("dissents", "i8"),
        ("disagreements", "i8"),
        ("switch_run", "i8"),
    ],
    align=True,
)


class Counters:
    """The kernels take `array`. Memory and the detectors each change their own fields, through `own`."""

    def __init__(self, array: CounterArray) -> None:
        self.array, self.own = array, array[0]
        self.positions = array.view(np.int64)[:3].data
        """Memory's three, which are read far faster from here."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Counters, (self.array,)  # a view would be copied apart from its array


def new_counters(columns: Columns, settings: LearningSettings, forgets: bool) -> Counters:
    array = np.zeros(1, _FIELDS)
    array["first_output"] = columns.first_output
    array["capacity"] = settings.memory
    array["tolerance"] = settings.tolerance
    array["mismatches_only"] = settings.remember == "mismatches"
    array["forgets"] = forgets
    array["takes_raw"] = raw = settings.model_kind.takes_raw
    array["to_skip"] = columns.longest_lag * raw
    array["ratio"] = 2.2
    return Counters(array)
