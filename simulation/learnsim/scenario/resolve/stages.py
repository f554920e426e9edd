"""Turns a draft into a scenario. Each stage reports all its faults, and needs the one before to have none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

from learnsim.learning.settings import NETWORKS
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.faults import Faults
from learnsim.scenario.resolve import defaults, families, limits
from learnsim.scenario.resolve.data import read_data
from learnsim.scenario.resolve.families import Members, member_name
from learnsim.scenario.resolve.lags import check_lags
from learnsim.scenario.resolve.models import check_metric, with_recipes
from learnsim.scenario.resolve.wiring import Wiring, upstream_first, wire
from learnsim.scenario.schema import EntitySettings
from learnsim.scenario.sections import HOMES, Sections, read_sections
from learnsim.scenario.spec import ProcessSpec, ScenarioSpec
from learnsim.world.column import Column
from learnsim.world.specs import Feed, GoalSpec

S = TypeVar("S", bound=ScenarioSpec)
Columns = tuple[Column, ...]


def resolve(kind: type[S], draft: Draft, cache: FileCache) -> S:
    faults = Faults(draft.label, draft.layers, HOMES)
    sections = with_recipes(read_sections(draft.document, faults), draft, cache, faults)
    limits.check_widths(sections, faults)
    wirings = wire(sections, faults)
    ranks = upstream_first(wirings, faults)
    data = read_data(draft, sections, wirings, cache, faults)
    defaults.check_for_an_end(draft.document, sections, faults)
    faults.stop()
    top, record, entity, policy = sections.top, sections.record, sections.entity, sections.policy
    assert top and record and entity and policy  # noqa: PT018

    for name, wiring in wirings.items():
        if objection := policy.objection(wiring.settings):
            faults.add(("processes", name), objection)
    members = families.find_members(sections, data, faults)
    declared = families.goal_families(sections, wirings, ranks, members, faults)
    faults.stop()
    goals, origin = families.expand_goals(declared, members, data, top.time_unit)
    sources = list(families.expand_sources(sections, members))
    feeds = [
        (member_name(name, member), Feed(member_name(wiring.settings.source, member), wiring.picks))
        for name, wiring in wirings.items()
        for member in members[wiring.settings.source]
    ]
    _check_unique("sources", (source.name for source in sources), faults)
    _check_unique("processes", (name for name, _ in feeds), faults)
    _check_unique("goals", (goal.name for goal in goals), faults)
    faults.stop()

    by_name, fed = {source.name: source for source in sources}, dict(feeds)
    duration = top.duration or defaults.duration(goals, by_name, fed, faults)
    processes = sorted(_processes(sections, wirings, members, goals, duration), key=lambda spec: spec.name)
    workload = defaults.workload(goals, duration, processes, by_name, record.metric)
    scenario = kind(
        draft=draft,
        name=top.name,
        description=top.description,
        seed=top.seed,
        time_unit=top.time_unit,
        duration=duration,
        origin=origin,
        record=defaults.record(record, duration),
        entity=defaults.entity(entity, processes, goals),
        policy=policy.for_workload(workload),
        workload=workload,
        processes=tuple(processes),
        goals=tuple(goals),
        sources=by_name,
        feeds=fed,
        declared=replace(sections, processes={name: wiring.settings for name, wiring in wirings.items()}),
        tables=data.tables,
        traces=data.traces,
        data_hashes=data.hashes,
        cache=cache,
    )
    _check_classes(processes, faults)
    check_metric(record.metric, processes, faults)
    limits.check(scenario, faults)
    if not faults:
        check_lags(scenario, faults)
    faults.stop()
    return _with_measured_times(scenario, entity)


def _with_measured_times(scenario: S, entity: EntitySettings) -> S:
    """Each is taken once, for this scenario and all that are made from it."""
    declared = dict(scenario.declared.processes)
    for name, own in declared.items():
        if own.retraining_takes == "measured":
            from learnsim.scenario.resolve.measuring import measured_time

            key = "measured", name, scenario.time_unit, own.model_dump_json(exclude={"warmup", "tolerance"})
            takes = scenario.cache.get(key, partial(measured_time, scenario, name))
            declared[name] = own.model_copy(update={"retraining_takes": takes})
    if declared == scenario.declared.processes:
        return scenario
    processes = tuple(replace(own, learning=declared[own.declared]) for own in scenario.processes)
    return replace(
        scenario,
        processes=processes,
        entity=defaults.entity(entity, processes, scenario.goals),
        declared=replace(scenario.declared, processes=declared),
    )


def _check_unique(section: str, names: Iterable[str], faults: Faults) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            faults.add((section, name), "a family's member has this name too")


def _check_classes(processes: Iterable[ProcessSpec], faults: Faults) -> None:
    for process in {process.declared: process for process in processes}.values():
        network, numbers = process.learning.network, [own.name for own in process.outputs if not own.classes]
        if numbers and getattr(NETWORKS.get(network), "classes_only", False):
            message = f"{network!r} answers only classes, and the output {numbers[0]!r} is a number"
            faults.add(("processes", process.declared, "network"), message)


def _processes(
    sections: Sections,
    wirings: Mapping[str, Wiring],
    members: Mapping[str, Members],
    goals: Sequence[GoalSpec],
    duration: float,
) -> Iterator[ProcessSpec]:
    rates, levels = defaults.pursuit_rates(goals), dict[str, int]()
    for goal in sorted(goals, key=lambda goal: -goal.importance):
        levels |= dict.fromkeys(goal.processes, goal.importance)
    for name, wiring in wirings.items():
        source, shape = wiring.settings.source, None
        for member, replay in members[source].items():
            # Only a table's members differ in their columns, by the classes that each has.
            if replay or not shape:
                columns = replay.columns.values() if replay else sections.sources[source].layout().columns
                shape = _shape(wiring, wirings, {column.name: column for column in columns})
            own = member_name(name, member)
            yield ProcessSpec(
                own,
                member_name(source, member),
                wiring.settings,
                *shape[:3],
                lags=_own_lags(wiring),
                longest_lag=max(pick.lag for pick in wiring.picks),
                links=tuple((at, member_name(other, member), output) for at, other, output in wiring.links),
                level=levels.get(own, 5),
                mean_gap=1 / rates[own] if own in rates else duration,
                dendrites=shape[3],
                declared=name,
            )


def _own_lags(wiring: Wiring) -> tuple[tuple[int, ...], ...]:
    lags = sorted((lag, at, column) for at, (column, lag) in enumerate(wiring.picks) if lag)
    return tuple(tuple(at for _, at, column in lags if column == output) for output in wiring.outputs)


def _shape(
    wiring: Wiring, wirings: Mapping[str, Wiring], offered: Mapping[str, Column]
) -> tuple[Columns, Columns, Columns, int]:
    """A process's inputs, candidates and outputs, and the dendrites of a full network between them."""
    linked = {place: wirings[upstream].outputs[output] for place, upstream, output in wiring.links}
    inputs = tuple(
        Column(name, offered[linked[place] if pick.column is None else pick.column].classes)
        for place, (name, pick) in enumerate(zip(wiring.inputs, wiring.picks, strict=False))
    )
    candidates, outputs = (
        tuple(offered[name] for name in part) for part in (wiring.candidates, wiring.outputs)
    )
    widths = (
        sum(len(column.classes) if column.classes else 1 for column in inputs),
        *wiring.settings.nominal_layers,
        sum(max(1, len(column.classes or ()) - 1) for column in outputs),
    )
    dendrites = sum((before + 1) * after for before, after in pairwise(widths))
    return inputs, candidates, outputs, 1 if wiring.settings.model else dendrites
