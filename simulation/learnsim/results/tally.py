"""Running totals of the uses of one process by one goal."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.learning.records import columns as marked

INTERVAL, USES, SCORED, ERROR, LOSSES, LOSS, MISMATCHES = range(7)
"""Kept for each interval. LOSSES counts the scored uses that have a loss."""
RAW_ERROR, REPEATED, REPEAT_ERROR, NO_INPUT, NO_OUTPUT = range(7, 12)


@pinned
@lean_kernel
def _add_up(
    totals: Doubles,
    intervals: Doubles,
    sheet: Doubles,
    marks: Doubles,
    inputs: int,
    first_output: int,
    tolerance: float,
    snapshots: Doubles,
) -> int:
    """Add the uses of some pursuits, and copy the totals out whenever an interval is left."""
    uses, taken = len(marks) // len(intervals), 0
    for pursuit in range(len(intervals)):
        for row in range(pursuit * uses, (pursuit + 1) * uses):
            error, no_input, no_output = marks[row, marked.ERROR], False, False
            for column in range(inputs):
                no_input |= np.isnan(sheet[row, column])
            for column in range(first_output, sheet.shape[1]):
                no_output |= np.isnan(sheet[row, column])
            totals[NO_INPUT] += no_input
            totals[NO_OUTPUT] += no_output
            totals[MISMATCHES] += error > tolerance
            if marks[row, marked.SCORED] and not np.isnan(error):
                totals[SCORED] += 1
                totals[ERROR] += error
                totals[RAW_ERROR] += marks[row, marked.RAW_ERROR]
                if not np.isnan(marks[row, marked.LOSS]):
                    totals[LOSSES] += 1
                    totals[LOSS] += marks[row, marked.LOSS]
                if not np.isnan(marks[row, marked.LAST_VALUE_ERROR]):
                    totals[REPEATED] += 1
                    totals[REPEAT_ERROR] += marks[row, marked.LAST_VALUE_ERROR]
        totals[INTERVAL] = intervals[pursuit]
        totals[USES] += uses
        if pursuit + 1 == len(intervals) or intervals[pursuit + 1] != intervals[pursuit]:
            for column in range(len(totals)):
                snapshots[taken, column] = totals[column]
            taken += 1
    return taken


class Tally:
    """Uses are added strictly in order, so no total depends on the intervals or on when it is read."""

    def __init__(
        self, process: str, goal: str, level: int, columns: marked.Columns, tolerance: float
    ) -> None:
        self.process, self.goal, self.level = process, goal, level
        self.columns, self._tolerance = columns, tolerance
        self.totals = np.zeros(NO_OUTPUT + 1)
        self.rankings: list[Doubles] = []
        """For "auc": rows of whether a use was of the positive class, and the probability given to that."""
        self._snapshots = [np.empty((0, MISMATCHES + 1))]

    def add(self, intervals: Doubles, sheet: Doubles, marks: Doubles) -> None:
        """`intervals` has the reporting interval of each pursuit."""
        snapshots = np.empty((len(intervals), len(self.totals)))
        inputs, first_output = len(self.columns.inputs), self.columns.first_output
        taken = _add_up(
            self.totals, intervals, sheet, marks, inputs, first_output, self._tolerance, snapshots
        )
        if len(self._snapshots[-1]) and self._snapshots[-1][-1, INTERVAL] == intervals[0]:
            last = self._snapshots.pop()[:-1]
            self._snapshots += [last] if len(last) else []
        self._snapshots.append(snapshots[:taken, : MISMATCHES + 1].copy())

    def by_interval(self) -> Doubles:
        """INTERVAL to MISMATCHES, for each interval with a use."""
        rows = np.vstack(self._snapshots)
        rows[:, USES:] = np.diff(rows[:, USES:], axis=0, prepend=0)
        return rows
