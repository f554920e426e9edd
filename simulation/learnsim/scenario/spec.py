"""What a checked scenario holds, with every default filled in."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from math import inf
from statistics import fmean
from typing import TYPE_CHECKING, Any

from learnsim.display import card
from learnsim.learning.costs import USUAL_EPOCHS, Tariff, retraining_work
from learnsim.learning.records.columns import Columns
from learnsim.learning.settings import LearningSettings
from learnsim.policies.settings import PolicySettings, Workload
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.schema import FilledEntity, FilledRecord
from learnsim.scenario.sections import Sections
from learnsim.settings import Settings
from learnsim.world.column import Column
from learnsim.world.recorded import RowTimes
from learnsim.world.replay import Replay, TableSettings
from learnsim.world.seasons import Season, season_of
from learnsim.world.specs import Feed, GoalSpec, SourceSpec
from learnsim.world.usage import Curve, Usage
from learnsim.world.world import World

if TYPE_CHECKING:
    from learnsim.world.tables.reading import Table
    from learnsim.world.tables.trace import Trace


@dataclass(frozen=True, eq=False)
class ParsedTable:
    settings: TableSettings
    table: "Table"
    """The columns that the scenario names."""
    members: Mapping[str | None, Replay]
    """By the value of `group_by` or the name in `each_column`; else the whole table, under None."""

    @cached_property
    def season(self) -> Season | None:
        return season_of([self.table.times[own.rows] for own in self.members.values()], self.table.dated)


@dataclass(frozen=True, slots=True)
class ProcessSpec:
    name: str
    source: str
    learning: LearningSettings
    inputs: tuple[Column, ...]
    candidates: tuple[Column, ...]
    outputs: tuple[Column, ...]
    lags: tuple[tuple[int, ...], ...]
    """For each output, the positions among the inputs of its own lags, the nearest first."""
    longest_lag: int
    links: tuple[tuple[int, str, int], ...]
    """The position among its inputs, the upstream process, and the position among that one's outputs."""
    level: int
    """Of its most important goal; 5 if it has none."""
    mean_gap: float
    """The expected time between its pursuits; the duration if it has none."""
    dendrites: int
    """Of its network at the start, taken as fully connected. 1 for a `model`, which is charged by time."""
    declared: str
    """Its name in the scenario file, without a family's member."""

    @property
    def retraining_takes(self) -> float | None:
        """Its own stated or measured time."""
        takes = self.learning.retraining_takes
        return None if isinstance(takes, str) else takes

    def columns(self, **recording: Any) -> Columns:
        return Columns(
            self.inputs,
            self.candidates,
            self.outputs,
            self.lags,
            self.longest_lag,
            bool(self.links),
            **recording,
        )

    def retraining_work(self, epochs: int = USUAL_EPOCHS) -> float:
        """Over a full memory."""
        return retraining_work(self.dendrites, self.learning.memory, epochs)


@dataclass(frozen=True, eq=False, repr=False)
class ScenarioSpec:
    """Nothing in it but `seed` depends on the seed. Families are expanded, and names are in order."""

    draft: Draft
    name: str
    description: str
    seed: int
    time_unit: str
    duration: float
    origin: datetime | None
    """The date of time 0, if a replayed file has dates."""
    record: FilledRecord
    entity: FilledEntity
    policy: PolicySettings
    workload: Workload
    processes: tuple[ProcessSpec, ...]
    goals: tuple[GoalSpec, ...]
    sources: Mapping[str, SourceSpec]
    feeds: Mapping[str, Feed]
    declared: Sections
    """The sources, processes and goals with their families not expanded."""
    tables: Mapping[str, ParsedTable]
    """By declared source."""
    traces: Mapping[str, "Trace"]
    """By declared goal."""
    data_hashes: dict[str, str]
    cache: FileCache = field(default_factory=FileCache)

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}: {len(self.processes)} processes, {len(self.goals)} goals>"

    @property
    def named_time_unit(self) -> str | None:
        """None unless a file has dates or the scenario names a unit."""
        return self.time_unit if self.origin or "time_unit" in self.draft.document else None

    def _repr_html_(self) -> str:
        unit = self.named_time_unit or "time unit"
        networks = any(not own.learning.model for own in self.processes)
        speed = f", speed {self.entity.speed:.4g} units of work per {unit}" * networks

        def row(own: ProcessSpec) -> dict[str, Any]:
            model, takes = own.learning.model, self.tariffs[own.name].retraining_takes
            return {
                "process": own.name,
                "source": own.source,
                "level": own.level,
                "model": model or f"{own.learning.network} of {own.dendrites:,} dendrites",
                f"{unit}s a retraining": "by its work" if takes is None else f"{takes:.3g}",
            }

        return card(
            f"Scenario {self.name}",
            self.description,
            f"Duration {self.duration:,g} {unit}s, seed {self.seed}, policy {self.policy.kind}, "
            f"learners {self.entity.learners}{speed}.",
            goals=(
                {"goal": own.name, "importance": own.importance, "processes": ", ".join(own.processes)}
                for own in self.goals
            ),
            processes=map(row, self.processes),
        )

    @property
    def plugin_hashes(self) -> dict[str, str]:
        return self.draft.plugins.hashes

    @cached_property
    def tariffs(self) -> dict[str, Tariff]:
        """By process. The entity's stated time is shared out in proportion to `cost`."""
        entity, costs = self.entity, [process.learning.cost for process in self.processes]
        mean_cost = fmean(costs) if len(set(costs)) > 1 else costs[0]  # a mean of equal numbers may round

        def tariff(process: ProcessSpec) -> Tariff:
            cost, takes, speed = process.learning.cost, process.retraining_takes, entity.speed
            if takes is None and entity.retraining_takes is not None:
                takes = entity.retraining_takes * (cost / mean_cost)
            own = process.retraining_takes is not None or (process.learning.model and takes is not None)
            if own or (takes == 0 and speed < inf):
                speed = (entity.overhead + cost * process.retraining_work()) / takes if takes else inf
            return Tariff(entity.speed, entity.overhead, cost, speed, takes)

        return {process.name: tariff(process) for process in self.processes}

    @cached_property
    def answer_works(self) -> dict[str, float]:
        """Of one pursuit of each goal, by the networks at the start: no policy can change it."""
        costs = {process.name: process.learning.cost * process.dendrites for process in self.processes}
        return {goal.name: goal.uses * sum(costs[name] for name in goal.processes) for goal in self.goals}

    @cached_property
    def answer_times(self) -> dict[str, float]:
        """Of one pursuit of each goal; empty where answering is free. Neither the duration nor a shock
        moves them, so a longer run begins as a shorter one does."""
        if not self.entity.answering_load:
            return {}
        works, last = self.answer_works, max(goal.usage.end or 0 for goal in self.goals)

        def rate(usage: Usage) -> float:
            """A group of a table may have rows for only a part of the time."""
            return len(usage.times) / last if isinstance(usage, RowTimes) and last else usage.rate

        asked = sum(rate(goal.usage) * works[goal.name] for goal in self.goals) or inf
        time = self.entity.answering_load * self.entity.learners
        return {goal: time * work / asked for goal, work in works.items()}

    @cached_property
    def cycle(self) -> float | None:
        """The length of the usage cycle, if there is one."""
        swings: dict[float, float] = defaultdict(float)
        for goal in self.goals:
            if isinstance(goal.usage, Curve) and goal.usage.period:
                swings[goal.usage.period] += goal.usage.settings.amplitude * self.answer_works[goal.name]
        day = timedelta(days=1) / timedelta(**{f"{self.time_unit}s": 1}) if self.origin else None
        return self.entity.cycle or max(swings, key=swings.__getitem__, default=day)

    def forgets(self, policy: PolicySettings) -> bool:
        """Whether older records are set aside at a break."""
        return policy.forget if self.entity.forget_on_break is None else self.entity.forget_on_break

    def document(self) -> dict[str, Any]:
        """The scenario as strict JSON, with every default filled in. Loading it repeats the run."""
        document = {
            key: getattr(self, key) for key in ("name", "description", "seed", "duration", "time_unit")
        }
        document |= {key: _dumped(getattr(self, key)) for key in ("record", "entity", "policy")}
        if self.entity.retraining_takes is not None:
            del document["entity"]["speed"]
        for section in ("sources", "processes", "goals"):
            document[section] = {name: _dumped(own) for name, own in getattr(self.declared, section).items()}
        for process in document["processes"].values():
            if "model" in process:
                del process["network"]
        for name in self.draft.frames:
            document["sources"][name].pop("file", None)
        return document

    def world(self, seed: int) -> World:
        return World(seed, self.duration, self.sources, self.feeds, self.goals)


def _dumped(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_none=True)
