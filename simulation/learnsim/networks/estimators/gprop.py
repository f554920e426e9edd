"""G-Prop (Castillo and others, 1999): evolution chooses the first weights and the hidden neurons."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from learnsim.networks.core.activations import LINEAR, TANH
from learnsim.networks.core.graph import add_neuron, without_neurons
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Classes
from learnsim.networks.estimators.feedforward import Validated, first_weights, layers_for, respond
from learnsim.networks.estimators.validation import Count, Whole
from learnsim.networks.rules.gradient import QUICKPROP, Rule, safe_rate, usual_decay
from learnsim.networks.training.evolution import Genome, Individual, evolve
from learnsim.networks.training.loop import Training, batch_of


@dataclass(eq=False, repr=False)
class GProp(Validated):
    """An individual is trained by Quickprop, and judged on held-out records: by its wrong classes and then
    its size, or for numbers by its squared error.

    Without `validation` a quarter of the records is held out, or none of fewer than 20.

    Examples:
        >>> bits = [[0, 0], [0, 1], [1, 0], [1, 1]]
        >>> GProp(population=8, generations=3).fit(bits, [0, 1, 1, 0]).predict(bits).tolist()
        [0, 1, 1, 0]
    """

    population: Annotated[int, Field(ge=2, le=10**5)] = 20
    generations: Whole = 10
    _: KW_ONLY
    max_neurons: Annotated[int, Field(ge=2, le=10**4)] = 10
    """Individuals start with 2 to this many hidden neurons."""
    epochs: Count = 100
    """Of each individual's training."""

    def _start(self, records: Records) -> None:
        self._genomes = []
        for hidden in self._rng.integers(2, self.max_neurons + 1, self.population):
            graph = layers_for(records, [hidden], TANH, LINEAR)
            self._genomes.append(Genome(graph, first_weights(graph, None, self._rng)))

    def _learn(self, records: Records, held: Records | None = None) -> None:
        self._evolve(records, held, self.generations)

    def _learn_more(self, records: Records) -> None:
        """One more generation."""
        self._evolve(records, None, 1)

    def _evolve(self, records: Records, held: Records | None, generations: int) -> None:
        if held is None and len(records.signals) >= 20:
            out = self._rng.permutation(len(records.signals)) % 4 == 0
            records, held = (Records(records.signals[part], records.targets[part]) for part in (~out, out))
        judge = self._judge(records, held or records)
        ranked = evolve(self._genomes, judge, generations, self._rng, self._resized)
        self._genomes = [individual.genome for individual in ranked]
        self._take(ranked[0].genome.graph, ranked[0].trained)

    def _judge(self, records: Records, held: Records) -> Callable[[Genome], Individual]:
        batch, count = batch_of(*records), len(records.signals)

        def judge(genome: Genome) -> Individual:
            graph, training = genome.graph, Training(genome.graph, genome.weights.copy())
            rate = safe_rate(count, graph.units - graph.outputs)
            training.run(batch, count, Rule(QUICKPROP, rate, decay=usual_decay(count)), self.epochs)
            answers = respond(graph, training.weights, held.signals)
            self.work_ += training.work + len(answers) * len(training.weights)
            with np.errstate(over="ignore", invalid="ignore"):
                squares = float(np.square(answers - held.targets).sum())
            faults: tuple[float, ...] = (squares,)
            if isinstance(self._coding, Classes):
                wrong = self._coding.decode(answers) != self._coding.decode(held.targets)
                faults = wrong.sum(), graph.hidden, squares
            return Individual(faults if np.isfinite(squares) else (np.inf,), genome, training.weights)

        return judge

    def _resized(self, genome: Genome) -> Genome:
        """With a random hidden neuron added, removed, or both: that is, replaced."""
        (graph, weights), rng = genome, self._rng
        adds, removes = ((True, False), (False, True), (True, True))[rng.integers(3)]
        if removes and graph.hidden + adds > 2:
            graph, weights = without_neurons(graph, weights, [1 + graph.inputs + rng.integers(graph.hidden)])
        if adds and graph.hidden < self.max_neurons:
            incoming = rng.uniform(-1, 1, 1 + graph.inputs) / np.sqrt(1 + graph.inputs)
            graph, weights = add_neuron(
                graph, weights, TANH, np.pad(incoming, (0, graph.hidden)).astype(np.float32)
            )
        return Genome(graph, weights)
