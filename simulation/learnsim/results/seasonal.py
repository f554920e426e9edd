"""The seasonal naive error, over the very rows on which a process was scored."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.learning.records.columns import ERROR, SCORED
from learnsim.results.tally import Tally
from learnsim.scenario.scenario import Scenario
from learnsim.world.recorded import RowTimes, are_tied
from learnsim.world.seasons import misses, naive_answers


class SeasonalErrors:
    """Only a goal that answers each row at its own time meets the table's season."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._goals = {
            own.name: (own.usage, own.lasts) for own in scenario.goals if isinstance(own.usage, RowTimes)
        }
        self._scored = defaultdict[str, dict[str, list[NDArray[np.bool_]]]](dict)
        """By process and goal: whether each row so far was scored."""

    def add(self, tally: Tally, marks: Doubles) -> None:
        if tally.goal in self._goals:
            scored = (marks[:, SCORED] > 0) & ~np.isnan(marks[:, ERROR])
            self._scored[tally.process].setdefault(tally.goal, []).append(scored)

    def of(self, process: str, declared: str) -> float | None:
        settings, errors = self._scenario.declared.processes[declared], [np.empty(0)]
        parsed = self._scenario.tables.get(settings.source)
        if not parsed or not parsed.season:
            return None
        for goal, parts in self._scored[process].items():
            (usage, lasts), scored = self._goals[goal], np.concatenate(parts)
            table, rows = parsed.table, usage.replay.rows
            if are_tied(table.times[rows]):
                return None
            phases, delay = parsed.season.phases(table.times[rows]), lasts + parsed.settings.feedback_delay
            each = []
            for output in settings.outputs or ():
                truths = table.values[output][rows]
                answers = naive_answers(usage.times, truths, delay, phases)
                each.append(misses(answers, truths, bool(table.columns[output].classes)))
            errors.append(np.mean(each, axis=0)[: len(scored)][scored])
        error = np.concatenate(errors)
        return None if np.isnan(error).all() else float(np.nanmean(error))
