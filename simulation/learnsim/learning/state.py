"""The counters that a process's kernels share."""

import numpy as np
from numpy.typing import NDArray

from learnsim.learning.layout import Layout
from learnsim.learning.settings import LearningSettings

HISTORY = 128

State = NDArray[np.void]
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
        # Arrivals
        ("truths", "i8"),
        ("classes", "i8"),
        ("trained", "?"),
        # Errors as served: the running total after each of the latest uses.
        ("served", "i8"),
        ("totals", "f8", (HISTORY,)),
        # Breaks
        ("since_break", "i8"),
        ("quiet", "i8"),
        ("floor", "f8"),
        ("ratio", "f8"),
        # Twins: records with an earlier one of equal inputs, and those that proved a lone dissent.
        ("repeats", "i8"),
        ("dissents", "i8"),
        ("switch_run", "i8"),
    ],
    align=True,
)


def new_state(layout: Layout, settings: LearningSettings, forgets: bool) -> State:
    state = np.zeros(1, _FIELDS)
    state["first_output"] = layout.first_output
    state["capacity"] = settings.memory
    state["tolerance"] = settings.tolerance
    state["mismatches_only"] = settings.remember == "mismatches"
    state["forgets"] = forgets
    state["ratio"] = 2.2
    return state
