"""The course of a run in one small array, for studies that cannot afford its tables."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.learning.tasks import TYPES
from learnsim.results.intervals import coverage, interval_of
from learnsim.results.recorder import LEVELS, Recorder
from learnsim.results.tally import INTERVAL, LOSS, LOSSES, USES
from learnsim.scheduling.job import BACKGROUND, FOREGROUND, REASONS
from learnsim.scheduling.load import PARTS

Series = tuple[str, str]

MOST_STEPS = 200
FEWEST_PHASES = 4
"""With fewer reporting intervals in a cycle, what was recorded by interval is not folded."""
SERIES: tuple[Series, ...] = (
    *((measure, str(level)) for measure in ("uses", "error") for level in LEVELS),
    *((measure, type) for measure in ("learning", FOREGROUND, BACKGROUND) for type in TYPES),
    *(("learners", user) for user in ("answering", FOREGROUND, BACKGROUND)),
    *(("pursuits", fate) for fate in ("late", "missed")),
    *(("queue", what) for what in ("pursuits", "jobs")),
    *(("waits", reason) for reason in (*REASONS, "other")),
)
"""By level, the uses per time unit and the score. Shares of the learners' time: by learning type in both
grounds and in each, and by who had it. Shares of the pursuits that arrived. The mean numbers waiting."""
_ROWS = {series: row for row, series in enumerate(SERIES)}


class _Steps:
    """Stretches of the run, one after another."""

    def __init__(self, edges: Doubles) -> None:
        self.edges = edges

    def of(self, times: Doubles) -> NDArray[np.intp]:
        return interval_of(self.edges, times)

    def covered(self, starts: Doubles, ends: Doubles) -> Doubles:
        return coverage(self.edges, starts, ends)

    def totals(self, times: Doubles, values: Doubles | None = None) -> Doubles:
        return np.bincount(self.of(times), values, len(self.edges) - 1).astype(float)


class _Phases(_Steps):
    """The parts of the usage cycle. Each stands for that part of every cycle."""

    def of(self, times: Doubles) -> NDArray[np.intp]:
        return super().of(times % self.edges[-1])

    def covered(self, starts: Doubles, ends: Doubles) -> Doubles:
        (first, starts), (last, ends) = (np.divmod(own, self.edges[-1]) for own in (starts, ends))
        zeros = np.zeros(len(starts))
        total: Doubles = (last - first).sum() + super().covered(zeros, ends) - super().covered(zeros, starts)
        return total.clip(0)


def history(recorder: Recorder) -> Doubles:
    """A row with the middle of each step, then one for each of `SERIES`. A step is whole intervals.

    The last `PARTS` columns are the same for the parts of the usage cycle; NaN where there is none.
    """
    merged, cycle = math.ceil((len(recorder.edges) - 1) / MOST_STEPS), recorder.scenario.cycle
    axes = [_Steps(np.append(recorder.edges[:-1:merged], recorder.edges[-1]))]
    axes += [_Phases(np.linspace(0, cycle, PARTS + 1))] if cycle else []
    courses = [np.zeros((len(SERIES), len(axis.edges) - 1)) for axis in axes]
    for series, spans, scale in _stretches(recorder):
        for axis, course in zip(axes, courses, strict=True):
            course[_ROWS[series]] += axis.covered(*spans.T) * scale
    for axis, course in zip(axes, courses, strict=True):
        course /= _or_nan(axis.covered(recorder.edges[:1], recorder.edges[-1:]))
        for series, values in (*_of_uses(recorder, axis), *_of_pursuits(recorder, axis)):
            course[_ROWS[series]] = values
    if cycle and cycle < FEWEST_PHASES * recorder.edges[1]:
        courses[1][: 2 * len(LEVELS)] = np.nan
    timed = [np.vstack([_middles(axis.edges), own]) for axis, own in zip(axes, courses, strict=True)]
    return np.hstack(timed if cycle else [*timed, np.full((len(SERIES) + 1, PARTS), np.nan)])


def _middles(edges: Doubles) -> Doubles:
    return (edges[:-1] + edges[1:]) / 2


def _or_nan(divisors: Doubles) -> Doubles:
    return np.where(divisors > 1e-300, divisors, np.nan)


def _stretches(recorder: Recorder) -> Iterator[tuple[Series, Doubles, float]]:
    """Starts and ends, with the series that they count in and how much each counts."""
    share = 1 / recorder.scenario.entity.learners
    for stints in recorder.stints.parts():
        spans = defaultdict(list)
        for stint in stints:
            spans[stint[3:5]].append(stint[-2:])
        for (ground, type), own in spans.items():
            array, wanted = np.array(own), (("learners", ground), ("learning", type), (ground, type))
            yield from ((series, array, share) for series in wanted if series in _ROWS)
    for waits in recorder.postponements.parts():
        spans = defaultdict(list)
        for wait in waits:
            spans[wait[2] if wait[2] in REASONS else "other"].append(wait[-2:])
        for reason, own in spans.items():
            array = np.array(own)
            yield from ((series, array, 1) for series in (("waits", reason), ("queue", "jobs")))
    for pursuits in filter(None, recorder.pursuits.rows.parts()):
        array = np.array([pursuit[-3:] for pursuit in pursuits])
        yield ("queue", "pursuits"), array[:, :2], 1
        yield ("learners", "answering"), array[:, 1:], share


def _of_uses(recorder: Recorder, axis: _Steps) -> Iterator[tuple[Series, Doubles]]:
    middles = _middles(recorder.edges)
    steps, time = axis.of(middles), _or_nan(axis.totals(middles, np.diff(recorder.edges)))
    sums = np.zeros((len(LEVELS), len(time), LOSS + 1))
    for tally in recorder.tallies:
        rows = tally.by_interval()[:, : LOSS + 1]
        np.add.at(sums[tally.level - 1], steps[rows[:, INTERVAL].astype(int)], rows)
    for level, own in zip(LEVELS, sums, strict=True):
        errors = own[:, LOSS] / _or_nan(own[:, LOSSES])
        yield ("uses", str(level)), own[:, USES] / time
        yield ("error", str(level)), np.sqrt(errors) if recorder.scenario.record.metric == "rmse" else errors


def _of_pursuits(recorder: Recorder, axis: _Steps) -> Iterator[tuple[Series, Doubles]]:
    counts = np.zeros((3, len(axis.edges) - 1))
    for rows in filter(None, recorder.pursuits.rows.parts()):
        outcomes, arrived, starts = (np.array([row[at] for row in rows]) for at in (2, 3, 4))
        late = (outcomes == "answered") & (starts > arrived)
        counts += [axis.totals(own) for own in (arrived, arrived[late], arrived[outcomes == "missed"])]
    if counts.any():
        yield ("pursuits", "late"), counts[1] / _or_nan(counts[0])
        yield ("pursuits", "missed"), counts[2] / _or_nan(counts[0])
