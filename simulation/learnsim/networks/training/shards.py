"""A large batch cut into shards, whose gradients threads sum side by side.

The cuts depend on the network and the records alone, so the result does not depend on the number of cores.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import numpy as np

from learnsim.arrays import Floats
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.gradient import Space, new_space

_LEAST_WORK, _LEAST_RECORDS = 2 * 10**6, 8 * TILE  # of a shard, so that it outweighs waking a thread
_MOST_SHARDS = 16

_NONE = np.empty((0, 0), np.float32)


class Shards(AbstractContextManager["Shards"]):
    """A small batch has none. `summing(start, end, space, sums)` fills a shard's row of `sums`."""

    def __init__(self, graph: Graph, count: int, summing: Callable[[int, int, Space, Floats], None]) -> None:
        room = min(len(graph.sources) * count // _LEAST_WORK, count // _LEAST_RECORDS, _MOST_SHARDS)
        self.sums = _NONE
        if room >= 2:
            from loky import cpu_count

            shards = 1 << room.bit_length() - 1
            self.sums = np.empty((shards, len(graph.sources) + 2), np.float32)
            self._cuts = [count * shard // shards // TILE * TILE for shard in range(shards)] + [count]
            self._spaces = [new_space(graph) for _ in range(min(shards, cpu_count()))]
            self._summing, self._pool = summing, ThreadPoolExecutor(len(self._spaces))

    def summed(self) -> Floats:
        if len(self.sums):
            others = [self._pool.submit(self._sum, thread) for thread in range(1, len(self._spaces))]
            self._sum(0)
            for other in others:
                other.result()
        return self.sums

    def _sum(self, thread: int) -> None:
        for shard in range(thread, len(self.sums), len(self._spaces)):
            self._summing(self._cuts[shard], self._cuts[shard + 1], self._spaces[thread], self.sums[shard])

    def __exit__(self, *_: object) -> None:
        if len(self.sums):
            self._pool.shutdown()
