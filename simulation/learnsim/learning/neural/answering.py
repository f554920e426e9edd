"""From a network's output neurons to answers and to errors."""

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.neural.scaling import CENTRE, CODE, COLUMN, GAIN, HEEDED, SHARE, scale_tile
from learnsim.learning.records.columns import ANSWERS, BASELINE, LAST_KNOWN, PROBABILITIES, PROPOSED, SCORED
from learnsim.learning.records.moments import ANCHOR, CLASSES_KEPT, LAST, OUTPUTS
from learnsim.learning.records.scoring import block
from learnsim.learning.records.trust import best_step, blend
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import forward, target_row, units
from learnsim.networks.core.simd import Lanes, if_above, like, load, magnitude, store, wide
from learnsim.networks.core.tiles import TILE

LEAST_SCORE = 0.01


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
def tile_errors(graph: Graph, codes: Indices, tiles: Floats, tile: int, values: Floats) -> Lanes:
    """The error on each record of a tile that has just passed forward."""
    answers, targets = units(graph) - graph.outputs, target_row(graph, tile)
    errors, output, columns = wide(), 0, 0
    while output < graph.outputs:
        if codes[output] < 0:
            miss = load(errors, values, answers + output) - load(errors, tiles, targets + output)
            errors = errors + magnitude(miss)
            output += 1
        else:
            truth = winner(codes, output, tiles, targets)[0]
            answer, output = winner(codes, output, values, answers)
            errors = errors + if_above(magnitude(answer - truth), 0.5, 1.0, 0.0)
        columns += 1
    return errors * (1 / columns)


@helper
def _mark_probabilities(
    codes: Indices, scores: Floats, lane: int, moments: Doubles, chances: Doubles
) -> None:
    """A class's score is trained towards 0 or 1, but may overshoot, and is never sure."""
    step, rest, total = int(moments[0, OUTPUTS]), 1.0, 0.0
    for code in range(int(moments[0, CLASSES_KEPT])):
        chances[code * step] = 0.0
    for at in range(len(codes)):
        rest -= scores[at, lane]
        if codes[at] < moments[0, CLASSES_KEPT]:
            chances[codes[at] * step] = min(max(scores[at, lane], LEAST_SCORE), 1.0)
            total += chances[codes[at] * step]
    chances[0] = min(max(rest, LEAST_SCORE), 1.0)
    total += chances[0]
    for code in range(int(moments[0, CLASSES_KEPT])):
        chances[code * step] /= total


@inlined
def propose_tile(
    codes: Indices, scores: Floats, first: int, count: int, moments: Doubles, marks: Doubles
) -> None:
    """Mark what the network says of `count` uses from `first` on: a class, or a number in spreads.

    `scores` has a row for each output neuron.
    """
    output, column = 0, block(moments, PROPOSED)
    while output < len(codes):
        end = output + 1
        if codes[output] >= 0:
            code, end = winner(codes, output, scores, 0)
            for lane in range(count if moments[0, CLASSES_KEPT] else 0):
                chances = marks[
                    first + lane, column + block(moments, PROBABILITIES) - block(moments, PROPOSED) :
                ]
                _mark_probabilities(codes[output:end], scores[output:end], lane, moments, chances)
            store(scores, output, code)
        for lane in range(count):
            marks[first + lane, column] = scores[output, lane]
        output, column = end, column + 1


@lean_kernel
def fill_anchors(slots: Doubles, moments: Doubles, sheet: Doubles, start: int, end: int) -> None:
    """The last known truth stands in for a nearest lag that is missing. `slots` are the outputs'."""
    for output in range(int(slots[0, COLUMN]), int(slots[-1, COLUMN]) + 1):
        anchor = int(moments[output, ANCHOR])
        for row in range(start, end if anchor >= 0 else start):
            if np.isnan(sheet[row, anchor]):
                sheet[row, anchor] = moments[output, LAST]


@lean_kernel
def _serve(
    slots: Doubles,
    moments: Doubles,
    sheet: Doubles,
    marks: Doubles,
    start: int,
    end: int,
    scored: bool,
    scaled: bool,
) -> None:
    """Turn what was proposed into answers. `slots` are the outputs'.

    What is `scaled` means nothing before any truth has arrived, so then there is no answer.
    """
    first_output = int(slots[0, COLUMN])
    for slot in range(len(slots)):
        output, is_class = int(slots[slot, COLUMN]), slots[slot, CODE] >= 0
        if slot and output == slots[slot - 1, COLUMN]:
            continue
        at, anchor, last = output - first_output, int(moments[output, ANCHOR]), moments[output, LAST]
        centre, share, gain = slots[slot, CENTRE], slots[slot, SHARE], slots[slot, GAIN]
        spread = 1 / gain if gain and slots[slot, HEEDED] else 0.0
        step = best_step(moments, output) if scaled and anchor >= 0 else 0
        for row in range(start, end):
            last_value = sheet[row, anchor] if anchor >= 0 else np.nan
            proposed = marks[row, block(moments, PROPOSED) + at]
            if is_class:
                baseline = last_value
            else:
                baseline = centre + share * sheet[row, anchor] if share else centre
                proposed = baseline + proposed * spread
            served = (
                np.nan if scaled and np.isnan(last) else blend(is_class, step, last_value, baseline, proposed)
            )
            marks[row, SCORED] = scored and not np.isnan(served) and (slot == 0 or marks[row, SCORED] > 0)
            marks[row, ANSWERS + at], marks[row, block(moments, LAST_KNOWN) + at] = served, last
            marks[row, block(moments, BASELINE) + at] = baseline
            marks[row, block(moments, PROPOSED) + at] = proposed


serve = pinned(_serve)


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
    outputs = slots[graph.inputs :]
    fill_anchors(outputs, moments, sheet, start, end)
    for first in range(start, end, TILE):
        count = min(TILE, end - first)
        scale_tile(slots[: graph.inputs], graph.inputs, sheet, first, count, values[1:])
        forward(wide(), graph, weights, values)
        propose_tile(codes, values[units(graph) - graph.outputs :], first, count, moments, marks)
    _serve(outputs, moments, sheet, marks, start, end, scored, True)
