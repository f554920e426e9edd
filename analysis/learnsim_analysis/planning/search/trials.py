"""Runs candidates with the workers and the journal of a study, and compares what comes of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from learnsim.errors import InputError
from learnsim.learning.metrics import METRICS
from learnsim.scenario.document.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.planning.search.candidates import Candidate
from learnsim_analysis.studies.execution.session import Session
from learnsim_analysis.studies.results.blocks import TOO_SHORT, half_width
from learnsim_analysis.studies.store.tables import Runs

EARLIER, WHOLE = "earlier", "whole"
"""The cases of the study."""
_READER = "learnsim_analysis.planning.search.reading:scored_stretch"


class Stage(NamedTuple):
    name: str
    case: str
    changes: Document


class ModelFigures(NamedTuple):
    retrainings: int
    score: float | None
    loss: float
    """Summed, and weighted by level."""


class Difference(NamedTuple):
    """Of two scores, with its 95% interval over blocks of time."""

    mean: float
    low: float
    high: float
    too_short: bool


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate's figures for the time that is scored."""

    candidate: Candidate
    stage: Stage
    metric: str
    score: float
    """NaN if nothing was scored."""
    error: float
    """The score as a policy sees it: for "auc", the log loss."""
    retrainings: int
    learner_time: float
    whole_run: Document
    models: dict[str, ModelFigures]
    steps: list[list[float]]

    @property
    def effort(self) -> float:
        """Its running cost: time, or retrainings if they take none. Those of `never` come to an end."""
        if self.candidate.policy["kind"] == "never":
            return 0
        return self.learner_time if self.whole_run["learner_time"] else self.retrainings

    @property
    def badness(self) -> float:
        """The score, so that lower is better."""
        return -self.score if METRICS[self.metric].higher_is_better else self.score

    @property
    def badness_lately(self) -> float:
        """In the later half of the time."""
        *_, parts, uses = np.sum(self.steps[len(self.steps) // 2 :] or [[0, 0]], axis=0)
        score = float(parts / uses) if uses else self.score
        return -score if METRICS[self.metric].higher_is_better else score

    def worse_than(self, other: "Trial") -> Difference:
        mean, half, covers = self.badness - other.badness, nan, TOO_SHORT
        if self.steps and other.steps and not isnan(mean):
            half, covers = half_width([np.array(self.steps), np.array(other.steps)], np.zeros(1, np.intp))
        return Difference(mean, mean - float(half), mean + float(half), covers == TOO_SHORT)


@dataclass
class Trials:
    session: Session
    done: dict[str, Trial] = field(default_factory=dict)

    def scenario(self, stage: Stage, candidate: Candidate) -> Scenario:
        return self.session.maker.point({"case": stage.case}, _changes(stage, candidate))[1]

    def run(self, doing: str, stage: Stage, candidates: Sequence[Candidate]) -> list[Trial]:
        session, seed = self.session, self.session.maker.study.seed
        changes = [_changes(stage, own) for own in candidates]
        names = [json.dumps([stage.case, own], sort_keys=True) for own in changes]
        entries = zip(names, candidates, changes, strict=True)
        new = {name: (candidate, own) for name, candidate, own in entries if name not in self.done}
        points = [session.maker.point({"case": stage.case}, own)[0] for _, own in new.values()]
        session.run(doing, Runs(points, [seed]), histories=False, reader=_READER)
        for (name, (candidate, _)), point in zip(new.items(), points, strict=True):
            if (outcome := session.journal.outcome(point.key, seed)).status != "ok":
                raise InputError(outcome.message)
            figures = json.loads(outcome.figures)
            figures |= {key: nan for key in ("score", "error") if figures[key] is None}
            figures["models"] = {model: ModelFigures(*own) for model, own in figures["models"].items()}
            metric = session.maker.study.cases[stage.case].base.record.metric
            self.done[name] = Trial(candidate, stage, metric, **figures)
        return [self.done[name] for name in names]


def _changes(stage: Stage, candidate: Candidate) -> Document:
    return stage.changes | {"policy": candidate.policy, "entity.learners": candidate.learners}
