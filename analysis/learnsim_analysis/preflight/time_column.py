"""Which columns of an unknown table hold its time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells
from learnsim.world.tables.dates import PERIODS
from learnsim.world.tables.header import folded
from learnsim.world.tables.numbers import read_numbers
from learnsim.world.tables.settings import TableFormat
from learnsim.world.tables.times import SPREADSHEET_1970, SPREADSHEET_DAYS, UNIX, looks_like_date, read_times

YEARS = ("year", "yr", "yyyy")
PARTS = (
    ("month", "mon", "mnth", "mo", "mm", *PERIODS),
    ("day", "dd"),
    ("hour", "hr", "hh"),
    ("minute", "min"),
)
"""Of a date, after its year."""
CLOCK_WORDS = {"time", "hour", "hr"}
DATE_WORDS = {"date", "datetime", "timestamp", "ts", "ds", "epoch", "datum", "fecha"}
STEP_WORDS = {"time", "t", "step", "period", "wave", "cycle", "hours", "days", "weeks", "months", "years"}
CYCLES = {"quarter": 4, "month": 12, "hour": 24, "day": 31, "week": 53}
"""Numbers under such a name are a time if they go beyond one cycle."""
TIME_WORDS = {*YEARS, *DATE_WORDS, *STEP_WORDS, *CYCLES, *(name for part in PARTS for name in part)}
EPOCHS = {kind: (5e8 * steps, 4e9 * steps) for kind, steps in UNIX.items()}
SAMPLE = 20
NAME_IT = "Name the time with --time COLUMN, or take the rows in their order with --time none."


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def find_time(cells: Cells, names: Sequence[str], form: TableFormat) -> TableFormat:
    """A column of dates, or else the parts of a date, or else years or numbers that are named as a time.

    What looks like dates and cannot be read is a fault: the row number would hide it.
    """
    samples = {name: _sample(cells, name) for name in names}
    dates = [name for name in names if 2 * sum(map(looks_like_date, samples[name])) > len(samples[name])]
    numbers = [name for name in names if name not in dates]
    sure = [name for name in numbers if _surely_time(name, samples[name])]
    faults: list[InputError] = []
    if found := _read_each(cells, [(name,) for name in dates], form, faults):
        clocks = [name for name in names if words(name) & CLOCK_WORDS or ":" in "".join(samples[name][:1])]
        return _with_clock(cells, *_the_ordered(cells, found), clocks)
    if not faults:
        for columns in [*_date_parts(cells, names), *((name,) for name in sure)]:
            if found := _read_each(cells, [columns], form, faults):
                return found[0][0]
            if faults:
                break
    if faults:
        raise InputError(f"{faults[0]}\n{NAME_IT}")
    counters = [(name,) for name in numbers if folded(name) in {*STEP_WORDS, *CYCLES}]
    years = [(name,) for name in numbers if all(re.fullmatch(r"(1[89]|20)\d\d", c) for c in samples[name])]
    forms = [own for own, times in _read_each(cells, counters, form, []) if _counts_on(own, times)]
    forms += [own for own, times in _read_each(cells, years, form, []) if _are_years(times)]
    return forms[0] if forms else form


def with_time(cells: Cells, columns: Sequence[str], form: TableFormat) -> TableFormat:
    """The format with this time, and with what its numbers count if they are in a telling range."""
    form = form.model_copy(update={"time": columns[0] if len(columns) == 1 else tuple(columns)})
    if form.time_format or len(columns) > 1 or any(map(looks_like_date, _sample(cells, columns[0]))):
        return form
    if (numbers := read_numbers(cells, columns[0], form)) is None or np.isnan(numbers).all():
        return form
    low, high = np.nanquantile(numbers, [0.1, 0.9])
    ranges = EPOCHS | {"number": SPREADSHEET_DAYS}
    if not words(columns[0]) & (STEP_WORDS - {"time"}):
        ranges = EPOCHS | {"spreadsheet": (SPREADSHEET_1970, 73051)}  # 1970 to 2099
    kind = next((kind for kind, (least, most) in ranges.items() if least <= low and high < most), None)
    return form.model_copy(update={"time_format": kind})


def _sample(cells: Cells, name: str) -> list[str]:
    text = cells.text(name)
    rows = cells.database.execute(f"SELECT {text} FROM cells WHERE {text} NOTNULL LIMIT {SAMPLE}").fetchall()
    return [cell for (cell,) in rows]


def _surely_time(name: str, sample: Sequence[str]) -> bool:
    """Years, counts of seconds, or a spelling of dates that is not known here."""
    signs = (
        (words(name) & {*DATE_WORDS, "time", "at"}, r"^\d{10}(\d{3})*(\.\d+)?$"),
        (words(name) & DATE_WORDS or folded(name) in YEARS, r"\d{4}|\d[-/]\w|\w[-/]\d"),
        (folded(name) in TIME_WORDS, r"^(19|20)\d\d[^\d.,]|^[A-Z][a-z]{2}-\d\d$"),
    )
    return any(re.search(pattern, cell) for named, pattern in signs if named for cell in sample)


def _read_each(
    cells: Cells, choices: Sequence[Sequence[str]], form: TableFormat, faults: list[InputError]
) -> list[tuple[TableFormat, Doubles]]:
    """The choices that can be read and are not constant, with their times."""
    found = []
    for columns in choices:
        try:
            own = with_time(cells, columns, form)
            if np.ptp(times := read_times(cells, own)[0]):
                found.append((own, times))
        except InputError as fault:
            faults.append(fault)
    return found


def _is_ordered(times: Doubles) -> bool:
    """Mostly rising, as even a table sorted by group is; or falling. A duration is neither."""
    rises, falls = (np.diff(times) > 0).sum(), (np.diff(times) < 0).sum()
    return bool(2 * falls <= rises or 4 * rises <= falls)


def _the_ordered(cells: Cells, found: list[tuple[TableFormat, Doubles]]) -> tuple[TableFormat, Doubles]:
    if ordered := [own for own in found if len(found) == 1 or _is_ordered(own[1])]:
        return ordered[0]
    names = " or ".join(repr(form.time) for form, _ in found)
    raise InputError(f"{cells.where}: the time could be {names}. {NAME_IT}")


def _counts_on(form: TableFormat, times: Doubles) -> bool:
    """Whether these numbers are a time, and not a place in a cycle, such as the hour of the day."""
    name = folded(form.time_columns[0])
    beyond = times.max() > CYCLES.get(name, 1)
    return _is_ordered(times) and bool(beyond or len(np.unique(times)) == len(times))


def _are_years(times: Doubles) -> bool:
    """Whatever their column is called."""
    steps = np.diff(np.unique(times))
    return _is_ordered(times) and bool(times.max() < 2100 and np.median(steps) == steps.min() <= 10)


def _date_parts(cells: Cells, names: Sequence[str]) -> Iterator[list[str]]:
    """A year and as many of the parts after it as follow without a hole, if any does."""
    columns: list[str] = []
    for part in (YEARS, *PARTS):
        if not (named := [name for word in part for name in names if folded(name) == word]):
            break
        columns.append(named[0])
        if folded(named[0]) in PERIODS:
            break
    if len(columns) > 1 and any(re.match(r"\d{4}", cell) for cell in _sample(cells, columns[0])):
        yield columns


def _with_clock(cells: Cells, form: TableFormat, days: Doubles, clocks: Sequence[str]) -> TableFormat:
    """Join a column with the time of day, if one tells rows of the same date apart."""
    for clock in clocks:
        with suppress(InputError):
            joined = form.model_copy(update={"time": (*form.time_columns, clock)})
            if len(np.unique(read_times(cells, joined)[0])) > len(np.unique(days)):
                return joined
    return form
