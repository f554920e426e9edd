"""What a policy is: it gets events, returns requests, and says why a job should wait."""

from collections.abc import Iterable
from typing import Any, ClassVar

from learnsim.scheduling.job import Hold, JobView, Request
from learnsim.scheduling.views import Ended, EntityView, ProcessView, Truths

Requests = Iterable[Request]


class Policy:
    """Override the events that matter; the others cost nothing.

    Examples:
        >>> from learnsim import simulate
        >>> from learnsim.plugins import Task
        >>> class Eager(Policy):
        ...     def on_truths(self, process, truths):
        ...         task = Task("learn", ("rprop",), why="a mismatch")
        ...         return [Request(process.name, task, level=1, priority=1)] if truths.mismatches else []
        >>> set(simulate("xor", policy=Eager()).jobs["why"])
        {'a mismatch'}
    """

    Settings: ClassVar[Any]
    """The model of its `[policy]` table."""

    entity: EntityView
    """Set before `on_start`."""

    window: float | None = None
    """The time between calls of `on_window`."""

    settings: Any
    """Set before `on_start`, with the defaults that depend on the scenario filled in."""

    given: Any = None
    """The settings that it was made with; None for the defaults."""

    def __init__(self, settings: Any = None) -> None:
        self.settings = self.given = settings

    def on_start(self) -> None:
        """A run begins, or the policy takes over a fork. State belongs here, so that one object can serve
        many runs."""

    def on_use(self, process: ProcessView, level: int, uses: int) -> None:
        """A pursuit has been answered."""

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        return ()

    def on_contradiction(self, process: ProcessView, kind: str, level: int) -> Requests:
        """`kind` is "break", "false_break", "switch" or "alternation". It comes before its `on_truths`."""
        return ()

    def on_window(self) -> Requests:
        return ()

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        return ()

    def on_idle(self) -> Requests:
        """A learner is free and no job is ready. Called again at once for as long as it requests."""
        return ()

    def hold(self, job: JobView, process: ProcessView) -> Hold | None:
        """Why a job should wait. Asked again whenever something happens to its process."""
        return None

    def on_held(self, process: ProcessView, job: JobView) -> None:
        """A job that was new or ready is now held."""

    def task(self, job: JobView, process: ProcessView) -> Any:
        """What a job that starts now is to do."""
        return job.task
