"""Finds each policy's best settings, with the same effort for all."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from learnsim.errors import InputError
from learnsim.learning.metrics import METRICS
from learnsim.policies.settings import PolicySettings
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.execution.session import Session
from learnsim_analysis.studies.spec.design import combinations
from learnsim_analysis.studies.spec.points import Point, PointMaker
from learnsim_analysis.studies.store.tables import Runs

ROUNDS = (4, 5, 6, 7, 8)
"""The eighths of the budget that are spent by the end of each round."""
DRAWS_PER_TRIAL = 8
"""Some draws repeat others, or are refused by the policy."""


class Choice(NamedTuple):
    """A policy as it is reported."""

    point: Point
    settings: PolicySettings
    trials: int
    tuned: Document
    """The keys that the search has set."""

    def record(self) -> Document:
        settings = self.settings.model_dump(mode="json", exclude_none=True)
        return {"settings": settings, "trials": self.trials, "tuned": self.tuned}


class Search:
    """Over one policy's `choices()` at one point. A key that the user has set or varied stays as it is.

    It tries the settings as given, then others spread evenly, and then the neighbours of the best so far.
    """

    def __init__(self, maker: PointMaker, start: Point, settings: PolicySettings, budget: int) -> None:
        self._maker, self._start, self._given = maker, start, dict(settings)
        choices = settings.tunable().items()
        self._free = {key: list(own) for key, own in choices if own and f"policy.{key}" not in start.changes}
        self._random = np.random.default_rng(maker.study.seed)
        draws = (
            combinations(self._free, "sobol", DRAWS_PER_TRIAL * budget, maker.study.seed)
            if self._free
            else []
        )
        self._spread: Iterator[Document] = iter([{}, *draws])
        self._scores: dict[str, tuple[float, ...]] = {}
        self.trials: dict[str, Point] = {}

    def extend(self, count: int) -> None:
        """Have this many trials; fewer only if the policy has no more combinations."""
        near = (draw for trial in self.ranked() for draw in self._neighbours(trial.labels["settings"]))
        draws = chain(near, self._spread)
        while len(self.trials) < count and (draw := next(draws, None)) is not None:
            changes = self._start.changes | {f"policy.{key}": own for key, own in draw.items()}
            with suppress(InputError):
                trial, _ = self._maker.point(self._start.labels | {"settings": draw}, changes)
                self.trials.setdefault(trial.key, trial)

    def _neighbours(self, draw: Document) -> Iterable[Document]:
        """One key changed, in random order; but first all the steps to a next value."""
        steps = [
            (_distance(values, (self._given | draw).get(key), value), self._random.random(), key, value)
            for key, values in self._free.items()
            for value in values
        ]
        return (draw | {key: value} for _, _, key, value in sorted(steps, key=lambda step: step[:2]))

    def score(self, session: Session, seeds: Sequence[int]) -> None:
        for key in self.trials.keys() - self._scores.keys():
            runs = session.figures(self.trials[key], seeds)
            score, work = (fmean(run.get(figure, math.nan) for run in runs) for figure in ("score", "work"))
            means = -score if METRICS[runs[0].get("metric", "spreads")].higher_is_better else score, work
            self._scores[key] = tuple(math.inf if math.isnan(mean) else mean for mean in means)

    def ranked(self) -> list[Point]:
        """By mean score; among equals by work, and then by age."""
        return sorted(self.trials.values(), key=lambda trial: self._scores[trial.key])

    def best(self) -> Choice:
        trial = self.ranked()[0]
        point, scenario = self._maker.point(self._start.labels, trial.changes)
        return Choice(point, scenario.policy, len(self.trials), trial.labels["settings"])


def _distance(values: list[Any], current: Any, other: Any) -> int:
    """Numbers have an order; any other choice is one step from the rest."""
    if not all(isinstance(value, int | float) for value in (*values, current)):
        return 1
    low, high = sorted((current, other))
    return 1 + sum(low < value < high for value in values)


def tune(session: Session, searches: Sequence[Search], budget: int, seeds: Sequence[int]) -> Runs:
    """All the searches go through each round together, which keeps every worker busy."""
    trials: list[Point] = []
    for round, eighths in enumerate(ROUNDS, 1):
        for search in searches:
            search.extend(math.ceil(budget * eighths / ROUNDS[-1]))
        trials = [trial for search in searches for trial in search.trials.values()]
        session.run(f"Tuning, round {round} of {len(ROUNDS)}", Runs(trials, seeds), histories=False)
        for search in searches:
            search.score(session, seeds)
    return Runs(trials, seeds)
