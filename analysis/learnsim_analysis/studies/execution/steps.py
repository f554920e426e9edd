"""The error and the score of a run on a table, summed over short steps of time, for intervals over blocks."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.metrics import METRICS, SQUARED
from learnsim.results.intervals import interval_of
from learnsim.results.recorder import LEVELS, Recorder
from learnsim.results.tally import ERROR, INTERVAL, LOSS, LOSSES, SCORED, USES, Tally
from learnsim.world.source import Integers

MOST_STEPS = 64


def error_steps(recorder: Recorder) -> Doubles | None:
    """Six rows: the level, or 0 for all by their weights; the time; the sum of errors, and the scored uses;
    the sum of the uses' parts in the score, and the uses that have one. The mean of the parts is the score.

    None without a table, or if one was replayed more than once: later times then hold no new data.
    """
    scenario, uses = recorder.scenario, Counter[str]()
    for tally in recorder.tallies:
        uses[tally.process] += int(tally.totals[USES])
    replays = ((scenario.sources[own.source].replay, uses[own.name]) for own in scenario.processes)
    if not scenario.tables or any(replay and count > len(replay.rows) for replay, count in replays):
        return None
    # A step is whole reporting intervals, and the same for every policy and seed.
    first, end = int(interval_of(recorder.edges, scenario.record.score_from)), len(recorder.edges) - 1
    starts = first + np.unique(np.arange(MOST_STEPS) * (end - first) // MOST_STEPS)
    sums = np.zeros((1 + len(LEVELS), len(starts), 4))
    for level in (0, *LEVELS):
        weights = scenario.entity.weights if level == 0 else [float(own == level) for own in LEVELS]
        if counted := [(own, weights[own.level - 1]) for own in recorder.tallies if weights[own.level - 1]]:
            sums[level] = _sums(counted, starts, scenario.record.metric)
    levels, steps = sums[..., 1].nonzero()
    return np.vstack([levels, recorder.edges[starts[steps]], sums[levels, steps].T]) if len(levels) else None


def _sums(tallies: Sequence[tuple[Tally, float]], starts: Integers, metric: str) -> Doubles:
    sums, ranked = np.zeros((len(starts), 4)), []
    for tally, weight in tallies:
        rows, outputs = tally.by_interval(), len(tally.columns.outputs)
        steps = starts[1:].searchsorted(rows[:, INTERVAL], "right")
        np.add.at(sums, steps, weight * rows[:, [ERROR, SCORED, LOSS, LOSSES]])
        for output in range(outputs * bool(tally.rankings)):
            own = np.vstack(tally.rankings[output::outputs])
            ranked.append([*own.T, np.full(len(own), weight), steps.repeat(rows[:, SCORED].astype(int))])
    if ranked:
        positive, probability, weights, steps = np.hstack(ranked)
        for column, parts in ((2, _parts_of_area(positive, probability, weights)), (3, 1)):
            sums[:, column] = np.bincount(steps.astype(int), weights * parts, len(starts))
    elif METRICS[metric].loss == SQUARED and sums[:, 2].any():
        root = np.sqrt(sums[:, 2].sum() / sums[:, 3].sum())  # and its tangent there
        sums[:, 2] = (root * sums[:, 3] + sums[:, 2] / root) / 2
    return sums


def _parts_of_area(positive: Doubles, probability: Doubles, weights: Doubles) -> Doubles:
    """The area under the ROC curve, plus each use's influence on it, as in DeLong's variance."""
    places = np.unique(probability, return_inverse=True)[1]
    of_positives, of_negatives = (np.bincount(places, weights * own) for own in (positive, 1 - positive))
    if not (of_positives.any() and of_negatives.any()):
        return np.full(len(places), np.nan)
    below, others = ((own.cumsum() - own / 2) / own.sum() for own in (of_negatives, of_positives))
    area, share = of_positives @ below / of_positives.sum(), of_positives.sum() / weights.sum()
    influence = np.where(positive, (below[places] - area) / share, (1 - others[places] - area) / (1 - share))
    return np.asarray(area + influence)
