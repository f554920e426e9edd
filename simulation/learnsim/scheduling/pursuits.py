"""Pursuits as the dispatcher sees them, and the line in which they wait for a learner."""

from collections import defaultdict, deque
from typing import NamedTuple

from learnsim.scheduling.queue import Queue


class Pursuit(NamedTuple):
    """A request for answers. It needs one learner, and is never interrupted."""

    level: int
    arrived: float
    goal: str
    processes: tuple[str, ...]
    takes: float


class Line:
    """By level, then by age, then by name. Only each goal's oldest is ranked, for the others are alike."""

    def __init__(self) -> None:
        self.length = 0
        self._by_goal: dict[str, deque[Pursuit]] = defaultdict(deque)
        self._goals = Queue[str]()
        self._shut: dict[str, dict[str, None]] = {}
        """The processes that cannot answer now, each with the goals that were found to wait for it."""

    def join(self, pursuit: Pursuit) -> None:
        self.length += 1
        self._by_goal[pursuit.goal].append(pursuit)
        self._rank(pursuit.goal)

    def oldest(self, goal: str) -> Pursuit | None:
        return own[0] if (own := self._by_goal[goal]) else None

    def take(self, goal: str) -> Pursuit:
        """Take a goal's oldest out."""
        self.length -= 1
        pursuit = self._by_goal[goal].popleft()
        self._rank(goal)
        return pursuit

    def shut(self, process: str) -> None:
        self._shut[process] = {}

    def open(self, process: str) -> None:
        for goal in self._shut.pop(process):
            self._rank(goal)

    def first(self) -> Pursuit | None:
        """Of those whose processes can all answer."""
        while (goal := self._goals.first()) is not None:
            pursuit = self._by_goal[goal][0]
            shut = next(filter(self._shut.__contains__, pursuit.processes), None)
            if shut is None:
                return pursuit
            self._goals.discard(goal)
            self._shut[shut][goal] = None
        return None

    def _rank(self, goal: str) -> None:
        if pursuit := self.oldest(goal):
            self._goals.put(goal, pursuit)
        else:
            self._goals.discard(goal)
