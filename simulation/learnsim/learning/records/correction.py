"""The running correction of a frozen model's answers: an offset to a number, or to the log odds of classes.

Several rates run side by side, and 0 is among them. The one whose answers have lately done best is served.
"""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined, lean_kernel, pinned
from learnsim.learning.records.columns import (
    ANSWERS,
    CORRECTED,
    CORRECTION_RATES,
    PROBABILITIES,
    SOUND,
    STANDING,
    Columns,
)
from learnsim.learning.records.moments import CLASSES, CLASSES_KEPT, LOSS_KIND, OUTPUTS
from learnsim.learning.records.scoring import block, log_loss, number_loss

FADING = 1 / 128
"""Of each rate's losses so far, with each truth."""
MOST_OFFSET = 50.0
"""Of log odds. That of a class which the model rules out would else grow until it overflows."""
_RATES = len(CORRECTION_RATES)


@inlined
def _candidate(moments: Doubles, output: int, rate: int, code: int) -> int:
    """The mark of what a rate would answer: a number, or the probability of a class."""
    kept = int(moments[0, CLASSES_KEPT])
    return block(moments, PROBABILITIES + kept + rate * max(1, kept) + code) + output


@inlined
def _best(losses: Doubles) -> int:
    best = 0
    for rate in range(_RATES):
        best = rate if losses[rate] < losses[best] else best
    return best


@inlined
def _shift_odds(moments: Doubles, marks: Doubles, output: int, offsets: Doubles, rate: int) -> None:
    """`marks` is one row. The probabilities at rate 0 are the model's own."""
    total = 0.0
    for code in range(len(offsets)):
        odds = marks[_candidate(moments, output, 0, code)] * np.exp(offsets[code])
        marks[_candidate(moments, output, rate, code)], total = odds, total + odds
    for code in range(len(offsets)):
        marks[_candidate(moments, output, rate, code)] /= total


@pinned
@lean_kernel
def _apply(
    offsets: Doubles,
    losses: Doubles,
    moments: Doubles,
    first_output: int,
    marks: Doubles,
    start: int,
    end: int,
) -> None:
    for output in range(len(losses)):
        best = _best(losses[output])
        for row in range(start, end):
            own = marks[row]
            if not moments[first_output + output, CLASSES]:
                for rate in range(_RATES):
                    own[_candidate(moments, output, rate, 0)] = (
                        own[ANSWERS + output] + offsets[output, rate, 0]
                    )
                own[ANSWERS + output] = own[_candidate(moments, output, best, 0)]
                continue
            for code in range(offsets.shape[2]):
                own[_candidate(moments, output, 0, code)] = own[block(moments, PROBABILITIES + code) + output]
            for rate in range(1, _RATES):
                _shift_odds(moments, own, output, offsets[output, rate], rate)
            top = -1.0
            for code in range(offsets.shape[2] if best else 0):
                chance = own[block(moments, PROBABILITIES + code) + output] = own[
                    _candidate(moments, output, best, code)
                ]
                if chance > top:
                    top, own[ANSWERS + output] = chance, code


@pinned
@lean_kernel
def _learn(
    offsets: Doubles,
    losses: Doubles,
    moments: Doubles,
    truths: Doubles,
    marks: Doubles,
    row: int,
    moves: bool,
) -> None:
    """Count what each rate answered for one row; and if it `moves`, move each offset towards the truth."""
    own, first_output = marks[row], truths.shape[1] - int(moments[0, OUTPUTS])
    for output in range(len(losses) if own[STANDING] == SOUND else 0):
        truth, is_class = truths[row, first_output + output], moments[first_output + output, CLASSES] > 0
        for rate in range(_RATES):
            step = CORRECTION_RATES[rate] * moves
            if is_class:
                loss = log_loss(own[_candidate(moments, output, rate, int(truth))])
                if step:  # by the present offsets, for with late truths the marked ones would overshoot
                    _shift_odds(moments, own, output, offsets[output, rate], rate)
                for code in range(offsets.shape[2]):
                    miss = (code == truth) - own[_candidate(moments, output, rate, code)]
                    moved = offsets[output, rate, code] + step * miss
                    offsets[output, rate, code] = min(max(moved, -MOST_OFFSET), MOST_OFFSET)
            else:
                miss = abs(truth - own[_candidate(moments, output, rate, 0)])
                loss = number_loss(int(moments[0, LOSS_KIND]), miss, truth)
                left = truth - own[_candidate(moments, output, 0, 0)] - offsets[output, rate, 0]
                offsets[output, rate, 0] += 0.0 if np.isnan(left) else step * left
            if not np.isnan(loss):
                losses[output, rate] += loss - FADING * losses[output, rate]


class Correction:
    def __init__(self, columns: Columns, moments: Doubles) -> None:
        self._first_output, self._moments = columns.first_output, moments
        self._offsets = np.zeros((len(columns.outputs), _RATES, max(1, columns.classes_kept)))
        self._losses = np.zeros((len(columns.outputs), _RATES))
        self._model = 0.0
        """How many models have served since the first job."""

    @property
    def present(self) -> list[tuple[float, list[float]]]:
        """For each output, the rate that is served and its offsets: one, or one for each class."""
        best = self._losses.argmin(axis=1).tolist()
        return [(CORRECTION_RATES[rate], self._offsets[at, rate].tolist()) for at, rate in enumerate(best)]

    def restart(self) -> None:
        """For a new model, whose bias is its own. Which rate does best still holds."""
        self._offsets[:] = 0
        self._model += 1

    def apply(self, marks: Doubles, start: int, end: int) -> None:
        marks[start:end, CORRECTED] = self._model
        if self._model:
            _apply(self._offsets, self._losses, self._moments, self._first_output, marks, start, end)

    def learn(self, sheet: Doubles, marks: Doubles, start: int, end: int) -> None:
        for row in range(start, end):
            if model := marks.item(row, CORRECTED):
                _learn(self._offsets, self._losses, self._moments, sheet, marks, row, model == self._model)
