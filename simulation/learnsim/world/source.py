"""What a source of rows is, and the sources by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from learnsim.arrays import Doubles
from learnsim.registry import Registry
from learnsim.settings import Settings
from learnsim.world.column import Column

Integers = NDArray[np.int64]

# The bounds keep sums and ratios of times finite.
Time = Annotated[float, Field(ge=0, le=1e15)]
Span = Annotated[float, Field(ge=1e-9, le=1e15)]

SOURCES = Registry(
    function="learnsim.world.function:Function",
    logic="learnsim.world.logic:Logic",
    table="learnsim.world.replay:Replay",
)
"""Each class has its settings model as `Settings`."""


@dataclass(frozen=True)
class Layout:
    """The columns of a row, which stand in this order."""

    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]
    candidates: tuple[Column, ...] = ()
    """Further signals, between the inputs and the outputs, that a process does not start with."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.inputs + self.candidates + self.outputs


class SourceSettings(Settings):
    kind: str = "function"
    """"function", "logic", "table", or a plug-in's name."""
    count: Annotated[int, Field(ge=1)] | None = None
    """Makes a family of that many independent copies, numbered from 1."""
    feedback_delay: Time = 0
    """The time from a pursuit's end until its truth arrives."""

    def layout(self) -> Layout:
        """The columns of a generated source."""
        raise NotImplementedError(f"the settings of source kind {self.kind!r} must define layout()")

    def changes(self, duration: float) -> float:
        """How often to expect the source to change in that time."""
        return 0


class Source:
    """A generated source. A subclass gives its `Settings`, with their `layout`, and `fill`.

    Examples:
        >>> class Doubling(Source):
        ...     class Settings(SourceSettings):
        ...         def layout(self):
        ...             return Layout(inputs=(Column("x"),), outputs=(Column("y"),))
        ...
        ...     def fill(self, rows, times):
        ...         rows[:, 1] = 2 * rows[:, 0]
        >>> Doubling(Doubling.Settings(), seed=1, name="s").fill(rows := np.ones((1, 2)), times=np.zeros(1))
        >>> rows
        array([[1., 2.]])
    """

    Settings: ClassVar[type[SourceSettings]] = SourceSettings

    def __init__(self, settings: Any, seed: int, name: str) -> None:
        self.settings, self.seed, self.name = settings, seed, name

    def fill(self, rows: Doubles, times: Doubles) -> None:
        """Turn `rows`, whose cells arrive as standard normal draws, into the rows at those times.

        A row may depend only on its own draws and time, and on streams keyed by `seed` and `name`:
        goals ask in batches of any size, and each goal at its own pace.
        """
        raise NotImplementedError

    def events(self, until: float) -> Iterable[tuple[float, str, str]]:
        """The time, kind and detail of each change up to then."""
        return ()
