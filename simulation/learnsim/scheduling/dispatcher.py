"""Who runs, who waits and why: a state machine that is told the time."""

from heapq import heappop, heappush
from math import inf
from operator import attrgetter
from typing import Protocol

from learnsim.scheduling.job import BACKGROUND, FOREGROUND, Job, Request
from learnsim.scheduling.pursuits import Line, Pursuit
from learnsim.scheduling.queue import Queue

_RANK, _STANDING = attrgetter("rank"), attrgetter("standing", "rank")


class Host(Protocol):
    """What the dispatcher needs of whoever does the jobs and keeps the clock."""

    def hold(self, job: Job) -> str | None:
        """Why a job that has not started may not start now."""

    def patience(self, job: Job) -> float:
        """How long a background job waits for capacity before it ranks as foreground."""

    def begin(self, job: Job) -> float:
        """Start a job, and return the time that it needs."""

    def running(self, job: Job) -> None:
        """The job got a learner: `finish` is due after `job.remaining`, unless it is preempted first."""

    def ran(self, job: Job, end: float) -> None:
        """A stretch of running, from `job.since`, is over."""

    def waited(self, job: Job, end: float) -> None:
        """A stretch of waiting for `job.reason`, from `job.since`, is over."""

    def answer(self, pursuit: Pursuit) -> None:
        """The pursuit got a learner: `answered` is due after `pursuit.takes`."""


class Desk:
    """A process's jobs: at most one waiting and one started in each ground."""

    __slots__ = ("started", "waiting")

    def __init__(self) -> None:
        self.waiting: dict[str, Job] = {}
        self.started: dict[str, Job] = {}


class Dispatcher:
    def __init__(self, host: Host, processes: list[str], learners: int, preempt: bool = True) -> None:
        self._host, self.learners, self._preempt = host, learners, preempt
        self.desks = {process: Desk() for process in processes}
        self.running: dict[Job, None] = {}
        self.line, self.free = Line(), learners
        """The pursuits that wait; and the learners that neither answer nor learn."""
        self.jobs = self.waiting = 0
        """How many there have been; and how many wait now, the preempted ones too."""
        self._queues = {FOREGROUND: Queue[Job](), BACKGROUND: Queue[Job]()}
        self._to_review: dict[str, None] = {}
        self._deadlines: list[tuple[float, int, Job]] = []
        self._due: dict[Job, float] = {}

    def request(self, request: Request, now: float) -> None:
        desk = self.desks[request.process]
        if job := desk.waiting.get(request.ground):
            job.merge(request)
        else:
            self.jobs += 1
            self.waiting += 1
            desk.waiting[request.ground] = Job(self.jobs, request, now)
        ahead = desk.started.get(request.ground)
        if ahead and ahead.idle_only and not request.idle_only:
            # Under load it would never resume, and would shut its process out of this ground for good.
            ahead.idle_only = False
            if ahead.reason:
                self._wait(ahead, "no_capacity", now)
        self._to_review[request.process] = None

    def review(self, process: str) -> bool:
        """Have the next dispatch ask again why a process's jobs wait. Returns whether there are any."""
        if self.desks[process].waiting:
            self._to_review[process] = None
            return True
        return False

    def end(self, job: Job, now: float) -> None:
        """Take a job out, whether it is finished, cut short or withdrawn."""
        desk = self.desks[job.process]
        if job in self.running:
            self._stop(job, now)
        else:
            self._leave_waiting(job, now)
        del (desk.waiting if job.started is None else desk.started)[job.ground]
        self.review(job.process)

    def answered(self) -> None:
        """A pursuit gives its learner back."""
        self.free += 1

    def resize(self, learners: int, preempt: bool, now: float) -> None:
        """With fewer learners the least urgent jobs give way at once. Answers under way are finished."""
        self.free += learners - self.learners
        self.learners, self._preempt = learners, preempt
        for job in sorted(self.running, key=_STANDING, reverse=True)[: max(0, -self.free)]:
            self._interrupt(job, now)
        self._to_review |= dict.fromkeys(self.desks)

    def dispatch(self, now: float) -> None:
        """Settle why each job waits, and leave no learner idle while a job or a pursuit is ready."""
        self._promote(now)
        while True:
            while self._to_review:
                reviewed, self._to_review = self._to_review, {}
                for process in reviewed:
                    self._review(self.desks[process], now)
            if self.line.length and self._serve(now):
                continue
            job = self._next(now)
            if job is None:
                return
            self._run(job, now)

    def _review(self, desk: Desk, now: float) -> None:
        for ground, job in desk.waiting.items():
            reason = "own_job" if ground in desk.started else self._host.hold(job)
            self._wait(job, reason or "no_capacity", now)

    def _serve(self, now: float) -> bool:
        """Take one step towards answering the first pursuit. Returns whether there was one to take."""
        if (pursuit := self.line.first()) is None:
            return False
        if self.free <= 0:
            victim = max(self.running, key=_STANDING, default=None)
            if not victim or victim.standing <= pursuit.level:
                return False
            if victim.standing < inf and not self._preempt:
                return False
            self._interrupt(victim, now)
        elif (job := self._queues[FOREGROUND].first()) and (job.standing, job.requested) <= pursuit[:2]:
            self._run(job, now)
        else:
            self.free -= 1
            self._host.answer(self.line.take(pursuit.goal))
        return True

    def _next(self, now: float) -> Job | None:
        """The job to run next, with a learner made free for it if need be."""
        urgent = self._queues[FOREGROUND].first()
        if self.free > 0:
            other = self._queues[BACKGROUND].first()
            return min(urgent, other, key=_RANK) if urgent and other else urgent or other
        if urgent and self._preempt and self.running:
            victim = max(self.running, key=_RANK)
            if urgent.may_preempt(victim):
                self._interrupt(victim, now)
                return urgent
        return None

    def _interrupt(self, job: Job, now: float) -> None:
        self._stop(job, now)
        job.preemptions += 1
        self.waiting += 1
        self._wait(job, "no_capacity", now)

    def _run(self, job: Job, now: float) -> None:
        self._leave_waiting(job, now)
        self.running[job] = None
        self.free -= 1
        if job.ground == FOREGROUND:
            self.line.shut(job.process)
        if job.started is None:
            desk = self.desks[job.process]
            desk.started[job.ground] = desk.waiting.pop(job.ground)
            job.started = now
            job.duration = job.remaining = self._host.begin(job)
        self._host.running(job)

    def _stop(self, job: Job, now: float) -> None:
        del self.running[job]
        self.free += 1
        if job.ground == FOREGROUND:
            self.line.open(job.process)
        self._host.ran(job, now)
        job.remaining, job.since = max(0.0, job.remaining - (now - job.since)), now

    def _wait(self, job: Job, reason: str, now: float) -> None:
        if reason != job.reason:
            self._close_stretch(job, now)
            job.reason = reason
        if reason == "no_capacity":
            self._queues[job.ground].put(job, job.rank)
            if job.ground == BACKGROUND and not (job.promoted or job.idle_only or job in self._due):
                self._due[job] = due = job.since + self._host.patience(job) - job.capacity_wait
                heappush(self._deadlines, (due, job.number, job))

    def _leave_waiting(self, job: Job, now: float) -> None:
        self._close_stretch(job, now)
        job.reason = None
        self.waiting -= 1

    def _close_stretch(self, job: Job, now: float) -> None:
        if job.reason and now > job.since:
            self._host.waited(job, now)
        if job.reason == "no_capacity":
            job.capacity_wait += now - job.since
            self._queues[job.ground].discard(job)
            self._due.pop(job, None)
        job.since = now

    def _promote(self, now: float) -> None:
        """Patience changes only the order of the queue, so it is enough to catch up with it at a dispatch."""
        while self._deadlines and self._deadlines[0][0] <= now:
            due, _, job = heappop(self._deadlines)
            if self._due.get(job) == due:
                del self._due[job]
                job.promoted = not job.idle_only
                self._queues[BACKGROUND].put(job, job.rank)
