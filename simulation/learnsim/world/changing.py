"""What the built-in generated sources share: jumps, contexts and decoys."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from learnsim.arrays import Doubles
from learnsim.randomness import stream
from learnsim.world.column import Column
from learnsim.world.source import Source, SourceSettings, Span, Time

Width = Annotated[int, Field(ge=1, le=10_000)]


@lru_cache(maxsize=64)
def numbered(letter: str, count: int) -> tuple[Column, ...]:
    return tuple(Column(f"{letter}{number + 1}") for number in range(count))


class ChangingSettings(SourceSettings):
    jump_every: Span | None = None
    """The mean time between jumps, which come at random. At a jump the source becomes another function."""
    jump_at: tuple[Time, ...] | None = None
    """The times of the jumps, instead of `jump_every`."""
    contexts: Annotated[int, Field(ge=1, le=1000)] = 1
    """The source takes turns between this many functions."""
    context_every: Span | None = None
    """How long each turn lasts. Needed with more than one context."""
    context_visible: bool = True
    """Offer the candidate signal `context`, which tells whose turn it is."""
    decoys: Annotated[int, Field(ge=0, le=10_000)] = 0
    """Offer the candidate signals `d1`…, which tell nothing."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.jump_every and self.jump_at:
            raise ValueError("give jump_every or jump_at, not both")
        if self.contexts > 1 and not self.context_every:
            raise ValueError("more than one context needs context_every, the time that each lasts")
        return self

    @property
    def turn(self) -> float | None:
        return self.context_every if self.contexts > 1 else None

    def candidates(self) -> tuple[Column, ...]:
        # One number tells two contexts apart as well as a category does, with half the dendrites.
        classes = tuple(map(str, range(self.contexts))) if self.contexts > 2 else None
        shown = (Column("context", classes),) if self.turn and self.context_visible else ()
        return shown + numbered("d", self.decoys)

    def changes(self, duration: float) -> float:
        return len(self.jump_at or ()) + sum(duration / gap for gap in (self.jump_every, self.turn) if gap)


def stretches(labels: Doubles) -> Iterator[slice]:
    """The runs of equal values in an ascending array."""
    cuts = [] if labels[0] == labels[-1] else (np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()
    return (slice(*ends) for ends in pairwise([0, *cuts, len(labels)]))


class Changing(Source):
    """A source that is one function for each number of jumps so far and each context."""

    def __init__(self, settings: Any, seed: int, name: str) -> None:
        super().__init__(settings, seed, name)
        self._jumps: Doubles = np.unique(np.array(settings.jump_at or (), np.float64))
        self._chance = stream(seed, name, "jumps") if settings.jump_every else None

    def apply(self, rows: Doubles, times: Doubles, jumps: int, context: int) -> None:
        """Fill rows between which nothing jumps or switches."""
        raise NotImplementedError

    def fill(self, rows: Doubles, times: Doubles) -> None:
        settings = self.settings
        jumps = self._jumps_past(times[-1])
        if not (len(jumps) or settings.turn):
            self.apply(rows, times, 0, 0)
            return
        jumped = jumps.searchsorted(times, "right")
        turns = np.floor(times / (settings.turn or np.inf))
        for part in stretches(turns + jumped):
            context = int(turns[part.start]) % settings.contexts
            if settings.turn and settings.context_visible:
                rows[part, settings.signals] = context
            self.apply(rows[part], times[part], int(jumped[part.start]), context)

    def events(self, until: float) -> Iterator[tuple[float, str, str]]:
        jumps = self._jumps_past(until)
        for number, time in enumerate(jumps[jumps <= until].tolist(), 1):
            yield time, "jump", f"jump {number} of {self.name}"
        if turn := self.settings.turn:
            for number in range(1, int(until / turn) + 1):
                yield number * turn, "context", f"context {number % self.settings.contexts} of {self.name}"

    def _jumps_past(self, time: float) -> Doubles:
        """The times of the jumps, drawn at least that far."""
        while self._chance and not (len(self._jumps) and self._jumps[-1] > time):
            gaps = self._chance.exponential(self.settings.jump_every, 16 + len(self._jumps))
            self._jumps = np.append(self._jumps, self._jumps.max(initial=0) + gaps.cumsum())
        return self._jumps
