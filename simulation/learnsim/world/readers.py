"""From a source's rows to the sheets of one goal's processes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from learnsim.arrays import Doubles
from learnsim.world.cursor import Cursor
from learnsim.world.replay import Replay, TableSettings
from learnsim.world.source import Source
from learnsim.world.specs import GoalSpec, Pick

Picks = Mapping[str, Sequence[Pick]]
"""By process."""


class Reader(Protocol):
    def read(self, done: int, now: Doubles) -> dict[str, Doubles]:
        """Each process's next rows, given the goal's pursuits so far and the times of those rows."""


class GeneratedReader:
    def __init__(self, source: Source, picks: Picks, chance: np.random.Generator) -> None:
        self._source, self._chance, columns = source, chance, source.settings.layout().columns
        places = {column.name: place for place, column in enumerate(columns)}
        self._width, self._categories = len(columns), [pair for pair in enumerate(columns) if pair[1].classes]
        self._wanted = {
            name: [places[pick.column] if pick.column else -1 for pick in own] for name, own in picks.items()
        }
        # The usual case, one process that takes every column as it stands, needs no copy.
        self._as_drawn = list(self._wanted.values()) == [list(range(self._width))]

    def read(self, done: int, now: Doubles) -> dict[str, Doubles]:
        rows = self._chance.standard_normal((len(now), self._width), np.float32).astype(np.float64)
        self._source.fill(rows, now)
        for place, column in self._categories:  # kernels would take a stray code for a place in memory
            codes = rows[:, place]
            if not np.isin(codes[~np.isnan(codes)], np.arange(len(column.classes))).all():
                raise ValueError(f"{self._source.name!r} gave {column.name!r} a code that no class has")
        if self._as_drawn:
            return dict.fromkeys(self._wanted, rows)
        rows = np.column_stack([rows, np.full(len(rows), np.nan)])
        return {name: rows.take(own, axis=1) for name, own in self._wanted.items()}


class TableReader(NamedTuple):
    replay: Replay
    settings: TableSettings
    picks: Picks
    goal: GoalSpec
    cursor: Cursor

    def read(self, done: int, now: Doubles) -> dict[str, Doubles]:
        replay, settings, picks, goal, cursor = self
        rows = cursor.rows(goal, done, len(now) // goal.uses)
        return {name: cursor.sheet(replay, settings, own, rows, now) for name, own in picks.items()}
