"""Read a table of unknown shape: find its time and groups, and keep the columns that can be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from learnsim.errors import InputError
from learnsim.world.tables.cells import UNITS, Cells, place
from learnsim.world.tables.header import UNNAMED
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.reading import Table, read_column, read_rows
from learnsim.world.tables.settings import TableFormat
from learnsim.world.tables.times import looks_like_date
from learnsim_analysis.preflight.group_columns import find_groups
from learnsim_analysis.preflight.time_column import find_time, with_time


@dataclass(frozen=True)
class Survey:
    table: Table
    """Without the columns of the time."""
    form: TableFormat
    outputs: list[str]
    """Those that the user chose, as the table spells them."""
    group_by: tuple[str, ...]
    doubts: list[str]
    """Why a column could not be read."""

    def first(self, share: float) -> Self:
        """As if the table ended before the time at which this share of its rows have passed."""
        table = self.table
        if share >= 1 or not (rows := int(table.times.searchsorted(table.times[int(share * table.rows)]))):
            return self
        values = {name: own[:rows] for name, own in table.values.items()}
        # Classes are numbered as they first appear.
        columns = table.columns | {
            name: replace(own, classes=own.classes[: 1 + int(np.nanmax(values[name], initial=0))])
            for name, own in table.columns.items()
            if own.classes
        }
        times, places = table.times[:rows], table.places[:rows]
        return replace(
            self, table=replace(table, rows=rows, times=times, places=places, columns=columns, values=values)
        )


def survey(
    path: Path, form: TableFormat, outputs: Sequence[str], time: Sequence[str], group: Sequence[str]
) -> Survey:
    """`time` and `group` are guessed if they are empty. "none" says that the table has none."""
    with open_cells(path, [*outputs, *time, *group], whole=True) as cells:
        names = [name for name in dict.fromkeys(cells.names) if name]
        numeric = all(re.fullmatch(r"[-+\d.,:/ ]+", name) for name in names if name != UNNAMED)
        if numeric or all(map(looks_like_date, [names[0], cells.at(0, cells.joined(names[:1]))])):
            raise InputError(f"{path}: the first row holds data. Add a row of column names above it.")
        chosen, timed, grouped = (_spelled(cells, given) for given in (outputs, time, group))
        if timed:
            form = with_time(cells, timed, form)
        elif not time:
            free = [name for name in names if cells.names.count(name) == 1 and name not in chosen + grouped]
            form = find_time(cells, free, form)
        table, doubts = read_rows(cells, form), []
        for name in names:
            if name not in form.time_columns or name in chosen + grouped:
                try:
                    table.columns[name], table.values[name] = read_column(cells, name, form, table.places)
                except InputError as fault:
                    # The last column is what would be predicted.
                    if name in chosen + grouped or UNITS in str(fault) or (name == names[-1] and not chosen):
                        raise
                    doubts.append(f"Left out, as it cannot be read: {fault}")
    labels = [name for name in table.columns if name not in chosen]
    group_by = tuple(grouped) if group else find_groups(table, labels, str(path))
    return Survey(table, form, chosen, group_by, doubts)


def _spelled(cells: Cells, given: Sequence[str]) -> list[str]:
    if list(given) == ["none"] and "none" not in cells.names:
        return []
    return list(dict.fromkeys(cells.names[place(name, cells.names, cells.where)] for name in given))
