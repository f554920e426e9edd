"""In each window short probes estimate every process's gain, and work moves to where it gains most.

After Ekya (Bhardwaj et al., NSDI 2022).
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

from pydantic import Field, PositiveInt

from learnsim.learning.costs import retraining_work, sweep_work
from learnsim.learning.tasks import FILTERS, Probe
from learnsim.policies.rival import Rival, WindowSettings
from learnsim.scheduling.job import JobView, Request
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths

FEWEST_PROBED = 8


class ThiefSettings(WindowSettings):
    kind: str = "thief"
    probe_share: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The share of the records that a probe trains on."""
    probe_epochs: PositiveInt = 5
    """The passes of a probe."""

    def choices(self) -> dict[str, list[Any]]:
        return super().choices() | {
            "every": [(self.every or 1) * 2.0**power for power in range(-3, 4)],
            "probe_share": [0.05, 0.1, 0.25],
            "probe_epochs": [2, 5],
        }


class Offer(NamedTuple):
    """One way to retrain a process."""

    epochs: int
    work: float
    gain: float


NO_RETRAINING = Offer(0, 0.0, 0.0)


def error_after(epochs: int, before: float, probed: float, probe_epochs: int) -> float:
    """On the curve 1 / (a + b × epochs) through what a probe measured before and after."""
    return before * probed / (probed + (before - probed) * epochs / probe_epochs) if probed > 0 else 0.0


def share_out(offers: Mapping[str, Sequence[Offer]], budget: float) -> dict[str, Offer]:
    """Hand out the budget step by step, each to the process that gains most by it.

    Gains flatten with work, so this ends where stealing between all pairs would, up to the last steps.
    """
    steps = {name: pairwise([NO_RETRAINING, *own]) for name, own in offers.items()}

    def next_step(name: str) -> tuple[float, str, float, Offer] | None:
        for less, more in steps[name]:
            return (less.gain - more.gain) / (more.work - less.work), name, more.work - less.work, more
        return None

    heap, taken = [step for name in offers if (step := next_step(name))], dict[str, Offer]()
    heapify(heap)
    while heap:
        _, name, work, offer = heappop(heap)
        # The first step is always taken, or a window too short for any retraining would only ever probe.
        if work <= budget or not taken:
            budget, taken[name] = budget - work, offer
            if step := next_step(name):
                heappush(heap, step)
    return taken


class Thief(Rival):
    Settings = ThiefSettings

    def on_start(self) -> None:
        super().on_start()
        self.window = self.settings.every
        self._epochs = sorted({max(1, self.settings.epochs // part) for part in (8, 4, 2, 1)})
        self._demand: dict[str, float] = defaultdict(float)
        """Weighted uses in this window, as the forecast for the next."""
        self._probed_demand: dict[str, float] = {}
        self._awaited: set[str] = set()
        self._offers: dict[str, list[Offer]] = {}
        self._window_ends = self.settings.every

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        self._demand[process.name] += self.weights[truths.level] * truths.arrived
        return self.first_fit(process)

    def on_window(self) -> Requests:
        self._window_ends = self.entity.now + self.settings.every
        if self._offers:  # some probes are late, and the rest wait for them no longer
            return self._share_window()
        demand, self._demand = self._demand, defaultdict(float)
        used = (self.entity.processes[name] for name in demand)
        ready = [own for own in used if self._is_ready(own)]
        self._probed_demand |= {process.name: demand[process.name] for process in ready}
        self._awaited = {process.name for process in ready}
        return [self._probe(process) for process in ready]

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        if job.task.type != "probe":
            return ()
        if ended.outcome == "superseded":
            return [self._probe(process)]
        options = self._epochs if process.settings.can.stop_early else self._epochs[-1:]
        self._offers[process.name] = [self._offer(process, epochs, ended) for epochs in options]
        self._awaited.discard(process.name)
        return () if self._awaited else self._share_window()

    def _is_ready(self, process: ProcessView) -> bool:
        warm = process.truths >= process.settings.warmup
        return warm and self.news(process) > 0 and not (process.waiting or process.started)

    def _records(self, process: ProcessView) -> int:
        return min(process.records, self.settings.records or process.records)

    def _probe(self, process: ProcessView) -> Request:
        sample = max(FEWEST_PROBED, round(self.settings.probe_share * self._records(process)))
        task = self.retraining._replace(
            type="probe", method=Probe(), epochs=self.settings.probe_epochs, sample=sample
        )
        return Request(process.name, task, process.level, 1)

    def _offer(self, process: ProcessView, epochs: int, probe: Ended) -> Offer:
        records, rule = max(1, self._records(process)), self.settings.rule
        arithmetic: float = retraining_work(process.dendrites, records, epochs)
        if rule in FILTERS:
            arithmetic += (
                records * epochs * sweep_work(process.dendrites, process.hidden_neurons, FILTERS.index(rule))
            )
        work = self.entity.retraining_charge(process.name, epochs, arithmetic) or epochs * 1e-9
        gain = probe.before - error_after(epochs, probe.before, probe.after, self.settings.probe_epochs)
        return Offer(epochs, work, self._probed_demand[process.name] * gain if gain > 0 else 0.0)

    def _share_window(self) -> Requests:
        """What gains most for its work goes first, so that it serves for longest."""
        entity = self.entity.settings
        left = max(self._window_ends - self.entity.now, 1e-300)
        taken, self._offers = share_out(self._offers, entity.learners * entity.speed * left), {}
        requests = []
        for place, name in enumerate(sorted(taken, key=lambda name: -taken[name].gain / taken[name].work)):
            task = self.retraining._replace(epochs=taken[name].epochs)
            requests += self.retrain(self.entity.processes[name], task, 2 + place / len(taken))
        return requests
