"""Inputs from which an output follows without any learning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from learnsim.arrays import Doubles
from learnsim.world.source import Integers
from learnsim.world.tables.reading import Table

SAMPLE, GROUPS = 4000, 3
EXACT = 0.002
"""What rounding may leave of an output's spread. Honest inputs leave more."""
EVIDENCE = 10
"""The rows needed for each quantity that is fitted."""
TYPOS = 30
"""One row in so many may break a sum or a product."""


@dataclass(frozen=True)
class Giveaway:
    inputs: tuple[str, ...]
    how: str
    """Such as "total follows from a + b"."""


def giveaways(table: Table, inputs: Sequence[str], output: str, groups: Sequence[Integers]) -> list[Giveaway]:
    """Sums, products and relabellings. Once their inputs are gone, none is left.

    Each group has a model of its own, so a rule counts too if it only holds within each of the largest.
    """
    found = _among(table, inputs, output, np.arange(table.rows))
    if len(groups) > 1:
        left = [name for name in inputs if not any(name in own.inputs for own in found)]
        first, *others = (_among(table, left, output, rows) for rows in nlargest(GROUPS, groups, key=len))
        found += [
            Giveaway(own.inputs, f"within each group, {output} follows from {' and '.join(own.inputs)}")
            for own in first
            if all(own.inputs in [other.inputs for other in theirs] for theirs in others)
        ]
    return found


def _among(table: Table, inputs: Sequence[str], output: str, rows: Integers) -> list[Giveaway]:
    rows = rows[~np.isnan(table.values[output][rows])]
    if len(rows) > SAMPLE:
        rows = np.random.default_rng(0).choice(rows, SAMPLE, replace=False)
    truth = table.values[output][rows]
    if len(np.unique(truth)) < 2:
        return []
    values = {name: table.values[name][rows] for name in inputs if name != output}
    is_class = table.columns[output].classes is not None
    numeric = {name: column for name, column in values.items() if table.columns[name].classes is None}
    found = [
        Giveaway((name,), f"{output} follows from {name}")
        for name, column in values.items()
        if (is_class or name not in numeric) and _fixes(column, truth, ordered=name in numeric)
    ]
    if not is_class:
        for terms in _exact_fits(numeric, truth, np.asarray):
            found.append(Giveaway(tuple(terms), f"{output} follows from {_sum(terms)}"))
            numeric = {name: column for name, column in numeric.items() if name not in terms}
        for terms in _exact_fits(numeric, truth, _logarithm):
            found.append(Giveaway(tuple(terms), f"{output} is a product of powers of {' and '.join(terms)}"))
    return found


def _fixes(column: Doubles, truth: Doubles, ordered: bool) -> bool:
    """Whether each class of the column, or each range of it if it is ordered, has one value of the output."""
    known = ~np.isnan(column)
    order = np.argsort(column[known], kind="stable")
    column, truth = column[known][order], truth[known][order]
    # A mistyped row differs from both its neighbours. There must be far fewer than rows that prove the rule.
    lone = (np.diff(truth, prepend=np.nan) != 0) & (np.diff(truth, append=np.nan) != 0)
    telling = len(truth) - np.unique(truth, return_counts=True)[1].max(initial=0)
    if TYPOS * lone.sum() <= telling:
        column, truth = column[~lone], truth[~lone]
    counts = np.unique(truth, return_counts=True)[1]
    steps, changes = column[1:] != column[:-1], truth[1:] != truth[:-1]
    if len(truth) - counts.max(initial=0) < EVIDENCE or (changes & ~steps).any():
        return False
    parts = 1 + int(changes.sum() if ordered else steps.sum())
    return parts * EVIDENCE <= len(truth) and (not ordered or parts == len(counts))


def _logarithm(values: Doubles) -> Doubles:
    return np.log(np.where(values > 0, values, np.nan))


def _exact_fits(
    columns: dict[str, Doubles], truth: Doubles, transform: Callable[[Doubles], Doubles]
) -> list[dict[str, float]]:
    """Disjoint sets of columns of which the truth is a linear function, with their coefficients."""
    truth = transform(truth)
    left = {name: transform(column) for name, column in columns.items()}
    # The emptiest columns go, until there are enough complete rows to judge by.
    names = sorted(left, key=lambda name: np.isnan(left[name]).sum())
    complete = np.logical_and.accumulate(~np.isnan([truth, *(left[name] for name in names)]))
    names = names[: (complete[1:].sum(axis=1) >= EVIDENCE + 2 * np.arange(1, len(names) + 1)).sum()]
    rows = complete[len(names)]
    left, truth = {name: left[name][rows] for name in names}, truth[rows]
    fits = []
    while left:
        sound = _sound_rows(np.column_stack([*left.values(), truth]))
        own = {name: column[sound] for name, column in left.items()}
        if not (terms := _fit(own, truth[sound])):
            break
        terms = _fewest(terms, own, truth[sound])
        fits.append({name: terms[name] for name in columns if name in terms})
        left = {name: column for name, column in left.items() if name not in terms}
    return fits


def _sound_rows(cells: Doubles) -> Integers:
    """All but the few rows that fit worst, by least trimmed squares. The last column is the truth."""
    cells = (cells - cells.mean(axis=0)) / np.maximum(cells.std(axis=0), 1e-100)
    x, truth = np.column_stack([cells[:, :-1], np.ones(len(cells))]), cells[:, -1]
    # A wild input would pull the fit to itself, so the first is made without the outlying rows.
    misses = abs(cells - np.median(cells, axis=0)).max(axis=1)
    for share in (4, 4, TYPOS, TYPOS):
        rows = np.argsort(misses)[: len(cells) - len(cells) // share]
        misses = abs(truth - x @ np.linalg.lstsq(x[rows], truth[rows])[0])
    return rows


def _fewest(terms: dict[str, float], columns: dict[str, Doubles], truth: Doubles) -> dict[str, float]:
    """An exact fit without the terms that it does not need: the slight ones all at once, then one by one."""
    parts = {name: abs(weight) * columns[name].std() for name, weight in terms.items()}
    terms = _fit({name: columns[name] for name in terms if parts[name] > EXACT * truth.std()}, truth) or terms
    for name in sorted(terms, key=parts.__getitem__):
        terms = _fit({other: columns[other] for other in terms if other != name}, truth) or terms
    return terms


def _fit(columns: dict[str, Doubles], truth: Doubles) -> dict[str, float]:
    """The coefficients if the fit is exact, else nothing."""
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = {name: spread for name, column in columns.items() if 0 < (spread := column.std()) < np.inf}
        if not spreads or not 0 < truth.std() < np.inf:
            return {}
    x = np.column_stack([(columns[name] - columns[name].mean()) / spread for name, spread in spreads.items()])
    weights = np.linalg.lstsq(x, truth - truth.mean())[0]
    if (truth - x @ weights).std() > EXACT * truth.std():
        return {}
    return {name: float(weight / spreads[name]) for name, weight in zip(spreads, weights, strict=True)}


def _sum(terms: dict[str, float]) -> str:
    parts = []
    for name, weight in terms.items():
        size = f"{abs(weight):.3g}"
        parts.append(f"{'−' if weight < 0 else '+'} {name if size == '1' else f'{size} × {name}'}")
    return " ".join(parts).removeprefix("+ ")
