"""The `logic` source: a gate on random bits."""

from statistics import NormalDist
from typing import Annotated, Literal

from pydantic import Field

from learnsim.arrays import Doubles
from learnsim.world.changing import Changing, ChangingSettings, Width, numbered
from learnsim.world.column import Column
from learnsim.world.source import Layout

GATES = ("and", "or", "xor")


class LogicSettings(ChangingSettings):
    gate: Literal["and", "or", "xor"] = "xor"
    """The gate at first; "xor" is parity. Each jump, and each further context, moves one place along the
    ring and, nand, or, nor, xor, xnor."""
    signals: Width = 2
    """How many signals, `x1`…, each 0 or 1."""
    noise: Annotated[float, Field(ge=0, lt=1)] = 0
    """The chance that the output, the class `y1`, is flipped."""
    contexts: Annotated[int, Field(ge=1, le=2 * len(GATES))] = 1
    """The source takes turns between this many gates."""

    def layout(self) -> Layout:
        return Layout(numbered("x", self.signals), (Column("y1", ("0", "1")),), self.candidates())


class Logic(Changing):
    Settings = LogicSettings

    def apply(self, rows: Doubles, times: Doubles, jumps: int, context: int) -> None:
        signals, noise = self.settings.signals, self.settings.noise
        moved, negated = divmod(jumps + context, 2)
        rows[:, :signals] = bits = rows[:, :signals] > 0
        ones = bits.sum(1)
        truths = ones == signals, ones > 0, ones % 2 == 1
        flipped = rows[:, -1] < NormalDist().inv_cdf(noise) if noise else False
        rows[:, -1] = truths[(GATES.index(self.settings.gate) + moved) % len(GATES)] ^ flipped ^ bool(negated)
