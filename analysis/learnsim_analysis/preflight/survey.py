"""Read a table about which nothing is known: find its time, and keep the columns that can be read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells, place
from learnsim.world.tables.layout import folded
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.reading import Table, read_column
from learnsim.world.tables.settings import TableFormat
from learnsim.world.tables.times import looks_like_date, read_times

TIME_WORDS = {"time", "timestamp", "ts", "t", "date", "datetime", "epoch", "year", "step"}
CLOCK_WORDS = {"time", "hour", "hr"}
EPOCHS = {"unix": (1e9, 4e9), "unix_ms": (1e12, 4e12)}


@dataclass(frozen=True)
class Survey:
    table: Table
    """Without the columns of the time."""
    form: TableFormat
    outputs: list[str]
    """Those that the user chose, as the table spells them."""
    doubts: list[str]
    """Why a column could not be read."""


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", folded(name)))


def survey(path: Path, outputs: Sequence[str] = ()) -> Survey:
    with open_cells(path) as cells:
        names = [name for name in dict.fromkeys(cells.names) if name]
        if all(re.fullmatch(r"[-+\d.,:/ ]+", name) for name in names):
            raise InputError(f"{path}: the first row holds numbers. Add a row of column names above it.")
        doubts: list[str] = []
        chosen = list(dict.fromkeys(cells.names[place(name, cells.names, cells.where)] for name in outputs))
        others = [name for name in names if cells.names.count(name) == 1 and name not in chosen]
        form = _find_time(cells, others, doubts)
        times, dated = read_times(cells, form)
        order = np.argsort(times, kind="stable")
        columns, values = {}, {}
        for name in names:
            if name not in form.time_columns:
                try:
                    columns[name], values[name] = read_column(cells, name, form, order)
                except InputError as fault:
                    if name in chosen:
                        raise
                    doubts.append(f"Left out, as it cannot be read: {fault}")
        table = Table(len(times), times[order], dated, columns, values, cells.digest)
        return Survey(table, form, chosen, doubts)


def _find_time(cells: Cells, names: list[str], doubts: list[str]) -> TableFormat:
    """The first column of dates, or else of numbers under a name that means time."""
    first = {name: cells.at(0, cells.joined([name])) for name in names}
    dates = [name for name in names if looks_like_date(first[name])]
    for name in dates + [name for name in names if folded(name) in TIME_WORDS and name not in dates]:
        try:
            times, dated = read_times(cells, TableFormat(time=name))
        except InputError as fault:
            doubts.append(f"{fault} Then time = {name!r} will put the rows in that order.")
            continue
        if dated:
            clocks = [other for other in names if words(other) & CLOCK_WORDS or ":" in first[other]]
            return _with_clock(cells, name, times, clocks)
        for kind, (low, high) in EPOCHS.items():
            if low <= times.min() and times.max() < high:
                return TableFormat(time=name, time_format=kind)
        # Numbers in no order are more likely a duration or a temperature.
        if (np.diff(times) < 0).sum() < len(times) / 10:
            return TableFormat(time=name)
    return TableFormat()


def _with_clock(cells: Cells, date: str, days: Doubles, clocks: list[str]) -> TableFormat:
    """Join a column with the time of day, if one tells rows of the same date apart."""
    for clock in clocks:
        with suppress(InputError):
            form = TableFormat(time=(date, clock))
            if len(np.unique(read_times(cells, form)[0])) > len(np.unique(days)):
                return form
    return TableFormat(time=date)
