"""One piece of learning on one process, as the dispatcher sees it."""

from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

FOREGROUND, BACKGROUND = "foreground", "background"

REASONS = (
    "own_job",
    "in_use",
    "too_few_records",
    "not_rested",
    "unneeded",
    "linked_error",
    "backing_off",
    "peak_load",
    "no_capacity",
)
"""Why a job may wait. It has one reason at a time: the first that applies."""


class Request(NamedTuple):
    """A policy's wish for a job. It merges into the process's waiting job of that ground, if there is one.

    Examples:
        >>> from learnsim.plugins import Task
        >>> Request("taste", Task("learn", ("rprop",)), level=2, priority=2.5).ground
        'background'
    """

    process: str
    task: Any
    """What to do; the dispatcher does not look inside. None withdraws the waiting job."""
    level: int
    priority: float
    """Lower goes first; on the scale of levels."""
    ground: str = BACKGROUND
    idle_only: bool = False
    """Sorts last, and never gains by patience."""


class Hold(NamedTuple):
    """Why a job may not start yet.

    Examples:
        >>> from learnsim import simulate
        >>> from learnsim.policies.periodic import Periodic
        >>> class Late(Periodic):
        ...     def hold(self, job, process):
        ...         return Hold("too_early", until=200) if self.entity.now < 200 else None
        >>> simulate("xor", policy=Late()).jobs["started"].min().item()
        200.0
    """

    reason: str
    until: float | None = None
    """When to look again, if nothing else happens to the process before."""


class Job:
    __slots__ = (
        "_view",
        "capacity_wait",
        "duration",
        "ground",
        "idle_only",
        "level",
        "number",
        "preemptions",
        "priority",
        "process",
        "promoted",
        "reason",
        "remaining",
        "requested",
        "since",
        "started",
        "task",
    )

    def __init__(self, number: int, request: Request, now: float) -> None:
        self.number = number
        self.process, self.task, self.level, self.priority, self.ground, self.idle_only = request
        self.requested = now
        self.started: float | None = None
        self.duration = self.remaining = 0.0
        """The time that it needs in all; and what was left of that when it last started or stopped."""
        self.preemptions = 0
        self.reason: str | None = None
        """Why it waits; None while it runs, and before it is first looked at."""
        self.since = now
        """When its present stretch of waiting or of running began."""
        self.capacity_wait = 0.0
        self.promoted = False
        """A background job that has run out of patience."""
        self._view: JobView | None = None

    @property
    def view(self) -> "JobView":
        if self._view is None:
            self._view = JobView(self)
        return self._view

    def merge(self, request: Request) -> None:
        """Take a new request in, keeping the age and the higher importance."""
        self.task, self.priority, self.idle_only = request.task, request.priority, request.idle_only
        self.level = min(self.level, request.level)

    @property
    def rank(self) -> tuple[int, float, float, str, int]:
        """Lower goes first: foreground before background, then by priority, by age and by name."""
        tier = 2 if self.idle_only else 0 if self.promoted or self.ground == FOREGROUND else 1
        return tier, self.priority, self.requested, self.process, self.number

    @property
    def standing(self) -> float:
        """The level at which it ranks with the pursuits. A background job is below them all."""
        return self.level if self.ground == FOREGROUND and not self.idle_only else inf

    def may_preempt(self, other: "Job") -> bool:
        """Foreground displaces background, and what ranks as foreground but is a whole level less urgent."""
        return self.ground == FOREGROUND and (other.rank[0] > 0 or other.priority >= self.priority + 1)


def read_only(path: str) -> Any:
    return property(attrgetter(path))


class JobView:
    """A job as a policy sees it. `Job` says what each name means."""

    __slots__ = ("_job",)

    def __init__(self, job: Job) -> None:
        self._job = job

    number, process, task = map(read_only, ("_job.number", "_job.process", "_job.task"))
    level, priority, ground = map(read_only, ("_job.level", "_job.priority", "_job.ground"))
    idle_only, reason, preemptions = map(read_only, ("_job.idle_only", "_job.reason", "_job.preemptions"))
    requested, started, duration = map(read_only, ("_job.requested", "_job.started", "_job.duration"))
