"""The figures of a run in one plain dictionary."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.tasks import TYPES
from learnsim.results.intervals import mean_of_steps
from learnsim.results.recorder import LEVELS, Recorder
from learnsim.results.scores import score_of
from learnsim.results.tally import ERROR, NO_INPUT, NO_OUTPUT, SCORED, USES, Tally
from learnsim.scheduling.job import REASONS


def totals_by(tallies: Iterable[Tally], field: str, keys: Iterable[Any]) -> dict[Any, Doubles]:
    """The totals of each process, goal or level."""
    totals = {key: np.zeros(NO_OUTPUT + 1) for key in keys}
    for tally in tallies:
        totals[getattr(tally, field)] += tally.totals
    return totals


def ratio(part: float, whole: float) -> float | None:
    """None where there is nothing to take a mean of."""
    return float(part / whole) if whole else None


def weighted_sums(tallies: Iterable[Tally], weights: Sequence[float]) -> tuple[float, float]:
    """Of the errors, and of the scored uses."""
    total = np.dot(weights, list(totals_by(tallies, "level", LEVELS).values()))
    return float(total[ERROR]), float(total[SCORED])


def summarise(recorder: Recorder, pursuits: Mapping[str, int], seconds: float) -> dict[str, Any]:
    """`pursuits` has the number that arrived for each goal."""
    scenario, tallies = recorder.scenario, recorder.tallies
    levels = totals_by(tallies, "level", LEVELS)
    goals = totals_by(tallies, "goal", (goal.name for goal in scenario.goals))
    whole, answered = np.sum(list(levels.values()), axis=0), recorder.pursuits.figures

    available = scenario.duration * mean_of_steps(recorder.learners, [0, scenario.duration]).item()
    metric, groups = scenario.record.metric, defaultdict[int | str, list[Tally]](list)
    for tally in tallies:
        groups[tally.level].append(tally)
        groups[tally.goal].append(tally)

    def served(key: int | str, totals: Doubles) -> dict[str, Any]:
        error = ratio(totals[ERROR], totals[SCORED])
        return {"uses": int(totals[USES]), "error": error, "score": score_of(groups[key], metric)}

    def learned(level: int) -> dict[str, Any]:
        wait = ratio(recorder.level_wait[level], recorder.level_jobs[level])
        own = (goal.name for goal in scenario.goals if goal.importance == level)
        return {"work": recorder.level_work[level], "mean_wait": wait} | answered(pursuits, own)

    return {
        "uses": int(whole[USES]),
        "scored": int(whole[SCORED]),
        "pursuits": sum(pursuits.values()),
        **answered(pursuits, pursuits),
        "answering": recorder.pursuits.busy / available,
        "weighted_error": ratio(*weighted_sums(tallies, scenario.entity.weights)),
        "metric": metric,
        "score": score_of(tallies, metric, scenario.entity.weights),
        "retrainings": recorder.retrainings.total(),
        "learner_time": recorder.busy,
        "cost": recorder.cost(recorder.busy),
        "work": sum(recorder.level_work.values()),
        "busy": recorder.busy / available,
        "levels": {str(level): served(level, totals) | learned(level) for level, totals in levels.items()},
        "goals": {name: served(name, totals) | answered(pursuits, [name]) for name, totals in goals.items()},
        "jobs": {type: recorder.types[type] for type in TYPES},
        "postponed": {reason: recorder.reasons[reason] for reason in (*REASONS, *recorder.reasons)},
        "missing": {"inputs": int(whole[NO_INPUT]), "outputs": int(whole[NO_OUTPUT])},
        "seconds": {"simulate": seconds},
    }
