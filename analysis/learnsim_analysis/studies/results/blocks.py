"""Intervals over blocks of time, for runs on a table: there every seed meets the same rows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim_analysis.studies.intervals import block_interval

SEEDS, TIME, TOO_SHORT = "seeds", "time and seeds", "too short"
"""What an interval covers."""


def in_words(covers: set[str], seeds: int, replays: bool) -> str:
    """What some intervals cover. `replays` says that there is a table."""
    if not covers & {TIME, TOO_SHORT}:
        if seeds == 1:
            return "One seed gives no interval, so any difference may be chance."
        told = ["Intervals are over the seeds, which draw any generated data and the chance in training."]
    else:
        told = [
            "Intervals are over blocks of the table's time, and over the seeds. They cover more data of the "
            "same kind, but no change that the table does not show."
        ]
    notes = {
        "Those over the seeds alone say nothing of other rows than the table's.": replays and SEEDS in covers,
        "A table is too short to be sure where it has few scored times, or where the error drifts through "
        "most of it. The interval is then missing or widened.": TOO_SHORT in covers,
        "With one seed, they leave out part of the chance in training.": seeds == 1,
    }
    return " ".join([*told, *(note for note, holds in notes.items() if holds)])


def half_width(steps: list[Doubles], seeds: NDArray[np.intp]) -> tuple[float, str]:
    """Of the interval of one point's mean error, or of the first of two points' less the second's.

    Each point has rows of the place of a seed, the time, the sum of errors and the scored uses.
    """
    steps = [own[np.isin(own[:, 0], seeds)] for own in steps]
    times = np.unique(np.concatenate([own[:, 1] for own in steps]))
    values = np.zeros((len(seeds), len(times)))
    for sign, own in zip((1, -1), steps, strict=False):
        errors, scored = sums = np.zeros((2, *values.shape))
        sums[:, seeds.searchsorted(own[:, 0]), times.searchsorted(own[:, 1])] = own[:, 2:].T
        mean = errors.sum(axis=1, keepdims=True) / scored.sum(axis=1, keepdims=True)
        # Steps differ in their numbers of uses. The plain mean of these values is the run's error.
        values += sign * (mean + (errors - mean * scored) / scored.mean(axis=1, keepdims=True))
    (mean, _, high), too_short = block_interval(values)
    return high - mean, TOO_SHORT if too_short else TIME


def over_blocks(
    table: pd.DataFrame, values: pd.DataFrame, steps: pd.DataFrame, less: "pd.Series[int] | None"
) -> pd.DataFrame:
    """A table of means over seeds, with new intervals at each point that has `steps` for all its `values`.

    `values` has a row for each point and a column for each seed, and `less` the point that was subtracted.
    """
    placed = steps.assign(seed=values.columns.get_indexer(pd.Index(steps["seed"])))
    rows = placed[["seed", "time", "error", "scored"]].to_numpy(float)
    of = {point: rows[at] for point, at in placed.groupby("point").indices.items()}
    found = {}
    for point, known in zip(values.index, values.notna().to_numpy(), strict=True):
        sides = [of.get(own, rows[:0]) for own in ([point] if less is None else [point, less[point]])]
        if len(seeds := np.flatnonzero(known)) and all(np.isin(seeds, own[:, 0]).all() for own in sides):
            found[point] = half_width(sides, seeds)
    new = pd.DataFrame(list(found.values()), list(found), ["half", "covers"]).reindex(table.index)
    half = new["half"].astype(float).where(new["covers"].notna(), table["high"] - table["mean"])
    return table.assign(
        low=table["mean"] - half, high=table["mean"] + half, covers=new["covers"].fillna(table["covers"])
    )
