"""How well each technique has served a process."""

from collections.abc import Sequence

from learnsim.learning.result import Turn


class SuccessRates:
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
