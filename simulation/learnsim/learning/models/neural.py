"""Our own networks as a model: they have every technique, and can change their structure."""

from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.learning.fitting.ladder import pursue, retrain
from learnsim.learning.model import Effort, KnowledgeView, Material
from learnsim.learning.neural.names import BIAS, CONTEXT_NEURON, HIDDEN
from learnsim.learning.neural.network import Network
from learnsim.learning.neural.scaling import CODE, COLUMN, NUMBER, new_slot, scaled, slots_of
from learnsim.learning.online.kalman import take_updates
from learnsim.learning.online.sgd import take_steps
from learnsim.learning.records.columns import Columns
from learnsim.learning.records.moments import WIRED, seen_classes
from learnsim.learning.result import Result
from learnsim.learning.settings import LearningSettings
from learnsim.learning.structure.context import choose_context
from learnsim.learning.structure.rewiring import rewire
from learnsim.learning.structure.widening import widen
from learnsim.learning.tasks import Search, Steps, Updates
from learnsim.networks.core.activations import ACTIVATIONS
from learnsim.networks.core.graph import layered, random_weights

_layered = cache(layered)
_RESTRUCTURE = {"incremental_adjust": widen, "rewire": rewire}


class NeuralModel(Network):
    __slots__ = ()

    @classmethod
    def new(cls, columns: Columns, settings: LearningSettings, rng: np.random.Generator) -> Self:
        """It has no slot yet for any class that might never come, so nothing in it depends on later rows."""
        inputs = [new_slot(at, NUMBER) for at, column in enumerate(columns.inputs) if not column.classes]
        outputs = [
            new_slot(at, 1 if column.classes else NUMBER)
            for at, column in enumerate(columns.outputs, columns.first_output)
        ]
        kinds = ACTIVATIONS[settings.activation], ACTIVATIONS[settings.output]
        graph = _layered(len(inputs), settings.layers, len(outputs), *kinds)
        slots = np.array(inputs + outputs, np.float64)
        codes = slots[len(inputs) :, CODE].astype(np.int32)
        return cls(graph, random_weights(graph, rng, output_scale=0.3), slots, codes)

    @property
    def hidden_neurons(self) -> int:
        return self.graph.hidden

    def untrained(self, moments: Doubles) -> Self:
        return self.rescaled(moments, trained=False)

    def copy(self, knowledge: KnowledgeView, effort: Effort) -> Self:
        network, classes = self, knowledge.classes
        if self.classes != classes:
            network = self._with_new_classes(knowledge.columns, knowledge.moments, effort.rng)
            network = replace(network, classes=classes)
        effort.work += len(network.weights)
        return network.rescaled(knowledge.moments)

    def fit(self, material: Material[Any]) -> Result[Any]:
        task = material.effort.task
        if material.knowledge.episodes.switched:
            return choose_context(material)
        if isinstance(task.method, Search):
            return _RESTRUCTURE.get(task.type, pursue)(material)
        return retrain(material, task.checked)

    def update(self, material: Material[Any]) -> Result[Any]:
        if material.knowledge.episodes.switched:
            return choose_context(material)
        method = material.effort.task.method
        assert isinstance(method, Steps | Updates)
        return take_steps(material, method) if isinstance(method, Steps) else take_updates(material, method)

    def scaled(self, records: Doubles) -> tuple[Floats, Floats]:
        return scaled(self.slots, self.graph.inputs, records)

    def wiring(self, columns: Columns) -> tuple[Any, Any, Any]:
        def name(column: int, code: int) -> str:
            if column == columns.width:
                return CONTEXT_NEURON
            own = columns.all[column]
            return f"{own.name}={own.classes[code]}" if own.classes and code < len(own.classes) else own.name

        graph, slots = self.graph, [name(int(at), int(code)) for at, code in self.slots[:, [COLUMN, CODE]]]
        hidden = [HIDDEN.format(number + 1) for number in range(graph.hidden)]
        units = np.array([BIAS, *slots[: graph.inputs], *hidden, *slots[graph.inputs :]], object)
        return units[graph.sources], units[graph.targets], self.weights

    def _with_new_classes(self, columns: Columns, moments: Doubles, rng: np.random.Generator) -> Self:
        """With a slot for each class that has arrived in an output, or in a column that it reads."""
        network, known = self, {(column, code) for column, code in self.slots[:, [COLUMN, CODE]].tolist()}
        for column in range(columns.first_output, columns.width):
            for code in seen_classes(moments, columns, column):
                if code and (column, code) not in known:
                    network = network.with_class_output(column, code)
        wired = np.flatnonzero(moments[:, WIRED]).tolist()
        slots = (slot for column in wired for slot in slots_of(columns, moments, column))
        added = [slot for slot in slots if (slot[COLUMN], slot[CODE]) not in known]
        if not added:
            return network
        grown = network.with_inputs(added)
        # Equal weights would move in step under RProp, and the hidden neurons would never tell classes apart.
        new = (grown.graph.sources > network.graph.inputs) & (grown.graph.sources <= grown.graph.inputs)
        grown.weights[new] = rng.uniform(-0.3, 0.3, new.sum())
        return grown
