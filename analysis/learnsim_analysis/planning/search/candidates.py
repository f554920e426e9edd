"""The ways of retraining that the search tries. They decide at common times, and so share their fits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import floor, log10

from learnsim.policies.refit_gains import AGEING
from learnsim.scenario.document.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim.world.recorded import SECONDS

KINDS = ("never", "periodic", "threshold", "value")
"""The simplest first."""
PERIODS = (1, 2, 3, 4, 6, 8, 13, 26)
"""In steps."""
THRESHOLDS = (0.9, 1.05, 1.2, 1.4, 2, 3)
"""Times today's error."""
WAITS = (1.5, 3, 6, 12, 25, 50, 100, 250)
"""The steps after which `value` would refit an average model that shows no ageing."""
FEWEST_STEPS, USUAL_STEPS = 12, 32
"""In the earlier part of the table."""
FEWEST_RECORDS = 12
"""Of a retraining on only the newest."""
ROUND_SECONDS = (1, 10, 60, 600, 3600, 6 * 3600, *(days * 86400 for days in (1, 7, 28, 91, 364)))


@dataclass(frozen=True)
class Candidate:
    policy: Document
    learners: int
    is_today: bool = field(default=False, compare=False)
    """Whether the policy is."""

    @property
    def complexity(self) -> tuple[int, ...]:
        """What is in place already is the simplest of all."""
        if self.is_today:
            return (-1,)
        extras = (bool(self.policy.get(key)) for key in ("correct", "records"))
        return KINDS.index(self.policy["kind"]), *extras


def today_of(earlier: Scenario) -> Candidate:
    policy = {"kind": earlier.policy.kind} | earlier.policy.model_dump(
        mode="json", exclude_unset=True, exclude_none=True
    )
    if (forgets := earlier.entity.forget_on_break) is not None:
        policy["forget"] = forgets
    return Candidate(policy, earlier.entity.learners, is_today=True)


class Candidates:
    """None forgets or checks a fit: both need answers that a real fleet's log does not hold."""

    def __init__(self, earlier: Scenario) -> None:
        self._scenario, self.today = earlier, today_of(earlier)
        every = self.today.policy.get("every") or self.today.policy.get("cadence")
        fits = every and every <= earlier.duration / FEWEST_STEPS
        self.step: float = every if every and fits else self._rounded(earlier.duration / USUAL_STEPS)
        self._finer = [own for own in [self._rounded(self.step / 3)] if own < self.step]

    def _rounded(self, length: float) -> float:
        """Down, to a length that a person would choose; but hardly below the time between rows."""
        scenario = self._scenario
        length = max(length, scenario.workload.use_gap)
        if scenario.named_time_unit:
            lengths = [own / SECONDS[scenario.time_unit] for own in ROUND_SECONDS]
        else:
            lengths = [own * 10.0 ** floor(log10(length)) for own in (1, 2, 5)]
        return max((own for own in lengths if own <= length * (1 + 1e-9)), default=length)

    def made(self, kind: str, **settings: object) -> Candidate:
        training = {key: own for key, own in self.today.policy.items() if key in ("rule", "epochs", "decay")}
        return Candidate({"kind": kind, **settings} | training, self.today.learners)

    def all(self, error: float, dearer: bool) -> list[Candidate]:
        """`error` is today's, as a threshold sees it. With `dearer`, some decide more often than today."""
        return list(self._all(error, [self.step, *self._finer * dearer]))

    def _all(self, error: float, steps: list[float]) -> Iterator[Candidate]:
        scenario, both = self._scenario, (False, True)
        processes, gap = scenario.declared.processes.values(), scenario.workload.use_gap
        memory = max(own.memory for own in processes)
        fewer = round(_two_digits(min(memory, scenario.duration / gap) / 4))
        ways: list[Document] = [{"correct": False}, {"correct": True}]
        newest: list[Document] = [{"correct": True, "records": fewer}] * (fewer >= FEWEST_RECORDS)
        for full, correct in product(both, both):
            yield self.made("never", until_full=full, correct=correct)
        for place, every in enumerate([*steps[1:], *(own * self.step for own in PERIODS)]):
            if every <= max(self.step, scenario.duration / 2):
                for way in ways + newest * (place % 2 == 1 or len(steps) > 1):
                    yield self.made("periodic", every=every, **way)
        for step, (place, times) in product(steps, enumerate(THRESHOLDS)):
            for way in ways + newest * (place % 2):
                above = _two_digits(times * error)
                yield self.made("threshold", cadence=step, above=above, until_full=True, **way)
        if any(own.can.refit_cheaply for own in processes):
            return  # `value` would teach a network in small steps, which are no retrainings
        for step, way, wait in product(steps, ways + newest, WAITS):
            worth = _two_digits(AGEING * wait * step / gap / memory)
            yield self.made("value", cadence=step, refit_worth=worth, forget=False, check=False, **way)


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")
