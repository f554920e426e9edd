"""A process's network: a graph, its weights, and the scaling that it was trained with."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.learning.neural.answering import answer
from learnsim.learning.neural.scaling import (
    CODE,
    COLUMN,
    CONTEXT_SLOT,
    FILL,
    current_scaling,
    new_slot,
    reexpress,
)
from learnsim.learning.records.moments import COUNT
from learnsim.networks.core.graph import Graph, add_dendrites, add_inputs, assemble
from learnsim.networks.core.tiles import aligned_rows

SETTLED_AFTER = 16
"""A scaling from fewer truths is too rough to carry over: the next one replaces it, and the weights stay."""

_scratch = cache(aligned_rows)  # shared safely, for a kernel holds the GIL and leaves nothing in it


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
    carried: Any = None
    """What the small updates that made it pass on to the next: a filter's state, or the last step."""
    values: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.values = _scratch(self.graph.inputs + len(self.graph.neurons))

    def __reduce__(self) -> tuple[Any, ...]:
        """The scratch space must be aligned, so it is not copied."""
        return type(self), (
            self.graph,
            self.weights,
            self.slots,
            self.codes,
            self.settled,
            self.classes,
            self.carried,
        )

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

    def rescaled(self, moments: Doubles, trained: bool = True) -> Self:
        """A copy in the current scaling, with the same answers."""
        weights, slots = self.weights.copy(), self.slots.copy()
        current_scaling(slots, self.graph.inputs, moments, trained)
        if self.settled:
            reexpress(self.graph, weights, self.slots, slots, moments)
        settled = trained and moments[int(slots[-1, COLUMN]), COUNT] >= SETTLED_AFTER
        return type(self)(self.graph, weights, slots, self.codes, bool(settled), self.classes)

    def with_weights(self, weights: Floats) -> Self:
        return self.with_graph(self.graph, weights)

    def with_graph(self, graph: Graph, weights: Floats) -> Self:
        return type(self)(graph, weights, self.slots, self.codes, self.settled, self.classes)

    @property
    def input_columns(self) -> list[int]:
        return [int(column) for column in self.slots[: self.graph.inputs, COLUMN]]

    @property
    def context(self) -> float | None:
        """The present value of the context neuron, if there is one."""
        values = self.slots[self.slots[:, CODE] == CONTEXT_SLOT, FILL]
        return float(values[0]) if len(values) else None

    def in_context(self, value: float) -> Self:
        slots = self.slots.copy()
        slots[slots[:, CODE] == CONTEXT_SLOT, FILL] = value
        return replace(self, slots=slots)

    def with_inputs(self, added: list[list[float]]) -> Self:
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

    def with_class_output(self, column: int, code: int) -> Self:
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
