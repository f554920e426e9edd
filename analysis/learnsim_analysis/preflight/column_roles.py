"""The part that each column of a table most likely plays."""

from dataclasses import dataclass, replace

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.recorded import SECONDS
from learnsim.world.source import Integers
from learnsim.world.tables.header import UNNAMED, folded
from learnsim.world.tables.reading import Table
from learnsim_analysis.preflight.leaks import giveaways
from learnsim_analysis.preflight.survey import Survey
from learnsim_analysis.preflight.time_column import TIME_WORDS, words

OUTPUT_NAMES = ("target", "label", "class", "output", "outcome", "y")
CLASS_WORDS = {"class", "label", "category", "type"}
CYCLE_NAMES = {"hour", "hr", "weekday", "dow", "dayofweek", "day_of_week", "season"}
DAY_KINDS = {"holiday", "workingday", "workday", "weekend"}
MOST_CLASSES = 50
COUNTER, EMPTY = "counts the rows", "mostly empty"


@dataclass(frozen=True)
class Guesses:
    outputs: list[str]
    inputs: list[str]
    left_out: dict[str, str]
    """Each column's reason."""
    categories: list[str]
    missing: list[int]
    calendar: list[str]
    time_unit: str | None


def guess(surveyed: Survey, groups: list[Integers], where: str, wide: bool = False) -> Guesses:
    """If the user chose no output, one is guessed too, or all the series of a wide table.

    `groups` has the rows of each group.
    """
    table = surveyed.table
    missing = codes_for_none(table)
    table = replace(
        table,
        values={name: np.where(np.isin(own, missing), np.nan, own) for name, own in table.values.items()},
    )
    flaws = {name: _flaw(table, name, groups) for name in table.columns if name not in surveyed.group_by}
    outputs = surveyed.outputs or (_series(table, flaws, where) if wide else [_output(table, flaws, where)])
    left_out = {name: flaw for name, flaw in flaws.items() if flaw and name not in outputs}
    usable = [name for name in flaws if name not in left_out and name not in outputs]
    coded = usable if wide else [name for name in flaws if name not in left_out]
    categories = [name for name in coded if _is_coded(table, name, name in outputs)]
    for output in outputs:
        for found in giveaways(_as_classes(table, categories), usable, output, groups):
            left_out |= dict.fromkeys(found.inputs, f"gives the output away: {found.how}")
    inputs, categories = ([name for name in names if name not in left_out] for names in (usable, categories))
    return Guesses(outputs, inputs, left_out, categories, missing, *_clock(table))


def _output(table: Table, flaws: dict[str, str], where: str) -> str:
    """The column with a telling name, or else the last that is no part of a date."""
    usable = [name for name, flaw in flaws.items() if not flaw]
    usable = [name for name in usable if folded(name) not in TIME_WORDS] or usable
    # With nothing better, a steadily rising series is what the table is about.
    if not (names := usable or [name for name, flaw in flaws.items() if flaw == COUNTER]):
        raise InputError(
            f"{where}: no column could be predicted: none holds numbers or classes that vary in time."
        )
    return next((name for name in names if folded(name) in OUTPUT_NAMES), names[-1])


def _series(table: Table, flaws: dict[str, str], where: str) -> list[str]:
    """The columns of numbers that are no part of the calendar. One that starts late is mostly empty."""
    names = [
        name
        for name, flaw in flaws.items()
        if flaw in ("", EMPTY) and len(_known(table.values[name])) > 1
        if not table.columns[name].classes and not known_ahead(name)
    ]
    if not names:
        raise InputError(f"{where}: --each-column needs columns of numbers that vary in time, and none does.")
    return names


def known_ahead(name: str) -> bool:
    """Whether a column's name says that it is a part of the calendar."""
    return folded(name) in TIME_WORDS | CYCLE_NAMES or bool(words(name) & DAY_KINDS)


def _known(values: Doubles) -> Doubles:
    return values[~np.isnan(values)]


def codes_for_none(table: Table) -> list[int]:
    return sorted({code for name in table.columns if (code := _code_for_none(table, name)) is not None})


def _code_for_none(table: Table, name: str) -> int | None:
    """A repeated whole number such as −999, far below all the rest."""
    kinds, counts = np.unique(_known(table.values[name]), return_counts=True)
    if len(kinds) < 10 or counts[0] < 3 or kinds[0] > -99 or kinds[0] % 1 or kinds[1] < kinds[0] / 2:
        return None
    return int(kinds[0])


def _flaw(table: Table, name: str, groups: list[Integers]) -> str:
    known, classes = _known(table.values[name]), table.columns[name].classes
    if name == UNNAMED:
        return "the names of the rows"
    if 2 * len(known) < table.rows:
        return EMPTY
    if known.min() == known.max():
        return "constant"
    if not any(np.diff(_known(table.values[name][rows])).any() for rows in groups):
        return "constant in each group"
    if classes and len(classes) > min(MOST_CLASSES, max(2, len(known) / 2)):
        return f"text with {len(classes):,} different values"
    if not classes and _is_counter(known):
        return COUNTER
    if words(name) & TIME_WORDS and (np.diff(known) >= 0).all() and len(np.unique(known)) > MOST_CLASSES:
        return "repeats the time"
    return ""


def _is_counter(values: Doubles) -> bool:
    """Whole numbers that never repeat and mostly go in steps of one, in whatever order."""
    steps = np.diff(np.sort(values))
    return len(steps) > 1 and not (values % 1).any() and bool(steps.all() and np.median(steps) == 1)


def _is_coded(table: Table, name: str, is_output: bool) -> bool:
    """Whether its numbers stand for classes."""
    kinds = np.unique(_known(table.values[name]))
    if table.columns[name].classes or (kinds % 1).any() or len(kinds) > MOST_CLASSES:
        return False
    return bool(words(name) & CLASS_WORDS) or (len(kinds) == 2 if is_output else folded(name) in CYCLE_NAMES)


def _as_classes(table: Table, names: list[str]) -> Table:
    return replace(table, columns=table.columns | {n: replace(table.columns[n], classes=()) for n in names})


def _clock(table: Table) -> tuple[list[str], str | None]:
    """The calendar's parts that the table covers twice over and lacks, and the unit nearest its step."""
    gaps = np.diff(np.unique(table.times))
    if not table.dated or not len(gaps):
        return [], None
    step, day = np.median(gaps), SECONDS["day"]
    parts = {"hour": step < day and gaps.sum() > 2 * day, "weekday": step <= day and gaps.sum() > 14 * day}
    taken = set(map(folded, table.columns))
    unit = max((unit for unit in SECONDS if SECONDS[unit] <= step), key=SECONDS.__getitem__, default="second")
    return [part for part, fits in parts.items() if fits and part not in taken], unit
