"""What a job computes at its start, to be committed at its end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.learning.choice import Turn
from learnsim.learning.network import Network


class Result(NamedTuple):
    network: Network | None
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
    moves: Floats | None = None
    """After small steps: the last one, for the momentum of the next."""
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
        return "improved" if self.network and self.after <= 0.95 * self.before else "failed"


@pinned
@lean_kernel
def weight_change(old: Floats, new: Floats) -> tuple[int, float]:
    """The sum is not finite if any new weight is not."""
    count, change = 0, 0.0
    for edge in range(len(old)):
        count += new[edge] != old[edge]
        change += abs(new[edge] - old[edge])
    return count, change


def rewired_change(old: Network, new: Network) -> tuple[int, float]:
    """`weight_change` between networks of the same units, where a missing dendrite weighs 0."""
    keys = [
        network.graph.targets.astype(int) * old.graph.units + network.graph.sources for network in (old, new)
    ]
    both = np.union1d(*keys)
    weights = np.zeros((2, len(both)), np.float32)
    for row, own, network in zip(weights, keys, (old, new), strict=True):
        row[np.searchsorted(both, own)] = network.weights
    return weight_change(*weights)
