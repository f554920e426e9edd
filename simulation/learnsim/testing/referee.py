"""Watches all that a policy returns, and stops the run at the first breach."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from learnsim.learning.tasks import TECHNIQUES, TYPES, Task
from learnsim.scheduling.job import BACKGROUND, FOREGROUND, Hold, Request
from learnsim.scheduling.policy import Policy

MOST_CALLS_AT_ONCE = 2000
"""Far more than the few processes of a test world can need in one instant."""


def require(condition: object, breach: str) -> None:
    if not condition:
        raise AssertionError(breach)


class Referee:
    """It wraps the methods of the one object, so the policy's class stays as it is."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self._instant, self._calls = policy, math.nan, 0
        for event in ("on_truths", "on_contradiction", "on_window", "on_job_end", "on_idle"):
            self._watch(event, self._requests)
        self._watch("hold", self._hold)
        self._watch("task", self._task)

    def _watch(self, event: str, check: Callable[[str, Any], Any]) -> None:
        method = getattr(self._policy, event)

        def watched(*arguments: Any) -> Any:
            now = self._policy.entity.now
            self._instant, self._calls = now, self._calls + 1 if now == self._instant else 0
            require(
                self._calls < MOST_CALLS_AT_ONCE,
                f"time stands still at {now:g}: request a job only after a new record",
            )
            return check(event, method(*arguments))

        setattr(self._policy, event, watched)

    def _requests(self, event: str, returned: Any) -> list[Request]:
        require(
            isinstance(returned, Iterable) and not isinstance(returned, Request),
            f"{event} must return a list of requests, or () for none, and not {returned!r}",
        )
        requests = list(returned)
        for own in requests:
            require(isinstance(own, Request), f"{event} returned {own!r}, which is no Request")
            require(
                own.process in self._policy.entity.processes, f"{event} named no process: {own.process!r}"
            )
            require(own.level in range(1, 6), f"{event} gave the level {own.level!r}, and not 1 to 5")
            require(math.isfinite(own.priority), f"{event} gave the priority {own.priority!r}")
            require(own.ground in (FOREGROUND, BACKGROUND), f"{event} gave the ground {own.ground!r}")
        return requests

    def _hold(self, event: str, hold: Any) -> Any:
        require(hold is None or isinstance(hold, Hold), f"{event} must return a Hold or None, not {hold!r}")
        return hold

    def _task(self, _: str, task: Any) -> Any:
        require(isinstance(task, Task), f"a job started with {task!r}, which is no Task")
        require(task.type in TYPES, f"there is no learning type {task.type!r}")
        for technique in task.techniques:
            require(technique in TECHNIQUES, f"there is no technique {technique!r}")
        return task
