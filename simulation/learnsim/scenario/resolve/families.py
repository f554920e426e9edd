"""Copies sources, processes and goals once for each member of a family."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from learnsim.scenario.faults import Faults, Key
from learnsim.scenario.resolve.data import ParsedFiles, time_axes
from learnsim.scenario.resolve.wiring import Wiring
from learnsim.scenario.schema import GoalSettings
from learnsim.scenario.sections import MOST_PROCESSES, Sections
from learnsim.world.recorded import RowTimes, TimeAxis, TraceTimes
from learnsim.world.replay import Replay
from learnsim.world.shocks import Shocks
from learnsim.world.specs import GoalSpec, SourceSpec
from learnsim.world.usage import Curve, CurveSettings, Usage

MOST_PAIRS = 1_000_000
Members = Mapping[str | None, Replay | None]
"""The rows of each member that is a table. A source that is no family has the one member None."""


def member_name(name: str, member: str | None) -> str:
    return name if member is None else f"{name}[{member}]"


def find_members(sections: Sections, data: ParsedFiles, faults: Faults) -> dict[str, Members]:
    """The members of each source that a process reads. They are counted before any is made."""
    readers = [own.source for own in sections.processes.values()]
    sizes = {name: sections.sources[name].count or 1 for name in readers}
    sizes |= {name: len(own.members) for name, own in data.tables.items() if None not in own.members}
    if (total := sum(sizes[name] for name in readers)) > MOST_PROCESSES:
        faults.add(("processes",), f"the families make {total:,}, over the limit of {MOST_PROCESSES:,}")
        faults.stop()
    members: dict[str, Members] = {}
    for name in dict.fromkeys(readers):
        whole: Members = data.tables[name].members if name in data.tables else {None: None}
        count = sections.sources[name].count
        members[name] = dict.fromkeys(map(str, range(1, count + 1)), whole[None]) if count else whole
    return members


def expand_sources(sections: Sections, members: Mapping[str, Members]) -> Iterator[SourceSpec]:
    for name, own in members.items():
        for member, replay in own.items():
            yield SourceSpec(member_name(name, member), sections.sources[name], replay)


@dataclass(frozen=True)
class GoalFamily:
    """A goal as declared, before a family is expanded."""

    settings: GoalSettings
    sources: dict[str, str]
    """The source of each process that it uses, upstream first."""
    family: Collection[str | None]
    replayed: str | None
    """The table whose rows are its pursuits."""


def goal_families(
    sections: Sections,
    wirings: Mapping[str, Wiring],
    ranks: Mapping[str, int],
    members: Mapping[str, Members],
    faults: Faults,
) -> dict[str, GoalFamily]:
    families, pairs = {}, 0
    for name, goal in sections.goals.items():
        key = "goals", name
        used = sorted(_with_upstream(goal.processes, wirings), key=lambda process: (ranks[process], process))
        sources = {process: wirings[process].settings.source for process in used}
        read = {source: members[source] for source in sources.values()}
        family = _family(read, key, faults)
        if (pairs := pairs + len(family) * len(used)) > MOST_PAIRS:
            faults.add(("goals",), f"they name processes over {MOST_PAIRS:,} times, which is the limit")
            faults.stop()
        _check_importance(goal.importance, family, (*key, "importance"), faults)
        families[name] = GoalFamily(goal, sources, family, _replayed(goal, read, key, faults))
    _refuse_second_readings(families, members, faults)
    return families


def expand_goals(
    families: Mapping[str, GoalFamily], members: Mapping[str, Members], data: ParsedFiles, time_unit: str
) -> tuple[list[GoalSpec], datetime | None]:
    """The goals, and the date of time 0."""
    replayed = [data.tables[given.replayed].table for given in families.values() if given.replayed]
    starts = [(table.dated, float(table.times[0])) for table in replayed]
    timing, origin = time_axes(
        starts + [(trace.dated, trace.start) for trace in data.traces.values()], time_unit
    )
    goals = []
    for name, given in families.items():
        goal, common = given.settings, _common_usage(name, given.settings, data, timing)
        levels = goal.importance if isinstance(goal.importance, dict) else {"default": goal.importance}
        for member in given.family:
            own = {source: member if member in members[source] else None for source in given.sources.values()}
            replay = members[given.replayed][own[given.replayed]] if given.replayed else None
            usage = RowTimes(replay, timing[replay.table.dated]) if replay else common
            assert usage is not None
            processes = tuple(member_name(process, own[source]) for process, source in given.sources.items())
            level = levels.get(str(member)) or levels["default"]
            own_name = member_name(name, member)
            goals.append(
                GoalSpec(own_name, level, goal.uses, goal.lasts, processes, usage, name, goal.deadline)
            )
    return sorted(goals, key=lambda spec: spec.name), origin


def _common_usage(
    name: str, goal: GoalSettings, data: ParsedFiles, timing: Mapping[bool, TimeAxis]
) -> Usage | None:
    """The usage of all of a family's members, unless each follows its own rows."""
    if isinstance(goal.usage, CurveSettings):
        return Curve(goal.usage, Shocks(goal.shocks))
    trace = data.traces.get(name)
    return TraceTimes(trace, timing[trace.dated], Shocks(goal.shocks)) if trace else None


def _with_upstream(named: Collection[str], wirings: Mapping[str, Wiring]) -> set[str]:
    used, new = set(named), list(named)
    while new:
        found = {upstream for _, upstream, _ in wirings[new.pop()].links} - used
        used |= found
        new += found
    return used


def _family(read: Mapping[str, Members], key: Key, faults: Faults) -> Collection[str | None]:
    families = [(source, own.keys()) for source, own in read.items() if None not in own]
    for source, family in families[1:]:
        if family != families[0][1]:
            faults.add(
                (*key, "processes"), f"the families {families[0][0]!r} and {source!r} differ in members"
            )
    return families[0][1] if families else [None]


def _check_importance(
    importance: int | dict[str, int], family: Collection[str | None], key: Key, faults: Faults
) -> None:
    if isinstance(importance, int):
        return
    if None in family:
        faults.add(key, "expected one level, 1 to 5, as the goal's processes are no family")
        return
    for member in importance:
        if member != "default" and member not in family:
            faults.unknown(key, "member", member, map(str, family))
    if "default" not in importance and (left := [member for member in family if member not in importance]):
        faults.add(key, f"member {left[0]!r} has none. Give it one, or add a `default`")


def _is_table(members: Members) -> bool:
    return next(iter(members.values())) is not None


def _replayed(goal: GoalSettings, read: Mapping[str, Members], key: Key, faults: Faults) -> str | None:
    if goal.usage != "rows":
        return None
    if goal.uses != 1:
        faults.add((*key, "uses"), 'expected 1, as usage = "rows" makes one pursuit of each row')
    if goal.shocks:
        faults.add((*key, "shocks"), 'usage = "rows" has no rate to multiply. Use a curve or a trace')
    tables = [source for source, own in read.items() if _is_table(own)]
    if len(tables) != 1:
        faults.add(
            (*key, "usage"), f'"rows" needs the processes to read one table, and they read {len(tables)}'
        )
    return tables[0] if tables else None


def _refuse_second_readings(
    families: Mapping[str, GoalFamily], members: Mapping[str, Members], faults: Faults
) -> None:
    """A process that went through a table at two paces would answer rows whose truth it has learned."""
    replaying = {
        process: name for name, given in families.items() if given.replayed for process in given.sources
    }
    for name, given in families.items():
        for process, source in given.sources.items():
            if not given.replayed and process in replaying and _is_table(members[source]):
                faults.add(
                    ("goals", name, "usage"),
                    f'goal {replaying[process]!r} has usage = "rows", so {process!r} would answer rows '
                    "that it has already learned. Give both goals the same kind of usage",
                )
