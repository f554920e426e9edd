"""How `value` decides that a model which is dear to fit has earned a refit."""

from dataclasses import dataclass

from learnsim.scheduling.views import ProcessView

GROWTH = 3.0
"""A refit is due once memory holds this many times the records of the last one, or has filled up."""
FRESH_SHARE = 0.125
"""Of a memory's worth of uses after a fit: these show what a fresh model errs."""
AGEING = 0.1
"""Of its error, this share is taken to be due to age even where none shows."""


@dataclass(slots=True)
class _Account:
    truths: int = 0
    error: float = 0.0
    """The counts when it was last looked at."""
    fitted_at: int = 0
    error_at_fit: float = 0.0
    records: int = 0
    """Of its last fit; 0 before the first."""
    fresh: float | None = None
    """The mean error just after a fit."""
    sampled: bool = False
    """Whether the last fit has been counted into that."""
    excess: float = 0.0
    """The error since the last fit, beyond what a fresh model would have made."""


class RefitGains:
    """A refit's gain is the error that age has cost since the last one, as a share of what a refit is worth.

    It is worth `worth` times the error that the fleet's average model makes over a memory's worth of uses.
    Weighted by level, a model with large errors is thus refitted more often than one with small errors.
    """

    def __init__(self, worth: float) -> None:
        self._worth, self._accounts = worth, dict[str, _Account]()
        self._error = self._truths = 0.0
        """Of the whole fleet, since each model's first fit."""

    def gain(self, process: ProcessView, weight: float) -> float:
        """A refit is due at 1. The first is due after the warm-up."""
        own, memory = self._accounts.setdefault(process.name, _Account()), process.settings.memory
        truths, error = process.truths - own.truths, process.total_error - own.error
        own.truths, own.error = process.truths, process.total_error
        if not own.records:
            return float(process.truths >= process.settings.warmup) * GROWTH
        self._error, self._truths = self._error + weight * error, self._truths + truths
        age = own.truths - own.fitted_at
        if not own.sampled and age >= max(8, FRESH_SHARE * memory):
            fresh = (own.error - own.error_at_fit) / age
            own.fresh, own.sampled = fresh if own.fresh is None else (own.fresh + fresh) / 2, True
        elif own.sampled and own.fresh is not None:
            own.excess = max(0.0, own.excess + error - truths * own.fresh)
        if own.records < process.records >= min(GROWTH * own.records, max(memory, 1.5 * own.records)):
            return 1.0
        aged = own.excess + AGEING * (own.error - own.error_at_fit)
        return weight * aged * self._truths / (self._worth * memory * self._error) if self._error else 0.0

    def on_fit(self, process: ProcessView) -> None:
        own = self._accounts.setdefault(process.name, _Account())
        if own.records < process.settings.memory / 2:  # a fit on few records says little of the next
            own.fresh = None
        own.truths = own.fitted_at = process.truths
        own.error = own.error_at_fit = process.total_error
        own.records, own.sampled, own.excess = process.records, False, 0.0
