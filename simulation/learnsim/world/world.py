"""The world of one run: every pursuit and its rows. Nothing that the entity does can change it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from learnsim.arrays import Doubles
from learnsim.randomness import stream
from learnsim.world.cursor import Cursor, drawing_on_tables
from learnsim.world.pursuits import Pursuits
from learnsim.world.readers import GeneratedReader, Reader, TableReader
from learnsim.world.recorded import RowTimes
from learnsim.world.replay import TableSettings
from learnsim.world.source import SOURCES, Source
from learnsim.world.specs import Feed, GoalSpec, Pick, SourceSpec

CHUNK_ROWS = 2048
CHUNK_CELLS = 2**24
"""Every goal holds a chunk at once, so with many goals the chunks shrink to hold this much in all."""


class World:
    def __init__(
        self,
        seed: int,
        duration: float,
        sources: Mapping[str, SourceSpec],
        feeds: Mapping[str, Feed],
        goals: Sequence[GoalSpec],
    ) -> None:
        self.seed, self.duration = seed, duration
        self._specs, self._feeds, self._goals = sources, feeds, {goal.name: goal for goal in goals}
        self._sources: dict[str, Source] = {
            name: SOURCES[spec.settings.kind](spec.settings, seed, name)
            for name, spec in sources.items()
            if not spec.replay
        }
        # Dealt out now, so that a table that is too short fails before the run.
        self._cursors = {
            name: Cursor.shared(name, settings, rows, sharing, duration, seed)
            for name, settings, rows, sharing in drawing_on_tables(goals, sources, feeds)
        }
        cells = sum(len(feeds[process].picks) for goal in goals for process in goal.processes)
        self._chunk_rows = min(CHUNK_ROWS, max(32, CHUNK_CELLS // max(1, cells)))

    def pursuits(self, goal_name: str) -> Pursuits:
        """A goal's pursuits up to and including the duration."""
        goal = self._goals[goal_name]
        return Pursuits(
            goal, *self._readers(goal), max(1, self._chunk_rows // goal.uses), self.duration, self.seed
        )

    def asked(self, goal_name: str, edges: Doubles) -> Doubles:
        """The pursuits to expect between consecutive edges."""
        return self._goals[goal_name].usage.asked(np.asarray(edges, np.float64), self.seed, goal_name)

    def events(self) -> Iterator[tuple[float, str, str, str]]:
        """The time, source or goal, kind and detail of each change. They are not in time order."""
        for name, source in self._sources.items():
            for time, event, detail in source.events(self.duration):
                yield time, name, event, detail
        for goal in self._goals.values():
            for shock in goal.usage.shocks.listed:
                if shock.at <= self.duration:
                    yield shock.at, goal.name, "shock", f"{goal.name} × {shock.factor:g} for {shock.lasts:g}"

    def feedback_delay(self, process_name: str) -> float:
        return self._specs[self._feeds[process_name].source].settings.feedback_delay

    def _by_source(self, goal: GoalSpec) -> dict[str, dict[str, tuple[Pick, ...]]]:
        picks: dict[str, dict[str, tuple[Pick, ...]]] = defaultdict(dict)
        for process in goal.processes:
            picks[self._feeds[process].source][process] = self._feeds[process].picks
        return picks

    def _readers(self, goal: GoalSpec) -> tuple[list[Reader], float]:
        """A reader for each of a goal's sources, and how many pursuits they have rows for."""
        readers, left = list[Reader](), np.inf
        for name, picks in self._by_source(goal).items():
            spec = self._specs[name]
            if spec.replay:
                by_rows = isinstance(goal.usage, RowTimes)
                cursor = (
                    Cursor.alone(goal, cast(RowTimes, goal.usage).times) if by_rows else self._cursors[name]
                )
                readers.append(
                    TableReader(spec.replay, cast(TableSettings, spec.settings), picks, goal, cursor)
                )
                left = min(left, cursor.count(goal))
            else:
                readers.append(
                    GeneratedReader(self._sources[name], picks, stream(self.seed, goal.name, name, "rows"))
                )
        return readers, left
