"""Noise on a stall: the last resort of a `certainty` job."""

from collections.abc import Sequence

from learnsim.arrays import Floats
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.fitting.selection import contest
from learnsim.learning.objectives import Objective
from learnsim.learning.result import Turn
from learnsim.learning.tasks import GRADIENT_RULES
from learnsim.networks.training.escape import shake


def contest_then_escape(
    tolerance: float, techniques: Sequence[str], batch: Batch, weights: Floats, objective: Objective
) -> list[Turn]:
    """After a stall above `tolerance`, shake a copy and train it. It replaces the weights if it does better.

    A stall within tolerance is seldom a local minimum, and a network without hidden neurons has none.
    """
    turns = contest(techniques, batch, weights, objective)
    rule = [rule for rule in GRADIENT_RULES if rule in techniques][:1]
    if not (rule and batch.network.graph.hidden):
        return turns
    stall = min(turn.after for turn in turns)
    if stall <= max(tolerance, objective.target):
        return turns
    shaken = weights.copy()
    shake(shaken, batch.effort.rng)
    batch.effort.work += len(shaken)
    after = min(turn.after for turn in contest(rule, batch, shaken, objective))
    if after < stall:
        weights[:] = shaken
    return [*turns, Turn("escape", stall, min(after, stall), objective.target)]
