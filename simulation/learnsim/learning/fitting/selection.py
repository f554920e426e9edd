"""Which technique gets a turn: by rate of success, or by a contest of them all."""

from collections.abc import Sequence

from learnsim.arrays import Floats
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.objectives import Objective
from learnsim.learning.result import Turn
from learnsim.learning.tasks import GRADIENT_RULES, TECHNIQUES

MOST_TURNS, MOST_ROUNDS = 3, 10


def take_turn(technique: str, batch: Batch, weights: Floats, objective: Objective) -> Turn:
    turn = TECHNIQUES[technique]
    if hasattr(turn, "Settings"):
        turn = turn(turn.Settings(**batch.effort.options.get(technique, {})))
    before, after = turn(batch, weights, objective)
    return Turn(technique, before, after, objective.target)


def in_order(techniques: Sequence[str], batch: Batch, weights: Floats, objective: Objective) -> list[Turn]:
    """Each technique goes on from the best result so far, until the target or the third turn.

    A gradient rule that gains has the last turn, for no other finds much where it stalled.
    """
    turns = []
    for technique in techniques[:MOST_TURNS]:
        turns.append(turn := take_turn(technique, batch, weights, objective))
        if turn.after <= objective.target or (technique in GRADIENT_RULES and turn.after < turn.before):
            break
    return turns


def contest(techniques: Sequence[str], batch: Batch, weights: Floats, objective: Objective) -> list[Turn]:
    """Try every technique from the same start, and go on with the best until the target or a stall."""
    tries = [weights.copy() for _ in techniques]
    turns = [
        take_turn(technique, batch, own, objective) for technique, own in zip(techniques, tries, strict=True)
    ]
    if not turns:
        return turns
    last = min(turns, key=lambda turn: turn.after)
    weights[:] = tries[turns.index(last)]
    for _ in range(MOST_ROUNDS - 1):
        if last.after <= objective.target or last.after > 0.98 * last.before:
            break
        last = take_turn(last.technique, batch, weights, objective)
        turns.append(last)
    return turns
