"""The world of one run: every pursuit and its rows. Nothing that the entity does can change it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np

from learnsim.arrays import Doubles
from learnsim.randomness import stream
from learnsim.world.cursor import Cursor, drawing_on_tables
from learnsim.world.recorded import RowTimes
from learnsim.world.replay import Replay, TableSettings
from learnsim.world.source import SOURCES, Source
from learnsim.world.specs import Feed, GoalSpec, Pick, SourceSpec

CHUNK_ROWS = 2048
CHUNK_CELLS = 2**24
"""Every goal holds a chunk at once, so with many goals the chunks shrink to hold this much in all."""

Reader = Callable[[int, Doubles], dict[str, Doubles]]
"""From the number of a goal's pursuits so far and the times of the next rows to some processes' sheets."""


class Chunk(NamedTuple):
    """Consecutive pursuits of one goal."""

    times: Doubles
    sheets: dict[str, Doubles]
    """For each process, `uses` rows for each pursuit: its inputs, candidates and outputs. NaN stands for a
    missing value, a lag that has not arrived, or another process's answer."""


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

    def pursuits(self, goal_name: str) -> Iterator[Chunk]:
        """A goal's pursuits up to and including the duration. No chunk is empty."""
        goal = self._goals[goal_name]
        size = max(1, self._chunk_rows // goal.uses)
        readers, left = self._readers(goal)
        done = 0
        for block in goal.usage.arrivals(self.duration, max(128, 4 * size), self.seed, goal.name):
            if done + len(block) > left:
                block = block[: int(left) - done]
            parts = -(-len(block) // size)
            for part in range(parts):
                times = block[len(block) * part // parts : len(block) * (part + 1) // parts]
                now = times.repeat(goal.uses)
                yield Chunk(times, {name: rows for read in readers for name, rows in read(done, now).items()})
                done += len(times)
            if done >= left:
                return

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
        readers, left = [], np.inf
        for name, picks in self._by_source(goal).items():
            spec = self._specs[name]
            if spec.replay:
                by_rows = isinstance(goal.usage, RowTimes)
                cursor = (
                    Cursor.alone(goal, cast(RowTimes, goal.usage).times) if by_rows else self._cursors[name]
                )
                readers.append(
                    _replayed(spec.replay, cast(TableSettings, spec.settings), picks, goal, cursor)
                )
                left = min(left, cursor.count(goal))
            else:
                readers.append(
                    _generated(self._sources[name], picks, stream(self.seed, goal.name, name, "rows"))
                )
        return readers, left


def _generated(source: Source, picks: Mapping[str, Sequence[Pick]], chance: np.random.Generator) -> Reader:
    places = {column.name: place for place, column in enumerate(source.settings.layout().columns)}
    width = len(places)
    categories = [pair for pair in enumerate(source.settings.layout().columns) if pair[1].classes]
    wanted = {name: [places[column] if column else -1 for column, _ in own] for name, own in picks.items()}
    # The usual case, one process that takes every column as it stands, needs no copy.
    as_drawn = list(wanted.values()) == [list(range(width))]

    def read(done: int, now: Doubles) -> dict[str, Doubles]:
        rows = chance.standard_normal((len(now), width), np.float32).astype(np.float64)
        source.fill(rows, now)
        for place, column in categories:  # kernels would take a stray code for a place in memory
            codes = rows[:, place]
            if not np.isin(codes[~np.isnan(codes)], np.arange(len(column.classes or ()))).all():
                raise ValueError(f"the source {source.name!r} gave {column.name!r} a code that no class has")
        if as_drawn:
            return dict.fromkeys(wanted, rows)
        rows = np.column_stack([rows, np.full(len(rows), np.nan)])
        return {name: rows.take(own, axis=1) for name, own in wanted.items()}

    return read


def _replayed(
    replay: Replay,
    settings: TableSettings,
    picks: Mapping[str, Sequence[Pick]],
    goal: GoalSpec,
    cursor: Cursor,
) -> Reader:
    def read(done: int, now: Doubles) -> dict[str, Doubles]:
        rows = cursor.rows(goal, done, len(now) // goal.uses)
        return {name: cursor.sheet(replay, settings, own, rows, now) for name, own in picks.items()}

    return read
