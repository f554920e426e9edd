"""Cascade-correlation (Fahlman and Lebiere, 1990): a network that grows one frozen neuron at a time."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from learnsim.arrays import Floats
from learnsim.networks.core.activations import ACTIVATIONS, LINEAR, TANH
from learnsim.networks.core.graph import FIRST, add_neuron, layered
from learnsim.networks.core.passes import unit_values
from learnsim.networks.core.tiles import untiled
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Span
from learnsim.networks.estimators.feedforward import (
    SPANS,
    Validated,
    first_weights,
    layers_for,
    respond,
    squared_error,
)
from learnsim.networks.estimators.validation import Amount, Count, two_valued
from learnsim.networks.rules.correlation import POOL, best_candidate
from learnsim.networks.rules.gradient import QUICKPROP, Patience, Rule
from learnsim.networks.training.loop import SOLVED, Training, batch_of

_LIFT, _DECAY = 0.1, 1e-4


@dataclass(eq=False, repr=False)
class Cascade(Validated):
    """Each hidden neuron reads the inputs and all earlier ones. Only the outputs' weights are ever retrained.

    The paper's hidden neuron, a sigmoid of ± 0.5, is tanh(sum / 2) / 2. The graph holds it as a tanh.

    Examples:
        >>> bits = [[0, 0], [0, 1], [1, 0], [1, 1]]
        >>> Cascade().fit(bits, [0, 0, 0, 1]).graph_.hidden  # a straight line will do for AND
        0
        >>> Cascade().fit(bits, [0, 1, 1, 0]).predict(bits).tolist()
        [0, 1, 1, 0]
    """

    max_neurons: Annotated[int, Field(ge=0, le=1000)] = 25
    _: KW_ONLY
    output: Literal["linear", "sigmoid", "tanh"] | None = None
    """By default sigmoid for classes or targets of two values, and else linear."""
    within: Amount | None = None
    """Stop once every output is this near its scaled target. By default 0.4, or 0.1 for a linear output."""
    candidates: Annotated[int, Field(ge=1, le=1000)] = POOL
    epochs: Count = 100
    """The most of each phase."""

    def _span(self, y: NDArray[Any], classes: bool) -> Span | None:
        self._output = self.output or ("sigmoid" if classes or two_valued(y) else "linear")
        return SPANS.get(self._output)

    def _start(self, records: Records) -> None:
        graph = layers_for(records, (), LINEAR, ACTIVATIONS[self._output])
        self._take(graph, first_weights(graph, 1.0, self._rng))
        self.epochs_ = 0

    def _learn(self, records: Records, held: Records | None = None) -> None:
        best, lowest = (self._graph, self._weights), np.inf
        while True:
            misses = self._train_outputs(features := self._features(records), records.targets)
            error = squared_error(self._graph, self._weights, held) if held else 0.0
            self.work_ += self.size_ * len(held.signals) if held else 0
            if error <= lowest:
                best, lowest = (self._graph, self._weights), error
            if misses is None or self._graph.hidden >= self.max_neurons:
                break
            self._grow(features, misses)
        self._take(*best)

    def _learn_more(self, records: Records) -> None:
        """At most one more neuron."""
        misses = self._train_outputs(features := self._features(records), records.targets)
        if misses is not None and self._graph.hidden < self.max_neurons:
            self._grow(features, misses)
            self._train_outputs(self._features(records), records.targets)

    def _features(self, records: Records) -> Floats:
        """What the outputs read: the signals, and the hidden neurons in the paper's range."""
        graph, count = self._graph, len(records.signals)
        self.work_ += count * self.size_
        values = untiled(unit_values(graph, self._weights, batch_of(*records)), count)
        return values[:, 1 : -graph.outputs] * self._ranges[1:]

    @property
    def _ranges(self) -> Floats:
        return np.repeat(np.array([1, 0.5], np.float32), [1 + self._graph.inputs, self._graph.hidden])

    @property
    def _outgoing(self) -> Floats:
        """A view of the outputs' weights, a row for each."""
        return self._weights[self._graph.neurons[self._graph.hidden, FIRST] :].reshape(
            self._graph.outputs, -1
        )

    def _train_outputs(self, features: Floats, targets: Floats) -> Floats | None:
        """Returns what still flows back from each output, or None if all are near enough."""
        (count, width), kind = features.shape, ACTIVATIONS[self._output]
        layer = layered(width, (), targets.shape[1], LINEAR, kind)
        training = Training(layer, (self._outgoing / self._ranges).ravel())
        # A linear output has no bound, so the paper's rate would diverge on many or large signals.
        power = 1 + float(np.square(features).sum()) / count if kind == LINEAR else 1.0
        rule = Rule(QUICKPROP, 1 / (count * power), growth=2.0, decay=_DECAY, lift=_LIFT * (kind != LINEAR))
        within = (0.1 if kind == LINEAR else 0.4) if self.within is None else self.within
        ending = training.run(batch_of(features, targets), count, rule, self.epochs, within, Patience(12))
        training.require_finite()
        self._outgoing[:] = training.weights.reshape(targets.shape[1], -1) * self._ranges
        self.epochs_ += len(training.errors)
        self.work_ += training.work
        if ending == SOLVED:
            return None
        answers = respond(layer, training.weights, np.ascontiguousarray(features))
        if kind == LINEAR:
            return answers - targets
        low, high = SPANS[self._output]
        return (answers - targets) * ((answers - low) * (high - answers) + _LIFT)

    def _grow(self, features: Floats, misses: Floats) -> None:
        # As a tanh, the paper's neuron has half the weights and twice the value: 1/8 of its rate of 100.
        best = best_candidate(features, misses, TANH, self._rng, self.epochs, self.candidates, 0.5, 100 / 8)
        self._take(*add_neuron(self._graph, self._weights, TANH, best.incoming * self._ranges))
        self._outgoing[:, -1] = -best.covariances / 4
        self.epochs_ += best.epochs
        self.work_ += best.work
