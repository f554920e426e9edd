"""What a job computes at its start, to be committed at its end."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from learnsim.arrays import Doubles

M = TypeVar("M", covariant=True)


class Turn(NamedTuple):
    """One run of one technique."""

    technique: str
    before: float
    after: float
    target: float

    @property
    def success(self) -> float:
        """The share of the way to the target that the turn covered."""
        if self.after <= self.target:
            return 1.0
        return max(0.0, (self.before - self.after) / (self.before - self.target))


class Result(NamedTuple, Generic[M]):
    model: M | None
    """None if there is nothing to keep."""
    before: float
    after: float
    met: bool
    turns: Sequence[Turn] = ()
    change: tuple[int, float] = (0, 0.0)
    """How many weights differ, and the sum of their changes."""
    error: float = np.nan
    """The mean error on the records, with the network that the job leaves."""
    growth: tuple[str, str] | None = None
    """For a change of structure: the kind of event, and its detail."""
    explained: Doubles | None = None
    """A sample of the episodes that the new network explains, to stay in all later training."""
    retrained: bool = False
    """A whole model was fitted, whether or not it is kept."""
    expected: float = np.nan
    """After Kalman updates, which measure nothing: what the filter expects `after` to be."""

    @property
    def technique(self) -> str:
        """The one that lowered the measure most."""
        best, gain = "", -1.0
        for turn in self.turns:
            if not best or turn.before - turn.after > gain:  # a lone turn may have measured nothing
                best, gain = turn.technique, turn.before - turn.after
        return best

    @property
    def tried(self) -> str:
        turns = self.turns
        return turns[0].technique if len(turns) == 1 else " ".join({turn.technique: None for turn in turns})

    @property
    def outcome(self) -> str:
        if self.met:
            return "met"
        return "improved" if self.model and self.after <= 0.95 * self.before else "failed"
