"""From a network's output neurons to answers and to errors."""

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import inlined, lean_kernel, pinned
from learnsim.learning.layout import ANSWERS, SCORED
from learnsim.learning.moments import LAST
from learnsim.learning.scaling import CENTRE, COLUMN, GAIN, scale_tile
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import forward, target_row, units
from learnsim.networks.core.simd import Lanes, if_above, like, load, magnitude, store, wide
from learnsim.networks.core.tiles import TILE


@inlined
def winner(codes: Indices, output: int, rows: Floats, first: int) -> tuple[Lanes, int]:
    """The class with the highest score, of the output whose neurons begin at `output`; and where they end.

    `codes` has the CODE of each output slot, and the scores stand in `rows` from `first` on.
    """
    top, code, rest, end = like(wide(), -np.inf), wide(), like(wide(), 1.0), output
    while end < len(codes) and (end == output or codes[end] > 1):
        score = load(wide(), rows, first + end)
        code = if_above(score, top, codes[end], code)
        top = if_above(score, top, score, top)
        rest = rest - score
        end += 1
    return if_above(top, rest, code, 0.0), end


@inlined
def tile_errors(graph: Graph, codes: Indices, batch: Floats, tile: int, values: Floats) -> Lanes:
    """The error on each record of a tile that has just passed forward."""
    answers, targets = units(graph) - graph.outputs, target_row(graph, tile)
    errors, output, columns = wide(), 0, 0
    while output < graph.outputs:
        if codes[output] < 0:
            miss = load(errors, values, answers + output) - load(errors, batch, targets + output)
            errors = errors + magnitude(miss)
            output += 1
        else:
            truth = winner(codes, output, batch, targets)[0]
            answer, output = winner(codes, output, values, answers)
            errors = errors + if_above(magnitude(answer - truth), 0.5, 1.0, 0.0)
        columns += 1
    return errors * (1 / columns)


@inlined
def unscale_tile(
    slots: Doubles, codes: Indices, scores: Floats, first: int, count: int, marks: Doubles
) -> None:
    """Write the answers of `count` uses from `first` on. `scores` has a row for each output neuron."""
    output = column = 0
    while output < len(codes):
        slot = len(slots) - len(codes) + output
        centre, spread, end = slots[slot, CENTRE], 1 / slots[slot, GAIN], output + 1
        if codes[output] >= 0:
            code, end = winner(codes, output, scores, 0)
            store(scores, output, code)
        for lane in range(count):
            marks[first + lane, ANSWERS + column] = scores[output, lane] * spread + centre
        output, column = end, column + 1


@pinned
@lean_kernel
def answer(
    graph: Graph,
    weights: Floats,
    slots: Doubles,
    codes: Indices,
    values: Floats,
    moments: Doubles,
    sheet: Doubles,
    marks: Doubles,
    start: int,
    end: int,
    scored: bool,
) -> None:
    """Answer the rows from `start` up to `end`, reading only their signals."""
    for first in range(start, end, TILE):
        count = min(TILE, end - first)
        scale_tile(slots[: graph.inputs], graph.inputs, sheet, first, count, values[1:])
        forward(wide(), graph, weights, values)
        unscale_tile(slots, codes, values[units(graph) - graph.outputs :], first, count, marks)
    note_use(moments, int(slots[graph.inputs, COLUMN]), marks, start, end, scored)


@inlined
def note_use(moments: Doubles, first_output: int, marks: Doubles, start: int, end: int, scored: bool) -> None:
    """Mark whether uses will count, and the last known truths, which are the reference answers."""
    outputs = (marks.shape[1] - ANSWERS) // 2
    for row in range(start, end):
        marks[row, SCORED] = scored
        for output in range(outputs):
            marks[row, ANSWERS + outputs + output] = moments[first_output + output, LAST]
