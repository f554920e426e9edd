"""Which technique gets a turn: by rate of success, or by a contest of them all."""

from collections.abc import Sequence
from typing import NamedTuple

from learnsim.arrays import Floats
from learnsim.learning.aim import Aim
from learnsim.learning.lesson import Lesson
from learnsim.learning.task import GRADIENT_RULES, TECHNIQUES

MOST_TURNS, MOST_ROUNDS = 3, 10


class Turn(NamedTuple):
    technique: str
    before: float
    after: float
    target: float

    @property
    def success(self) -> float:
        """The share of the way to the target that the turn covered."""
        if self.after <= self.target:
            return 1.0
        return max(0.0, (self.before - self.after) / (self.before - self.target))


class Rates:
    """A process's rates of success, by learning type and technique."""

    def __init__(self) -> None:
        self._rates: dict[tuple[str, str], tuple[float, int]] = {}

    def rate(self, type: str, technique: str) -> float:
        return self._rates.get((type, technique), (1.0, 1))[0]

    def ranked(self, type: str, techniques: Sequence[str]) -> list[str]:
        return sorted(techniques, key=lambda technique: -self.rate(type, technique))

    def note(self, type: str, turns: Sequence[Turn]) -> None:
        """The starting 1 counts as a turn, so one bad turn does not rule a technique out for ever."""
        for turn in turns:
            rate, count = self._rates.get((type, turn.technique), (1.0, 1))
            self._rates[type, turn.technique] = rate + (turn.success - rate) / (count + 1), count + 1


def take_turn(technique: str, lesson: Lesson, weights: Floats, aim: Aim) -> Turn:
    turn = TECHNIQUES[technique]
    if hasattr(turn, "Settings"):
        turn = turn(turn.Settings(**lesson.effort.options.get(technique, {})))
    before, after = turn(lesson, weights, aim)
    return Turn(technique, before, after, aim.target)


def in_order(techniques: Sequence[str], lesson: Lesson, weights: Floats, aim: Aim) -> list[Turn]:
    """Each technique goes on from the best result so far, until the target or the third turn.

    A gradient rule that gains has the last turn, for no other finds much where it stalled.
    """
    turns = []
    for technique in techniques[:MOST_TURNS]:
        turns.append(turn := take_turn(technique, lesson, weights, aim))
        if turn.after <= aim.target or (technique in GRADIENT_RULES and turn.after < turn.before):
            break
    return turns


def contest(techniques: Sequence[str], lesson: Lesson, weights: Floats, aim: Aim) -> list[Turn]:
    """Try every technique from the same start, and go on with the best until the target or a stall."""
    tries = [weights.copy() for _ in techniques]
    turns = [take_turn(technique, lesson, own, aim) for technique, own in zip(techniques, tries, strict=True)]
    if not turns:
        return turns
    last = min(turns, key=lambda turn: turn.after)
    weights[:] = tries[turns.index(last)]
    for _ in range(MOST_ROUNDS - 1):
        if last.after <= aim.target or last.after > 0.98 * last.before:
            break
        last = take_turn(last.technique, lesson, weights, aim)
        turns.append(last)
    return turns
