"""The learning types that change only weights. Each is a measure and a target, for any kind of model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from learnsim.learning.model import Material
from learnsim.learning.records.columns import ERROR_MADE, USE

ADJUST_CHECK = 32
"""An `adjust` must not make this many of the newest records worse."""

MeanError = Callable[[int, int], float]
"""Of the model as it is, on the records from one place up to another."""


class Objective(NamedTuple):
    """Train on the records from `first` up to `end`; measure on those from `judged` on."""

    first: int
    judged: int
    end: int
    target: float
    slack: float = 0.0
    """A record with no more error than this needs no change."""
    counts: bool = False
    """The measure is the number of records past the slack, and not the mean error."""
    stops: bool = True
    """A turn ends at the target or on a stall."""
    may_stay: bool = True
    """The weights that it starts from count among the best."""


def adjust(material: Material[Any], error: MeanError) -> Objective:
    """The newest mismatch comes within tolerance."""
    mismatches = material.records[::-1, ERROR_MADE] > material.settings.tolerance
    newest = len(mismatches) - 1 - int(np.argmax(mismatches))
    return Objective(newest, newest, newest + 1, material.settings.tolerance)


def historical_adjust(material: Material[Any], error: MeanError) -> Objective:
    """No record mismatches; only their number matters."""
    return Objective(0, 0, len(material.records), 0, material.settings.tolerance, counts=True)


def learn(material: Material[Any], error: MeanError) -> Objective:
    """The records since the last `learn` do better than the older ones' average, or come within tolerance."""
    count = len(material.records)
    older = min(int(np.sum(material.records[:, USE] <= material.learned_until)), count - 1)
    return Objective(0, older, count, max(error(0, older) if older else 0.0, material.settings.tolerance))


def historical_learn(material: Material[Any], error: MeanError) -> Objective:
    """The error on all the records is halved."""
    return Objective(0, 0, len(material.records), error(0, len(material.records)) / 2)


def certainty(material: Material[Any], error: MeanError) -> Objective:
    """The error on all the records falls below the process's `certainty`."""
    return Objective(0, 0, len(material.records), material.settings.certainty)


OBJECTIVES = {own.__name__: own for own in (adjust, historical_adjust, learn, historical_learn, certainty)}


def first_checked(type: str, records: int) -> int:
    """A result is dropped if it raises the mean error on the records from here on."""
    return max(0, records - ADJUST_CHECK) if type == "adjust" else 0
