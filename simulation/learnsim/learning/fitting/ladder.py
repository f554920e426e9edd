"""A network's way to an objective, by turns of techniques; and a plain retraining."""

import math
from collections.abc import Sequence
from functools import partial

from learnsim.arrays import Floats
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.fitting.escape import contest_then_escape
from learnsim.learning.fitting.selection import in_order, take_turn
from learnsim.learning.model import Material
from learnsim.learning.neural.changes import weight_change
from learnsim.learning.neural.network import Network
from learnsim.learning.objectives import OBJECTIVES, Objective, first_checked
from learnsim.learning.result import Result, Turn
from learnsim.networks.core.graph import keep_dendrites


def retrain(material: Material[Network], check: bool) -> Result[Network]:
    """Run one rule for all its epochs."""
    network = material.model
    batch, weights = Batch(network, material.records, material.effort), network.weights.copy()
    objective = Objective(0, 0, batch.count, 0, stops=False, may_stay=check)
    turn = take_turn(material.techniques[0], batch, weights, objective)
    if check and turn.after > turn.before:
        weights = network.weights
    return _result(network, weights, [turn], turn.before, turn.after, turn.before / 2, turn.after, True)


def pursue(material: Material[Network]) -> Result[Network]:
    """Take turns towards the objective of the task's type, and drop a result that does harm."""
    type, start = material.effort.task.type, material.model.weights
    batch, objective, checked = _prepared(material, type)
    # That target was half of the error, so the error need not be paid for again.
    before = 2 * objective.target if type == "historical_learn" else batch.measure(start, objective)
    if before <= objective.target:
        return Result(None, before, before, met=True)
    weights = start.copy()
    if type == "certainty":
        turns = contest_then_escape(
            material.settings.tolerance, material.techniques, batch, weights, objective
        )
    else:
        turns = in_order(material.techniques, batch, weights, objective)
    after = min((turn.after for turn in turns), default=before)
    measures_mean = not objective.counts and objective.judged == checked and objective.end == batch.count
    old, new = (before, after) if measures_mean else (batch.error(own, checked) for own in (start, weights))
    if new > old:
        # A dropped result is no success, or a technique that only fits the newest records would stay first.
        return Result(None, before, after, False, [t._replace(after=t.before) for t in turns], error=old)
    return _result(material.model, weights, turns, before, after, objective.target, new)


def _prepared(material: Material[Network], type: str) -> tuple[Batch, Objective, int]:
    """A batch of only the records that count; and in it, the objective and the first record to check."""
    network, records, effort = material.model, material.records, material.effort
    if type != "adjust":
        batch = Batch(network, records, effort)
        return batch, OBJECTIVES[type](material, partial(batch.error, network.weights)), 0
    objective, checked = OBJECTIVES[type](material, lambda *_: math.nan), first_checked(type, len(records))
    first = min(objective.first, checked)
    at = objective.first - first
    return (
        Batch(network, records[first:], effort),
        Objective(at, at, at + 1, objective.target),
        checked - first,
    )


def _result(
    start: Network,
    weights: Floats,
    turns: Sequence[Turn],
    before: float,
    after: float,
    target: float,
    error: float,
    retrained: bool = False,
) -> Result[Network]:
    change = weight_change(start.weights, weights)
    if not (change[0] and math.isfinite(change[1])):
        return Result(None, before, before, before <= target, turns, error=error, retrained=retrained)
    network = start.with_weights(weights)
    if "selective" in [turn.technique for turn in turns] and not weights.all():
        network = start.with_graph(
            *keep_dendrites(start.graph, weights, (weights != 0) | (start.weights == 0))
        )
    return Result(network, before, after, after <= target, turns, change, error, retrained=retrained)
