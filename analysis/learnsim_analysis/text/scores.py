"""Errors and scores in words. A number's error is a distance, and a class's a share of wrong answers."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from math import isnan, nan
from typing import Any

from pandas import DataFrame

from learnsim.learning.metrics import METRICS, Metric
from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import declared
from learnsim_analysis.text.wording import Times, counted, listed, number, percent


class ErrorUnit(StrEnum):
    SPREADS = "spreads of the output"
    WRONG = "share of wrong answers"
    MIXED = "spreads; for a class, the share wrong"

    MAE = "mae"
    RMSE = "rmse"
    MAPE = "mape"
    LOG_LOSS = "log_loss"
    AUC = "auc"

    @property
    def metric(self) -> Metric:
        return METRICS.get(self, METRICS["spreads"])

    @property
    def is_metric(self) -> bool:
        """Whether it is one that the user chose in place of the error in spreads."""
        return self in METRICS

    @property
    def is_share(self) -> bool:
        return self in (ErrorUnit.WRONG, ErrorUnit.MAPE)

    @property
    def short(self) -> str:
        """For the head of a column."""
        return "error" if not self.is_metric else "log loss" if self == ErrorUnit.LOG_LOSS else self.upper()

    @property
    def over_time(self) -> "ErrorUnit":
        """An interval has no AUC, but the loss that stands in for it."""
        return ErrorUnit.LOG_LOSS if self == ErrorUnit.AUC else self

    def mean(self, rows: DataFrame) -> float:
        """The score of some rows of `usage` or `goals`; for AUC, their log loss."""
        weights = rows["scored"].where(rows["loss"].notna(), 0)
        return self.metric.score((rows["loss"] * weights).sum() / (weights.sum() or nan))

    def of(self, error: float | None) -> str:
        """Such as "0.239", or "23.9% wrong"."""
        if not self.is_share or error is None or isnan(error):
            return number(error, 4 if self.is_metric else 3)
        share = f"{number(100 * error, 2)}%" if 0 < error < 0.001 else f"{error:.1%}"
        return share + " wrong" * (self == ErrorUnit.WRONG)

    def amount(self, value: float) -> str:
        """Of a difference or the end of an interval, where "wrong" would be noise."""
        return f"{number(100 * value)}%" if self.is_share and not isnan(value) else number(value)


class ErrorUnits:
    """The unit of each error of a run, from `Run.info`. It takes declared names and members' alike."""

    def __init__(self, info: Mapping[str, Any], metric: str = "spreads") -> None:
        self._chosen = None if metric == "spreads" else ErrorUnit(metric)
        self._processes, self._goals = info["scenario"]["processes"], info["scenario"]["goals"]
        self._classes = {declared(name, self._processes): len(own) for name, own in info["classes"].items()}
        self.overall = self.goals(self._goals)

    def process(self, name: str) -> ErrorUnit:
        if self._chosen:
            return self._chosen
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


def score_units(run: Run) -> ErrorUnits:
    """Of a run's scores, which are its errors unless it has another metric."""
    return ErrorUnits(run.info, run.summary["metric"])


def level_scores(run: Run) -> dict[str, str]:
    """In words, for each level that has a goal."""
    units, levels = score_units(run), run.summary["levels"]
    return {
        str(level): units.goals(goals.unique()).of(levels[str(level)]["score"])
        for level, goals in run.goals.groupby("level")["goal"]
    }


def worst_first(rows: DataFrame, unit: ErrorUnit) -> DataFrame:
    return rows.sort_values("score", ascending=unit.metric.higher_is_better, kind="stable")


def spending(figures: Mapping[Any, Any], times: Times) -> str:
    """Such as "12 retrainings, 3 hours of learner time and a cost of 4.5", from a summary or a process."""
    parts = [
        counted(figures["retrainings"], "retraining"),
        f"{times.spent(figures['learner_time'])} of learner time",
    ]
    priced = figures["cost"] is not None and not isnan(figures["cost"])
    return listed([*parts, *[f"a cost of {number(figures['cost'])}"] * priced])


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


def beating(processes: DataFrame) -> str:
    """How many of them beat each reference."""
    last, seasonal = (
        processes["raw_error"] < processes[own] for own in ("last_value_error", "seasonal_error")
    )
    also = f", and {seasonal.sum():,} the seasonal naive" * bool(processes["seasonal_error"].notna().any())
    return f"{last.sum():,} of {len(processes):,} beat the last value{also}"
