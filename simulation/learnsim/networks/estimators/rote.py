"""Rote learning (Samuel, 1959): keep what was seen, and forget what has gone unused for longest."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.competitive import Competitive
from learnsim.networks.estimators.validation import Amount, Count
from learnsim.networks.rules.competition import winner


@pinned
@lean_kernel
def _memorise(
    keys: Floats,
    answers: Floats,
    used: np.ndarray,
    held: int,
    records: Records,
    now: int,
    tolerance: float,
    squares: Floats,
) -> tuple[int, int, float]:
    """Returns the entries held, the comparisons made, and the farthest record that was not stored."""
    comparisons, reach = 0, 0.0
    for at in range(len(records.signals)):
        signals, targets = records.signals[at], records.targets[at]
        entry, comparisons = winner(keys, held, signals, squares), comparisons + held
        if not held or squares[entry] > 0:
            right = held > 0
            for output in range(len(targets)):
                right = right and abs(answers[entry, output] - targets[output]) <= tolerance
            if right:
                used[entry] = now + at
            if held < len(used):
                entry, held = held, held + 1
            elif right:
                reach = squares[entry] if squares[entry] > reach else reach
                continue
            else:
                for other in range(held):
                    entry = other if used[other] < used[entry] else entry
        used[entry] = now + at
        for signal in range(len(signals)):
            keys[signal, entry] = signals[signal]
        for output in range(len(targets)):
            answers[entry, output] = targets[output]
    return held, comparisons, reach**0.5


@dataclass(eq=False, repr=False)
class Rote(Competitive):
    """A table that answers with its nearest entry. Of equal inputs it keeps the newest.

    An entry is useful when it answers a later record rightly. A full table stores only the records that it
    answers wrongly, each in place of the entry that has gone longest without being useful.

    Examples:
        >>> Rote().fit([[1], [5], [1]], ["old", "other", "new"]).predict([[2]]).tolist()
        ['new']
    """

    capacity: Count = 1000
    _: KW_ONLY
    tolerance: Amount = 0.25
    """A scaled answer is right if it misses by no more than this."""

    def _start(self, records: Records) -> None:
        self._take(records.signals[:0].T, records.targets[:0], 0.0)
        self._used, self._now = np.empty(0, np.int64), 0

    def _learn(self, records: Records) -> None:
        held, count = len(self._used), len(records.signals)
        room = max(0, min(self.capacity - held, count))
        keys = np.hstack([self._prototypes, np.zeros((len(self._prototypes), room), np.float32)]).copy()
        answers = np.vstack([self._answers, records.targets[:room]])
        used, squares = np.append(self._used, np.zeros(room, np.int64)), np.zeros(held + room, np.float32)
        held, comparisons, reach = _memorise(
            keys, answers, used, held, records, self._now, self.tolerance, squares
        )
        self._take(keys[:, :held].copy(), answers[:held], max(self._reach, reach))
        self._used, self._now = used[:held], self._now + count
        self.work_ += (comparisons + count) * len(keys)
