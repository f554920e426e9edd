"""What a worker reads from a finished run, for the time that is scored."""

from collections import Counter
from typing import Any

from learnsim.entity.model import Entity
from learnsim.learning.metrics import METRICS
from learnsim.results.run import Run
from learnsim.results.scores import score_of
from learnsim.results.tally import LOSS, LOSSES, Tally
from learnsim_analysis.studies.execution.steps import error_steps


def scored_stretch(entity: Entity, run: Run) -> dict[str, Any]:
    scenario, tallies = entity.spec, dict[str, list[Tally]]()
    start, metric, weights = scenario.record.score_from, scenario.record.metric, scenario.entity.weights
    jobs, stints = run.jobs, run.stints
    retrainings = Counter(jobs["process"][jobs["retraining"] & (jobs["started"] >= start)])
    for tally in entity.recorder.tallies:
        tallies.setdefault(tally.process, []).append(tally)

    def total(own: list[Tally], column: int) -> float:
        return float(sum(weights[tally.level - 1] * tally.totals[column] for tally in own))

    loss, count = (total(entity.recorder.tallies, column) for column in (LOSS, LOSSES))
    steps = error_steps(entity.recorder)
    return {
        "score": run.summary["score"],
        "error": METRICS[metric].score(loss / count) if count else None,
        "retrainings": retrainings.total(),
        "learner_time": float((stints["end"].clip(lower=start) - stints["start"].clip(lower=start)).sum()),
        "whole_run": {key: run.summary[key] for key in ("retrainings", "learner_time", "cost")},
        "models": {
            name: [retrainings[name], score_of(own, metric), total(own, LOSS)]
            for name, own in tallies.items()
        },
        "steps": [] if steps is None else steps[[0, 1, -2, -1]].T[steps[0] == 0].tolist(),
    }
