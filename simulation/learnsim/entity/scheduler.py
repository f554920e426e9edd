"""Joins the dispatcher and the policy to the clock, to learning and to the recorder."""

from collections.abc import Iterable, Mapping
from functools import partial
from math import nan
from typing import Any

import numpy as np

from learnsim.entity.clock import DISPATCH, FINISH, WINDOW, Alarm, Clock
from learnsim.entity.process import Process
from learnsim.entity.views import EntityFace, ProcessFace
from learnsim.learning.study import Draft
from learnsim.learning.task import Task
from learnsim.results.recorder import Recorder
from learnsim.scheduling.dispatcher import Dispatcher
from learnsim.scheduling.job import FOREGROUND, Job, Request
from learnsim.scheduling.policy import Policy
from learnsim.scheduling.views import Ended

_NOTHING_LEARNED = "", "", nan, nan, (0, 0.0)


class Scheduler:
    """The dispatcher's `Host`."""

    def __init__(
        self, clock: Clock, recorder: Recorder, processes: Mapping[str, Process], policy: Policy
    ) -> None:
        self.clock, self.recorder, self.processes, self.policy = clock, recorder, processes, policy
        self.settings = settings = recorder.scenario.entity
        self.dispatcher = Dispatcher(self, list(processes), settings.learners, settings.preempt)
        for name, process in processes.items():
            process.desk = self.dispatcher.desks[name]
        self.faces = {name: ProcessFace(process) for name, process in processes.items()}
        self._tariff = recorder.scenario.tariff
        self._drafts: dict[Job, tuple[Draft, float]] = {}
        self._looks: dict[str, float] = {}
        self._dispatch_due = False
        self._dispatching = Alarm(clock, DISPATCH, 0, self._dispatch)

    def find_hooks(self) -> None:
        """See which events the policy hears, by its class or on the object. The others cost nothing."""
        self.hears_uses, self.hears_truths, self._hears_ends, self.fills_idle, self._holds = (
            getattr(getattr(self.policy, hook), "__func__", None) is not getattr(Policy, hook)
            for hook in ("on_use", "on_truths", "on_job_end", "on_idle", "hold")
        )

    def start(self, rng: np.random.Generator) -> None:
        self.policy.entity = EntityFace(self, rng)
        self.policy.on_start()
        self.find_hooks()
        if self.policy.window:
            self._set_window(self.policy.window, 1)

    def stop(self) -> None:
        """The run is over."""
        for process in self.processes.values():
            for job in (*process.desk.started.values(), *process.desk.waiting.values()):
                self._end(job, "unfinished")

    # From the policy to the dispatcher

    def submit(self, requests: Iterable[Request]) -> None:
        for request in requests:
            if request.task is not None:
                self.dispatcher.request(request, self.clock.now)
                self.wake()
            elif job := self.processes[request.process].desk.waiting.get(request.ground):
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
        while self.fills_idle and len(dispatcher.running) < dispatcher.learners:
            if not (requests := list(self.policy.on_idle())):
                break
            self.submit(requests)
            dispatcher.dispatch(now)
        self._dispatch_due = False

    def _set_window(self, window: float, number: int) -> None:
        def close(_: Any) -> None:
            self.submit(self.policy.on_window())
            self._set_window(window, number + 1)

        self.clock.set(window * number, Alarm(self.clock, WINDOW, 0, close))

    def contradicted(self, process: Process, level: int) -> None:
        """Act on what the last truths showed."""
        findings, process.knowledge.findings = process.knowledge.findings, []
        for kind, detail in findings:
            self.recorder.events.add((self.clock.now, process.name, kind, detail, nan))
            if kind == "break":
                process.before_break = process.serving, process.serving_since
            elif kind == "false_break":
                process.serving, process.serving_since = process.before_break
            if kind in ("break", "false_break"):
                self._supersede(process, by_break=kind == "break")
            self.submit(self.policy.on_contradiction(self.faces[process.name], kind, level))

    # What the dispatcher asks

    def hold(self, job: Job) -> str | None:
        face, reason = self.faces[job.process], None
        if self.processes[job.process].using and not self._may_start_in_use(job):
            reason = "in_use"
        elif self._holds and (hold := self.policy.hold(job, face)):
            reason, until = hold
            if until is not None and until > self.clock.now and self._looks.get(job.process) != until:
                self._looks[job.process] = until
                self.clock.set(until, Alarm(self.clock, WINDOW, 1, lambda _: self.review(job.process)))
        if reason and job.reason in (None, "no_capacity"):
            self.policy.on_held(face, job)
        return reason

    def _may_start_in_use(self, job: Job) -> bool:
        if self.settings.while_in_use != "adjust":
            return self.settings.while_in_use == "all"
        return job.task.type == "adjust" or (job.ground == FOREGROUND and not job.task.retraining)

    def patience(self, job: Job) -> float:
        return self.settings.patience * self.processes[job.process].mean_gap

    def begin(self, job: Job) -> float:
        process = self.processes[job.process]
        task: Task = self.policy.task(job, self.faces[job.process])
        job.task = task.cut("in use") if process.using and self.settings.while_in_use == "adjust" else task
        draft = process.study.compute(job.task)
        learning = process.spec.learning
        share = 1.0 if learning.adapted else job.task.epochs / self.policy.settings.epochs
        work, time = self._tariff.charge(learning.cost, draft.work, share if draft.retrains else 0)
        self._drafts[job] = draft, work
        return time

    def running(self, job: Job) -> None:
        finish = partial(self._finish, job, job.preemptions)
        self.clock.set(
            job.since + job.remaining, Alarm(self.clock, FINISH, self.processes[job.process].rank, finish)
        )

    def ran(self, job: Job, end: float) -> None:
        self.recorder.ran(job, end)

    def waited(self, job: Job, end: float) -> None:
        self.recorder.waited(job, end)

    # How jobs end

    def _finish(self, job: Job, preemptions: int, _: Any) -> None:
        if job.preemptions != preemptions or job not in self._drafts:
            return
        process, now, (draft, _) = self.processes[job.process], self.clock.now, self._drafts[job]
        old, switched = process.knowledge.network, process.knowledge.switched
        outcome = process.study.commit(draft)
        if process.knowledge.network is not old:
            process.serving_since = now
            process.serving = process.serving if switched else job.task.type
        self._tell(job, self._end(job, outcome, draft))
        if draft.result.growth and outcome == "met":
            self.recorder.events.add((now, process.name, *draft.result.growth, nan))
            self._supersede(process, by_break=False)

    def _supersede(self, process: Process, by_break: bool) -> None:
        for job in list(process.desk.started.values()):
            if not (by_break and self._drafts[job][0].outlasts_breaks):
                self._tell(job, self._end(job, "superseded"))

    def _tell(self, job: Job, ended: Ended) -> None:
        if self._hears_ends:
            self.submit(self.policy.on_job_end(self.faces[job.process], job, ended))

    def _end(self, job: Job, outcome: str, finished: Draft | None = None) -> Ended:
        """Take a job off the books. One that was cut short is charged its part."""
        now, (_, work) = self.clock.now, self._drafts.pop(job, (None, 0.0))
        self.dispatcher.end(job, now)
        if finished:
            result = finished.result
            learned = result.technique, result.tried, result.before, result.after, result.change
            ended = Ended(outcome, result.before, result.after, work, result.error, result.expected)
        else:
            work *= 1 - job.remaining / job.duration if job.duration else 1
            learned, ended = _NOTHING_LEARNED, Ended(outcome, nan, nan, work, nan)
        self.processes[job.process].work += work
        self.recorder.ended(job, now, outcome, work, learned)
        if self.dispatcher.waiting or self.fills_idle:
            self.wake()
        return ended
