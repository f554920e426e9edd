"""Finds the estimator that each process names, and checks that the metric suits the outputs."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from learnsim.learning.metrics import METRICS
from learnsim.learning.recipe import Recipe
from learnsim.learning.settings import MODELS
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.faults import Faults
from learnsim.scenario.sections import Sections
from learnsim.scenario.spec import ProcessSpec


def with_recipes(sections: Sections, draft: Draft, cache: FileCache, faults: Faults) -> Sections:
    known, processes, entity = ChainMap(dict(draft.models), MODELS), dict(sections.processes), sections.entity
    for name, process in sections.processes.items():
        if (model := process.model) is None:
            continue
        key = "processes", name, "model"
        if (
            process.retraining_takes is None
            and entity
            and entity.retraining_takes is None
            and entity.speed != float("inf")
        ):
            process = process.model_copy(update={"retraining_takes": "measured"})
        try:
            # Kept with the parsed files, so that a worker needs no registry and makes the very same bytes.
            recipe = cache.get(
                ("recipe", model, repr(process.options)), partial(_recipe, model, known, process.options)
            )
        except Exception as error:
            if model in known:
                faults.add(key, f"{model!r} could not be made: {error}")
            else:
                faults.unknown(key, "model", model, known)
        else:
            processes[name] = process.with_recipe(recipe)
    return replace(sections, processes=processes)


def _recipe(name: str, known: Mapping[str, Any], options: dict[str, Any]) -> Recipe:
    return Recipe.of(name, known[name], options)


def check_metric(metric: str, processes: Iterable[ProcessSpec], faults: Faults) -> None:
    classes: dict[tuple[str, str], set[str]] = {}
    for process in processes:
        for output in process.outputs:
            classes.setdefault((process.declared, output.name), set()).update(output.classes or ())
    for (_, column), own in classes.items():
        if not METRICS[metric].suits(is_class=bool(own)):
            suited = ", ".join(repr(name) for name, other in METRICS.items() if other.suits(bool(own)))
            kind = "a class" if own else "a number"
            hint = "" if own else ". If its numbers stand for classes, list it in its source's `categories`"
            told = f"the output {column!r} is {kind}, so expected one of {suited}{hint}"
            faults.add(("record", "metric"), told)
        elif metric == "auc" and len(own) > 2:
            faults.add(("record", "metric"), f"'auc' needs two classes, and {column!r} has {len(own)}")
