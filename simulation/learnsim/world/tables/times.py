"""The time of each row: a plain number, or a date."""

import re

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells
from learnsim.world.tables.dates import DAY, could_be_date, read_dates, seconds
from learnsim.world.tables.numbers import read_numbers
from learnsim.world.tables.settings import Spelling, TableFormat

UNIX = {"unix": 1, "unix_ms": 1e3, "unix_us": 1e6, "unix_ns": 1e9}
"""The steps in a second."""
SPREADSHEET_1970 = 25569
SPREADSHEET_DAYS = (36526, 51136)
"""The years 2000 to 2039."""


def read_times(cells: Cells, spelling: Spelling) -> tuple[Doubles, bool]:
    """The times in the file's order, and whether they are dates, in seconds since 1970."""
    names, given = spelling.time_columns, spelling.time_format
    if not names:
        return np.arange(cells.one("count(*)")[0], dtype=np.float64), False
    if len(names) == 1 and cells.kind(names[0]).startswith(("TIMESTAMP", "DATE")):
        times, dated = seconds(cells, cells.column(names[0])), True
    elif given in (*UNIX, "spreadsheet", "number") or (
        given is None and len(names) == 1 and _is_number(cells.at(0, cells.joined(names)))
    ):
        times, dated = _counted(cells, spelling), given not in (None, "number")
    else:
        times, dated = read_dates(cells, spelling), True
    if (bad := ~np.isfinite(times)).any():
        fix = f"does not fit time_format = {given!r}." if given else "is not a time like the others."
        raise cells.fault(bad, names, fix)
    return times, dated


def looks_like_date(cell: str) -> bool:
    return not _is_number(cell) and could_be_date(cell)


def _is_number(cell: str) -> bool:
    """A date such as 20240131 or 31.01.2024 is none."""
    compact = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    number = r"[-+−]?(?=.)\d*([.,\s]\d{3})*([.,]\d*)?([eE][-+]?\d+)?"
    return bool(re.fullmatch(number, cell) and not re.fullmatch(compact, cell))


def _counted(cells: Cells, spelling: Spelling) -> Doubles:
    names = spelling.time_columns
    numbers = read_numbers(cells, names[0], TableFormat(decimal=spelling.decimal))
    if numbers is None or len(names) > 1:
        raise InputError(
            f"{cells.where}, column {names[0]!r}: expected one column of numbers as the time. For dates, "
            'set time_format to a pattern such as "%d/%m/%Y %H:%M".'
        )
    low, high = SPREADSHEET_DAYS
    if spelling.time_format is None and (days := (low <= numbers) & (numbers < high)).all():
        raise cells.fault(
            days, names, 'could be a spreadsheet\'s date. Set time_format = "spreadsheet" or "number".'
        )
    if spelling.time_format == "spreadsheet":
        # Its 1/24 of a day is not quite an hour.
        return np.round((numbers - SPREADSHEET_1970) * DAY)
    return numbers / UNIX.get(spelling.time_format or "", 1)
