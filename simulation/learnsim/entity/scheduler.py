"""Joins the dispatcher and the policy to the clock, to learning and to the recorder."""

from collections.abc import Iterable, Mapping, Sequence
from math import floor, nan
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.entity.answering import Answering
from learnsim.entity.clock import DISPATCH, FINISH, WINDOW, Alarm, Clock
from learnsim.entity.process import Process
from learnsim.entity.views import EntityFace, ProcessFace
from learnsim.errors import ModelError
from learnsim.learning.change.episodes import Finding
from learnsim.learning.metrics import METRICS
from learnsim.learning.tasks import Task
from learnsim.learning.trainer import Pending
from learnsim.results.recorder import Recorder
from learnsim.scheduling.dispatcher import Dispatcher
from learnsim.scheduling.job import FOREGROUND, Job, Request
from learnsim.scheduling.policy import Policy
from learnsim.scheduling.pursuits import Pursuit
from learnsim.scheduling.views import Ended, Truths

_NOTHING_LEARNED = "", "", nan, nan, (0, 0.0)


class Scheduler:
    """The dispatcher's `Host`."""

    def __init__(
        self, clock: Clock, recorder: Recorder, processes: Mapping[str, Process], policy: Policy
    ) -> None:
        self.clock, self.recorder, self.processes, self.policy = clock, recorder, processes, policy
        self.settings = settings = recorder.scenario.entity
        self.dispatcher = Dispatcher(self, list(processes), settings.learners, settings.preempt)
        self.answering = Answering(clock, recorder, self.dispatcher, self.wake)
        self._desks = desks = self.dispatcher.desks
        self.faces = {name: ProcessFace(process, desks[name]) for name, process in processes.items()}
        self.heard_from = dict.fromkeys(processes, 0)
        """The policy is told of a process's truths only once there have been this many."""
        self.metric = METRICS[recorder.scenario.record.metric]
        self._tariffs = recorder.scenario.tariffs
        self._pending: dict[Job, tuple[Pending, float]] = {}
        self._looks: dict[str, float] = {}
        self._inherited: set[Job] = set()
        """Jobs that an earlier policy started, of which the present one is not told."""
        self._dispatch_due = False
        self._dispatching = Alarm(DISPATCH, 0, self._dispatch)

    def find_hooks(self) -> None:
        """See which events the policy hears, by its class or on the object. The others cost nothing."""
        (
            self.hears_uses,
            self._hears_truths,
            self._hears_ends,
            self.fills_idle,
            self._holds,
            self._picks_tasks,
        ) = (
            getattr(getattr(self.policy, hook), "__func__", None) is not getattr(Policy, hook)
            for hook in ("on_use", "on_truths", "on_job_end", "on_idle", "hold", "task")
        )

    def start(self, rng: np.random.Generator) -> None:
        self.policy.entity = EntityFace(self, rng)
        self.policy.on_start()
        self.find_hooks()
        self._windows = Alarm(WINDOW, 0, self._close_window)
        if window := self.policy.window:
            self._windows.about = window, (number := floor(self.clock.now / window) + 1)
            self.clock.set(max(window * number, self.clock.now), self._windows)

    def hand_over(self, policy: Policy) -> None:
        """To another policy. Jobs that have started go on, and the others are withdrawn."""
        for desk in self._desks.values():
            self._inherited.update(desk.started.values())
            for job in list(desk.waiting.values()):
                self._end(job, "superseded")
        rng, self.policy = self.policy.entity.rng, policy
        self.heard_from = dict.fromkeys(self.processes, 0)
        self.start(rng)

    def resize(self) -> None:
        """Take on the capacity of the recorder's scenario. Jobs that have started keep their time."""
        scenario = self.recorder.scenario
        self.settings, self._tariffs = scenario.entity, scenario.tariffs
        self.answering.takes = scenario.answer_times
        self.dispatcher.resize(self.settings.learners, self.settings.preempt, self.clock.now)
        self.wake()

    def stop(self) -> None:
        """The run is over."""
        self.answering.stop()
        for desk in self._desks.values():
            for job in (*desk.started.values(), *desk.waiting.values()):
                self._end(job, "unfinished")

    def state_of(self, process: str) -> str:
        """ "learning", "waiting", or nothing if the process has no job."""
        desk = self._desks[process]
        if any(job.reason is None for job in desk.started.values()):
            return "learning"
        return "waiting" if desk.started or desk.waiting else ""

    # From the policy to the dispatcher

    def skip_truths(self, process: str, count: int) -> None:
        self.heard_from[process] = self.processes[process].knowledge.truths + count

    def retraining_charge(self, process: str, epochs: int, arithmetic: float) -> float:
        return self._charge(self.processes[process], arithmetic, epochs)[0]

    def submit(self, requests: Iterable[Request]) -> None:
        for request in requests:
            if request.task is not None:
                self.dispatcher.request(request, self.clock.now)
                self.wake()
            elif job := self._desks[request.process].waiting.get(request.ground):
                self._end(job, "superseded")

    def review(self, process: str) -> None:
        if self.dispatcher.review(process):
            self.wake()

    def wake(self) -> None:
        """Dispatch once in this instant, after all that could change the choice."""
        if not self._dispatch_due:
            self._dispatch_due = True
            self.clock.set(self.clock.now, self._dispatching)

    def _dispatch(self, _: Any) -> None:
        dispatcher, now = self.dispatcher, self.clock.now
        dispatcher.dispatch(now)
        while self.fills_idle and dispatcher.free > 0:
            if not (requests := list(self.policy.on_idle())):
                break
            self.submit(requests)
            dispatcher.dispatch(now)
        self._dispatch_due = False

    def _close_window(self, alarm: Alarm) -> None:
        if alarm is not self._windows:
            return
        window, number = alarm.about
        self.submit(self.policy.on_window())
        alarm.about = window, number + 1
        self.clock.set(window * (number + 1), alarm)

    def _look_again(self, alarm: Alarm) -> None:
        self.review(alarm.about)

    # From the processes to the policy

    def waiting_jobs(self, process: str) -> Mapping[str, object]:
        """It stays current, so that a caller can see at a glance that `on_use` has nothing to do."""
        return self._desks[process].waiting

    def on_use(self, name: str, level: int, uses: int) -> None:
        if self.hears_uses:
            self.policy.on_use(self.faces[name], level, uses)
        if self._desks[name].waiting:
            self.review(name)

    def on_truths(
        self, name: str, level: int, known: int, mismatches: int, marks: Doubles, served_by: str
    ) -> None:
        """`known` is how many truths the process had before these."""
        if self._hears_truths and (truths := (face := self.faces[name]).truths) >= self.heard_from[name]:
            self.submit(
                self.policy.on_truths(
                    face,
                    Truths(level, truths - known, mismatches, marks, served_by),
                )
            )
        if self._desks[name].waiting:
            self.review(name)
        if self.fills_idle:
            self.wake()

    def on_findings(self, process: Process, level: int, findings: Sequence[Finding]) -> None:
        for kind, detail, _ in findings:
            self.recorder.events.append((self.clock.now, process.name, kind, detail, nan))
            process.on_finding(kind)
            if kind in ("break", "false_break"):
                self._supersede(process, by_break=kind == "break")
            self.submit(self.policy.on_contradiction(self.faces[process.name], kind, level))

    # What the dispatcher asks

    def hold(self, job: Job) -> str | None:
        face, reason = self.faces[job.process], None
        if self.processes[job.process].using and not self._may_start_in_use(job):
            reason = "in_use"
        elif self._holds and (hold := self.policy.hold(job.view, face)):
            reason, until = hold
            if until is not None and until > self.clock.now and self._looks.get(job.process) != until:
                self._looks[job.process] = until
                self.clock.set(until, Alarm(WINDOW, 1, self._look_again, job.process))
        if reason and job.reason in (None, "no_capacity"):
            self.policy.on_held(face, job.view)
        return reason

    def _may_start_in_use(self, job: Job) -> bool:
        if self.settings.while_in_use != "adjust":
            return self.settings.while_in_use == "all"
        return job.task.type == "adjust" or (job.ground == FOREGROUND and job.task.may_be_cut)

    def patience(self, job: Job) -> float:
        return self.settings.patience * self.processes[job.process].mean_gap

    def begin(self, job: Job) -> float:
        process = self.processes[job.process]
        task: Task = self.policy.task(job.view, self.faces[job.process]) if self._picks_tasks else job.task
        job.task = task.cut("in use") if process.using and self.settings.while_in_use == "adjust" else task
        try:
            pending = process.trainer.compute(job.task)
        except ModelError as error:
            raise process.failure(error) from error.__cause__
        work, time = self._charge(process, pending.work, job.task.epochs if pending.retrains else None)
        self._pending[job] = pending, work
        return time

    def _charge(self, process: Process, arithmetic: float, epochs: int | None) -> tuple[float, float]:
        """`epochs` is None unless the job is a retraining."""
        tariff, share = self._tariffs[process.name], 0.0
        if epochs is not None and tariff.retraining_takes is not None:
            share = epochs / self.policy.settings.epochs if process.spec.learning.can.stop_early else 1.0
        return tariff.charge(arithmetic, share)

    def running(self, job: Job) -> None:
        finish = Alarm(FINISH, self.processes[job.process].rank, self._finish, (job, job.preemptions))
        self.clock.set(job.since + job.remaining, finish)

    def ran(self, job: Job, end: float) -> None:
        self.recorder.ran(job, end)

    def waited(self, job: Job, end: float) -> None:
        self.recorder.waited(job, end)

    def answer(self, pursuit: Pursuit) -> None:
        self.answering.start(pursuit)

    # How jobs end

    def _finish(self, alarm: Alarm) -> None:
        job, preemptions = alarm.about
        if job.preemptions != preemptions or job not in self._pending:
            return
        process, now, (pending, _) = self.processes[job.process], self.clock.now, self._pending[job]
        old, switched = process.knowledge.model, process.knowledge.episodes.switched
        outcome = process.trainer.commit(pending)
        if process.knowledge.model is not old:
            process.on_new_model(process.serving if switched else job.task.type, now)
        self._tell(job, self._end(job, outcome, pending))
        if pending.result.growth and outcome == "met":
            self.recorder.events.append((now, process.name, *pending.result.growth, nan))
            self._supersede(process, by_break=False)

    def _supersede(self, process: Process, by_break: bool) -> None:
        for job in list(self._desks[process.name].started.values()):
            if not (by_break and self._pending[job][0].outlasts_breaks):
                self._tell(job, self._end(job, "superseded"))

    def _tell(self, job: Job, ended: Ended) -> None:
        if self._hears_ends and job not in self._inherited:
            self.submit(self.policy.on_job_end(self.faces[job.process], job.view, ended))

    def _end(self, job: Job, outcome: str, finished: Pending | None = None) -> Ended:
        """Take a job off the books. One that was cut short is charged its part."""
        now, (_, work) = self.clock.now, self._pending.pop(job, (None, 0.0))
        self.dispatcher.end(job, now)
        if finished:
            result = finished.result
            learned = result.technique, result.tried, result.before, result.after, result.change
            ended = Ended(outcome, result.before, result.after, work, result.error, result.expected)
        else:
            work *= 1 - job.remaining / job.duration if job.duration else 1
            learned, ended = _NOTHING_LEARNED, Ended(outcome, nan, nan, work, nan)
        self.recorder.ended(job, now, outcome, work, learned, bool(finished and finished.retrains))
        if self.dispatcher.waiting or self.fills_idle or self.dispatcher.line.length:
            self.wake()
        return ended
