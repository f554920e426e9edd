"""Dates in any spelling that can be read only one way."""

import re
from dataclasses import dataclass

import duckdb
import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells, literal
from learnsim.world.tables.header import folded
from learnsim.world.tables.settings import Spelling

DAY = 86400
ISO = "ISO 8601"
ORDERS = ("dmy", "mdy", "ymd")
MOST_PATTERNS = 8
STAMP = re.compile(
    r"""(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<date>\d{8}|(?:\d{1,4}|[a-z]{3,9})(?:[-/.,\ ]+(?:\d{1,4}|[a-z]{3,9})){1,2})
    (?:(?P<gap>[T_,\ ]+)(?P<clock>\d\d?(?:[:.\ ]\d\d?){0,2}|\d{4}|\d{6})(?P<fraction>[.,]\d+)?
    (?P<half>\ ?[ap]m)?(?P<zone>\ ?(?:Z|[-+]\d\d(?::?\d\d)?))?)?""",
    re.VERBOSE | re.IGNORECASE,
)
ZONES = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
ZONES |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
"""Hours ahead of UTC. BST, CST and IST each name several zones, and DuckDB would pick one."""
ZONE_NAME = r"(?i)(:\d\d(?:[.,]\d+)?(?: ?[ap]m)?) ?([a-z]{3,5})$"
PERIODS = {"quarter": "Q", "qtr": "Q", "week": "W"}
"""The columns that may follow a year in place of a month."""


def read_dates(cells: Cells, spelling: Spelling) -> Doubles:
    """Seconds since 1970, or NaN where a cell does not fit."""
    names = spelling.time_columns
    text = _with_offsets(cells, spelling, _joined(cells, spelling))
    # Meters count the hours of a day from 1 to 24.
    midnight = r"'^(\S+|\d+ \d+ \d+) 24((:00)*)$'"
    late = cells.floats(f"regexp_matches({text}, {midnight})")
    dates = _Dates(cells, names, rf"regexp_replace({text}, {midnight}, '\1 00\2')" if late.any() else text)
    if not (pattern := spelling.time_format):
        return dates.in_any_order() + DAY * late
    return dates.like(re.sub(r" ?(%Z|UTC|GMT)$", "%z", pattern)) + DAY * late


def could_be_date(cell: str) -> bool:
    cell = re.sub(r"^(\d{4})[- ]?[QW]\d\d?$", r"\1-01", re.sub(ZONE_NAME, r"\1", cell))
    return any(_pattern(cell, order) for order in ORDERS)


def seconds(cells: Cells, *readings: str) -> Doubles:
    """Of the first reading that fits. Whole microseconds round alike, whatever the type of the stamp."""
    return cells.floats(f"coalesce({', '.join(f'epoch_us({reading})' for reading in readings)})") / 1e6


def _joined(cells: Cells, spelling: Spelling) -> str:
    """SQL for the text of each row's date. A quarter or an ISO week becomes its first day."""
    text = cells.joined(names := spelling.time_columns)
    if len(names) > 1:
        text = rf"regexp_replace({text}, '(^| )(\d+)\.0\b', '\1\2', 'g')"
    period = r"^(\d{4})[- ]?([QW]?)(\d\d?)$"
    if spelling.time_format or not (first := re.match(period, cells.at(0, text))):
        return text
    year, number = (f"try_cast(regexp_extract({text}, '{period}', {part}) AS INT)" for part in (1, 3))
    match first[2] or (len(names) > 1 and PERIODS.get(folded(names[-1]))):
        case "Q":
            return f"{year} || '-' || 3 * {number} - 2"
        case "W":
            return f"(date_trunc('week', make_date({year}, 1, 4))::DATE + 7 * ({number} - 1))::VARCHAR"
    return text


def _with_offsets(cells: Cells, spelling: Spelling, text: str) -> str:
    """SQL for the text with an offset in place of a zone's name."""
    zones = ZONES | {name.upper(): hours for name, hours in spelling.zones.items()}
    zone = f"CASE WHEN right({text}, 1) > '9' THEN upper(regexp_extract({text}, '{ZONE_NAME}', 2)) END"
    cases = ""
    for name in sorted(filter(None, cells.one(f"list(DISTINCT {zone})")[0])):
        if name not in zones:
            problem = (
                f"has a zone that could be several. Set zones = {{ {name} = … }}, its hours ahead of UTC."
            )
            raise cells.fault(cells.floats(f"{zone} = '{name}'") > 0, spelling.time_columns, problem)
        hours, minutes = divmod(round(60 * abs(zones[name])), 60)
        offset = f"{'-' if zones[name] < 0 else '+'}{hours:02}:{minutes:02}"
        cases += rf" WHEN '{name}' THEN regexp_replace({text}, '{ZONE_NAME}', '\1{offset}')"
    return f"CASE {zone}{cases} ELSE {text} END" if cases else text


@dataclass(frozen=True)
class _Dates:
    cells: Cells
    names: tuple[str, ...]
    text: str
    """SQL for each row's."""

    def in_any_order(self) -> Doubles:
        """Read with each order of day, month and year. Orders that fit as many rows must agree."""
        first = self.cells.at(0, self.text)
        readings = [
            (pattern, self._completed(order, [pattern], self._stamps([pattern])))
            for order in ORDERS
            if (pattern := _pattern(first, order))
        ]
        if not readings:
            problem = "is not a date." + ' Give its pattern, as in time_format = "%d/%m/%Y".' * bool(first)
            raise self.cells.fault(np.array([True]), self.names, problem)
        (pattern, times), *others = sorted(readings, key=lambda reading: np.isnan(reading[1]).sum())
        for other, rival in others:
            if not np.isnan(rival).any() and (doubtful := rival != times).any():
                problem = f'can be read two ways. Set time_format = "{pattern}" or "{other}".'
                raise self.cells.fault(doubtful, self.names, problem)
        return times

    def like(self, pattern: str) -> Doubles:
        """A given pattern also settles the order for the cells that depart from it."""
        times = self._stamps([pattern])
        order = "".join(re.findall("%-?([dmby])", pattern.replace("%M", "").lower())).replace("b", "m")
        fits = order in ORDERS and not np.isnan(times).all()
        return self._completed(order, [pattern], times) if fits else times

    def _completed(self, order: str, patterns: list[str], times: Doubles) -> Doubles:
        """A cell that fits none of the patterns so far may add one: a midnight often drops its clock."""
        while len(patterns) < MOST_PATTERNS and (unread := np.isnan(times)).any():
            pattern = _pattern(self.cells.at(int(unread.argmax()), self.text), order)
            if pattern is None or pattern in patterns:
                break
            patterns = [*patterns, pattern]
            times = self._stamps(patterns)
        return times

    def _stamps(self, patterns: list[str]) -> Doubles:
        # %n is %f with room for up to nine digits.
        readings = [
            f"try_cast({self.text} AS TIMESTAMPTZ)"
            if pattern == ISO
            else f"try_strptime({self.text}, {literal(pattern.replace('%f', '%n'))})"
            for pattern in patterns
        ]
        try:
            stamps = seconds(self.cells, *readings)
        except duckdb.InvalidInputException as error:
            problem = f"time_format = {patterns[0]!r} is not a pattern: {error}"
            raise InputError(f"{self.cells.where}: {problem}") from error
        # Four-digit patterns also accept 24, as the year 24. A year in full may be a stray, such as 0001.
        if (early := stamps < -1000 * 365 * DAY).any():
            stamps[early & (self.cells.floats(rf"regexp_matches({self.text}, '^\d{{4}}-')") == 0)] = np.nan
        return stamps


def _pattern(cell: str, order: str) -> str | None:
    """The pattern that spells this cell, if its date can be in this order."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+(Z|[-+][\d:]+)?)?)?", cell):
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
