"""The course of a run in one small array, for studies that cannot afford its tables."""

import math

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.tasks import TYPES
from learnsim.results.intervals import coverage
from learnsim.results.recorder import LEVELS, Recorder
from learnsim.results.tally import INTERVAL, LOSS, LOSSES, USES

MOST_STEPS = 200
SERIES = (
    *((measure, str(level)) for measure in ("uses", "error") for level in LEVELS),
    *(("learning", type) for type in TYPES),
)
"""Uses per time unit and score by level, and the share of learner time by learning type."""


def history(recorder: Recorder) -> Doubles:
    """A row with the middle of each step, then one for each of `SERIES`. A step is whole intervals."""
    merged = math.ceil((len(recorder.edges) - 1) / MOST_STEPS)
    edges = np.append(recorder.edges[:-1:merged], recorder.edges[-1])
    sums = np.zeros((len(LEVELS), len(edges) - 1, LOSS + 1))
    for tally in recorder.tallies:
        rows = tally.by_interval()[:, : LOSS + 1]
        np.add.at(sums[tally.level - 1], rows[:, INTERVAL].astype(int) // merged, rows)
    learning = np.zeros((len(TYPES), len(edges) - 1))
    for stints in recorder.stints.parts():
        for type in {stint[4] for stint in stints} & set(TYPES):
            spans = np.array([stint[-2:] for stint in stints if stint[4] == type])
            learning[TYPES.index(type)] += coverage(edges, *spans.T) / recorder.scenario.entity.learners
    errors = sums[..., LOSS] / np.where(sums[..., LOSSES] > 0, sums[..., LOSSES], np.nan)
    errors = np.sqrt(errors) if recorder.scenario.record.metric == "rmse" else errors
    return np.vstack([(edges[:-1] + edges[1:]) / 2, sums[..., USES] / np.diff(edges), errors, learning])
