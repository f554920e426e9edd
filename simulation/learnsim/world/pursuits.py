"""A goal's way through its pursuits, a chunk at a time."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from learnsim.arrays import Doubles
from learnsim.world.readers import Reader
from learnsim.world.specs import GoalSpec


class Chunk(NamedTuple):
    """Consecutive pursuits of one goal."""

    times: Doubles
    sheets: dict[str, Doubles]
    """For each process, `uses` rows for each pursuit: its inputs, candidates and outputs. NaN stands for a
    missing value, a lag that has not arrived, or another process's answer."""


class Pursuits(Iterator[Chunk]):
    """No chunk is empty, and none has more than `size` pursuits. It can be copied on the way."""

    def __init__(
        self, goal: GoalSpec, readers: Sequence[Reader], most: float, size: int, duration: float, seed: int
    ) -> None:
        self._goal, self._readers, self._most, self._size = goal, readers, most, size
        self._duration, self._seed = duration, seed
        self._done = self._blocks = 0
        self.parts: deque[Doubles] = deque()
        """The times of the next chunks. They never change."""
        self._arrivals: Iterator[Doubles] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy draws the times again, up to the same block."""
        return vars(self) | {"_arrivals": None}

    def __next__(self) -> Chunk:
        goal = self._goal
        while not self.parts:
            if self._done >= self._most:
                raise StopIteration
            if self._arrivals is None:
                arrivals = goal.usage.arrivals(
                    self._duration, max(128, 4 * self._size), self._seed, goal.name
                )
                self._arrivals = islice(arrivals, self._blocks, None)
            block = next(self._arrivals)
            block = block[: int(min(len(block), self._most - self._done))]
            count, self._blocks = -(-len(block) // self._size), self._blocks + 1
            self.parts.extend(
                block[len(block) * at // count : len(block) * (at + 1) // count] for at in range(count)
            )
        times, done = self.parts.popleft(), self._done
        self._done, now = done + len(times), times.repeat(goal.uses)
        return Chunk(
            times, {name: rows for own in self._readers for name, rows in own.read(done, now).items()}
        )
