"""The `table` source: the rows of a table, or of one of its groups, in time order."""

import calendar
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.column import Column
from learnsim.world.source import Integers, SourceSettings
from learnsim.world.tables.settings import TableFormat

if TYPE_CHECKING:
    from learnsim.world.tables.reading import Table

SERIES = "(column)"
"""In a stacked table, the category that says which column a row came from."""


class TableSettings(TableFormat, SourceSettings):
    file: str | None = None
    """A CSV, TSV, Excel or Parquet file. Needed unless Python gives a DataFrame under the source's name."""
    outputs: Annotated[tuple[str, ...], Field(min_length=1)]
    """The columns to predict. A process can see them only as lags whose truth has arrived."""
    calendar: tuple[Literal["hour", "weekday", "month"], ...] = ()
    """Categories taken from the time, which a process may then name among its inputs."""
    group_by: str | tuple[str, ...] | None = None
    """Makes a family with one member for each value of this column, or for each combination of several."""
    each_column: tuple[str, ...] = ()
    """For a table with a column of numbers for each series: makes a family with one member for each of these
    columns. `outputs` then has one name, under which each member finds its own column."""
    only: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """Keep only these members of the family, as for a quick trial. Time 0 stays that of the whole table."""
    at_end: Literal["error", "stop", "repeat"] = "error"
    """What happens when a usage curve or a trace wants more rows than there are: the run is refused, the
    pursuits stop, or the table starts again with rows that may have been learned."""

    @model_validator(mode="after")
    def _is_one_family(self) -> Self:
        if self.count and (self.group_by or self.each_column):
            raise ValueError(f"give count or {'group_by' if self.group_by else 'each_column'}, not both")
        if self.each_column and len(self.outputs) > 1:
            raise ValueError('with each_column, give `outputs` one name for all of them, such as ["value"]')
        if len(set(self.each_column)) < len(self.each_column):
            raise ValueError("each_column names a column twice")
        if set(self.group_columns) & set(self.outputs):
            raise ValueError("group_by names an output, and would give it away")
        return self

    @property
    def group_columns(self) -> tuple[str, ...]:
        return (self.group_by,) if isinstance(self.group_by, str) else self.group_by or ()

    def form(self) -> TableFormat:
        """How to read the file."""
        values = {key: getattr(self, key) for key in TableFormat.model_fields}
        values["categories"] += tuple(name for name in self.group_columns if name not in self.calendar)
        return TableFormat.model_construct(**values)


def with_calendar(table: "Table", parts: Iterable[str]) -> "Table":
    """A dated table with those parts of its times as further categories."""
    columns, values = dict(table.columns), dict(table.values)
    for part in parts:
        if part == "hour":
            codes, classes = table.times // 3600 % 24, [str(hour) for hour in range(24)]
        elif part == "weekday":
            codes, classes = (table.times // 86400 + calendar.THURSDAY) % 7, list(calendar.day_name)
        else:
            months = np.floor(table.times).astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
            codes, classes = (months % 12).astype(np.float64), list(calendar.month_name[1:])
        columns[part], values[part] = Column(part, tuple(classes)), codes
    return replace(table, columns=columns, values=values)


def stacked(table: "Table", names: Sequence[str], output: str) -> "Table":
    """A wide table as a long one: each row once for each of these columns, whose value is then `output`."""
    if worded := [name for name in names if table.columns[name].classes]:
        raise InputError(f"each_column takes columns of numbers, and {worded[0]!r} holds classes")
    count, shared = len(names), table.columns.keys() - names
    columns = {name: own for name, own in table.columns.items() if name in shared}
    values = {name: table.values[name].repeat(count) for name in columns}
    values[output] = np.column_stack([table.values[name] for name in names]).ravel()
    values[SERIES] = np.tile(np.arange(count, dtype=np.float64), table.rows)
    return replace(
        table,
        rows=table.rows * count,
        times=table.times.repeat(count),
        places=table.places.repeat(count),
        columns=columns | {output: Column(output), SERIES: Column(SERIES, tuple(names))},
        values=values,
    )


@dataclass(frozen=True, eq=False)
class Replay:
    """Its classes are numbered by first appearance in its own rows, so no other row can change them."""

    Settings = TableSettings

    table: "Table"
    rows: Integers
    """Its rows' positions in the table."""
    columns: dict[str, Column]
    _codes: dict[str, tuple[Doubles, Doubles]]
    """For each category, the table's codes that occur here, ascending, and its own for them."""

    @classmethod
    def of(cls, table: "Table", rows: Integers) -> Self:
        columns, codes = dict(table.columns), {}
        for name, column in table.columns.items():
            if column.classes is not None:
                values = table.values[name][rows]
                present, first = np.unique(values[~np.isnan(values)], return_index=True)
                order = first.argsort()
                columns[name] = Column(name, tuple(column.classes[int(code)] for code in present[order]))
                # NaN sorts last, so a missing value finds itself at the end.
                codes[name] = np.append(present, np.nan), np.append(order.argsort(), np.nan)
        return cls(table, rows, columns, codes)

    def take(self, name: str, positions: Integers) -> Doubles:
        """A column's values. Positions past the end start again from the first row."""
        values: Doubles = self.table.values[name][self.rows[positions % len(self.rows)]]
        if name in self._codes:
            present, own = self._codes[name]
            return own[present.searchsorted(values)]
        return values


def group_rows(table: "Table", names: Sequence[str]) -> list[Integers]:
    """The rows of each combination of these columns' values. A missing value is one more."""
    if not names:
        return [np.arange(table.rows)]
    codes = np.nan_to_num([table.values[name] for name in names], nan=-1)
    order = np.lexsort(codes[::-1])
    return np.split(order, np.flatnonzero(np.diff(codes[:, order]).any(axis=0)) + 1)


def group_name(table: "Table", names: Sequence[str], row: int) -> str:
    """The classes of a row, with an empty name for a missing one."""
    cells = ((table.columns[name].classes or (), table.values[name][row]) for name in names)
    return "/".join("" if np.isnan(code) else classes[int(code)] for classes, code in cells)
