"""The loop of Optimal Brain Damage (Le Cun, Denker and Solla, 1990): remove, retrain, and go on."""

from collections.abc import Callable

import numpy as np

from learnsim.networks.core.graph import keep_dendrites, without_idle_neurons
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.feedforward import respond, squared_error
from learnsim.networks.estimators.validation import two_valued
from learnsim.networks.rules.gradient import Patience, Rule
from learnsim.networks.training.loop import Training, batch_of
from learnsim.networks.training.saliency import saliencies

_FLOOR = 1e-3  # of the squared error: a share of nothing would allow nothing
_TRIES = 3  # the saliency is an estimate, so a removal that fails is not yet the end


def damage(
    start: Training, records: Records, rule: Rule, epochs: int, size: int | None, tolerance: float
) -> tuple[Training, float]:
    """The smallest network found, and the work. A graph keeps its biases, so a removed one is held at 0.

    Saliencies hold only at a minimum, so each retraining goes on to a stall, however small the error.
    """
    batch, count, work = batch_of(*records), len(records.signals), 0.0
    error_of = _measure(records)
    allowed = (1 + tolerance) * error_of(start) + _FLOOR
    best, stride, failures = start, len(start.weights), 0
    while failures < _TRIES:
        saliency, cost = saliencies(best.graph, best.weights, batch, count)
        order = np.flatnonzero(_free(best))
        order = order[np.argsort(saliency[order], kind="stable")][failures:]
        if len(order) <= 1:
            break
        stride = max(1, min(stride, len(order) // 10))
        smaller = _without(best, order[:stride])
        smaller.run(batch, count, rule, epochs, None, Patience(50), size)
        work += cost + smaller.work + count * len(smaller.weights)
        if np.isfinite(smaller.weights).all() and error_of(smaller) <= allowed:
            best, failures = smaller, 0
        else:
            stride, failures = stride // 2, failures + (stride == 1)
    best.work, best.errors = 0, start.errors
    return best, work


def _free(training: Training) -> np.ndarray:
    return training.free > 0 if len(training.free) else np.ones(len(training.weights), bool)


def _without(training: Training, removed: np.ndarray) -> Training:
    free = _free(training)
    free[removed] = False
    kept = [
        without_idle_neurons(*keep_dendrites(training.graph, values.astype(np.float32), free))
        for values in (training.weights * free, free)
    ]
    return Training(*kept[0], kept[1][1])


def _measure(records: Records) -> Callable[[Training], float]:
    """The squared error; or where targets have two values, the number of records that are wrong."""
    targets = records.targets
    middle = (targets.min(axis=0) + targets.max(axis=0)) / 2
    if not two_valued(targets):
        return lambda net: squared_error(net.graph, net.weights, records)
    if targets.shape[1] > 1 and np.all(np.sum(targets > middle, axis=1) == 1):  # classes: the highest wins
        right = targets.argmax(axis=1)
        return lambda net: np.sum(respond(net.graph, net.weights, records.signals).argmax(axis=1) != right)
    high = targets > middle
    return lambda net: np.any(
        (respond(net.graph, net.weights, records.signals) > middle) != high, axis=1
    ).sum()
