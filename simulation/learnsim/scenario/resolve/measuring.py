"""Times one retraining of a process on this machine."""

from statistics import median
from time import perf_counter

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import ModelError
from learnsim.learning.knowledge import Knowledge
from learnsim.learning.models.fit_cache import shared_fits
from learnsim.learning.tasks import Retraining, Task
from learnsim.learning.trainer import Trainer
from learnsim.scenario.spec import ProcessSpec, ScenarioSpec
from learnsim.world.recorded import SECONDS
from learnsim.world.world import World

_MEMBERS = 3


def measured_time(scenario: ScenarioSpec, declared: str) -> float:
    """In time units, on a full memory of the first rows. For a family, the median of a few members."""
    goals = {name: goal.name for goal in scenario.goals for name in goal.processes}
    members = [own for own in scenario.processes if own.declared == declared and own.name in goals]
    world, times = scenario.world(scenario.seed), []
    with shared_fits(None):
        for process in members[:: max(1, len(members) // _MEMBERS)][:_MEMBERS]:
            try:
                times.append(_seconds(process, _first_rows(world, goals[process.name], process)))
            except ModelError as error:
                raise ModelError(
                    f"{process.name}, while its retraining was timed: {error}"
                ) from error.__cause__
    return float(f"{median(times or [0]) / SECONDS[scenario.time_unit]:.3g}")


def _first_rows(world: World, goal: str, process: ProcessSpec) -> Doubles:
    wanted, sheets = process.learning.memory + process.longest_lag, [np.empty((0, process.columns().width))]
    for chunk in world.pursuits(goal):
        sheets.append(chunk.sheets[process.name])
        if sum(map(len, sheets)) >= wanted:
            break
    rows = np.vstack(sheets)[:wanted]
    rows[:, [at for at, _, _ in process.links]] = 0
    return rows


def _seconds(process: ProcessSpec, rows: Doubles) -> float:
    rng, columns = np.random.default_rng(0), process.columns()
    knowledge = Knowledge(columns, process.learning, False, rng)
    marks = columns.new_marks(len(rows))
    knowledge.model.answer(knowledge.moments, rows, marks, 0, len(rows), False)
    knowledge.receive(rows, marks, 0, len(rows), 0)
    rule = "rprop" if process.learning.smooth else "least_change"
    task, times = Task("historical_learn", (rule,), retraining=Retraining(check=False)), list[float]()
    while len(times) < 3 and sum(times) < 30:  # the first may pay for imports and compiling
        start = perf_counter()
        Trainer(knowledge, rng).compute(task)
        times.append(perf_counter() - start)
    return min(times)
