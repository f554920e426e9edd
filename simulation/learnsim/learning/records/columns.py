"""Where things stand in a process's rows.

A *sheet* has a row for each use: inputs, candidate signals and true outputs, in the data's own units.
A *record* is such a row with five more columns. *Marks* stand beside a sheet, and hold what came of each use.
"""

from typing import NamedTuple

from learnsim.world.column import Column

CONTEXT, TIME, ERROR_MADE, USE, SAME_HASH = range(-5, 0)
"""A record's own columns. CONTEXT is missing, and so the present one, except in samples of past episodes."""
RECORD_EXTRA = 5

ERROR, RAW_ERROR, LAST_VALUE_ERROR, SCORED, WILD, ANSWERS = range(6)
"""The columns of marks. From ANSWERS on come `BLOCKS`, each with a column for every output."""
SERVED, LAST_KNOWN, BASELINE, PROPOSED, BLOCKS = range(5)
"""The answer, the last known truth, and the two that the answer is blended from."""


class Columns(NamedTuple):
    """Those of one process, in the order of its sheets."""

    inputs: tuple[Column, ...]
    candidates: tuple[Column, ...]
    outputs: tuple[Column, ...]
    lags: tuple[tuple[int, ...], ...] = ()
    """For each output, the inputs that are its own lags, the nearest first."""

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
    def marks(self) -> int:
        return ANSWERS + BLOCKS * len(self.outputs)
