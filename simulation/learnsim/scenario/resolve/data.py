"""Reads the tables and traces that a scenario names, and sets them on one time axis."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from learnsim.errors import InputError, nearest
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.faults import Faults
from learnsim.scenario.resolve.wiring import Wiring
from learnsim.scenario.sections import MOST_PROCESSES, Sections
from learnsim.scenario.spec import ParsedTable
from learnsim.world.recorded import SECONDS, TimeAxis
from learnsim.world.replay import (
    SERIES,
    Replay,
    TableSettings,
    group_name,
    group_rows,
    stacked,
    with_calendar,
)
from learnsim.world.tables.settings import TraceSettings

if TYPE_CHECKING:
    from pandas import DataFrame

    from learnsim.world.tables.reading import Table
    from learnsim.world.tables.trace import Trace


@dataclass(frozen=True)
class ParsedFiles:
    tables: dict[str, ParsedTable]
    """By source."""
    traces: dict[str, "Trace"]
    """By goal."""
    hashes: dict[str, str]


def read_data(
    draft: Draft, sections: Sections, wirings: Mapping[str, Wiring], cache: FileCache, faults: Faults
) -> ParsedFiles:
    data = ParsedFiles({}, {}, {})
    tables = {name: own for name, own in sections.sources.items() if isinstance(own, TableSettings)}
    if not faults:
        for name in draft.frames.keys() - tables.keys():
            faults.unknown((), "table source for the DataFrame", str(name), tables)
    wanted = defaultdict[str, set[str]](set)
    for wiring in wirings.values():
        wanted[wiring.settings.source] |= {pick.column for pick in wiring.picks if pick.column is not None}
    for name, settings in tables.items():
        frame = draft.frames.get(name)
        with faults.catching(("sources", name)):
            data.tables[name] = parsed = _table(name, settings, frame, wanted[name], cache)
            data.hashes[str(settings.file) if frame is None else f"DataFrame {name}"] = parsed.table.digest
    for name, goal in sections.goals.items():
        if isinstance(goal.usage, TraceSettings):
            with faults.catching(("goals", name, "usage")):
                data.traces[name] = _trace(goal.usage, cache)
                data.hashes[goal.usage.file] = data.traces[name].digest
    return data


def time_axes(
    starts: Iterable[tuple[bool, float]], time_unit: str
) -> tuple[dict[bool, TimeAxis], datetime | None]:
    """One for dated files and one for the others, each 0 at its earliest time; and the date of time 0."""
    zeros = dict(sorted(starts, reverse=True))
    made = {dated: TimeAxis(zero, SECONDS[time_unit] if dated else 1) for dated, zero in zeros.items()}
    try:
        return made, datetime(1970, 1, 1) + timedelta(seconds=zeros[True]) if True in zeros else None
    except OverflowError:
        raise InputError(
            "The earliest time is no date between the years 1 and 9999. See time_format."
        ) from None


def _path(file: str | None) -> Path:
    if file is None:
        raise InputError("it needs a `file`, or from Python a DataFrame under its name in `tables`")
    return Path(file)


def _table(
    name: str, settings: TableSettings, frame: "DataFrame | None", wanted: set[str], cache: FileCache
) -> ParsedTable:
    origin, form = _path(settings.file) if frame is None else frame, settings.form()
    each, others = settings.each_column, {*wanted, *settings.group_columns}.difference(settings.outputs)
    grouping = settings.group_columns + (SERIES,) * bool(each)
    columns = tuple(sorted({*(each or settings.outputs), *others}.difference(settings.calendar)))
    if clash := set(each) & {*others, *settings.calendar}:
        raise InputError(
            f"{min(clash)!r} is in each_column, so it can be seen only as lags of {settings.outputs[0]!r}"
        )
    if clash := set(settings.outputs) & set(settings.calendar):
        raise InputError(f"{clash.pop()!r} is both an output and a part of the calendar")

    def read() -> tuple["Table", Mapping[str | None, Replay]]:
        from learnsim.world.tables.reading import read_table

        table = read_table(origin, form, columns)
        if settings.calendar and not table.dated:
            raise InputError("`calendar` needs `time` to name a column of dates")
        table = with_calendar(stacked(table, each, *settings.outputs) if each else table, settings.calendar)
        if len(parts := group_rows(table, grouping)) > MOST_PROCESSES:
            raise InputError(f"group_by makes {len(parts):,} members, over the limit of {MOST_PROCESSES:,}")
        names = [group_name(table, grouping, rows[0]) if grouping else None for rows in parts]
        if len(set(names)) < len(names):
            raise InputError("two members would share a name, as values of group_by hold a '/'")
        return table, {name: Replay.of(table, rows) for name, rows in zip(names, parts, strict=True)}

    source = settings.file if frame is None else (name,)
    key = source, repr(form), columns, settings.calendar, settings.group_by, each and (each, settings.outputs)
    table, members = cache.get(key, read)
    if unknown := [own for own in settings.only or () if own not in members]:
        hint = nearest(unknown[0], [own for own in members if own is not None])
        raise InputError(f"only: there is no member {unknown[0]!r}. {hint}")
    return ParsedTable(settings, table, {own: members[own] for own in settings.only or members})


def _trace(settings: TraceSettings, cache: FileCache) -> "Trace":
    from learnsim.world.tables.trace import read_trace

    return cache.get(repr(settings), lambda: read_trace(_path(settings.file), settings))
