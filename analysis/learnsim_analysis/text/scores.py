"""Errors in words. That of a number is a distance, and that of a class a share of wrong answers."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from math import isnan
from typing import Any

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import declared
from learnsim_analysis.text.wording import number, percent


class ErrorUnit(StrEnum):
    SPREADS = "spreads of the output"
    WRONG = "share of wrong answers"
    MIXED = "spreads; for a class, the share wrong"

    def of(self, error: float | None) -> str:
        """Such as "0.239", or "23.9% wrong"."""
        if self != ErrorUnit.WRONG or error is None or isnan(error):
            return number(error)
        return f"{number(100 * error, 2)}% wrong" if 0 < error < 0.001 else f"{error:.1%} wrong"


class ErrorUnits:
    """The unit of each error of a run, from `Run.info`. It takes declared names and members' alike."""

    def __init__(self, info: Mapping[str, Any]) -> None:
        self._processes, self._goals = info["scenario"]["processes"], info["scenario"]["goals"]
        self._classes = {declared(name, self._processes): len(own) for name, own in info["classes"].items()}
        self.overall = self.goals(self._goals)

    def process(self, name: str) -> ErrorUnit:
        name = declared(name, self._processes)
        if name not in self._classes:
            return ErrorUnit.SPREADS
        whole = self._classes[name] == len(self._processes[name]["outputs"])
        return ErrorUnit.WRONG if whole else ErrorUnit.MIXED

    def goals(self, names: Iterable[str]) -> ErrorUnit:
        """Of their mean error, which includes that of the processes whose answers theirs take."""
        used: set[str] = set()
        left = [own for name in names for own in self._goals[declared(name, self._goals)]["processes"]]
        while left:
            if (name := declared(left.pop(), self._processes)) in self._processes and name not in used:
                used.add(name)
                left += (own.rpartition(".")[0] for own in self._processes[name]["inputs"])
        units = set(map(self.process, used))
        return units.pop() if len(units) == 1 else ErrorUnit.MIXED


def level_errors(run: Run) -> dict[str, str]:
    """In words, for each level that has a goal."""
    units, levels = ErrorUnits(run.info), run.summary["levels"]
    return {
        str(level): units.goals(goals.unique()).of(levels[str(level)]["error"])
        for level, goals in run.goals.groupby("level")["goal"]
    }


def against_last_value(row: Any, unit: ErrorUnit) -> tuple[str, str, str]:
    """A process's error in the data's own units, that of repeating the last value, and how they compare."""
    own, reference = row.raw_error, row.last_value_error
    if isnan(own - reference) or own == reference:
        verdict = "the same" if own == reference else ""
    elif own < reference:
        verdict = f"{percent(1 - own / reference)} better"
    elif own < 2 * reference:
        verdict = f"{percent(own / reference - 1)} worse"
    else:
        verdict = f"{number(own / reference, 2)} times worse" if reference else "worse"
    return unit.of(own), unit.of(reference), verdict
