"""The errors of a run on a table, summed over short steps of time, for intervals over blocks of them."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.results.intervals import edges_of, interval_of
from learnsim.results.run import Run
from learnsim.scenario.scenario import Scenario

MOST_STEPS = 64


def error_steps(scenario: Scenario, run: Run) -> Doubles | None:
    """Four rows: the level, or 0 for all by their weights; the time; the sum of errors; the scored uses.

    None without a table, or if one was replayed more than once: later times then hold no new data.
    """
    replays = {own.name: scenario.sources[own.source].replay for own in scenario.processes}
    if not scenario.tables or any(
        (replay := replays[name]) and uses > len(replay.rows)
        for name, uses in run.processes[["process", "uses"]].to_numpy()
    ):
        return None
    usage = run.usage[run.usage["scored"] > 0]
    # A step is whole reporting intervals, and the same for every policy and seed.
    edges = edges_of(scenario.duration, scenario.record.interval)
    edges = edges[interval_of(edges, scenario.record.score_from) : -1]
    starts = edges[np.unique(np.arange(MOST_STEPS) * len(edges) // MOST_STEPS)]
    steps, levels = starts[1:].searchsorted(usage["time"], side="right"), usage["level"].to_numpy()
    sums = np.zeros((6, len(starts), 2))
    np.add.at(sums, (levels, steps), np.column_stack([usage["error"] * usage["scored"], usage["scored"]]))
    sums[0] = np.tensordot(scenario.entity.weights, sums[1:], 1)
    level, step = sums[..., 1].nonzero()
    return np.vstack([level, starts[step], sums[level, step].T]) if len(level) else None
