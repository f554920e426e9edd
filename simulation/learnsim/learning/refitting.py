"""The learning of a process whose network joins through the adapter. Its one technique is `fit`."""

from collections.abc import Callable

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.adapted import fitted
from learnsim.learning.choice import Turn
from learnsim.learning.ladder import ADJUST_CHECK, Material, newest_mismatch, older_records
from learnsim.learning.lesson import Effort
from learnsim.learning.network import Network
from learnsim.learning.result import Result
from learnsim.learning.study import Study
from learnsim.learning.task import Task

Measure = Callable[[Doubles], float]
"""From the error on each record."""


class Refitting(Study):
    def _material(self, effort: Effort) -> Material:
        material, task = super()._material(effort), effort.task
        # A fit starts from nothing, so it cannot build on a few new records as a step does.
        return material._replace(records=self.knowledge.records) if task.steps or task.updates else material

    def _method(self, task: Task) -> Callable[[Material], Result]:
        if task.type in ("incremental_adjust", "rewire"):
            return lambda material: Result(None, np.nan, np.nan, met=False)
        return self._refit

    def _refit(self, material: Material) -> Result:
        task, serving = material.effort.task, self.knowledge.network
        always = task.retraining or task.type == "probe"
        old = self._errors(serving, material)
        measure, target = _aim("historical_learn" if always else task.type, material, old)
        before, error = measure(old), float(old.mean())
        if before <= target and not always:
            return Result(None, before, before, True, error=error)

        network = fitted(material.network, material.records, material.settings, task.epochs, self._rng)
        if network is None:
            return Result(None, before, before, False, error=error)
        material.effort.work += sum(model.work for model in network.models)
        new = self._errors(network, material)
        checked = slice(-ADJUST_CHECK if task.type == "adjust" else 0, None)
        worse = (after := measure(new)) > before or new[checked].mean() > old[checked].mean()
        if worse and task.check:
            return Result(None, before, before, False, [Turn("fit", before, before, target)], error=error)
        turns, change = [Turn("fit", before, after, target)], (network.size[1], np.nan)
        return Result(network, before, after, after <= target, turns, change, float(new.mean()))

    def _errors(self, network: Network, material: Material) -> Doubles:
        material.effort.work += len(material.records) * (len(network.slots) + network.size[1])
        return self.knowledge.contradictions.errors(network, material.records)


def _aim(type: str, material: Material, old: Doubles) -> tuple[Measure, float]:
    """A learning type's measure and target, as `ladder` has them for networks with weights."""
    tolerance = material.settings.tolerance
    if type == "adjust":
        at = newest_mismatch(material)
        return lambda errors: float(errors[at]), tolerance
    if type == "historical_adjust":
        return lambda errors: float(np.sum(errors > tolerance)), 0.0
    if type == "learn":
        older = older_records(material)
        return lambda errors: float(errors[older:].mean()), max(old[:older].sum() / (older or 1), tolerance)
    target = material.settings.certainty if type == "certainty" else float(old.mean()) / 2
    return lambda errors: float(errors.mean()), target
