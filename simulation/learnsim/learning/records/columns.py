"""Where things stand in a process's rows.

A *sheet* has a row for each use: inputs, candidate signals and true outputs, in the data's own units.
A *record* is such a row with five more columns. *Marks* stand beside a sheet, and hold what came of each use.
"""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.metrics import IN_SPREADS
from learnsim.world.column import Column

CONTEXT, TIME, ERROR_MADE, USE, SAME_HASH = range(-5, 0)
"""A record's own columns. CONTEXT is missing, and so the present one, except in samples of past episodes."""
RECORD_EXTRA = 5

ERROR, CAPPED_LOSS, FIT, RAW_ERROR, LAST_VALUE_ERROR, LOSS, SCORED, STANDING, CORRECTED, ANSWERS = range(10)
"""The columns of marks. LOSS is the metric's, and policies see the first two. FIT tells which fit
has answered a row ahead of its time, and CORRECTED which model's answer was corrected. From ANSWERS on come
blocks, each with a column for every output."""
LAST_KNOWN, BASELINE, PROPOSED, PROBABILITIES = range(1, 5)
"""The blocks after that of the answers: the last known truth, and the two that an answer is blended from.
Then, where they are kept, one for the probability of each class, and those of `correction`."""
SOUND, WILD, UNKNOWN = range(3)
"""The STANDING of a row whose truth is due."""

CORRECTION_RATES = (0.0, 0.03, 0.1, 0.3, 0.7)


class Columns(NamedTuple):
    """Those of one process, in the order of its sheets."""

    inputs: tuple[Column, ...]
    candidates: tuple[Column, ...]
    outputs: tuple[Column, ...]
    lags: tuple[tuple[int, ...], ...] = ()
    """For each output, the inputs that are its own lags, the nearest first."""
    longest_lag: int = 0
    """Of any input."""
    linked: bool = False
    """An input is another process's answer, and so is not known ahead."""
    loss: int = IN_SPREADS
    probabilities: bool = False
    corrected: bool = False
    """Whether the probabilities of classes are kept, and whether answers get a running correction."""

    @property
    def all(self) -> tuple[Column, ...]:
        return self.inputs + self.candidates + self.outputs

    @property
    def first_output(self) -> int:
        return len(self.inputs) + len(self.candidates)

    @property
    def width(self) -> int:
        """Of a sheet; also the position of a record's CONTEXT."""
        return self.first_output + len(self.outputs)

    @property
    def classes_kept(self) -> int:
        """How many blocks of probabilities its marks have."""
        return (
            max(len(own.classes or ()) for own in self.outputs) if self.probabilities or self.corrected else 0
        )

    def block(self, number: int) -> slice:
        """Of marks."""
        return slice(ANSWERS + number * len(self.outputs), ANSWERS + (number + 1) * len(self.outputs))

    def new_marks(self, rows: int) -> Doubles:
        kept = self.classes_kept
        blocks = PROBABILITIES + kept + self.corrected * len(CORRECTION_RATES) * (kept or 1)
        marks = np.empty((rows, ANSWERS + blocks * len(self.outputs)))
        marks[:, :RAW_ERROR] = np.nan
        return marks
