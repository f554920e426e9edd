"""SimPy's clock, with a fixed order for the events of one instant.

This is the one module that uses SimPy's private names. Its public `schedule` takes a delay, and
now + (time − now) may round; and its events serve only once.
"""

from collections.abc import Callable
from heapq import heappop, heappush
from operator import attrgetter, is_
from typing import Any

import simpy

FINISH, END, TRUTH, WINDOW, DISPATCH, DEADLINE, PURSUIT = range(7)
"""An instant's phases: jobs and answers finish, pursuits end, truths arrive, windows close, learners are
given out, deadlines pass, pursuits arrive."""

_RANKS = 2**32
_AFTER_PURSUITS = (PURSUIT + 1) * _RANKS


class Alarm(simpy.Event):
    """An event that can be set again and again. It is plain data: `ring` is a method, and gets the alarm.

    `rank` breaks ties within a phase, and `about` is for `ring` to read.
    """

    _ok, _value = True, None

    def __init__(self, phase: int, rank: int, ring: Callable[["Alarm"], None], about: Any = None) -> None:
        self.ring, self._callbacks, self.about = ring, [ring], about
        self.priority = phase * _RANKS + rank
        self.late_priority = self.priority + (_AFTER_PURSUITS if phase != PURSUIT else 0)

    # SimPy clears an event's callbacks once it has happened; an alarm keeps them. `is_` does nothing, in C.
    callbacks = property(attrgetter("_callbacks"), is_)  # type: ignore[arg-type]


class Clock(simpy.Environment):
    def __init__(self) -> None:
        super().__init__(0.0)
        self.pursuing = -1.0
        """The last instant at which a pursuit arrived. What it sets off waits for the other pursuits."""
        self._alarms = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Clock, (), {name: vars(self)[name] for name in ("_now", "_queue", "_alarms", "pursuing")}

    now = property(attrgetter("_now"))

    def set(self, time: float, alarm: Alarm) -> None:
        priority = alarm.late_priority if time == self.pursuing else alarm.priority
        self._alarms += 1
        heappush(self._queue, (time, priority, self._alarms, alarm))  # type: ignore[misc]

    def set_or_ring(self, time: float, alarm: Alarm) -> None:
        """As `set`, but an alarm that would be the very next event rings at once."""
        if time == self.pursuing and self._queue[0][0] > time:
            alarm.ring(alarm)
        else:
            self.set(time, alarm)

    def run_through(self, time: float) -> None:
        """Up to a time, with all that happens at it."""
        stop = self.event()
        stop._ok, stop._value = True, None
        heappush(self._queue, (time, 2 * _AFTER_PURSUITS, 0, stop))  # type: ignore[misc]
        self.run(stop)
        if self._queue and self._queue[0][3] is stop:  # since 4.1.2 SimPy puts it back
            heappop(self._queue)
