"""The defaults that depend on the rest of the scenario.

All but the reporting interval come from long-run rates, so that neither the duration nor a shock moves them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf
from statistics import fmean
from typing import Any

import numpy as np

from learnsim.learning.metrics import ABSOLUTE, METRICS, RELATIVE, SQUARED
from learnsim.policies.settings import Workload
from learnsim.scenario.document.overrides import Document
from learnsim.scenario.faults import Faults
from learnsim.scenario.schema import EntitySettings, FilledEntity, FilledRecord, RecordSettings
from learnsim.scenario.sections import Sections
from learnsim.scenario.spec import ProcessSpec
from learnsim.world.cursor import drawing_on_tables
from learnsim.world.replay import TableSettings
from learnsim.world.specs import Feed, GoalSpec, SourceSpec
from learnsim.world.usage import Curve, CurveSettings

INTERVALS = 200
SPEED_PER_ANSWERING = 1000
LONGEST = 1e15
NEEDS_DURATION = 'this key is needed, unless usage = "rows", a trace or at_end = "stop" ends the run'


def record(settings: RecordSettings, duration: float) -> FilledRecord:
    interval = settings.interval or duration / INTERVALS
    return FilledRecord.model_validate(vars(settings) | {"interval": interval})


def entity(
    settings: EntitySettings, processes: Sequence[ProcessSpec], goals: Sequence[GoalSpec]
) -> FilledEntity:
    speed = settings.speed
    times = {
        own.name: settings.retraining_takes if own.retraining_takes is None else own.retraining_takes
        for own in processes
    }
    timed = [(own, takes) for own in processes if (takes := times[own.name]) is not None]
    if speed is None and len(timed) == len(processes) > 0:  # one process's time says nothing of another's
        work = sum(settings.overhead + own.learning.cost * own.retraining_work() for own, _ in timed)
        stated = {takes for _, takes in timed}
        mean = fmean(takes for _, takes in timed) if len(stated) > 1 else stated.pop()
        speed = work / len(timed) / mean if mean else inf
    elif speed is None:
        costs = {process.name: process.learning.cost * process.dendrites for process in processes}
        answering = sum(
            goal.usage.rate * goal.uses * costs[name] for goal in goals for name in goal.processes
        )
        speed = SPEED_PER_ANSWERING * answering or 1.0
    filled: dict[str, Any] = vars(settings) | {"speed": max(speed, 1e-29)}
    return FilledEntity.model_construct(**filled)


def pursuit_rates(goals: Sequence[GoalSpec]) -> dict[str, float]:
    """Of each process that is ever used."""
    rates: dict[str, float] = defaultdict(float)
    for goal in goals:
        if (rate := goal.usage.rate) > 1 / LONGEST:
            for name in goal.processes:
                rates[name] += rate
    return dict(rates)


def workload(
    goals: Sequence[GoalSpec],
    duration: float,
    processes: Sequence[ProcessSpec],
    sources: Mapping[str, SourceSpec],
    metric: str,
) -> Workload:
    periods = [goal.usage.period for goal in goals if isinstance(goal.usage, Curve) and goal.usage.period]
    gaps = duration, duration
    if rates := pursuit_rates(goals):
        uses = sum(goal.usage.rate * goal.uses * len(goal.processes) for goal in goals)
        gaps = 1 / fmean(rates.values()), len(rates) / uses
    kinds = frozenset(own.model_kind for own in {own.declared: own.learning for own in processes}.values())
    return Workload(
        min(periods, default=None), *gaps, kinds, _error_unit(processes, sources, METRICS[metric].loss)
    )


def _error_unit(processes: Sequence[ProcessSpec], sources: Mapping[str, SourceSpec], loss: int) -> float:
    """About what one spread comes to under the metric, by a few of the processes on tables."""
    units = []
    for process in processes[:: 1 + len(processes) // 32] if loss in (ABSOLUTE, SQUARED, RELATIVE) else ():
        if replay := sources[process.source].replay:
            values = replay.table.values[process.outputs[0].name][replay.rows]
            if len(values := values[~np.isnan(values)]) > 2:
                spread = min(values.std(), np.diff(values).std()) if process.lags[0] else values.std()
                units.append(spread / (np.abs(values).mean() or 1) if loss == RELATIVE else spread)
    return float(np.median(units or 1.0)) or 1.0


def check_for_an_end(document: Document, sections: Sections, faults: Faults) -> None:
    """Report a missing duration early, along with the other faults, where it is plain."""
    endless = all(isinstance(goal.usage, CurveSettings) for goal in sections.goals.values())
    stops = any(isinstance(own, TableSettings) and own.at_end == "stop" for own in sections.sources.values())
    sound = all(
        isinstance(written := document.get(section), dict) and len(written) == len(getattr(sections, section))
        for section in ("goals", "sources")
    )
    if "duration" not in document and sound and endless and not stops:
        faults.add(("duration",), NEEDS_DURATION)


def margin(rows: int, goals: Sequence[GoalSpec]) -> float:
    """Six standard deviations of the rows that these goals want, when they are expected to want all."""
    uses = max(goal.uses for goal in goals)
    return float(6 * (rows * uses) ** 0.5 + 18 * uses)


def duration(
    goals: Sequence[GoalSpec], sources: Mapping[str, SourceSpec], feeds: Mapping[str, Feed], faults: Faults
) -> float:
    """When the last truth of a replay arrives."""
    ends = {goal.name: end for goal in goals if (end := goal.usage.end) is not None}
    for _, settings, rows, own in drawing_on_tables(goals, sources, feeds):
        if settings.at_end == "stop" and (end := _used_up(rows, own)) is not None:
            ends |= {goal.name: min(end, ends.get(goal.name, inf)) for goal in own}
    truths = [
        ends[goal.name] + goal.lasts + sources[feeds[name].source].settings.feedback_delay
        for goal in goals
        if goal.name in ends
        for name in goal.processes
    ]
    if not truths:
        faults.add(("duration",), NEEDS_DURATION)
    elif max(truths) > LONGEST:
        faults.add(
            ("duration",), f"the files span {max(truths):.3g} time units, over the limit of {LONGEST:g}"
        )
    faults.stop()
    return max(truths) if max(truths) >= 1e-9 else 1.0


def _used_up(rows: int, goals: Sequence[GoalSpec]) -> float | None:
    """A time by which the goals have had all the rows, whatever the seed."""
    from scipy.optimize import brentq

    def excess(time: float) -> float:
        return sum(goal.usage.expected(time) * goal.uses for goal in goals) - rows - margin(rows, goals)

    return float(brentq(excess, 0, LONGEST, maxiter=1000)) if excess(0) < 0 < excess(LONGEST) else None
