"""The memory that a run will take. The sizes, in bytes, are rounded from measured peaks."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import psutil

from learnsim.scenario.spec import ProcessSpec, ScenarioSpec

LIBRARIES = 300_000_000
PROCESS, DENDRITE = 20_000, 100
REPORTED_ROW, DEALT_PURSUIT = 200, 64


class Sizes(NamedTuple):
    kept: int
    job: int
    answering: int
    """Of each row of a pursuit."""
    waiting: int
    """Of each row whose truth has not arrived."""


def footprint(scenario: ScenarioSpec, dealt: float) -> Counter[tuple[str, str]]:
    """The bytes, by the section and key that set them. `dealt` pursuits get their table rows beforehand."""
    shapes = {(process.declared, id(process.inputs)): process for process in scenario.processes}
    by_shape = {shape: _sizes(process) for shape, process in shapes.items()}
    sizes = {process.name: by_shape[process.declared, id(process.inputs)] for process in scenario.processes}
    duration, intervals = scenario.duration, scenario.duration / scenario.record.interval
    needs = Counter({("goals", "usage"): int(DEALT_PURSUIT * dealt)})
    needs["processes", "memory"] = sum(own.kept for own in sizes.values())
    needs["processes", "memory"] += max(own.job for own in sizes.values())
    for goal in scenario.goals:
        pursuits = goal.usage.expected(duration)
        reported = intervals + min(intervals, pursuits) * len(goal.processes)
        needs["record", "interval"] += int(REPORTED_ROW * reported)
        for name in goal.processes:
            wait = goal.lasts + scenario.sources[scenario.feeds[name].source].settings.feedback_delay
            waiting = pursuits * min(1, wait / duration) * goal.uses
            needs["goals", "uses"] += goal.uses * sizes[name].answering
            needs["sources", "feedback_delay"] += int(waiting * sizes[name].waiting)
    return needs


def _sizes(process: ProcessSpec) -> Sizes:
    columns = process.inputs + process.candidates + process.outputs
    row = 8 * (len(columns) + 6)
    neurons = sum(len(column.classes or (0,)) for column in columns) + sum(process.learning.layers)
    memory = process.learning.memory
    return Sizes(PROCESS + DENDRITE * process.dendrites + row * memory, 12 * neurons * memory, 3 * row, row)


@cache
def machine_memory() -> int:
    """The bytes that the machine has, or that this process may take if that is less."""
    cap = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else -1
    total: int = psutil.virtual_memory().total
    return min(total, cap) if cap > 0 else total
