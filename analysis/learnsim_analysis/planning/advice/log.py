"""A fleet's log: the columns of the plan's table, with each answer, and a row for each retraining."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ParsedTable
from learnsim.world.column import Column
from learnsim.world.recorded import TimeAxis
from learnsim.world.replay import SERIES, Replay, group_name, group_rows, with_calendar
from learnsim.world.source import Integers
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.reading import Table, read_column, read_rows
from learnsim.world.tables.settings import TableFormat
from learnsim_analysis.planning.rows import axis_of

if TYPE_CHECKING:
    from pandas import DataFrame

TIME, RETRAINING, SERIES_NAME = "time", "retraining", "series"
"""Its own columns, besides those of the answers."""


def answer_columns(outputs: tuple[Column, ...]) -> list[list[str]]:
    """For each output: the column of its answer, or one for the probability of each class."""
    found = []
    for output in outputs:
        prefix = f"{output.name} " * (len(outputs) > 1)
        found.append([f"{prefix}probability {own}" for own in output.classes or ()] or [f"{prefix}answer"])
    return found


def data_columns(parsed: ParsedTable) -> dict[str, str]:
    """The log's name for each column that the plan reads."""
    names = (name for name in parsed.table.columns if name not in parsed.settings.calendar)
    return {name: SERIES_NAME if name == SERIES else name for name in names}


class Retraining(NamedTuple):
    start: float
    takes: float
    after_answers: bool
    """Whether it is logged after an answer of its model that has the same time."""


class Member(NamedTuple):
    times: Doubles
    answers: list[Doubles]
    """For each output, rows × its answer columns."""
    retrainings: list[Retraining]


@dataclass(frozen=True)
class Log:
    table: Table
    """All its rows, with the columns under the plan's names."""
    axis: TimeAxis
    """The plan's, moved back by whole steps if the log begins earlier."""
    rows: dict[str | None, Integers]
    """Of each member."""

    def answered(self, member: str | None, until: float) -> Integers:
        rows = self.rows[member]
        rows = rows[self.axis.times(self.table.times[rows]) <= until]
        return rows[np.isnan(self.table.values[RETRAINING][rows])]

    def parsed(self, planned: ParsedTable, until: float) -> ParsedTable:
        """The rows that were answered, as the plan's table."""
        rows = {name: self.answered(name, until) for name in self.rows}
        members = {name: Replay.of(self.table, own) for name, own in rows.items() if len(own)}
        # Time 0 is a table's first time. The plan's is kept, so that checks fall on the same days in any log.
        table = replace(self.table, times=np.append(self.axis.zero, self.table.times[1:]))
        return ParsedTable(planned.settings, table, members)

    def member(self, name: str | None, outputs: tuple[Column, ...], until: float) -> Member:
        answered, values, rows = self.answered(name, until), self.table.values, self.rows[name]
        times, retrainings = self.axis.times(self.table.times[answered]), []
        for row in rows[~np.isnan(values[RETRAINING][rows])].tolist():
            start, before = self.axis.read(self.table.times[row]), int(answered.searchsorted(row))
            retrainings.append(
                Retraining(start, values[RETRAINING][row], before > 0 and times[before - 1] == start)
            )
        answers = [
            np.column_stack([values[own][answered] for own in names]) for names in answer_columns(outputs)
        ]
        return Member(times, answers, retrainings)


def read_log(origin: "Path | DataFrame", plan: Scenario, step: float | None) -> Log:
    """`step` is the time between the plan's checks."""
    (planned,), (process,) = plan.tables.values(), plan.declared.processes.values()
    settings, names = planned.settings, data_columns(planned)
    categories = tuple(names[name] for name in names if planned.table.columns[name].classes is not None)
    form = TableFormat(time=TIME, categories=categories, missing=settings.missing, decimal=settings.decimal)
    form = form if planned.table.dated else form.model_copy(update={"time_format": "number"})
    with open_cells(origin, [TIME, *names.values()], whole=True) as cells:
        where, table = cells.where, read_rows(cells, form)
        if planned.table.dated and not table.dated:
            raise InputError(f"{where}: expected dates in the column {TIME!r}, such as 2025-03-01 14:00.")
        for name, spelled in names.items():
            column, table.values[name] = read_column(cells, spelled, form, table.places)
            if column.classes and spelled not in categories:
                raise InputError(f"{where}, column {spelled!r}: expected numbers, as in the plan's table.")
            table.columns[name] = replace(column, name=name)
        outputs = tuple(table.columns[name] for name in process.outputs or settings.outputs)
        for name in (RETRAINING, *(own for group in answer_columns(outputs) for own in group)):
            column, table.values[name] = read_column(
                cells, name, TableFormat(decimal=settings.decimal), table.places
            )
            if column.classes or (name == RETRAINING and (table.values[name] < 0).any()):
                what = f"the {plan.time_unit}s that a retraining took" if name == RETRAINING else "numbers"
                raise InputError(f"{where}, column {name!r}: expected {what}, or an empty cell.")
    table, axis = with_calendar(table, settings.calendar), axis_of(plan, planned.table)
    if (early := -axis.read(table.times[0])) > 0:
        axis = replace(axis, zero=axis.zero - axis.unit * (np.ceil(early / step) * step if step else early))
    grouping = settings.group_columns + (SERIES,) * bool(settings.each_column)
    parts = group_rows(table, grouping)
    return Log(table, axis, {group_name(table, grouping, own[0]) if grouping else None: own for own in parts})
