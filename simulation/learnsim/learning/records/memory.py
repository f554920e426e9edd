"""The newest records of a process, always side by side in one array."""

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.records.columns import CONTEXT, ERROR_MADE, RECORD_EXTRA, SAME_HASH, TIME, USE
from learnsim.learning.records.counters import CounterArray, Counters
from learnsim.learning.records.moments import WIRED

Buckets = NDArray[np.int64]
"""For each hash of the inputs, the number of the newest record that has it. SAME_HASH leads on from there."""


@inlined
def bucket_of(moments: Doubles, rows: Doubles, row: int, signals: int, buckets: int) -> int:
    code = np.uint64(0)
    for column in range(signals):
        if moments[column, WIRED]:
            bits = np.float64(rows[row, column] + 0.0).view(np.uint64)
            code = (code ^ bits ^ (code >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return int(((code >> np.uint64(32)) * np.uint64(buckets)) >> np.uint64(32))


@helper
def remember(
    state: CounterArray,
    moments: Doubles,
    space: Doubles,
    buckets: Buckets,
    rows: Doubles,
    row: int,
    time: float,
    error: float,
    use: float,
) -> None:
    """Add a row as the newest record; the oldest goes if memory is full."""
    own = state[0]
    if own["written"] - own["base"] == len(space):
        for at in range(own["written"] - own["oldest"]):
            for column in range(space.shape[1]):
                space[at, column] = space[at + own["oldest"] - own["base"], column]
        own["base"] = own["oldest"]
    at = own["written"] - own["base"]
    for column in range(space.shape[1] - RECORD_EXTRA):
        space[at, column] = rows[row, column]
    space[at, CONTEXT], space[at, TIME], space[at, ERROR_MADE], space[at, USE] = np.nan, time, error, use
    if own["forgets"]:
        bucket = bucket_of(moments, rows, row, own["first_output"], len(buckets))
        space[at, SAME_HASH], buckets[bucket] = buckets[bucket], own["written"]
    own["written"] += 1
    own["oldest"] = max(own["oldest"], own["written"] - own["capacity"])


@pinned
@lean_kernel
def _remember_all(
    state: CounterArray, moments: Doubles, space: Doubles, buckets: Buckets, records: Doubles
) -> None:
    for row in range(len(records)):
        time, error, use = records[row, TIME], records[row, ERROR_MADE], records[row, USE]
        remember(state, moments, space, buckets, records, row, time, error, use)


class Memory:
    def __init__(self, counters: Counters, moments: Doubles, width: int) -> None:
        self._counters, self._moments = counters, moments
        capacity = int(counters.own["capacity"])
        # The spare rows let records slide along, and be moved back only now and then.
        self.space = np.empty((capacity + capacity // 2 + 1, width + RECORD_EXTRA))
        self.buckets: Buckets = np.full(2 * capacity, -1)

    def __len__(self) -> int:
        positions = self._counters.positions
        return positions[2] - positions[1]

    @property
    def written(self) -> int:
        return self._counters.positions[2]

    @property
    def records(self) -> Doubles:
        """Oldest first. A view, which the next truth may change."""
        base, oldest, written = self._counters.positions.tolist()
        return self.space[oldest - base : written - base]

    def keep_newest(self, count: int) -> None:
        self._counters.own["oldest"] = self.written - count

    def replace(self, records: Doubles) -> None:
        records = records.copy()
        self.keep_newest(0)
        _remember_all(self._counters.array, self._moments, self.space, self.buckets, records)
