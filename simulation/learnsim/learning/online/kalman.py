"""A job of Kalman updates: the weights follow the new records, checked only for being finite."""

import math

import numpy as np

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.jit.decorators import helper, kernel, pinned
from learnsim.learning.model import Material
from learnsim.learning.neural.changes import weight_change
from learnsim.learning.neural.network import Network
from learnsim.learning.online.covariance import (
    TREND,
    FilterState,
    looseness,
    new_filter_state,
    noise_of,
    note_error,
    note_update,
)
from learnsim.learning.online.restart import filter_state_of, recall
from learnsim.learning.online.sgd import NO_DRAWS, add_gradient
from learnsim.learning.records.columns import ERROR_MADE
from learnsim.learning.result import Result, Turn
from learnsim.learning.tasks import FILTERS, REPLAYED, Updates
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import collect_gradient, units
from learnsim.networks.core.simd import PARTS
from learnsim.networks.core.tiles import TILE
from learnsim.networks.rules.kalman import Blocks, kalman, kalman_work, loosen


@helper
def pick_worst(records: Doubles, first: int, end: int, size: int, rows: Indices) -> int:
    """Put in `rows` the `size` records of a stretch that were answered worst. Returns how many."""
    count = 0
    for row in range(first, end):
        at = count
        while at and records[rows[at - 1], ERROR_MADE] <= records[row, ERROR_MADE]:
            rows[at] = rows[at - 1]
            at -= 1
        rows[at], count = row, min(count + 1, size)
    return count


@pinned
@kernel
def _update(
    graph: Graph,
    codes: Indices,
    slots: Doubles,
    weights: Floats,
    blocks: Blocks,
    covariance: Floats,
    notes: Floats,
    records: Doubles,
    draws: Doubles,
    updates: Updates,
) -> tuple[float, float, int]:
    """Returns the mean error of the new records used, just before and as expected after; and the work."""
    scratch = np.zeros((2 * units(graph) + len(slots), TILE), np.float32)
    parts, spare = np.zeros((len(weights), PARTS), np.float32), np.zeros((3, len(weights)), np.float32)
    gradient, gain, last = spare[0], spare[1], spare[2]
    rows = np.zeros((1, TILE + 1), np.int32)[0]
    old, outputs = len(records) - updates.fresh, len(weights) - len(notes) + TREND
    for row in range(old, len(records)):
        note_error(notes, records[row, ERROR_MADE])
    loosen(blocks, covariance, looseness(notes, updates.fresh))
    before = after = 0.0
    used, work = 0, 4 * updates.fresh + len(weights)
    for update in range(-updates.replays, updates.count):
        if update < 0:
            size = min(REPLAYED, len(records))
            for at in range(size):
                rows[at] = int(draws[update * REPLAYED + at] * len(records))
        else:
            first = old + update * updates.fresh // updates.count
            end = old + (update + 1) * updates.fresh // updates.count
            size = pick_worst(records, first, end, min(updates.size, TILE), rows)
        error, squares = add_gradient(graph, codes, slots, weights, records, rows[:size], scratch, parts)
        collect_gradient(parts, weights, 0.0, gradient)
        for edge in range(outputs, len(weights)):
            last[edge] = weights[edge]
        # A replayed record has been counted before, and a sum of misses holds more noise than one does.
        noise = noise_of(notes) * (3 if update < 0 else size**0.5)
        share = kalman(blocks, weights, gradient, covariance, gain, squares, noise)
        work += size * (3 * len(weights) + len(slots)) + kalman_work(covariance, weights)
        if update >= 0:
            note_update(notes, gradient[outputs:], last[outputs:], weights[outputs:])
            before, after, used = before + error, after + error * (1 - share), used + size
            work += 2 * (len(weights) - outputs)
    return before / used, after / used, work


def _filter_state(
    network: Network, former: FilterState | None, reach: int, known: int, afresh: bool
) -> FilterState:
    """A copy of the former one if it fits. A new one is the surer the more records are `known` already."""
    if former and not afresh and former.graph is network.graph and former.reach == reach:
        return FilterState(*former[:3], former.covariance.copy(), former.notes.copy())
    return new_filter_state(network.graph, reach, 1 / (1 + known / len(network.weights)), former)


def take_updates(material: Material[Network], updates: Updates) -> Result[Network]:
    knowledge = material.knowledge
    start, records, effort = material.model, material.records, material.effort
    technique, fresh = effort.task.techniques[0], min(updates.fresh, len(records))
    network, former, known = start, filter_state_of(knowledge.model), len(knowledge.memory) - fresh
    if updates.restart:
        network, former, known = recall(material)
    filter_state = _filter_state(
        network, former, FILTERS.index(technique), known, afresh=updates.restart and not known
    )
    weights = network.weights.copy()
    draws = effort.rng.random(updates.replays * REPLAYED) if updates.replays else NO_DRAWS
    updates = Updates(fresh, min(updates.count, fresh), *updates[2:])
    before, expected, work = _update(
        network.graph, network.codes, network.slots, weights, *filter_state[2:], records, draws, updates
    )
    effort.work += work
    turns = [Turn(technique, before, math.nan, 0)]
    change = weight_change((start if start.graph is network.graph else network).weights, weights)
    if not math.isfinite(change[1]):
        return Result(None, before, math.nan, False, turns)
    network = network.with_weights(weights)
    network.carried = filter_state
    return Result(network, before, math.nan, True, turns, change, expected=expected)
