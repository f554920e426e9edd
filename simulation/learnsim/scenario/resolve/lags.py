"""Refuses a lag that would be missing in nearly every row."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from learnsim.arrays import Doubles
from learnsim.scenario.faults import Faults
from learnsim.scenario.spec import ScenarioSpec
from learnsim.world.recorded import RowTimes, has_arrived
from learnsim.world.specs import GoalSpec

RARELY, USUALLY = 0.05, 0.9
"""Shares of the rows. Even a hopeless lag has arrived in the row after a long gap."""
SAMPLE = 20_000
"""The rows that a curve or a trace is judged on."""

Pace = tuple[Doubles, Doubles]
"""When each of a member's rows is answered, and when its truth arrives."""


def check_lags(scenario: ScenarioSpec, faults: Faults) -> None:
    for name, process in scenario.declared.processes.items():
        if process.lags and (parsed := scenario.tables.get(process.source)):
            longest = max(len(member.rows) for member in parsed.members.values())
            paces = _paces(scenario, name)
            for column, lags in process.lags.items():
                for lag in lags:
                    key = "processes", name, "lags", column
                    if lag >= longest and parsed.settings.at_end != "repeat":
                        faults.add(key, f"lag {lag} reaches back beyond all {longest:,} rows")
                    elif column in parsed.settings.outputs and _arrived(paces, lag) < RARELY:
                        faults.add(key, _too_recent(paces, lag))


def nearest_lag(paces: Sequence[Pace], least: int = 1) -> int | None:
    """The first whose truth has usually arrived, if any has."""
    lags = range(least, max(len(times) for times, _ in paces))
    return next(iter(lags[bisect_left(lags, USUALLY, key=lambda lag: _arrived(paces, lag)) :]), None)


def _too_recent(paces: Sequence[Pace], lag: int) -> str:
    works = nearest_lag(paces, lag)
    return f"lag {lag} would be missing, as that row's truth has not yet arrived when a row is answered. " + (
        f"The nearest lag that works is {works}" if works else "No lag works: see feedback_delay"
    )


def _arrived(paces: Sequence[Pace], lag: int) -> float:
    """The share of the rows that know the truth of the row so far back; 1 if none has such a row."""
    known = rows = 0
    for times, due in paces:
        now = times[lag:]
        known += int(has_arrived(times[:-lag], due[:-lag], now).sum())
        rows += len(now)
    return known / rows if rows else 1


def _paces(scenario: ScenarioSpec, declared: str) -> list[Pace]:
    sources = {process.source for process in scenario.processes if process.declared == declared}
    readers = defaultdict(list)
    for goal in scenario.goals:
        for source in sources.intersection(scenario.feeds[name].source for name in goal.processes):
            readers[source].append(goal)
    paces = []
    for source, goals in readers.items():
        delay = scenario.sources[source].settings.feedback_delay
        if by_rows := [(own.usage.times, own.lasts) for own in goals if isinstance(own.usage, RowTimes)]:
            paces.append((by_rows[0][0], by_rows[0][0] + min(lasts for _, lasts in by_rows) + delay))
        else:
            # The members of a family all follow the same curves and traces.
            return [_dealt(goals, delay, scenario.duration)]
    return paces


def _dealt(goals: Sequence[GoalSpec], delay: float, duration: float) -> Pace:
    """The pace of goals that share a table's rows, under one seed."""
    until = min(duration, SAMPLE / (sum(goal.usage.rate * goal.uses for goal in goals) or 1))
    answered = [
        np.concatenate([[], *islice(goal.usage.arrivals(until, 1024, 0, goal.name), 64)]).repeat(goal.uses)
        for goal in goals
    ]
    times = np.concatenate(answered)
    due = times + np.repeat([goal.lasts for goal in goals], list(map(len, answered))) + delay
    order = times.argsort(kind="stable")
    return times[order], due[order]
