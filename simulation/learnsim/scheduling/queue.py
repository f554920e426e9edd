"""A priority queue whose items can be ranked anew or taken out."""

from collections.abc import Hashable
from heapq import heapify, heappop, heappush
from typing import Any, Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Queue(Generic[T]):
    """A heap in which an outdated entry is left behind, and skipped once it comes to the top."""

    def __init__(self) -> None:
        self._heap: list[tuple[Any, int, T]] = []
        self._entries: dict[T, tuple[Any, int, T]] = {}
        self._count = 0

    def __contains__(self, item: T) -> bool:
        return item in self._entries

    def put(self, item: T, rank: Any) -> None:
        """Lower goes first."""
        if (entry := self._entries.get(item)) is None or entry[0] != rank:
            self._count += 1
            self._entries[item] = entry = rank, self._count, item
            heappush(self._heap, entry)
            if len(self._heap) > 64 + 2 * len(self._entries):
                self._heap = list(self._entries.values())
                heapify(self._heap)

    def discard(self, item: T) -> Any:
        """Returns the rank that it had, if any."""
        entry = self._entries.pop(item, None)
        return entry and entry[0]

    def first(self) -> T | None:
        heap = self._heap
        while heap:
            if self._entries.get(item := heap[0][2]) is heap[0]:
                return item
            heappop(heap)
        return None
