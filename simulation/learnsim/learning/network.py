"""A process's network: a graph, its weights, and the scaling that it was trained with."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.learning.answering import answer
from learnsim.learning.belief import Belief
from learnsim.learning.layout import ANSWERS, BLOCKS, Layout
from learnsim.learning.moments import ANCHOR, COUNT, seen_classes
from learnsim.learning.scaling import (
    CODE,
    COLUMN,
    CONTEXT_NEURON,
    FILL,
    NUMBER,
    TRUST,
    current_scaling,
    new_slot,
    reexpress,
)
from learnsim.learning.settings import LearningSettings
from learnsim.networks.core.activations import ACTIVATIONS
from learnsim.networks.core.graph import Graph, add_dendrites, add_inputs, assemble, layered, random_weights
from learnsim.networks.core.tiles import aligned_rows

SETTLED_AFTER = 16
"""A scaling from fewer truths is too rough to carry over: the next one replaces it, and the weights stay."""

_scratch = cache(aligned_rows)  # shared safely, for a kernel holds the GIL and leaves nothing in it
_layered = cache(layered)


@dataclass(slots=True, eq=False)
class Network:
    """Never changed once it serves: learning makes a new one."""

    graph: Graph
    weights: Floats
    slots: Doubles
    codes: Indices
    """The CODE of each output slot."""
    settled: bool = False
    classes: int = 0
    """How many classes had arrived when it last took new ones in."""
    belief: Belief | None = None
    """If a Kalman filter made it: how sure that was of the weights."""
    values: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.values = _scratch(self.graph.inputs + len(self.graph.neurons))

    @property
    def size(self) -> tuple[int, int]:
        """Its neurons and dendrites."""
        return len(self.graph.neurons) - 1, len(self.weights)

    def answer(
        self, moments: Doubles, sheet: Doubles, marks: Doubles, start: int, end: int, scored: bool
    ) -> None:
        answer(
            self.graph,
            self.weights,
            self.slots,
            self.codes,
            self.values,
            moments,
            sheet,
            marks,
            start,
            end,
            scored,
        )

    def marks(self, moments: Doubles, rows: Doubles, outputs: int) -> Doubles:
        """New marks with the answers to all these rows or records."""
        marks = np.empty((len(rows), ANSWERS + BLOCKS * outputs))
        self.answer(moments, rows, marks, 0, len(rows), False)
        return marks

    def rescaled(self, moments: Doubles, trained: bool = True) -> "Network":
        """A copy in the current scaling, with the same answers. Untrained, it repeats the last value."""
        weights, slots = self.weights.copy(), self.slots.copy()
        current_scaling(slots, self.graph.inputs, moments)
        if self.settled:
            reexpress(self.graph, weights, self.slots, slots, moments)
        if not trained:
            slots[:, TRUST] = moments[self.slots[:, COLUMN].astype(int), ANCHOR] < 0
        settled = trained and moments[int(slots[-1, COLUMN]), COUNT] >= SETTLED_AFTER
        return Network(self.graph, weights, slots, self.codes, bool(settled), self.classes)

    def with_weights(self, weights: Floats) -> "Network":
        return self.with_graph(self.graph, weights)

    def with_graph(self, graph: Graph, weights: Floats) -> "Network":
        return Network(graph, weights, self.slots, self.codes, self.settled, self.classes)

    @property
    def input_columns(self) -> list[int]:
        return [int(column) for column in self.slots[: self.graph.inputs, COLUMN]]

    @property
    def context(self) -> float | None:
        """The present value of the context neuron, if there is one."""
        values = self.slots[self.slots[:, CODE] == CONTEXT_NEURON, FILL]
        return float(values[0]) if len(values) else None

    def in_context(self, value: float) -> "Network":
        slots = self.slots.copy()
        slots[slots[:, CODE] == CONTEXT_NEURON, FILL] = value
        return replace(self, slots=slots)

    def with_inputs(self, added: list[list[float]]) -> "Network":
        """With more slots, each feeding the first layer at weight 0."""
        graph = add_inputs(self.graph, len(added))
        sources, targets = graph.sources, graph.targets
        reading = np.union1d(
            targets[(sources > 0) & (sources <= graph.inputs)],
            np.setdiff1d(targets, targets[sources > graph.inputs]),
        )
        wired = add_dendrites(graph, self.weights, 1 + np.arange(self.graph.inputs, graph.inputs), reading)
        slots = np.insert(self.slots, self.graph.inputs, np.reshape(added, (-1, FILL + 1)), axis=0)
        return replace(self.with_graph(*wired), slots=slots)

    def with_class_output(self, column: int, code: int) -> "Network":
        """With an output neuron for one more class, wired as the one before it is, at weight 0."""
        graph, outputs = self.graph, self.slots[self.graph.inputs :]
        at = int(np.sum((outputs[:, COLUMN] < column) | (outputs[:, COLUMN] == column) & (self.codes < code)))
        unit, targets = graph.units - graph.outputs + at, graph.targets
        feeding = graph.sources[targets == unit - 1]
        grown = assemble(
            graph.inputs,
            graph.outputs + 1,
            np.append(graph.kinds, graph.kinds[-1]),
            np.append(graph.sources, feeding),
            np.append(targets + (targets >= unit), np.full(len(feeding), unit)),
            np.pad(self.weights, (0, len(feeding))),
        )
        slots = np.insert(self.slots, graph.inputs + at, new_slot(column, code), axis=0)
        return replace(self.with_graph(*grown), slots=slots, codes=np.insert(self.codes, at, code))


def slots_of(layout: Layout, moments: Doubles, column: int) -> list[list[float]]:
    """The input slots of a signal: one for a number, and one for each class that has arrived."""
    codes = seen_classes(moments, layout, column) if layout.columns[column].classes else [NUMBER]
    return [new_slot(column, code) for code in codes]


def new_network(layout: Layout, settings: LearningSettings, rng: np.random.Generator) -> Network:
    """It has no slot yet for any class that might never come, so nothing in it depends on later rows."""
    inputs = [new_slot(at, NUMBER) for at, column in enumerate(layout.inputs) if not column.classes]
    outputs = [
        new_slot(at, 1 if column.classes else NUMBER)
        for at, column in enumerate(layout.outputs, layout.first_output)
    ]
    kinds = ACTIVATIONS[settings.activation], ACTIVATIONS[settings.output]
    graph = _layered(len(inputs), settings.layers, len(outputs), *kinds)
    slots = np.array(inputs + outputs, np.float64)
    codes = slots[len(inputs) :, CODE].astype(np.int32)
    weights = (
        np.zeros(len(graph.sources), np.float32)
        if settings.adapted
        else random_weights(graph, rng, output_scale=0.3)
    )
    return Network(graph, weights, slots, codes)


def with_new_classes(
    network: Network, layout: Layout, moments: Doubles, wired: list[int], rng: np.random.Generator
) -> Network:
    """With a slot for each class that has arrived in an output, or in one of the `wired` columns."""
    known = {(column, code) for column, code in network.slots[:, [COLUMN, CODE]].tolist()}
    for column in range(layout.first_output, layout.width):
        for code in seen_classes(moments, layout, column):
            if code and (column, code) not in known:
                network = network.with_class_output(column, code)
    slots = (slot for column in wired for slot in slots_of(layout, moments, column))
    added = [slot for slot in slots if (slot[COLUMN], slot[CODE]) not in known]
    if not added:
        return network
    grown = network.with_inputs(added)
    # Equal weights would move in step under RProp, and the hidden neurons would never tell classes apart.
    new = (grown.graph.sources > network.graph.inputs) & (grown.graph.sources <= grown.graph.inputs)
    grown.weights[new] = rng.uniform(-0.3, 0.3, new.sum())
    return grown
