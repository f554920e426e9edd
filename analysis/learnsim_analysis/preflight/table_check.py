"""What a scenario's tables and traces hold, and what might make a result on them mislead."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from learnsim.arrays import Doubles
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ParsedTable
from learnsim.world.recorded import SECONDS, are_tied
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


def last_value_error(parsed: ParsedTable, output: str, unit: float) -> float | None:
    """The mean error, or share of wrong classes, of repeating a member's newest truth that has arrived.

    Each row is taken to be answered at its own time. `unit` is one time unit in the table's times.
    Members with tied rows have no last value.
    """
    table, errors = parsed.table, [np.empty(0)]
    for member in (own for own in parsed.members.values() if not are_tied(table.times[own.rows])):
        rows = member.rows[~np.isnan(table.values[output][member.rows])]
        times, truths = table.times[rows], table.values[output][rows]
        due = times + parsed.settings.feedback_delay * unit
        arrived = np.minimum(
            times.searchsorted(times), due.searchsorted(times + 4 * np.spacing(abs(times)), "right")
        )
        errors.append(abs(truths - truths[arrived - 1])[arrived > 0])
    error = np.concatenate(errors)
    return float(np.mean(error > 0 if table.columns[output].classes else error)) if len(error) else None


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
    groups = (
        f" in {len(parsed.members):,} groups by {' and '.join(settings.group_columns)}"
        if settings.group_by
        else ""
    )
    yield "rows", f"{table.rows:,}{groups}"
    if settings.time_columns:
        steps = np.concatenate([np.diff(table.times[member.rows]) for member in parsed.members.values()])
        yield "span", _span(table.times[0], table.times[-1], table.dated, scenario.time_unit)
        yield from _gaps(steps, table.dated, scenario.time_unit)
    missing = {name: count for name, values in table.values.items() if (count := np.isnan(values).sum())}
    listed = [f"{name} {count:,} ({count / table.rows:.1%})" for name, count in missing.items()]
    yield "missing", ", ".join(listed) or "none"
    if classes := [f"{name} {len(own.classes):,}" for name, own in table.columns.items() if own.classes]:
        yield "classes", ", ".join(classes)
    for output in settings.outputs:
        error = last_value_error(parsed, output, SECONDS[scenario.time_unit] if table.dated else 1)
        if error is not None:
            size = (
                f"is wrong {error:.1%} of the time"
                if table.columns[output].classes
                else f"errs by {error:.4g}"
            )
            yield "to beat", f"repeating the last known {output} {size}"
    if any(are_tied(table.times[member.rows]) for member in parsed.members.values()):
        yield "last value", "none where many rows share a time. If they are several series, set group_by"
    yield from ((WARNING, stray_remark(cell)) for cell in table.strays)
    yield from _wild_cells(scenario, source)
    yield from _giveaways(scenario, source)


def stray_remark(cell: str) -> str:
    return f"A stray time: {cell} is far from all the rest, so the row is answered at their nearer end."


def _wild_cells(scenario: Scenario, source: str) -> Iterator[Fact]:
    parsed = scenario.tables[source]
    table, groups = parsed.table, [member.rows for member in parsed.members.values()]
    wild = {name: rows for name in table.columns if len(rows := wild_rows(table, name, groups))}
    if wild:
        origin = scenario.draft.frames.get(source, Path(parsed.settings.file or ""))
        read = [name for name in table.columns if name not in parsed.settings.calendar]
        with open_cells(origin, [*parsed.settings.time_columns, *read]) as cells:
            for name, rows in wild.items():
                cited = [cells.cite(row, [name]) for row in np.sort(table.places[rows])[:MOST_CITED]]
                more = f" and {len(rows) - len(cited):,} more" * (len(rows) > len(cited))
                advice = "If it is a mistake, correct it or list it in `missing`."
                yield WARNING, f"Far from the rest of its column: {'; '.join(cited)}{more}. {advice}"


def _giveaways(scenario: Scenario, source: str) -> Iterator[Fact]:
    table = scenario.tables[source].table
    for name, process in scenario.declared.processes.items():
        if process.source == source:
            seen = [
                own for own in (*(process.inputs or ()), *(process.candidates or ())) if own in table.columns
            ]
            for output in process.outputs or ():
                for found in giveaways(table, seen, output):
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
