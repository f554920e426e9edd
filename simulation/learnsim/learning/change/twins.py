"""Twins are records with the same inputs. A switch is when their outputs change for good."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined, lean_kernel, pinned
from learnsim.learning.records.columns import RECORD_EXTRA, SAME_HASH
from learnsim.learning.records.counters import CounterArray
from learnsim.learning.records.moments import WIRED, distance

FALSE_SWITCHES = 2e-4
"""A switch needs a run of agreeing twins that lone dissents would make no more often than this."""


@inlined
def same_inputs(state: CounterArray, moments: Doubles, space: Doubles, one: int, other: int) -> bool:
    same = True
    for column in range(state[0]["first_output"]):
        same &= not moments[column, WIRED] or space[one, column] == space[other, column]
    return same


@inlined
def earlier_twin(state: CounterArray, moments: Doubles, space: Doubles, of: int) -> int:
    """The row of the newest record before row `of` with the same inputs, or −1."""
    own = state[0]
    number = space[of, SAME_HASH]
    while number >= own["oldest"]:
        row = int(number) - own["base"]
        if same_inputs(state, moments, space, row, of):
            return row  # type: ignore[no-any-return]
        if not same_inputs(state, moments, space, of, of):  # with an input missing it has no twin
            break
        number = space[row, SAME_HASH]
    return -1


@inlined
def agree(state: CounterArray, moments: Doubles, space: Doubles, one: int, other: int) -> bool:
    """Whether the outputs of two records are at most two tolerances apart."""
    first, end, apart = state[0]["first_output"], space.shape[1] - RECORD_EXTRA, 0.0
    for column in range(first, end):
        apart += distance(moments, column, space[one, column], space[other, column])[0]
    return apart <= 2 * state[0]["tolerance"] * (end - first)  # type: ignore[no-any-return]


@helper
def is_switch(state: CounterArray, moments: Doubles, space: Doubles) -> bool:
    """Whether the newest record completes A A B B for its inputs; with noisy twins, A A B B B or more."""
    own = state[0]
    newest = own["written"] - 1 - own["base"]
    twin = earlier_twin(state, moments, space, newest)
    if twin < 0:
        return False
    own["repeats"] += 1
    own["disagreements"] += not agree(state, moments, space, newest, twin)
    if 3 * own["disagreements"] > own["repeats"] + 16:
        return False  # the inputs do not settle the output, so a run is chance
    noise, needed = own["dissents"] / own["repeats"], 2
    chance = noise * noise
    while chance > FALSE_SWITCHES and needed < 12:
        chance, needed = chance * noise, needed + 1

    run, first = 1, newest
    while twin >= 0 and run <= needed and agree(state, moments, space, newest, twin):
        run, first, twin = run + 1, twin, earlier_twin(state, moments, space, twin)
    older = earlier_twin(state, moments, space, twin) if twin >= 0 and run <= needed else -1
    if older < 0:
        return False
    if agree(state, moments, space, twin, older):
        own["switch_run"] = newest - first + 1
        return run == needed
    own["dissents"] += run == 1 and agree(state, moments, space, newest, older)
    return False


@pinned
@lean_kernel
def _compare_with_last(state: CounterArray, moments: Doubles, records: Doubles, found: Doubles) -> None:
    for row in range(found.shape[1]):
        found[0, row] = same_inputs(state, moments, records, row, len(records) - 1)
        found[1, row] = agree(state, moments, records, row, len(records) - 1)


def twins_of(
    record: Doubles, among: Doubles, state: CounterArray, moments: Doubles
) -> tuple[np.ndarray, np.ndarray]:
    """Which records have this one's inputs, and which agree with its outputs."""
    found = np.empty((2, len(among)))
    _compare_with_last(state, moments, np.vstack([among, record]), found)
    return found[0] > 0, found[1] > 0
