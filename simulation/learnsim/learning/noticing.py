"""The two signs of a contradiction, looked for after every use: a break, and a switch between twins."""

from learnsim.arrays import Doubles
from learnsim.jit.decorators import helper, inlined
from learnsim.learning.layout import RECORD_EXTRA, SAME_HASH
from learnsim.learning.moments import WIRED, distance
from learnsim.learning.state import HISTORY, State

RECENT, EARLIER, FEWEST_EARLIER = 16, 64, 32
FALSE_SWITCHES = 2e-4
"""A switch needs a run of agreeing twins that lone dissents would make no more often than this."""


@inlined
def note_error(state: State, error: float) -> None:
    own = state[0]
    total = own["totals"][own["served"] % HISTORY] + error
    own["served"] += 1
    own["totals"][own["served"] % HISTORY] = total
    own["since_break"] += 1
    own["quiet"] -= 1


@inlined
def is_break(state: State) -> bool:
    """Whether the latest uses went so much worse than those before that the world must have changed."""
    own = state[0]
    earlier = min(EARLIER, own["since_break"] - RECENT)
    if own["quiet"] >= 0 or earlier < FEWEST_EARLIER:
        return False
    totals, now = own["totals"], own["served"]
    between = totals[(now - RECENT) % HISTORY]
    recent = (totals[now % HISTORY] - between) / RECENT
    before = (between - totals[(now - RECENT - earlier) % HISTORY]) / earlier
    return recent > own["tolerance"] and recent > own["floor"] and recent > own["ratio"] * before  # type: ignore[no-any-return]


@inlined
def same_inputs(state: State, moments: Doubles, space: Doubles, one: int, other: int) -> bool:
    same = True
    for column in range(state[0]["first_output"]):
        same &= not moments[column, WIRED] or space[one, column] == space[other, column]
    return same


@inlined
def earlier_twin(state: State, moments: Doubles, space: Doubles, of: int) -> int:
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
def agree(state: State, moments: Doubles, space: Doubles, one: int, other: int) -> bool:
    """Whether the outputs of two records are at most two tolerances apart."""
    first, end, apart = state[0]["first_output"], space.shape[1] - RECORD_EXTRA, 0.0
    for column in range(first, end):
        apart += distance(moments, column, space[one, column], space[other, column])[0]
    return apart <= 2 * state[0]["tolerance"] * (end - first)  # type: ignore[no-any-return]


@helper
def is_switch(state: State, moments: Doubles, space: Doubles) -> bool:
    """Whether the newest record completes A A B B for its inputs; with noisy twins, A A B B B or more."""
    own = state[0]
    newest = own["written"] - 1 - own["base"]
    twin = earlier_twin(state, moments, space, newest)
    if twin < 0:
        return False
    own["repeats"] += 1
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
