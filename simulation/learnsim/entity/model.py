"""The entity as a Mesa model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from operator import attrgetter
from pathlib import Path
from secrets import randbits
from time import perf_counter
from typing import Any, Self

import mesa
from numba.core import event

from learnsim.entity.clock import Clock
from learnsim.entity.forking import take_on, unchanging
from learnsim.entity.goal import Goal
from learnsim.entity.process import Process
from learnsim.entity.scheduler import Scheduler
from learnsim.errors import InputError
from learnsim.policies.settings import POLICIES, PolicySettings
from learnsim.randomness import stream
from learnsim.results.recorder import Recorder
from learnsim.results.run import Run, describe
from learnsim.results.summary import ratio, summarise, weighted_sums
from learnsim.results.tabulate import Final, tabulate
from learnsim.scenario.document.overrides import combined
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.policy import Policy

ScenarioLike = Scenario | str | Path | Mapping[str, Any]


def _fitted(policy: Policy | None, scenario: Scenario) -> Policy:
    """The scenario's; or a policy object, with the defaults that a `[policy]` table would get."""
    if not policy:
        return POLICIES[scenario.policy.kind](scenario.policy)  # type: ignore[no-any-return]
    settings = policy.given or getattr(policy, "Settings", PolicySettings)()
    policy.settings = settings.for_workload(scenario.workload)
    return policy


def _links(scenario: Scenario) -> dict[str, set[str]]:
    """For each process, those whose answers it takes and those that take its answers."""
    links = defaultdict(set)
    for spec in scenario.processes:
        for _, upstream, _ in spec.links:
            links[spec.name].add(upstream)
            links[upstream].add(spec.name)
    return links


class Entity(mesa.Model):  # type: ignore[misc]
    """Its agents are the processes and the goals. One `step` is one reporting interval.

    It takes a `Scenario` or anything that `load` takes. Further keywords are overrides, so that
    `mesa.batch_run` can vary `"entity.speed"` and the like. The seed is `seed`, or Mesa's `rng`.

    With neither, `Entity(source)` has the scenario's seed. `Entity(scenario=source)`, which is how Mesa
    builds replicates, draws a new one as any Mesa model does, and reports it in the column `seed`.

    It can be pickled or deep-copied at any time between two calls, and the copy goes on as it would.

    Examples:
        >>> import copy
        >>> entity = Entity("xor")
        >>> entity.advance(100)
        >>> copy.deepcopy(entity).result().jobs.equals(entity.result().jobs)
        True
    """

    def __init__(
        self,
        source: ScenarioLike | None = None,
        /,
        rng: int | None = None,
        policy: Policy | None = None,
        **overrides: Any,
    ) -> None:
        # Were `seed` in the signature, Mesa 3.5's batch_run would overwrite the seeds given with None.
        seed = overrides.pop("seed", None)
        scenario = overrides.pop("scenario") if source is None else source
        if not isinstance(scenario, Scenario):
            scenario = load(scenario, overrides)
        elif overrides:
            scenario = scenario.with_(overrides)
        default = randbits(32) if source is None else scenario.seed
        self.run_seed = int(next(own for own in (seed, rng, default) if own is not None))
        super().__init__(rng=self.run_seed)
        self.spec, self.clock, self.recorder = scenario, Clock(), Recorder(scenario)
        self.world = scenario.world(self.run_seed)
        self._given_policy = policy
        policy = _fitted(policy, scenario)
        links, forgets = _links(scenario), scenario.forgets(policy.settings)
        self.processes = {
            spec.name: Process(
                self,
                spec,
                rank,
                tuple(sorted(links[spec.name])),
                forgets,
                policy.settings.corrects(spec.learning),
            )
            for rank, spec in enumerate(scenario.processes)
        }
        self.scheduler = Scheduler(self.clock, self.recorder, self.processes, policy)
        self.goals = {spec.name: Goal(self, spec, rank) for rank, spec in enumerate(scenario.goals)}
        getattr(mesa.Agent, "_ids", {}).pop(self, None)  # or Mesa 3.3 would keep every model alive
        self.datacollector = mesa.DataCollector(
            model_reporters={"seed": "run_seed"}
            | {name: name for name in ("now", "uses", "weighted_error", "work", "busy", "waiting")},
            agent_reporters={name: attrgetter(name) for name in ("name", "uses", "error", "state")},
        )
        self._seconds = 0.0
        self._forks: list[dict[str, Any]] = []
        self.scheduler.start(stream(self.run_seed, "policy"))
        with self._timed():
            for goal in self.goals.values():
                goal.schedule_next()

    @contextmanager
    def _timed(self) -> Iterator[None]:
        compiling: list[float] = []
        start = perf_counter()
        with event.install_timer("numba:compiler_lock", compiling.append):
            yield
        self._seconds += perf_counter() - start - sum(compiling)

    def step(self) -> None:
        edges = self.recorder.edges
        self.advance(edges[edges[:-1].searchsorted(self.now, side="right")])
        self.datacollector.collect(self)

    def advance(self, time: float) -> None:
        """Run up to a time, with all that happens at it; at most to the end."""
        if not self.running:
            return
        self.scheduler.find_hooks()
        with self._timed():
            self.clock.run_through(min(max(float(time), self.now), self.spec.duration))
            if time >= self.spec.duration:
                self.running: bool = False
                self.scheduler.stop()
                self._catch_up()

    def fork(self, overrides: Mapping[str, Any] | None = None, policy: Policy | None = None) -> Self:
        """An independent copy at the present time, perhaps with other `policy.` and `entity.` keys.

        It meets the same future as this one, and shares its scenario's tables. A changed policy, or the
        object `policy`, starts afresh, with the models and the started jobs that it finds.

        Examples:
            >>> entity = Entity("xor")
            >>> entity.advance(100)
            >>> lazy = entity.fork({"policy.kind": "never"})
            >>> len(lazy.result().jobs) < len(entity.result().jobs)
            True
        """
        if not self.running:
            raise InputError(
                "This run is over, so there is nothing left to fork. Fork it at an earlier time."
            )
        changes = combined(overrides or {})
        scenario = self.spec.midway(changes) if changes else self.spec
        fork = deepcopy(self, {id(own): own for own in unchanging(self)})
        named = [f"{key}={value}" for key, value in changes.items()]
        named += [f"policy={type(policy).__qualname__}"] if policy else []
        fork._forks.append({"at": self.now, "set": named})
        replaces_object = self._given_policy and any(key.startswith("policy") for key in changes)
        if policy or replaces_object or scenario.policy is not self.spec.policy:
            fork._given_policy = policy
            take_on(fork, scenario, _fitted(policy, scenario))
        elif changes:
            take_on(fork, scenario, None)
        return fork

    def result(self) -> Run:
        """The whole run; whatever is left of it is simulated first."""
        self.advance(self.spec.duration)
        finals = [
            Final(own.spec, own.knowledge.columns, own.knowledge.model, ratio(own.ages, own.uses))
            for own in self.processes.values()
        ]
        info = describe(self.spec, self.run_seed)
        info["queued"] = {
            name: list(own.spec.processes) for name, own in self.scheduler.answering.goals.items()
        }
        info |= {"forks": list(self._forks), "learners": [list(own) for own in self.recorder.learners]}
        if self._given_policy:
            info["policy_object"] = name = type(self._given_policy).__qualname__
            info["scenario"]["policy"] = self._given_policy.settings.model_dump(mode="json") | {"kind": name}
        pursuits = {name: goal.pursuits for name, goal in self.goals.items()}
        summary = summarise(self.recorder, pursuits, self._seconds)
        return Run(info, summary, tabulate(self.recorder, self.world, finals))

    def _catch_up(self) -> None:
        for goal in self.goals.values():
            for service in goal.services:
                service.catch_up(at_end=not self.running)

    @property
    def now(self) -> float:
        return float(self.clock.now)

    @property
    def uses(self) -> int:
        return sum(goal.uses for goal in self.goals.values())

    @property
    def weighted_error(self) -> float | None:
        """Of the uses scored so far."""
        return ratio(*self._weighted_sums())

    @property
    def total_error(self) -> float:
        """The sum of their errors, each times the weight of its level."""
        return self._weighted_sums()[0]

    def _weighted_sums(self) -> tuple[float, float]:
        self._catch_up()
        return weighted_sums(self.recorder.tallies, self.spec.entity.weights)

    @property
    def missed(self) -> float | None:
        """The share of the pursuits so far that missed their deadline."""
        arrived = {name: goal.pursuits for name, goal in self.goals.items()}
        return self.recorder.pursuits.figures(arrived, arrived)["missed"]  # type: ignore[no-any-return]

    @property
    def work(self) -> float:
        """Of the jobs that have ended."""
        return sum(self.recorder.level_work.values())

    @property
    def busy(self) -> int:
        """The learners that are running a job."""
        return len(self.scheduler.dispatcher.running)

    @property
    def waiting(self) -> int:
        return self.scheduler.dispatcher.waiting
