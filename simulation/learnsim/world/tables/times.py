"""The time of each row: a plain number, or a date in any spelling that can be read only one way."""

import re

import duckdb
import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells, literal
from learnsim.world.tables.numbers import read_numbers
from learnsim.world.tables.settings import Spelling, TableFormat

DAY = 86400
COUNTED = {"unix": (1, 0), "unix_ms": (0.001, 0), "spreadsheet": (DAY, -25569 * DAY), "number": (1, 0)}
"""The seconds in one step of each way to count time, and its zero in seconds since 1970."""
SPREADSHEET_DAYS = (36526, 51136)
"""The years 2000 to 2039."""
ISO = "ISO 8601"
ORDERS = ("dmy", "mdy", "ymd")
MOST_PATTERNS = 8
STAMP = re.compile(
    r"""(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<date>\d{8}|(?:\d{1,4}|[a-z]{3,9})(?:[-/.,\ ]+(?:\d{1,4}|[a-z]{3,9})){1,2})
    (?:(?P<gap>[T_,\ ]+)(?P<clock>\d\d?(?:[:.]\d\d?){0,2}|\d{4}|\d{6})(?P<fraction>[.,]\d+)?
    (?P<half>\ ?[ap]m)?(?P<zone>\ ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?""",
    re.VERBOSE | re.IGNORECASE,
)


def read_times(cells: Cells, spelling: Spelling) -> tuple[Doubles, bool]:
    """The times in the file's order, and whether they are dates, in seconds since 1970."""
    names, given = spelling.time_columns, spelling.time_format
    if not names:
        return np.arange(cells.one("count(*)")[0], dtype=np.float64), False
    if len(names) == 1 and cells.kind(names[0]).startswith(("TIMESTAMP", "DATE")):
        times, dated = _seconds(cells, cells.column(names[0])), True
    elif given in COUNTED or (
        given is None and len(names) == 1 and _is_number(cells.at(0, cells.joined(names)))
    ):
        times, dated = _counted(cells, spelling), given not in (None, "number")
    else:
        times, dated = _dates_like(cells, names, given) if given else _dates(cells, names), True
    if (bad := ~np.isfinite(times)).any():
        fix = f"does not fit time_format = {given!r}." if given else "is not a time like the others."
        raise cells.fault(bad, names, fix)
    return times, dated


def looks_like_date(cell: str) -> bool:
    return not _is_number(cell) and any(_pattern(cell, order) for order in ORDERS)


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
    step, zero = COUNTED[spelling.time_format or "number"]
    # A spreadsheet's 1/24 of a day is not quite an hour.
    return np.round(numbers * step + zero) if step == DAY else numbers * step


def _stamps(cells: Cells, names: tuple[str, ...], patterns: list[str]) -> Doubles:
    text = cells.joined(names)
    readings = [
        f"try_cast({text} AS TIMESTAMPTZ)" if pattern == ISO else _strptime(text, pattern)
        for pattern in patterns
    ]
    try:
        stamps = _seconds(cells, *readings)
    except duckdb.InvalidInputException as error:
        raise InputError(f"{cells.where}: time_format = {patterns[0]!r} is not a pattern: {error}") from error
    # Four-digit patterns also accept 24, as the year 24.
    return np.where(stamps > -1000 * 365 * DAY, stamps, np.nan)


def _strptime(text: str, pattern: str) -> str:
    # %n is %f with room for up to nine digits.
    return f"try_strptime({text}, {literal(pattern.replace('%f', '%n'))})"


def _seconds(cells: Cells, *readings: str) -> Doubles:
    """Of the first reading that fits. Whole microseconds round alike, whatever the type of the stamp."""
    return cells.floats(f"coalesce({', '.join(f'epoch_us({reading})' for reading in readings)})") / 1e6


def _dates(cells: Cells, names: tuple[str, ...]) -> Doubles:
    """Read with each order of day, month and year. Orders that fit as many rows must agree."""
    readings = [reading for order in ORDERS if (reading := _read_in_order(cells, names, order))]
    if not readings:
        first = np.arange(1) == 0
        raise cells.fault(
            first, names, 'is not a date. Give its pattern, as in time_format = "%d/%m/%Y %H:%M".'
        )
    readings.sort(key=lambda reading: np.isnan(reading[1]).sum())
    (pattern, times), *others = readings
    for other, rival in others:
        if not np.isnan(rival).any() and (doubtful := rival != times).any():
            problem = f'can be read two ways. Set time_format = "{pattern}" or "{other}".'
            raise cells.fault(doubtful, names, problem)
    return times


def _dates_like(cells: Cells, names: tuple[str, ...], pattern: str) -> Doubles:
    """A given pattern also settles the order for the cells that depart from it."""
    times = _stamps(cells, names, [pattern])
    if np.isnan(times).all():
        return times
    order = "".join(re.findall("%-?([dmby])", pattern.replace("%M", "").lower())).replace("b", "m")
    return _complete(cells, names, order, [pattern], times) if order in ORDERS else times


def _read_in_order(cells: Cells, names: tuple[str, ...], order: str) -> tuple[str, Doubles] | None:
    if pattern := _pattern(cells.at(0, cells.joined(names)), order):
        return pattern, _complete(cells, names, order, [pattern], _stamps(cells, names, [pattern]))
    return None


def _complete(
    cells: Cells, names: tuple[str, ...], order: str, patterns: list[str], times: Doubles
) -> Doubles:
    """A cell that fits none of the patterns so far may add one: a midnight often drops its clock."""
    while len(patterns) < MOST_PATTERNS and (unread := np.isnan(times)).any():
        pattern = _pattern(cells.at(int(unread.argmax()), cells.joined(names)), order)
        if pattern is None or pattern in patterns:
            break
        patterns = [*patterns, pattern]
        times = _stamps(cells, names, patterns)
    return times


def _pattern(cell: str, order: str) -> str | None:
    """The pattern that spells this cell, if its date can be in this order."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?(Z|[-+][\d:]+| [A-Z]{3,4})?)?", cell):
        return ISO if order == "ymd" else None
    stamp = STAMP.fullmatch(cell)
    if not stamp or not (date := _date_pattern(stamp["date"], order)):
        return None
    weekday = re.sub(r"\w+", lambda word: "%a" if len(word[0]) == 3 else "%A", stamp["weekday"] or "")
    codes = iter(["%I" if stamp["half"] else "%H", "%M", "%S"])
    clock = re.sub(r"\d\d?", lambda _: next(codes), stamp["clock"] or "")
    if stamp["fraction"] and "%S" not in clock:
        return None
    fraction = re.sub(r"\d+", "%f", stamp["fraction"] or "")
    half, zone = re.sub(r"\w+", "%p", stamp["half"] or ""), re.sub(r"[-+].*", "%z", stamp["zone"] or "")
    return weekday + date + (stamp["gap"] or "") + clock + fraction + half + zone


def _date_pattern(date: str, order: str) -> str | None:
    if date.isdigit():
        return "%Y%m%d" if order == "ymd" and date.startswith(("19", "20")) else None
    parts = re.findall(r"\w+", date)
    roles = order if len(parts) == 3 else order.replace("d", "")
    codes = [_code(part, role) for part, role in zip(parts, roles, strict=True)]
    if None in codes or (len(parts) == 2 and "%Y" not in codes):
        return None
    if codes[0] == "%y" and parts[1].isalpha():  # 19-Sep-03 has its day first everywhere
        return None
    return re.sub(r"\w+", "{}", date).format(*codes)


def _code(part: str, role: str) -> str | None:
    if part.isalpha():
        return None if role != "m" else "%b" if len(part) == 3 else "%B"
    if len(part) > 2:
        return "%Y" if role == "y" else None
    return None if role == "y" and len(part) == 1 else f"%{role}"
