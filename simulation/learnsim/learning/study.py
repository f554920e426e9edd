"""Computing a job on a copy of a process's network, and committing its result."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Floats
from learnsim.learning import ladder
from learnsim.learning.choice import Rates
from learnsim.learning.context import choose_context
from learnsim.learning.following import follow
from learnsim.learning.knowledge import Knowledge
from learnsim.learning.ladder import Material
from learnsim.learning.lesson import Effort
from learnsim.learning.moments import WIRED
from learnsim.learning.network import Network, with_new_classes
from learnsim.learning.result import Result
from learnsim.learning.rewiring import rewire
from learnsim.learning.stepping import take_steps
from learnsim.learning.task import FILTERS, GRADIENT_RULES, Task
from learnsim.learning.widening import Past, widen

_NO_RECORDS = Result(None, np.nan, np.nan, met=False)


class Draft(NamedTuple):
    """A job's result while the job runs."""

    task: Task
    result: Result
    work: float
    replaces: Network
    truths: int
    breaks: int
    outlasts_breaks: bool
    """A widening after an alternation: the next break is just what it is meant to explain."""
    retrains: bool
    """It fits a whole model."""


class Study:
    """The learning of one process."""

    def __init__(self, knowledge: Knowledge, rng: np.random.Generator) -> None:
        self.knowledge, self._rng = knowledge, rng
        self.rates = Rates()
        self._learned_until = 0
        self._options = knowledge.settings.technique_options
        self._moves: Floats | None = None
        self._smooth = knowledge.settings.smooth

    def compute(self, task: Task) -> Draft:
        """Do a job's whole work, on the records there now. Nothing that the process knows changes."""
        task.require_sound()
        knowledge, effort = self.knowledge, Effort(task, self._rng, self._options)
        result = self._method(task)(self._material(effort)) if len(knowledge.memory) else _NO_RECORDS
        outlasts = task.type == "incremental_adjust" and knowledge.returns > 0
        return Draft(
            task,
            result,
            effort.work,
            knowledge.network,
            knowledge.truths,
            knowledge.breaks,
            outlasts,
            bool(result.turns)
            and result.technique != "context"
            and task.type != "probe"
            and self._retrains(task),
        )

    def _retrains(self, task: Task) -> bool:
        return self.knowledge.settings.adapted or (task.retraining and not (task.steps or task.updates))

    def _material(self, effort: Effort) -> Material:
        knowledge, task = self.knowledge, effort.task
        records = knowledge.records[-task.newest :]
        if 0 < task.sample < len(records):
            records = records[np.sort(self._rng.permutation(len(records))[: task.sample])]
        techniques = task.techniques
        if not self._smooth:
            techniques = tuple(own for own in techniques if own not in GRADIENT_RULES + FILTERS)
        ranked = self.rates.ranked(task.type, techniques) if len(techniques) > 1 else techniques
        return Material(self._copy(effort), records, ranked, knowledge.settings, effort, self._learned_until)

    def commit(self, draft: Draft) -> str:
        """Put a finished job's result into service, and say how the job came out."""
        knowledge, result = self.knowledge, draft.result
        if draft.task.type == "probe":
            return result.outcome
        outdated = knowledge.breaks != draft.breaks
        if outdated and result.explained is None:
            return "superseded"
        if result.network and knowledge.network is not draft.replaces and self._is_outdone(result):
            return "superseded"
        if not (draft.task.retraining or draft.task.steps or draft.task.updates or result.growth):
            self.rates.note(draft.task.type, result.turns)
        if draft.task.type == "learn":
            self._learned_until = draft.truths
        if result.network:
            knowledge.network, knowledge.trained, self._moves = result.network, True, result.moves
            knowledge.counters["trained"] = True
            if knowledge.switched:
                self._settle_context(result)
            if result.growth:
                self._settle_structure(result)
                knowledge.switched = outdated and result.network.context is not None
        return result.outcome

    def _copy(self, effort: Effort) -> Network:
        """The network in the current scaling, with a slot for every class that has arrived."""
        knowledge, network = self.knowledge, self.knowledge.network
        if network.classes != (classes := knowledge.counters["classes"]):
            wired = np.flatnonzero(knowledge.moments[:, WIRED]).tolist()
            network = with_new_classes(network, knowledge.layout, knowledge.moments, wired, self._rng)
            network = replace(network, classes=int(classes))
        effort.work += 0 if knowledge.settings.adapted else len(network.weights)
        return network.rescaled(knowledge.moments)

    def _method(self, task: Task) -> Callable[[Material], Result]:
        if self.knowledge.switched:
            return self._choose_context
        if steps := task.steps:
            return lambda material: take_steps(material, steps, self._moves)
        if updates := task.updates:
            return lambda material: follow(material, updates, self.knowledge)
        if task.retraining or task.type == "probe":
            return ladder.retrain
        if task.type == "incremental_adjust":
            return self._widen
        return self._rewire if task.type == "rewire" else _WEIGHTS_ONLY[task.type]

    def _choose_context(self, material: Material) -> Result:
        knowledge = self.knowledge
        return choose_context(
            material, knowledge.memory.records, knowledge.kept, knowledge.contradictions.errors
        )

    def _widen(self, material: Material) -> Result:
        knowledge, contradictions, past = self.knowledge, self.knowledge.contradictions, Past()
        if knowledge.returns:
            episodes = [episode for episode in contradictions.episodes if len(episode.records)]
            twins = [contradictions.corrected] if len(contradictions.corrected) else []
            past = Past(
                [episode.records for episode in episodes] + twins,
                [episode.network for episode in episodes],
                knowledge.returns,
            )
        return widen(material, past, knowledge.layout, knowledge.moments, contradictions.errors)

    def _rewire(self, material: Material) -> Result:
        return rewire(material, self.knowledge.contradictions.errors)

    def _is_outdone(self, result: Result) -> bool:
        """Whether the network that another job committed meanwhile does better on the current records."""
        knowledge = self.knowledge
        if result.explained is not None or result.network is None or not knowledge.trained:
            return False
        errors, records = knowledge.contradictions.errors, knowledge.records
        return bool(errors(knowledge.network, records).mean() < errors(result.network, records).mean())

    def _settle_context(self, result: Result) -> None:
        self.knowledge.switched = False
        if result.met and result.after < result.before:
            self.knowledge.contradictions.close_trial()

    def _settle_structure(self, result: Result) -> None:
        knowledge = self.knowledge
        columns = [column for column in knowledge.network.input_columns if column < knowledge.layout.width]
        knowledge.moments[columns, WIRED] = 1
        knowledge.memory.replace(knowledge.memory.records)  # twins are found by the wired inputs
        if result.explained is not None:
            knowledge.kept, knowledge.returns = result.explained, 0
            knowledge.contradictions.corrected = result.explained[:0]
            knowledge.contradictions.close_trial()


_WEIGHTS_ONLY = {
    "adjust": ladder.adjust,
    "historical_adjust": ladder.historical_adjust,
    "learn": ladder.learn,
    "historical_learn": ladder.historical_learn,
    "certainty": ladder.certainty,
}
