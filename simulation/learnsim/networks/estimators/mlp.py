"""The multilayer perceptron (Rumelhart, Hinton and Williams, 1986), with early stopping (Prechelt, 1994)."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from learnsim.errors import InputError
from learnsim.networks.core.activations import ACTIVATIONS
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Span
from learnsim.networks.estimators.feedforward import (
    SPANS,
    Activation,
    Validated,
    first_weights,
    layers_for,
    respond,
    squared_error,
)
from learnsim.networks.estimators.validation import Amount, Count, Positive, Share, Whole, check, two_valued
from learnsim.networks.rules.gradient import (
    BACKPROP,
    ENDLESS,
    RPROP,
    RULES,
    Patience,
    Rule,
    safe_rate,
    usual_decay,
)
from learnsim.networks.training.escape import shake
from learnsim.networks.training.loop import GOING, SOLVED, STALLED, Training, batch_of
from learnsim.networks.training.pruning import prune

STRIP = 5
"""Epochs between checks on the validation records."""

_STALL = Patience(30)

Run = Callable[[int], int]
"""Trains for at most so many epochs, and says why it ended."""


@dataclass(eq=False, repr=False)
class MLP(Validated):
    """Layers of neurons, trained by backpropagation, RProp or Quickprop.

    Examples:
        >>> bits = [[0, 0], [0, 1], [1, 0], [1, 1]]
        >>> net = MLP(hidden=[8]).fit(bits, ["same", "differ", "differ", "same"])
        >>> net.predict([[1, 0], [1, 1]]).tolist()
        ['differ', 'same']
    """

    hidden: Sequence[Count] | Count = (8,)
    """Neurons in each hidden layer."""
    _: KW_ONLY
    rule: Literal["rprop", "quickprop", "backprop"] | None = None
    """By default RProp. It needs all the records in each step, so with `batch` or `partial_fit`, backprop."""
    activation: Activation = "tanh"
    output: Activation = "linear"
    epochs: Whole = 500
    within: Amount | None = None
    """Stop once every output is this near its scaled target."""
    rate: Positive | None = None
    """On the gradient summed over a step's records; for RProp the first step. The default suits the size."""
    momentum: Share = 0.9
    """Of backpropagation."""
    batch: Count | None = None
    """Records to a step of backpropagation: 1 is by record, and None is all."""
    shuffle: bool = True
    growth: Annotated[float, Field(ge=1)] = 1.75
    """The most that a step of Quickprop may be, in steps before it."""
    decay: Amount | None = None
    """Times each weight, it is added to an epoch's gradient. By default only the two fast rules have some."""
    lift: Amount = 0.0
    """Added to every slope, against flat spots."""
    initial: Amount | Sequence[float] | None = None
    """The first weights, or the ± that they are drawn within."""
    escape: bool = False
    """Shake the weights on a stall, and keep the best that were found."""
    overfit: Amount = 0.05
    """Stop once the validation error is this share above its lowest."""

    def prune(self, x: ArrayLike, y: ArrayLike, tolerance: float = 0.05) -> Self:
        """Optimal Brain Damage: remove the weights that matter least, and retrain after each removal.

        It ends before the error on these records would rise by more than the share `tolerance`. The error
        is the number of wrong records for classes or targets of two values, and else the squared error.
        """
        self._require_fitted()
        self._check_parameters()
        check("tolerance", tolerance, Amount)
        records = self._coded(x, y)
        batch, count = batch_of(*records), len(records.signals)
        rule = self._rule(min(self.batch or count, count))

        def retrain(smaller: Training) -> None:  # to a stall, for saliencies hold only at a minimum
            smaller.run(batch, count, rule, self.epochs, None, Patience(50), self.batch)

        pruned, work = prune(self._training, batch, count, retrain, _measure(records), tolerance)
        self._training: Training = pruned
        self._stepped_by = rule.kind
        self._take(pruned.graph, pruned.weights)
        self.work_ += work
        return self

    @property
    def errors_(self) -> NDArray[np.float64]:
        """The mean squared error met in each epoch, on the scaled targets."""
        return np.array(self._training.errors)

    @property
    def epochs_(self) -> int:
        return len(self._training.errors)

    def _span(self, y: NDArray[Any], classes: bool) -> Span | None:
        return SPANS.get(self.output)

    def _start(self, records: Records) -> None:
        hidden = np.atleast_1d(self.hidden).tolist()
        for name in self.output, self.activation if hidden else self.output:
            if name in ("step", "sign"):
                raise InputError(
                    f"A gradient rule needs a slope, and {name!r} has none. Perceptron can train it."
                )
        graph = layers_for(records, hidden, ACTIVATIONS[self.activation], ACTIVATIONS[self.output])
        self._take(graph, first_weights(graph, self.initial, self._rng))
        self._training, self._stepped_by = Training(graph, self._weights), -1

    def _learn(self, records: Records, held: Records | None = None) -> None:
        run = self._runner(records, _STALL if self.escape else ENDLESS)
        if held or self.escape:
            self._keep_best(run, held or records, early=held is not None)
        else:
            run(self.epochs)
        self._settle()

    def _learn_more(self, records: Records) -> None:
        """One epoch."""
        before = self._weights.copy()
        self._runner(records, ENDLESS, partial=True)(1)
        try:
            self._settle()
        except InputError:
            self._weights[:] = before
            self._training.forget_moves()
            raise

    def _settle(self) -> None:
        self._training.require_finite()
        self.work_ += self._training.work
        self._training.work = 0

    def _rule(self, size: int, partial: bool = False) -> Rule:
        kind, graph = RULES[self.rule or ("backprop" if partial or self.batch else "rprop")], self._graph
        if self.batch and kind != BACKPROP:
            raise InputError(f"{self.rule} steps on all the records at once. For batch, use rule='backprop'.")
        rate = 0.1 if kind == RPROP else safe_rate(max(size, 100), graph.units - graph.outputs)
        decay = (kind != BACKPROP) * usual_decay(size) if self.decay is None else self.decay
        return Rule(kind, self.rate or rate, self.momentum, self.growth, decay, self.lift)

    def _runner(self, records: Records, patience: Patience, partial: bool = False) -> Run:
        count = len(records.signals)
        size = min(self.batch or count, count)
        batch, rule = batch_of(*records), self._rule(size, partial)
        if rule.kind != self._stepped_by:  # each rule reads the kept moves in its own way
            self._training.forget_moves()
            self._stepped_by = rule.kind
        if size == count or not self.shuffle:
            return lambda epochs: self._training.run(batch, count, rule, epochs, self.within, patience, size)
        return lambda epochs: self._training.run_shuffled(
            records, self._rng, rule, epochs, self.within, patience, size
        )

    def _keep_best(self, run: Run, judged: Records, early: bool) -> None:
        """Judge at each stall, and if `early` after each strip. Stalls are shaken off."""
        best, lowest, since_shake = self._weights.copy(), np.inf, np.inf
        while left := self.epochs - self.epochs_:
            ending = run(min(STRIP, left) if early else left)
            self._training.require_finite()
            error = squared_error(self._graph, self._weights, judged)
            self.work_ += self.size_ * len(judged.signals)
            if error < lowest or (ending == SOLVED and not early):
                best, lowest = self._weights.copy(), error
            since_shake = min(since_shake, error)
            if ending == SOLVED or (ending == GOING and error > (1 + self.overfit) * since_shake):
                break
            if ending == STALLED:
                shake(self._weights, self._rng)
                self._training.forget_moves()
                since_shake = np.inf
        self._weights[:] = best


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
