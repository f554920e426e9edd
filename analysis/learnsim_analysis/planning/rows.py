"""A scenario on other rows than those of its file."""

from collections.abc import Mapping

from learnsim.errors import InputError
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ParsedTable
from learnsim.world.recorded import SECONDS, RowTimes, TimeAxis
from learnsim.world.tables.reading import Table


def require_rows(scenario: Scenario) -> None:
    for name, goal in scenario.declared.goals.items():
        if goal.usage != "rows":
            raise InputError(
                f'{scenario.draft.label}: goals.{name}.usage: a plan replays a table, so it needs "rows". '
                "For generated data, see `learnsim compare`."
            )


def axis_of(scenario: Scenario, table: Table) -> TimeAxis:
    usages = (goal.usage for goal in scenario.goals if isinstance(goal.usage, RowTimes))
    unused = TimeAxis(table.times[0], SECONDS[scenario.time_unit] if table.dated else 1)
    return next((own.axis for own in usages if own.replay.table.dated == table.dated), unused)


def on_rows(scenario: Scenario, draft: Draft, tables: Mapping[str, ParsedTable]) -> Scenario:
    """`draft`, with `tables` in the place of what `scenario` has read. Defaults are worked out from them."""
    new = {id(scenario.tables[name].table): (own.table, own.members) for name, own in tables.items()}
    cache = {
        key: new.get(id(kept[0]), kept) if isinstance(kept, tuple) else kept
        for key, kept in scenario.cache.own.items()
    }
    present = {member for own in tables.values() for member in own.members}
    return Scenario.from_draft(draft.with_(keeping(scenario, present), None), FileCache(cache))


def keeping(scenario: Scenario, members: set[str | None]) -> dict[str, object]:
    """The changes that leave no mention of other members than these."""
    goals = {
        name: {"importance": dict.fromkeys(goal.importance.keys() - members - {"default"})}
        for name, goal in scenario.declared.goals.items()
        if isinstance(goal.importance, dict)
    }
    sources = {
        name: {"only": [own for own in parsed.settings.only if own in members] or None}
        for name, parsed in scenario.tables.items()
        if parsed.settings.only
    }
    return {key: own for key, own in (("goals", goals), ("sources", sources)) if own}
