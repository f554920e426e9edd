"""Which columns tell apart the rows of one time, as a shop, a sensor or a country does."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.recorded import are_tied
from learnsim.world.replay import group_rows
from learnsim.world.source import Integers
from learnsim.world.tables.header import folded
from learnsim.world.tables.reading import Table
from learnsim_analysis.preflight.time_column import TIME_WORDS, words
from learnsim_analysis.text.wording import listed

FEWEST_ROWS = 3
"""Of the average group."""
MOST_COMBINED = 8
"""The columns of which pairs and triples are tried."""


def find_groups(table: Table, names: Sequence[str], where: str) -> tuple[str, ...]:
    """The fewest columns that do so. Words go before numbers, and few groups before many."""
    moments = np.append(0, np.diff(table.times) > 0).cumsum()
    kinds = {name: len(np.unique(table.values[name])) for name in names if _could_label(table, name)}
    labels = [name for name in kinds if 1 < kinds[name] <= table.rows / FEWEST_ROWS]
    labels.sort(key=lambda name: (not table.columns[name].classes, kinds[name]))
    if (ties := table.rows - 1 - moments[-1]) < max(5, table.rows / 50):
        return _taking_turns(table, labels)
    for size in (1, 2, 3):
        for columns in combinations(labels if size == 1 else labels[:MOST_COMBINED], size):
            enough = np.prod([float(kinds[name]) for name in columns]) * (moments[-1] + 1) >= ties
            if enough and _are_series(table, columns, moments, ties):
                return tuple(name for name in names if name in columns)
    if are_tied(table.times):
        worded = listed(name for name in labels if table.columns[name].classes)
        raise InputError(
            f"{where}: {ties:,} of {table.rows:,} rows have the time of another, and no column tells them "
            f"apart as a shop or a sensor would.{f' The columns of words are {worded}.' * bool(worded)}\n"
            "Give each value of a column its own model with --group COLUMN, or have one model answer all "
            "rows with --group none. If the time is wrong, give --time COLUMN or --time none."
        )
    return ()


def _taking_turns(table: Table, labels: Sequence[str]) -> tuple[str, ...]:
    """Sensors seldom report at the same instant. Each keeps a steady pace, where the table has none."""
    if _steadiness([table.times]) < 0.5:
        for name in (name for name in labels if table.columns[name].classes or "id" in words(name)):
            if _steadiness([table.times[rows] for rows in group_rows(table, [name])]) >= 0.8:
                return (name,)
    return ()


def _steadiness(series: Sequence[Doubles]) -> float:
    """The share of the time that passes in steps of about the usual length."""
    steps = np.sort(np.concatenate([np.diff(times) for times in series]))
    if not steps.any():
        return 0
    usual = steps[(len(steps) - 1) // 2]
    return float(steps[abs(steps - usual) <= usual / 10].sum() / steps.sum())


def _could_label(table: Table, name: str) -> bool:
    values = table.values[name]
    return folded(name) not in TIME_WORDS and np.isnan(values).mean() < 0.05 and not (values % 1 > 0).any()


def _are_series(table: Table, columns: Sequence[str], moments: Integers, ties: int) -> bool:
    """Few ties are left. A measurement can do that by chance, but with many groups that are seldom there."""
    groups = group_rows(table, columns)
    if FEWEST_ROWS * len(groups) > table.rows:
        return False
    left = sum(int((np.diff(moments[rows]) == 0).sum()) for rows in groups)
    few = len(groups) <= 2 * np.bincount(moments).max()
    steady = 3 * table.rows >= sum(moments[rows[-1]] - moments[rows[0]] + 1 for rows in groups)
    worded = all(table.columns[name].classes for name in columns)
    return 10 * left <= ties and bool((few or steady) if worded else (few and steady))
