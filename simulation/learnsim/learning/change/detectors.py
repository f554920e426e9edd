"""The sign of a break: the latest uses went much worse than those before."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined
from learnsim.learning.records.counters import HISTORY, CounterArray, Counters

RECENT, EARLIER, FEWEST_EARLIER = 16, 64, 32


@inlined
def note_error(state: CounterArray, error: float, loss: float) -> None:
    own = state[0]
    loss += own["loss_totals"][own["served"] % HISTORY]
    total = own["totals"][own["served"] % HISTORY] + error
    own["served"] += 1
    own["totals"][own["served"] % HISTORY] = total
    own["loss_totals"][own["served"] % HISTORY] = loss
    own["since_break"] += 1
    own["quiet"] -= 1


@inlined
def is_break(state: CounterArray) -> bool:
    """Whether the latest uses went so much worse than those before that the world must have changed."""
    own = state[0]
    earlier = min(EARLIER, own["since_break"] - RECENT)
    if own["quiet"] >= 0 or earlier < FEWEST_EARLIER:
        return False
    totals, now = own["totals"], own["served"]
    between = totals[(now - RECENT) % HISTORY]
    recent = (totals[now % HISTORY] - between) / RECENT
    before = (between - totals[(now - RECENT - earlier) % HISTORY]) / earlier
    return recent > own["tolerance"] and recent > own["floor"] and recent > own["ratio"] * before  # type: ignore[no-any-return]


class BreakDetector:
    """The errors as served, and how much evidence the next break needs."""

    def __init__(self, counters: Counters) -> None:
        self._counters = counters

    @property
    def average_error(self) -> float:
        """Over the latest 64 uses, in spreads."""
        return self._average("totals")

    @property
    def average_loss(self) -> float:
        return self._average("loss_totals")

    @property
    def total_loss(self) -> float:
        own = self._counters.own
        return own["loss_totals"].item(own["served"] % HISTORY)  # type: ignore[no-any-return]

    def _average(self, field: str) -> float:
        own = self._counters.own
        served, totals = int(own["served"]), own[field]
        count = min(served, EARLIER)
        return (totals.item(served % HISTORY) - totals.item((served - count) % HISTORY)) / (count or 1)  # type: ignore[no-any-return]

    @property
    def least_error(self) -> float:
        """That a break needs."""
        return float(max(self._counters.own["tolerance"], self._counters.own["floor"]))

    def history(self) -> Doubles:
        """The errors of the latest uses, none from before the last break."""
        own = self._counters.own
        count = min(int(own["since_break"]), RECENT + EARLIER)
        totals: Doubles = own["totals"][(own["served"] + np.arange(-count, 1)) % HISTORY]
        return np.diff(totals)

    def uses_since_change(self) -> int:
        """Of the latest 16 uses, how many came after the change that they show."""
        history = self.history()
        recent = history[-RECENT:]
        halfway = (recent.mean() + history[:-RECENT].mean()) / 2
        return 1 + int(np.argmax(np.cumsum(recent[::-1] - halfway)))

    def restart(self, quiet: int) -> None:
        """After a break. It fires no other for so many uses."""
        self._counters.own["since_break"], self._counters.own["quiet"] = 0, quiet

    def resume(self) -> None:
        self._counters.own["quiet"] = 0

    def take_back(self, history: Doubles, floor: float) -> None:
        """After a false break: go on from these errors, and make the next break harder."""
        own, history = self._counters.own, history[-(RECENT + EARLIER) :]
        places = (own["served"] + np.arange(-len(history), 1)) % HISTORY
        own["totals"][places] = np.append(0, history.cumsum())
        own["floor"], own["ratio"] = max(own["floor"], floor), own["ratio"] * 1.2
        own["since_break"] = len(history)
