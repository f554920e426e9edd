"""The learning types that change only weights. Each is a measure and a target."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.learning.aim import Aim
from learnsim.learning.choice import Turn, in_order, take_turn
from learnsim.learning.escaping import contest_then_escape
from learnsim.learning.layout import ERROR_MADE, USE
from learnsim.learning.lesson import Effort, Lesson
from learnsim.learning.network import Network
from learnsim.learning.result import Result, weight_change
from learnsim.learning.settings import LearningSettings
from learnsim.networks.core.graph import keep_dendrites

ADJUST_CHECK = 32
"""An `adjust` must not make this many of the newest records worse."""


class Material(NamedTuple):
    """All that a job works from."""

    network: Network
    """A copy, in the current scaling."""
    records: Doubles
    techniques: Sequence[str]
    """In order of success."""
    settings: LearningSettings
    effort: Effort
    learned_until: int
    """The number of truths at the last `learn`."""


def adjust(material: Material) -> Result:
    """The newest mismatch comes within tolerance."""
    records, tolerance = material.records, material.settings.tolerance
    newest = newest_mismatch(material)
    first = max(0, min(newest, len(records) - ADJUST_CHECK))
    lesson = Lesson(material.network, records[first:], material.effort)
    at = newest - first
    aim = Aim(at, at, at + 1, tolerance)
    return _pursue(material, lesson, aim, checked_from=max(0, lesson.count - ADJUST_CHECK))


def historical_adjust(material: Material) -> Result:
    """No record mismatches; only their number matters."""
    lesson = _all_records(material)
    return _pursue(material, lesson, Aim(0, 0, lesson.count, 0, material.settings.tolerance, counts=True))


def learn(material: Material) -> Result:
    """The records since the last `learn` do better than the older ones' average, or come within tolerance."""
    lesson = _all_records(material)
    older = older_records(material)
    average = lesson.error(material.network.weights, 0, older) if older else 0.0
    return _pursue(material, lesson, Aim(0, older, lesson.count, max(average, material.settings.tolerance)))


def historical_learn(material: Material) -> Result:
    """The memory error is halved."""
    lesson = _all_records(material)
    error = lesson.error(material.network.weights)
    return _pursue(material, lesson, Aim(0, 0, lesson.count, error / 2), before=error)


def certainty(material: Material) -> Result:
    """The memory error falls below the process's `certainty`."""
    lesson = _all_records(material)
    strategy = partial(contest_then_escape, material.settings.tolerance)
    return _pursue(material, lesson, Aim(0, 0, lesson.count, material.settings.certainty), strategy=strategy)


def retrain(material: Material) -> Result:
    """A `historical_learn` that runs one rule for all its epochs."""
    lesson, weights = _all_records(material), material.network.weights.copy()
    aim = Aim(0, 0, lesson.count, 0, stops=False, may_stay=material.effort.task.check)
    turn = take_turn(material.techniques[0], lesson, weights, aim)
    if aim.may_stay and turn.after > turn.before:
        weights = material.network.weights
    return _result(material.network, weights, [turn], turn.before, turn.after, turn.before / 2, turn.after)


def newest_mismatch(material: Material) -> int:
    mismatches = material.records[::-1, ERROR_MADE] > material.settings.tolerance
    return len(mismatches) - 1 - int(np.argmax(mismatches))


def older_records(material: Material) -> int:
    """How many came before the last `learn`. The newest never counts as one."""
    return min(int(np.sum(material.records[:, USE] <= material.learned_until)), len(material.records) - 1)


def _all_records(material: Material) -> Lesson:
    return Lesson(material.network, material.records, material.effort)


def _pursue(
    material: Material,
    lesson: Lesson,
    aim: Aim,
    before: float | None = None,
    checked_from: int = 0,
    strategy: Callable[[Sequence[str], Lesson, Floats, Aim], list[Turn]] = in_order,
) -> Result:
    """Take turns towards an aim, and drop a result that raises the mean error from `checked_from` on."""
    start = material.network.weights
    before = lesson.measure(start, aim) if before is None else before
    if before <= aim.target:
        return Result(None, before, before, met=True)
    weights = start.copy()
    turns = strategy(material.techniques, lesson, weights, aim)
    after = min((turn.after for turn in turns), default=before)
    measures_mean = not aim.counts and aim.judged == checked_from and aim.end == lesson.count
    old, new = (before, after) if measures_mean else (lesson.error(w, checked_from) for w in (start, weights))
    if new > old:
        # A dropped result is no success, or a technique that only fits the newest records would stay first.
        return Result(None, before, after, False, [t._replace(after=t.before) for t in turns], error=old)
    return _result(material.network, weights, turns, before, after, aim.target, new)


def _result(
    start: Network,
    weights: Floats,
    turns: Sequence[Turn],
    before: float,
    after: float,
    target: float,
    error: float,
) -> Result:
    change = weight_change(start.weights, weights)
    if not (change[0] and math.isfinite(change[1])):
        return Result(None, before, before, before <= target, turns, error=error)
    network = start.with_weights(weights)
    if any(turn.technique == "selective" for turn in turns) and not weights.all():
        network = start.with_graph(
            *keep_dendrites(start.graph, weights, (weights != 0) | (start.weights == 0))
        )
    return Result(network, before, after, after <= target, turns, change, error)
