"""The timeline's bars: every stretch of running or waiting, or sums of them where there are too many."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnsim.learning.tasks import TYPES
from learnsim.results.run import Run
from learnsim.scheduling.job import BACKGROUND, FOREGROUND

MOST_JOBS, MOST_BARS, MOST_SUMS = 20_000, 150_000, 700_000
_MOST_STEPS = 512
_LABELS = ["row", "level", "type", "state"]


class Bars(NamedTuple):
    table: pd.DataFrame
    """By `row`. A sum has no `job`, but the `count` of stretches that began in it and their `time`."""
    states: list[str]
    """What `state` stands for: the two grounds of running, then the reasons to wait."""
    single: int
    """The rows that show each job."""
    steps: int
    """Into which the other rows divide the run."""


def positions(values: Any, among: Any) -> np.ndarray:
    """-1 for a value that is not there."""
    return np.asarray(pd.Index(among).get_indexer(values))


def bars(run: Run, processes: list[str]) -> Bars:
    """A row for each of `processes`. The earlier ones have the first claim to being shown job by job."""
    states = [FOREGROUND, BACKGROUND, *(name for name, count in run.summary["postponed"].items() if count)]
    row_of_job = positions(run.jobs["process"], processes)
    stretches = _stretches(run, row_of_job, states)
    jobs, counts = (
        np.bincount(rows[rows >= 0], minlength=len(processes)) for rows in (row_of_job, stretches["row"])
    )
    single = _within_budget(jobs, counts)
    # The row of a process that is left out is -1.
    kept, summed = (np.append(own, False)[stretches["row"]] for own in (single, ~single))
    sums, steps = _summed(stretches[summed], run.info["scenario"]["duration"], len(processes) - single.sum())
    table = pd.concat([stretches[kept].assign(count=1, time=0.0), sums.assign(job=-1)])
    return Bars(table.sort_values(["row", "start", "time"]), states, int(single.sum()), steps)


def _stretches(run: Run, row_of_job: np.ndarray, states: list[str]) -> pd.DataFrame:
    """`job` is a position in the table of jobs, whose level and type its waits take."""
    jobs, both = run.jobs, ((run.stints, "ground"), (run.postponements, "reason"))
    job = positions(np.concatenate([table["job"] for table, _ in both]), jobs["job"])
    return pd.DataFrame(
        {
            "job": job,
            "row": row_of_job[job],
            "level": jobs["level"].to_numpy(np.uint8)[job],
            "type": positions(jobs["type"], TYPES).astype(np.uint8)[job],
            "state": np.concatenate([positions(table[name], states) for table, name in both]),
            **{edge: np.concatenate([table[edge] for table, _ in both]) for edge in ("start", "end")},
        },
        copy=False,
    )


def _within_budget(jobs: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    single, jobs_left, bars_left = np.zeros(len(jobs), bool), MOST_JOBS, MOST_BARS
    for row, (own_jobs, own_bars) in enumerate(zip(jobs, stretches, strict=True)):
        if own_jobs <= jobs_left and own_bars <= bars_left:
            single[row], jobs_left, bars_left = True, jobs_left - own_jobs, bars_left - own_bars
    return single


def _summed(stretches: pd.DataFrame, duration: float, rows: int) -> tuple[pd.DataFrame, int]:
    """With as many steps as the budget allows: a power of two, so that two steps merge into one."""
    steps = min(_MOST_STEPS, 2 ** int(np.log2(MOST_SUMS / max(rows, 1))))
    labels = [stretches[name].to_numpy() for name in _LABELS]
    shape = [int(own.max(initial=0)) + 1 for own in labels]
    of, step, count, time = _cut(stretches, duration / steps, steps)
    # One number for each cell, with the step as its lowest digits, is far quicker to group by.
    cells, count, time = _added(np.ravel_multi_index(labels, shape)[of] * steps + step, count, time)
    while len(cells) > MOST_SUMS and steps > 1:
        steps, (cells, count, time) = steps // 2, _added(cells // 2, count, time)
    *found, step = np.unravel_index(cells, (*shape, steps))
    edges = {"start": step * (duration / steps), "end": (step + 1) * (duration / steps)}
    return pd.DataFrame(
        dict(zip(_LABELS, found, strict=True)) | edges | {"count": count, "time": time}
    ), steps


def _added(cells: np.ndarray, *values: np.ndarray) -> list[np.ndarray]:
    places, distinct = pd.factorize(cells)
    return [distinct, *(np.bincount(places, own) for own in values)]


def _cut(stretches: pd.DataFrame, width: float, steps: int) -> list[np.ndarray]:
    """A piece for each step that a stretch touches: its stretch, its step, if it is the first, its length."""
    start, end = stretches["start"].to_numpy(), stretches["end"].to_numpy()
    first = np.minimum(start / width, steps - 1).astype(int)
    pieces = np.clip(np.ceil(end / width).astype(int), first + 1, steps) - first
    of = np.repeat(np.arange(len(start)), pieces)
    later = np.arange(len(of)) - (pieces.cumsum() - pieces)[of]
    step = first[of] + later
    return [
        of,
        step,
        later == 0,
        np.minimum(end[of], (step + 1) * width) - np.maximum(start[of], step * width),
    ]
