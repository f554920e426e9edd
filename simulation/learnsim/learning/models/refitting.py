"""A task for a model that can only be fitted anew. Its one technique is `fit`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.model import Material, Model
from learnsim.learning.objectives import OBJECTIVES, Objective, first_checked
from learnsim.learning.result import Result, Turn
from learnsim.learning.tasks import Search


def refit(material: Material[Any], fit: Callable[[Material[Any]], Model | None], width: int) -> Result[Any]:
    """`width` is the work of preparing one record, for the passes that judge the old model and the new."""
    task, searches = material.effort.task, isinstance(material.effort.task.method, Search)
    if (type := task.type if searches else "historical_learn") not in OBJECTIVES:
        return Result(None, np.nan, np.nan, met=False)

    def errors(model: Model) -> Doubles:
        material.effort.work += len(material.records) * (width + model.size[1])
        return material.knowledge.errors(model, material.records)

    old = errors(material.knowledge.model)
    objective = OBJECTIVES[type](material, lambda first, end: float(old[first:end].mean()))
    before, error, target = _measure(old, objective), float(old.mean()), objective.target
    if searches and before <= target:
        return Result(None, before, before, True, error=error)
    if (model := fit(material)) is None:
        return Result(None, before, before, False, error=error)
    new, checked = errors(model), first_checked(type, len(old))
    after = _measure(new, objective)
    if task.checked and (after > before or new[checked:].mean() > old[checked:].mean()):
        turns = [Turn("fit", before, before, target)]
        return Result(None, before, before, False, turns, error=error, retrained=True)
    turns, change = [Turn("fit", before, after, target)], (model.size[1], np.nan)
    return Result(model, before, after, after <= target, turns, change, float(new.mean()), retrained=True)


def _measure(errors: Doubles, objective: Objective) -> float:
    judged = errors[objective.judged : objective.end]
    return float(np.sum(judged > objective.slack) if objective.counts else judged.mean())
