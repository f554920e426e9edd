"""Numbers, however a locale spells them."""

from contextlib import suppress
from unicodedata import normalize

import numpy as np

from learnsim.arrays import Doubles
from learnsim.world.tables.cells import Cells, literal
from learnsim.world.tables.settings import TableFormat

NONE = ("na", "n/a", "#n/a", "n.a.", "nan", "<na>", "null", "none", "\\n", "?", "-", "--", ".", "–", "—")
"""What stands for a missing number without being declared."""
TYPED = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "DECIMAL")
WIDE = "−" + "".join(chr(ord(sign) + 0xFEE0) for sign in "0123456789.,+-")
"""The typographic minus, and the full-width signs of East Asian keyboards."""
LARGEST = 1e100
"""Sums of squares stay finite up to here."""
SPACE = r"\s\x{a0}\x{202f}\x{2009}"


def is_typed(cells: Cells, name: str) -> bool:
    """Whether the column was stored as numbers, so that no spelling is in question."""
    return cells.kind(name).removeprefix("U").partition("(")[0] in TYPED


def number(text: str, mark: str) -> str:
    """SQL for the number that `text` spells with this decimal mark, or NULL."""
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}'’{SPACE}]\d{{2,3}})*[{other}'’{SPACE}]\d{{3}}"
    spelled = literal(rf"[-+]?(?:{grouped}|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    narrow = f"translate({text}, '{WIDE}', '{normalize('NFKC', WIDE).replace('−', '-')}')"
    bare = rf"regexp_replace({narrow}, '[{SPACE}]*[\p{{Sc}}%][{SPACE}]*', '')"
    signed = rf"regexp_replace({bare}, '^\((.*)\)$|^(.*)-$', '-\1\2')"
    digits = rf"regexp_replace({signed}, '[^-+\deE{mark}]', '', 'g')"
    return f"""coalesce(
        CASE WHEN NOT (contains({text}, '{other}') OR contains({text}, '_')) THEN {_plain(text, mark)} END,
        CASE WHEN regexp_matches({text}, '[a-df-zA-DF-Z]') THEN NULL
            WHEN regexp_full_match({signed}, {spelled}) THEN {_plain(digits, mark)} END)"""


def _plain(text: str, mark: str) -> str:
    return f"try_cast({text if mark == '.' else f'replace({text}, chr(44), chr(46))'} AS DOUBLE)"


def without(text: str, words: tuple[float | str, ...]) -> str:
    """SQL that turns the cells which spell one of these words into NULL."""
    listed = ", ".join(literal(word.strip().lower()) for word in words if isinstance(word, str))
    return f"CASE WHEN lower({text}) NOT IN ({listed}) THEN {text} END" if listed else text


def read_numbers(cells: Cells, name: str, form: TableFormat, advice: str = "") -> Doubles | None:
    """A column's numbers, with NaN where there is none; or None if the column holds text."""
    values = cells.floats(cells.column(name)) if is_typed(cells, name) else _parse(cells, name, form, advice)
    if values is not None:
        values[np.isin(values, declared_numbers(form))] = np.nan
        if (huge := abs(values) > LARGEST).any():
            raise cells.fault(huge, [name], f"is not a number between -{LARGEST:g} and {LARGEST:g}.{advice}")
    return values


def declared_numbers(form: TableFormat) -> list[float]:
    """The numbers that mean "none", whether or not the scenario puts them in quotes."""
    numbers = []
    for value in form.missing:
        with suppress(ValueError):
            numbers.append(float(value))
    return numbers


def _parse(cells: Cells, name: str, form: TableFormat, advice: str) -> Doubles | None:
    raw = cells.text(name)
    text = without(raw, NONE + form.missing)
    filled = cells.floats(f"{text} NOTNULL") > 0
    expected = form.decimal or _shown_mark(cells, raw)
    readings = {}
    for mark in ",." if expected == "," else ".,":
        readings[mark] = np.where(filled, cells.floats(number(raw, mark)), np.nan)
        if mark == expected and not np.isnan(readings[mark][filled]).any():
            return readings[mark]
    unread = {mark: filled & np.isnan(values) for mark, values in readings.items()}
    best = min(unread, key=lambda mark: unread[mark].sum())
    if _is_text(cells, text, readings[best][filled], best):
        return None
    mark = form.decimal or best
    if unread[mark].any():
        spelling = f" with decimal = {mark!r}" if form.decimal else ""
        raise cells.fault(unread[mark], [name], f"is not a number{spelling}.{advice}")
    if not any(rows.any() for rows in unread.values()):
        _refuse_doubt(cells, name, readings["."], readings[","])
    return readings[mark]


def _shown_mark(cells: Cells, text: str) -> str | None:
    """The decimal mark that the file as a whole shows, if it does."""
    header = cells.header
    # Between commas, 1.250 is a fraction, unless a quoted "1,5" elsewhere casts doubt on it.
    if (not header or header.separator == ",") and not cells.one(f"bool_or(contains({text}, ','))")[0]:
        return "." if not header or header.marks != {","} else None
    return min(header.marks) if header and len(header.marks) == 1 else None


def _is_text(cells: Cells, text: str, values: Doubles, mark: str) -> bool:
    """Words must outnumber the numbers, and be as varied: many cells of "<0.1" are still among numbers."""
    numbers = values[~np.isnan(values)]
    if 2 * len(numbers) >= len(values):
        return False
    kinds = len(np.unique(numbers))
    return kinds < 2 or kinds <= cells.one(f"count(DISTINCT {text}) FILTER ({number(text, mark)} ISNULL)")[0]


def _refuse_doubt(cells: Cells, name: str, point: Doubles, comma: Doubles) -> None:
    """Every cell reads with either mark. That is harmless for 7, but not for 1.234."""
    if (doubtful := (point != comma) & ~np.isnan(point)).any():
        row = doubtful.argmax()
        fix = 'Set decimal = "." for the first, or decimal = "," for the second.'
        raise cells.fault(doubtful, [name], f"could be {point[row]:g} or {comma[row]:g}. {fix}")
