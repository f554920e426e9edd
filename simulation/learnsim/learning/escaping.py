"""Noise on a stall: the last resort of a `certainty` job."""

from collections.abc import Sequence

from learnsim.arrays import Floats
from learnsim.learning.aim import Aim
from learnsim.learning.choice import Turn, contest
from learnsim.learning.lesson import Lesson
from learnsim.learning.task import GRADIENT_RULES
from learnsim.networks.training.escape import shake


def contest_then_escape(
    tolerance: float, techniques: Sequence[str], lesson: Lesson, weights: Floats, aim: Aim
) -> list[Turn]:
    """After a stall above `tolerance`, shake a copy and train it. It replaces the weights if it does better.

    A stall within tolerance is seldom a local minimum, and a network without hidden neurons has none.
    """
    turns = contest(techniques, lesson, weights, aim)
    rule = [rule for rule in GRADIENT_RULES if rule in techniques][:1]
    if not (rule and lesson.network.graph.hidden):
        return turns
    stall = min(turn.after for turn in turns)
    if stall <= max(tolerance, aim.target):
        return turns
    shaken = weights.copy()
    shake(shaken, lesson.effort.rng)
    lesson.effort.work += len(shaken)
    after = min(turn.after for turn in contest(rule, lesson, shaken, aim))
    if after < stall:
        weights[:] = shaken
    return [*turns, Turn("escape", stall, min(after, stall), aim.target)]
