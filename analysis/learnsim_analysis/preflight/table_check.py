"""What a scenario's tables and traces hold, and what might make a result on them mislead."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from learnsim.arrays import Doubles
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ParsedTable
from learnsim.world.recorded import SECONDS, are_tied
from learnsim.world.replay import SERIES
from learnsim.world.seasons import Season, misses, naive_answers
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.strays import MOST_CITED
from learnsim.world.tables.trace import Trace
from learnsim_analysis.preflight.leaks import giveaways
from learnsim_analysis.preflight.wild_cells import wild_rows
from learnsim_analysis.text.printable import printable

Fact = tuple[str, str]
WARNING = "warning"
GAP = 1.5
"""A step this many times the usual one is a gap."""


def describe(scenario: Scenario) -> RenderableType:
    """A section for each table and each trace; nothing if the scenario has neither."""
    tables = [_section(f"Table of {name}", _table_facts(scenario, name)) for name in scenario.tables]
    traces = [
        _section(f"Trace of {name}", _trace_facts(trace, scenario.time_unit))
        for name, trace in scenario.traces.items()
    ]
    return Group(*tables, *traces)


def naive_error(parsed: ParsedTable, output: str, unit: float, season: Season | None = None) -> float | None:
    """The mean error, or share of wrong classes, of repeating a member's newest truth that has arrived,
    or its newest of the same place in the season.

    Each row is taken to be answered at its own time. `unit` is one time unit in the table's times.
    Members with tied rows have no last value.
    """
    table, errors = parsed.table, [np.empty(0)]
    for member in parsed.members.values():
        times, truths = table.times[member.rows], table.values[output][member.rows]
        if not are_tied(times):
            phases = season.phases(times) if season else None
            answers = naive_answers(times, truths, parsed.settings.feedback_delay * unit, phases)
            errors.append(misses(answers, truths, bool(table.columns[output].classes)))
    error = np.concatenate(errors)
    return None if np.isnan(error).all() else float(np.nanmean(error))


def _section(title: str, facts: Iterator[Fact]) -> RenderableType:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in facts:
        grid.add_row(Text(f"  {label}"), Text(printable(text)), style="yellow" if label == WARNING else None)
    return Group(Text(printable(title), style="bold"), grid, Text())


def _table_facts(scenario: Scenario, source: str) -> Iterator[Fact]:
    parsed = scenario.tables[source]
    table, settings = parsed.table, parsed.settings
    by = " and ".join(settings.group_columns + ("column",) * bool(settings.each_column))
    groups = by and f" in {len(parsed.members):,} groups by {by}"
    yield "rows", f"{table.rows:,}{groups}"
    if settings.time_columns:
        steps = np.concatenate([np.diff(table.times[member.rows]) for member in parsed.members.values()])
        yield "span", _span(table.times[0], table.times[-1], table.dated, scenario.time_unit)
        yield from _gaps(steps, table.dated, scenario.time_unit)
    missing = {name: count for name, values in table.values.items() if (count := np.isnan(values).sum())}
    listed = [f"{name} {count:,} ({count / table.rows:.1%})" for name, count in missing.items()]
    yield "missing", ", ".join(listed) or "none"
    named = {name: own.classes for name, own in table.columns.items() if name != SERIES}
    if classes := [f"{name} {len(own):,}" for name, own in named.items() if own]:
        yield "classes", ", ".join(classes)
    unit = SECONDS[scenario.time_unit] if table.dated else 1
    for output, season in product(settings.outputs, dict.fromkeys([None, parsed.season])):
        if (error := naive_error(parsed, output, unit, season)) is not None:
            what = f"the {output} of a {season.name} before" if season else f"the last known {output}"
            is_class = table.columns[output].classes
            size = f"is wrong {error:.1%} of the time" if is_class else f"errs by {error:.4g}"
            yield "to beat", f"repeating {what} {size}"
    if any(are_tied(table.times[member.rows]) for member in parsed.members.values()):
        yield "last value", "none where many rows share a time. If they are several series, set group_by"
    yield from ((WARNING, stray_remark(cell)) for cell in table.strays)
    yield from _wild_cells(scenario, source)
    yield from _giveaways(scenario, source)


def stray_remark(cell: str) -> str:
    return f"A stray time: {cell} is far from all the rest, so it is set between its neighbours'."


def _wild_cells(scenario: Scenario, source: str) -> Iterator[Fact]:
    parsed = scenario.tables[source]
    table, groups = parsed.table, [member.rows for member in parsed.members.values()]
    wild = {name: rows for name in table.columns if len(rows := wild_rows(table, name, groups))}
    if wild:
        origin = scenario.draft.frames.get(source, Path(parsed.settings.file or ""))
        each = parsed.settings.each_column
        made = *parsed.settings.calendar, *((SERIES, *parsed.settings.outputs) if each else ())
        read = [name for name in table.columns if name not in made]
        with open_cells(origin, [*parsed.settings.time_columns, *read, *each]) as cells:
            for name, rows in wild.items():
                own = each if each and name in parsed.settings.outputs else (name,)
                found = sorted({(table.places[row], own[row % len(own)]) for row in rows})
                cited = [cells.cite(place, [column]) for place, column in found[:MOST_CITED]]
                more = f" and {len(found) - len(cited):,} more" * (len(found) > len(cited))
                advice = "If it is a mistake, correct it or list it in `missing`."
                yield WARNING, f"Far from the rest of its column: {'; '.join(cited)}{more}. {advice}"


def _giveaways(scenario: Scenario, source: str) -> Iterator[Fact]:
    parsed = scenario.tables[source]
    table, groups = parsed.table, [member.rows for member in parsed.members.values()]
    for name, process in scenario.declared.processes.items():
        if process.source == source:
            seen = [
                own for own in (*(process.inputs or ()), *(process.candidates or ())) if own in table.columns
            ]
            for output in process.outputs or ():
                for found in giveaways(table, seen, output, groups):
                    advice = f"Unless it is known beforehand, take {', '.join(found.inputs)} out of {name}."
                    yield WARNING, f"The inputs give the output away: {found.how}. {advice}"


def _trace_facts(trace: Trace, unit: str) -> Iterator[Fact]:
    yield "pursuits", f"{trace.total:,}"
    yield "span", _span(trace.start, trace.end, trace.dated, unit)
    yield from ((WARNING, stray_remark(cell)) for cell in trace.strays)
    steps = np.diff(trace.starts)
    if trace.widths.any():
        yield from _gaps(steps, trace.dated, unit)
    elif len(steps):
        yield "longest pause", _length(steps.max(), trace.dated, unit)


def _gaps(steps: Doubles, dated: bool, unit: str) -> Iterator[Fact]:
    if (forward := steps[steps > 0]).size:
        usual = float(np.median(forward))
        gaps = forward[forward > GAP * usual]
        yield "usual step", _length(usual, dated, unit)
        yield (
            "gaps",
            f"{len(gaps):,}, the longest {_length(gaps.max(), dated, unit)}" if len(gaps) else "none",
        )
    if ties := len(steps) - len(forward):
        yield "ties", f"{ties:,} of the rows have the time of the row before"


def _span(start: float, end: float, dated: bool, unit: str) -> str:
    first, last = (_date(time) if dated else f"{time:.12g}" for time in (start, end))
    return f"{first} to {last} ({_length(end - start, dated, unit)})"


def _date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).replace("T", " ")


def _length(length: float, dated: bool, unit: str) -> str:
    size = f"{length / SECONDS[unit] if dated else length:,.6g}"
    return f"{size} {unit if dated else 'time unit'}{'' if size == '1' else 's'}"
