"""Computing a job on a copy of a process's model, and committing its result."""

from typing import NamedTuple

import numpy as np

from learnsim.learning.knowledge import Knowledge
from learnsim.learning.model import Effort, Material, Model
from learnsim.learning.result import Result
from learnsim.learning.success import SuccessRates
from learnsim.learning.tasks import FILTERS, GRADIENT_RULES, Probe, Search, Steps, Task, Updates

_NO_RECORDS = Result[Model](None, np.nan, np.nan, met=False)


class Pending(NamedTuple):
    """A job's result while the job runs."""

    task: Task
    result: Result[Model]
    work: float
    replaces: Model
    truths: int
    breaks: int
    outlasts_breaks: bool
    """A widening after an alternation: the next break is just what it is meant to explain."""
    retrains: bool
    """It fits a whole model, and is no probe."""


class Trainer:
    """The learning of one process."""

    def __init__(self, knowledge: Knowledge, rng: np.random.Generator) -> None:
        self.knowledge, self._rng = knowledge, rng
        self.rates = SuccessRates()
        self._learned_until = 0
        self._options, self._smooth = knowledge.settings.technique_options, knowledge.settings.smooth

    def compute(self, task: Task) -> Pending:
        """Do a job's whole work, on the records there now. Nothing that the process knows changes."""
        task.require_sound()
        knowledge, effort, result = self.knowledge, Effort(task, self._rng, self._options), _NO_RECORDS
        if len(knowledge.memory):
            material = self._material(effort)
            small = isinstance(task.method, (Steps, Updates))
            result = material.model.update(material) if small else material.model.fit(material)
        episodes, retrains = knowledge.episodes, result.retrained and task.type != "probe"
        outlasts = task.type == "incremental_adjust" and episodes.returns > 0
        return Pending(
            task, result, effort.work, knowledge.model, knowledge.truths, episodes.breaks, outlasts, retrains
        )

    def commit(self, pending: Pending) -> str:
        """Put a finished job's result into service, and say how the job came out."""
        knowledge, task, result = self.knowledge, pending.task, pending.result
        if isinstance(task.method, Probe):
            return result.outcome
        outdated = knowledge.episodes.breaks != pending.breaks
        if outdated and result.explained is None:
            return "superseded"
        if (
            result.model
            and knowledge.model is not pending.replaces
            and self._is_outdone(result.model, result)
        ):
            return "superseded"
        if isinstance(task.method, Search) and not result.growth:
            self.rates.note(task.type, result.turns)
        if task.type == "learn":
            self._learned_until = pending.truths
        if result.model:
            knowledge.adopt(result.model, result, outdated)
        return result.outcome

    def _material(self, effort: Effort) -> Material[Model]:
        knowledge, task = self.knowledge, effort.task
        records = knowledge.records[-task.newest :]
        if 0 < task.sample < len(records):
            records = records[np.sort(self._rng.permutation(len(records))[: task.sample])]
        techniques = task.techniques
        if not self._smooth:
            techniques = tuple(own for own in techniques if own not in GRADIENT_RULES + FILTERS)
        ranked = self.rates.ranked(task.type, techniques) if len(techniques) > 1 else techniques
        copy = knowledge.model.copy(knowledge, effort)
        return Material(copy, records, ranked, knowledge.settings, effort, self._learned_until, knowledge)

    def _is_outdone(self, model: Model, result: Result[Model]) -> bool:
        """Whether the model that another job committed meanwhile does better on the current records."""
        knowledge = self.knowledge
        if result.explained is not None or not knowledge.trained:
            return False
        serving, own = (knowledge.errors(each, knowledge.records).mean() for each in (knowledge.model, model))
        return bool(serving < own)
