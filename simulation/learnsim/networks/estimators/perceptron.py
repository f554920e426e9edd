"""One layer of neurons: the rules of Rosenblatt (1958), of Widrow and Hoff (1960), and of Hebb (1949)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Floats
from learnsim.errors import InputError
from learnsim.networks.core.activations import ACTIVATIONS, LINEAR, TIE
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Span
from learnsim.networks.estimators.feedforward import (
    SPANS,
    Activation,
    Feedforward,
    first_weights,
    layers_for,
    respond,
)
from learnsim.networks.estimators.validation import Amount, Positive, Whole, two_valued
from learnsim.networks.rules.gradient import BACKPROP, ENDLESS, Rule
from learnsim.networks.training.loop import Training, batch_of

_OUTPUTS = {"perceptron": "step", "delta": "linear", "hebb": "sign"}


def hebb(signals: Floats, targets: Floats) -> Floats:
    """For each output, the sum over the records of its target times each signal, the bias's 1 first."""
    return np.column_stack([targets.sum(axis=0), targets.T @ signals]).ravel()


@dataclass(eq=False, repr=False)
class Perceptron(Feedforward):
    """The perceptron rule and the delta rule are one step by record: rate × (target − output) × signal.

    Examples:
        >>> bits = [[0, 0], [0, 1], [1, 0], [1, 1]]
        >>> Perceptron().fit(bits, [0, 0, 0, 1]).predict(bits).tolist()
        [0, 0, 0, 1]
    """

    rule: Literal["perceptron", "delta", "hebb"] | None = None
    """By default the perceptron rule for classes or targets of two values, and else the delta rule."""
    _: KW_ONLY
    output: Activation | None = None
    """By default step for the perceptron rule, linear for the delta rule, and sign for Hebb's."""
    epochs: Whole = 100
    """It stops sooner after an epoch without a miss. Hebb's rule makes one pass."""
    rate: Positive | None = None
    """By default 0.1, or for the delta rule one that suits the records."""
    threshold: float | None = None
    """Hold the threshold at this, where it would be learned as a bias."""
    initial: Amount | Sequence[float] = 0.0
    """The first weights, or the ± that they are drawn within. With `threshold`, leave the biases out."""
    shuffle: bool = True

    def _span(self, y: NDArray[Any], classes: bool) -> Span | None:
        two = classes or two_valued(y)
        sharp = two if self.output is None else self.output in ("step", "sign")
        self.rule_ = self.rule or ("perceptron" if sharp else "delta")
        self._output = self.output or _OUTPUTS[self.rule_]
        sharp = self._output in ("step", "sign")
        if self.rule_ != "hebb" and sharp != (self.rule_ == "perceptron"):
            raise InputError(
                f"rule={self.rule_!r} cannot train output={self._output!r}: the delta rule needs a slope, "
                "and the perceptron rule needs step or sign."
            )
        if sharp and not two:
            raise InputError(
                f"A {self._output} neuron has two values, and y has more. "
                "For classes say classify=True, and for numbers rule='delta'."
            )
        return SPANS.get(self._output)

    def _start(self, records: Records) -> None:
        graph = layers_for(records, (), LINEAR, ACTIVATIONS[self._output])
        free = (graph.sources > 0) | (self.threshold is None)
        weights = np.full(len(free), -(self.threshold or 0), np.float32)
        weights[free] = first_weights(graph._replace(sources=graph.sources[free]), self.initial, self._rng)
        self._take(graph, weights)
        self._sums = layers_for(records, (), LINEAR, LINEAR)
        self._free, self.epochs_ = free.astype(np.float32), 0

    def _learn(self, records: Records) -> None:
        self._train(records, self.epochs)

    def _learn_more(self, records: Records) -> None:
        """One epoch."""
        if self._output in ("step", "sign") and not np.isin(records.targets, SPANS[self._output]).all():
            raise InputError(
                "y has a value that the first records did not show. For numbers say rule='delta', "
                "and for classes give the first partial_fit all the `classes`."
            )
        self._train(records, 1)

    def _train(self, records: Records, epochs: int) -> None:
        count, rule = len(records.signals), Rule(BACKPROP, self.rate or self._default_rate(records, epochs))
        training = Training(self._graph, self._weights.copy(), self._free)
        if self.rule_ == "hebb":
            training.weights += rule.rate * self._free * hebb(*records)
            training.work = count * self.size_
        elif self.shuffle:
            training.run_shuffled(records, self._rng, rule, epochs, 0.0, ENDLESS, 1)
        else:
            training.run(batch_of(*records), count, rule, epochs, 0.0, ENDLESS, 1)
        training.require_finite()
        self._take(self._graph, training.weights)
        self.epochs_ += 1 if self.rule_ == "hebb" else len(training.errors)
        self.work_ += training.work

    def _default_rate(self, records: Records, epochs: int) -> float:
        """The delta rule overshoots on no record, and jitters less the more records there are."""
        if self.rule_ != "delta":
            return 0.1
        longest = 1 + float(np.square(records.signals, dtype=np.float64).sum(axis=1).max())
        return min(0.5 / longest, 100 / max(epochs * len(records.signals), 1))

    def _evidence(self, signals: Floats) -> NDArray[Any]:
        """Of classes, the sums say more than the steps do: several neurons may fire, or none."""
        if not (self._classifies() and self._output in ("step", "sign")):
            return self._outputs(signals)
        return respond(self._sums, self._weights, signals) + np.mean(SPANS[self._output]) + TIE
