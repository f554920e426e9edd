"""`incremental_adjust`: wire in a signal, add a context neuron, or add a hidden neuron."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.model import EpisodesView, Material
from learnsim.learning.neural.changes import weight_change
from learnsim.learning.neural.network import Network
from learnsim.learning.neural.scaling import (
    COLUMN,
    CONTEXT_SLOT,
    current_scaling,
    new_slot,
    scaled_batch,
    slots_of,
)
from learnsim.learning.records.columns import CONTEXT, Columns
from learnsim.learning.result import Result
from learnsim.learning.structure.context import context_values
from learnsim.learning.structure.holdout import FEWEST, Holdout, clearly_lower
from learnsim.networks.core.activations import ACTIVATIONS
from learnsim.networks.core.graph import add_neuron
from learnsim.networks.core.tiles import untiled
from learnsim.networks.rules.correlation import train_candidate


class Past(NamedTuple):
    """What was set aside before an alternation, and must still hold."""

    groups: Sequence[Doubles] = ()
    networks: Sequence[Network] = ()
    """Those that served the first groups."""
    returns: int = 0
    """How many contradictions in a row were returns."""


class Widened(NamedTuple):
    start: Network
    """The job's first network with the same change, to count changed weights against."""
    trained: Network
    records: Doubles
    error: float
    growth: tuple[str, str]


def past_of(episodes: EpisodesView) -> Past:
    if not episodes.returns:
        return Past()
    served = [episode for episode in episodes.past if len(episode.records)]
    twins = [episodes.corrected] if len(episodes.corrected) else []
    return Past([own.records for own in served] + twins, [own.model for own in served], episodes.returns)


def widen(material: Material[Network]) -> Result[Network]:
    """Keep the best change that beats the unchanged network, given the same training, on held-out records."""
    columns, moments = material.knowledge.columns, material.knowledge.moments
    past = past_of(material.knowledge.episodes)
    each = material.settings.memory // max(len(past.groups), 1) + 1
    groups = [*(group[-each:] for group in past.groups), material.records]
    records = np.vstack(groups)
    holdout = Holdout.of(material, len(records))
    untrained = holdout.errors(material.model, records)
    if len(records) < FEWEST or untrained.mean() <= material.settings.certainty:
        return Result(None, float(untrained.mean()), float(untrained.mean()), met=False)

    trials = Trials(holdout, records)
    if trials.error > material.settings.certainty:
        trials.signal(columns, moments)
        # A signal tells the context at once, a context neuron only after errors. One return may be chance.
        if not trials.passed and past.returns > 1 and material.model.context is None:
            values = context_values(material, groups, past.networks)
            trials.context_neuron(columns, np.repeat(values, [len(group) for group in groups]))
        if not any(widened.error < trials.error / 2 for widened in trials.passed):
            trials.hidden_neuron()
    if past.groups and not trials.passed:
        trials.training_alone(columns, untrained)
    return trials.result(explains=bool(past.groups))


class Trials:
    """Changes of structure, each tried against the unchanged network."""

    def __init__(self, holdout: Holdout, records: Doubles) -> None:
        self._holdout, self._material, self._records = holdout, holdout.material, records
        self._base = holdout.train(holdout.material.model, records)
        self._batch = holdout.batch(self._base, records)
        self._control = holdout.train(self._base, records)
        self._errors = holdout.errors(self._control, records)
        self.error = float(self._errors.mean())
        self.passed: list[Widened] = []

    def signal(self, columns: Columns, moments: Doubles) -> None:
        column = best_signal(self._batch, self._records[~self._holdout.held], columns, moments)
        if column is not None:
            growth = "signal", columns.all[column].name
            self._try(partial(with_signal, columns, moments, column), growth, self._records)

    def context_neuron(self, columns: Columns, values: Doubles) -> None:
        labelled = self._records.copy()
        labelled[:, CONTEXT] = values
        # The trial knows each record's context, and service only after errors, so a small gain is none.
        self._try(partial(with_context_neuron, columns, values[-1]), ("context_neuron", ""), labelled, 0.6)

    def hidden_neuron(self) -> None:
        base, batch, settings = self._base, self._batch, self._material.settings
        if base.graph.hidden < settings.neuron_limit:
            kind = ACTIVATIONS["tanh" if settings.activation == "linear" else settings.activation]
            incoming, work = train_candidate(
                base.graph, base.weights, batch.tiles, batch.count, kind, batch.effort.rng
            )
            batch.effort.work += work
            growth = "hidden_neuron", str(base.graph.hidden + 1)
            self._try(partial(with_hidden_neuron, kind, incoming), growth, self._records)

    def training_alone(self, columns: Columns, untrained: Doubles) -> None:
        """A signal wired in earlier may explain the episodes, once the network has trained on them all."""
        original = self._material.model
        wired = any(len(columns.inputs) <= column < columns.first_output for column in original.input_columns)
        if (
            wired
            and self.error <= self._material.settings.tolerance
            and clearly_lower(self._errors, untrained)
        ):
            self.passed.append(Widened(original, self._control, self._records, self.error, ("episodes", "")))

    def _try(
        self, change: Callable[[Network], Network], growth: tuple[str, str], records: Doubles, bar: float = 1
    ) -> None:
        trained = self._holdout.train(change(self._base), records)
        errors = self._holdout.errors(trained, records)
        if clearly_lower(errors, bar * self._errors):
            self.passed.append(
                Widened(change(self._material.model), trained, records, float(errors.mean()), growth)
            )

    def result(self, explains: bool) -> Result[Network]:
        turns, material = self._holdout.turns, self._material
        if not self.passed:
            return Result(None, self.error, self.error, False, turns)
        start, trained, records, error, growth = min(self.passed, key=lambda widened: widened.error)
        sample = None
        if explains and growth[0] != "hidden_neuron":
            sample = records[
                np.sort(material.effort.rng.permutation(len(records))[: material.settings.memory])
            ]
        change = weight_change(start.weights, trained.weights)
        return Result(trained, self.error, error, True, turns, change, error, growth, sample)


def best_signal(batch: Batch, records: Doubles, columns: Columns, moments: Doubles) -> int | None:
    """The unwired candidate whose products with the inputs and hidden values best explain the errors."""
    network = batch.network
    unwired = sorted(set(range(len(columns.inputs), columns.first_output)) - set(network.input_columns))
    slots = np.array([slot for column in unwired for slot in slots_of(columns, moments, column)], np.float64)
    if not len(slots):
        return None
    current_scaling(slots, len(slots), moments, True)
    signals = untiled(scaled_batch(slots, len(slots), records), len(records)).astype(np.float64)
    values, outputs = batch.values(network.weights).astype(np.float64), network.graph.outputs
    features, misses = values[:, :-outputs], batch.table[:, -outputs:] - values[:, -outputs:]
    count, size = features.shape
    batch.effort.work += len(slots) * (count * size * (1 + size + outputs) + size**3 / 3)

    def explained(signal: Doubles) -> float:
        products = features * signal[:, None]
        pull = products.T @ misses
        return float(np.sum(pull * np.linalg.solve(products.T @ products + np.eye(size), pull)))

    return int(slots[np.argmax([explained(signal) for signal in signals.T]), COLUMN])


def with_signal(columns: Columns, moments: Doubles, column: int, network: Network) -> Network:
    slots = np.array(slots_of(columns, moments, column), np.float64)
    current_scaling(slots, len(slots), moments, True)
    return network.with_inputs(slots.tolist())


def with_context_neuron(columns: Columns, value: float, network: Network) -> Network:
    return network.with_inputs([new_slot(columns.width, CONTEXT_SLOT)]).in_context(value)


def with_hidden_neuron(kind: int, incoming: np.ndarray, network: Network) -> Network:
    return network.with_graph(*add_neuron(network.graph, network.weights, kind, incoming))
