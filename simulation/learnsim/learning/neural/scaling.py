"""From the data's own units to those of a network, and a change of that scaling."""

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.jit.decorators import helper, kernel, lean_kernel, pinned
from learnsim.learning.records.columns import Columns
from learnsim.learning.records.moments import (
    ANCHOR,
    ANCHOR_MEAN,
    CLASSES,
    COUNT,
    OFFSET,
    SLOPE,
    SPREAD,
    seen_classes,
)
from learnsim.networks.core.activations import LINEAR
from learnsim.networks.core.graph import KIND, Graph
from learnsim.networks.core.passes import dendrites
from learnsim.networks.core.tiles import TILE, untiled

COLUMN, CODE, CENTRE, GAIN, ANCHOR_COLUMN, SHARE, HEEDED, FILL = range(8)
"""*Slots* have a row for each input of a network, then for each output.

A slot carries (value − SHARE × anchor − CENTRE) × GAIN of its COLUMN, or 1 where the value is its CODE; FILL
if it is missing. A column with no spread has a GAIN of 0. An output that is not HEEDED adds nothing.
A class output has no slot for class 0, whose score is what the others leave of 1.
"""
NUMBER, CONTEXT_SLOT = -1, -2
"""The CODE of slots that stand for no class."""

CLIP = 5.0


def new_slot(column: int, code: int) -> list[float]:
    return [column, code, 0, 1, -1, 0, 1, 0]


def slots_of(columns: Columns, moments: Doubles, column: int) -> list[list[float]]:
    """The input slots of a signal: one for a number, and one for each class that has arrived."""
    codes = seen_classes(moments, columns, column) if columns.all[column].classes else [NUMBER]
    return [new_slot(column, code) for code in codes]


def scaled(slots: Doubles, inputs: int, records: Doubles) -> tuple[Floats, Floats]:
    """The inputs and the targets of some records."""
    table = untiled(scaled_batch(slots, inputs, records), len(records))
    return table[:, :inputs], table[:, inputs:]


@helper
def scale_tile(slots: Doubles, inputs: int, rows: Doubles, first: int, count: int, tile: Floats) -> None:
    """Scale `count` rows from `first` on into the lanes of `tile`, a row for each slot."""
    for slot in range(len(slots)):
        column, code, fill = int(slots[slot, COLUMN]), slots[slot, CODE], slots[slot, FILL]
        centre, gain, clip = slots[slot, CENTRE], slots[slot, GAIN], CLIP if slot < inputs else 1e30
        anchor, share = int(slots[slot, ANCHOR_COLUMN]), slots[slot, SHARE]
        for lane in range(np.uint32(count)):
            value = rows[np.uint32(first + lane), column] if column < rows.shape[1] else np.nan
            if share:
                value -= share * rows[np.uint32(first + lane), anchor]
            scaled = (value - centre) * gain if code < 0 else 1.0 if value == code else 0.0
            scaled = clip if scaled > clip else -clip if scaled < -clip else scaled
            tile[slot, lane] = fill if np.isnan(value) else scaled


@pinned
@kernel
def scaled_batch(slots: Doubles, inputs: int, records: Doubles) -> Floats:
    tiles = (len(records) + TILE - 1) // TILE
    batch = np.zeros((tiles * len(slots), TILE), np.float32)
    for tile in range(tiles):
        count = min(TILE, len(records) - tile * TILE)
        scale_tile(slots, inputs, records, tile * TILE, count, batch[tile * len(slots) :])
    return batch


@pinned
@lean_kernel
def current_scaling(slots: Doubles, inputs: int, moments: Doubles, trained: bool) -> None:
    """Set the slots from what has arrived so far. Untrained, a model of a series gives only the baseline."""
    for slot in range(len(slots)):
        column, code = int(slots[slot, COLUMN]), slots[slot, CODE]
        if slot >= inputs:
            slots[slot, HEEDED] = trained or moments[column, ANCHOR] < 0
        if code == NUMBER:
            spread = moments[column, SPREAD]
            slots[slot, CENTRE] = moments[column, OFFSET]
            slots[slot, GAIN] = 1 / spread if spread > 0 else 0.0
            slots[slot, ANCHOR_COLUMN], slots[slot, SHARE] = moments[column, ANCHOR], moments[column, SLOPE]
        elif code >= 0 and slot < inputs:
            own = int(moments[column, CLASSES] + code)
            slots[slot, FILL] = moments[own, COUNT] / max(moments[column, COUNT], 1.0)


@helper
def _moved(old: Doubles, new: Doubles, slot: int, moments: Doubles) -> float:
    """How far a slot's zero has moved."""
    shares = new[slot, SHARE] - old[slot, SHARE]
    level = moments[int(new[slot, COLUMN]), ANCHOR_MEAN] if shares else 0.0
    return new[slot, CENTRE] - old[slot, CENTRE] + shares * level  # type: ignore[no-any-return]


@pinned
@lean_kernel
def reexpress(graph: Graph, weights: Floats, old: Doubles, new: Doubles, moments: Doubles) -> None:
    """Change the weights to give under the `new` scaling the answers that they gave under the `old`.

    No weights can undo a change of share, so that one is made good only at the anchor's mean.
    """
    neurons = len(graph.neurons) - 1
    for neuron in range(neurons):
        first, end = dendrites(graph, neuron)
        bias = np.float64(weights[first])
        for edge in range(first + 1, end):
            slot = graph.sources[edge] - 1
            if slot < graph.inputs and new[slot, GAIN] > 0:
                bias += weights[edge] * old[slot, GAIN] * _moved(old, new, slot, moments)
                weights[edge] *= old[slot, GAIN] / new[slot, GAIN]
        weights[first] = bias
        slot = len(new) - neurons + neuron
        if neuron < neurons - graph.outputs or not (old[slot, GAIN] and new[slot, GAIN]):
            continue
        if graph.neurons[neuron, KIND] == LINEAR:
            for edge in range(first, end):
                weights[edge] *= new[slot, GAIN] / old[slot, GAIN]
            weights[first] -= _moved(old, new, slot, moments) * new[slot, GAIN]
        else:  # no weights can undo a change of scale behind a bent output
            for field in (CENTRE, GAIN, SHARE):
                new[slot, field] = old[slot, field]
