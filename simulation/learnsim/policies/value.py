"""Our own policy: a process earns work by the error that it shows, and spends it on Kalman updates."""

import math
from dataclasses import dataclass
from typing import Any

from pydantic import PositiveFloat

from learnsim.learning.settings import LearningSettings
from learnsim.learning.tasks import FILTERS, Retraining, Task, Updates
from learnsim.policies.refit_gains import RefitGains
from learnsim.policies.rival import Trigger, TriggerSettings
from learnsim.policies.spending import affordable_updates, widest_filter
from learnsim.scheduling.job import JobView, Request
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths

IDLE = 0.15
"""The share of truths that should find a learner free. Fuller queues make urgent jobs late."""
INCOME_OVER = 100
"""Uses."""
NEWS_WORTH_A_JOB = 0.2
"""A job is due when the new records, times the square of the share that learning removes, come to this."""
YOUNG = 96
"""For this many truths after a break, spare work goes into replays of memory."""
UNSETTLED, REPLAYED_LATER = 0.1, 64
"""And later too, of this many of the newest records, while jobs remove more than that share of the error."""


class ValueSettings(TriggerSettings):
    kind: str = "value"
    forget: bool = True
    """At a break, set the older records aside. `entity.forget_on_break` goes over it."""
    check: bool = True
    """Drop a retraining that does worse on its records than the network that it would replace."""
    correct: bool | None = None
    """Give each model's answers a running correction. Default: only those of a `model`."""
    refit_worth: PositiveFloat = 0.3
    """A `model` is refitted once its age has cost this share of the error that the fleet's average model
    makes over a memory's worth of uses. Higher means fewer refits."""
    retrain_only: bool = False
    """Make every job a plain retraining, to show the scheduling alone. `rule`, `epochs`, `decay` and
    `records` are those of a retraining, and have no say in a filter."""

    def objection(self, learning: LearningSettings) -> str | None:
        return super().objection(learning) if self.retrain_only else None

    def choices(self) -> dict[str, list[Any]]:
        return (super().choices() if self.retrain_only else {}) | {"refit_worth": [0.03, 0.1, 0.3, 1.0, 3.0]}


@dataclass(slots=True)
class Account:
    """What the policy keeps of one process."""

    retraining: Task | None
    """What its jobs are, if a filter may not or cannot teach it."""
    truths: int = 0
    written: int = 0
    """The counts as of its last earning, and its last job."""
    credit: float = 0.0
    limit: float = 0.0
    income: float = 0.0
    """Work for each use."""
    claims: float = 0.0
    """Since its last job."""
    removable: float = 1.0
    """The share of a new record's error that its recent jobs expected to remove."""
    due: int = 1
    """The new records that its next job waits for."""
    reach: int = 0
    broke_at: float = 0
    restart: bool = False


class Value(Trigger):
    Settings = ValueSettings

    def on_start(self) -> None:
        super().on_start()
        processes = self.entity.processes
        self._accounts = {name: Account(self._retraining(own.settings)) for name, own in processes.items()}
        self._dear = {name for name, own in processes.items() if not own.settings.can.refit_cheaply}
        self._gains = RefitGains(self.settings.refit_worth)
        self._refit = self.retraining._replace(method=Retraining(check=False))
        """A fresh fit nearly always does best on its own records, so a check would only cost time."""
        self._roots = [max(weight, 1e-12) ** 0.5 for weight in self.weights]
        self._claims, self._boost, self._pace = 1e-300, 1.0, 0.3 / max(6, len(processes))
        self._longest = 0.35 + 0.65 / len(processes)
        """Of the time between a process's pursuits, the part for which one job may hold the learners."""

    @property
    def _capacity(self) -> float:
        settings = self.entity.settings
        return float(settings.learners * min(settings.speed, 1e30))

    def _retraining(self, learning: LearningSettings) -> Task | None:
        if self.settings.retrain_only or not learning.can.filter:
            return self.retraining
        return None if learning.smooth else self.retraining._replace(techniques=("least_change",))

    def on_contradiction(self, process: ProcessView, kind: str, level: int) -> Requests:
        account = self._accounts[process.name]
        account.due, account.removable = 1, 1.0
        if process.name not in self._dear:
            self.entity.skip_truths(process.name, 0)
        if kind == "false_break":  # the network that comes back has met nothing since the break
            account.written = process.written - int(min(process.records, process.truths - account.broke_at))
            account.restart, account.broke_at = False, -math.inf
        elif kind != "alternation":
            account.restart, account.broke_at = True, process.truths
        return ()

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        account = self._accounts[process.name]
        if not truths.arrived:
            return ()
        if process.name in self._dear:
            return super().on_truths(process, truths)
        uses = process.truths - account.truths
        error = sum(truths.errors.tolist()) / uses
        if uses > truths.arrived or math.isnan(error):
            error = process.average_error
        claim = self._roots[truths.level] * uses * error * account.removable**0.5
        account.limit = (
            self._longest * self._capacity * self.entity.now * max(6, truths.arrived) / process.uses
        )
        earned = min(account.limit, self._worth(claim))
        account.credit = min(account.limit, account.credit + earned)
        account.claims += claim
        account.truths += uses
        account.income += (earned - uses * account.income) / max(uses, min(account.truths, INCOME_OVER))
        return self._request(process, account)

    def decide(self, process: ProcessView) -> Requests:
        """The greatest gain for the learners' time goes first."""
        gain = self._gains.gain(process, self.weights[process.level])
        if gain < 1 or process.started:
            return ()
        work = self.entity.retraining_charge(process.name, self.settings.epochs, 1.0)
        return self.retrain(process, self._refit, 1 + 4 / (1 + gain / max(work, 1e-300)))

    def _worth(self, claim: float) -> float:
        """In work: its part of all the capacity so far, and more while others leave theirs unspent."""
        self._claims += claim
        nudge = self._pace * ((self.entity.free_learners > 0) - IDLE)
        self._boost = min(1e3, max(0.1, self._boost * (1 + nudge)))
        return float(claim / self._claims * self._boost * self._capacity * self.entity.now)

    def _request(self, process: ProcessView, account: Account) -> Requests:
        """Idle-only, so that patience does not overrule the order."""
        if account.credit <= 0 or process.written - account.written < account.due or process.started:
            return ()
        priority = 1 + 4 / (1 + account.claims / process.settings.cost)
        return [
            Request(process.name, account.retraining or _UPDATING, process.level, priority, idle_only=True)
        ]

    def task(self, job: JobView, process: ProcessView) -> Task:
        if process.name in self._dear:
            return self._refit
        account = self._accounts[process.name]
        fresh = max(1, min(process.written - account.written, process.records))
        restart, account.restart, account.written, account.claims = account.restart, False, process.written, 0
        if account.retraining:
            return account.retraining
        account.reach = widest_filter(process, account.income, account.reach, len(self._accounts))
        young = process.truths - account.broke_at <= YOUNG
        replays = young or account.removable > UNSETTLED
        updates = affordable_updates(
            process, account.reach, account.credit, fresh, account.removable, replays
        )
        return _UPDATING._replace(
            techniques=(FILTERS[account.reach],),
            newest=0 if young else max(fresh, REPLAYED_LATER),
            method=updates._replace(restart=restart),
        )

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        """A job is paid for by what it really took, so a dear one leaves a debt."""
        if process.name in self._dear:
            if ended.outcome != "superseded":
                self._gains.on_fit(process)
            return ()
        account = self._accounts[process.name]
        account.credit -= ended.work
        after = ended.after if account.retraining else ended.expected
        if ended.before > 0 and after >= 0:
            account.removable += 0.3 * (max(0.01, 1 - after / ended.before) - account.removable)
        if account.retraining:
            # In a filter's place, a retraining of all memory waits for a good part of it to be new.
            account.due = 1 if self.settings.retrain_only else 1 + process.records // 4
        elif after >= 0:
            fitting = job.task.method.fresh * account.limit / ended.work if ended.work else math.inf
            due = min(NEWS_WORTH_A_JOB / account.removable**2, process.records / 2, fitting)
            account.due = max(1, int(due))
            self.entity.skip_truths(process.name, account.due + account.written - process.written)
        return self._request(process, account)


_UPDATING = Task("adjust", FILTERS[:1], "value", updates=Updates(1, 1, 1))
