"""Which rows of a table each pursuit gets, and which earlier truths it may see."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.recorded import RowTimes, has_arrived
from learnsim.world.replay import Replay, TableSettings
from learnsim.world.source import Integers
from learnsim.world.specs import Feed, GoalSpec, Pick, SourceSpec


@dataclass(frozen=True)
class Cursor:
    """The pursuits that read a table from its top, in order."""

    times: Doubles
    firsts: Integers | None
    """The first row of each; None if each takes one row."""
    lasts: Doubles
    owned: dict[str, Integers]
    """Which of the pursuits are each goal's; empty if there is only one goal."""

    def __deepcopy__(self, memo: object) -> Self:
        """It is as long as its table, and never changes."""
        return self

    @classmethod
    def alone(cls, goal: GoalSpec, times: Doubles) -> Self:
        firsts = np.arange(len(times)) * goal.uses if goal.uses > 1 else None
        return cls(times, firsts, np.broadcast_to(goal.lasts, len(times)), {})

    @classmethod
    def shared(
        cls, name: str, settings: TableSettings, rows: int, goals: Sequence[GoalSpec], until: float, seed: int
    ) -> Self:
        """Hand each row to one pursuit only, so that none is answered after its truth is known."""
        most = np.inf if settings.at_end == "repeat" else rows
        drawn = [_first_arrivals(goal, most / goal.uses + 1, until, seed) for goal in goals]
        times = np.concatenate(drawn)
        order = times.argsort(kind="stable")
        times, owners = times[order], np.repeat(np.arange(len(goals)), [len(own) for own in drawn])[order]
        uses = np.array([goal.uses for goal in goals])[owners]
        ends = uses.cumsum()
        served = int(ends.searchsorted(most, "right"))
        if served < len(times) and settings.at_end == "error":
            raise InputError(f"sources.{name}: {too_few_rows(rows)} They ran out at time {times[served]:g}.")
        owners = owners[:served]
        if len(goals) == 1:
            return cls.alone(goals[0], times[:served].copy())
        parts = np.split(owners.argsort(kind="stable"), np.bincount(owners, minlength=len(goals)).cumsum())
        owned = {goal.name: part for goal, part in zip(goals, parts, strict=False)}
        return cls(times[:served], (ends - uses)[:served], np.array([g.lasts for g in goals])[owners], owned)

    def count(self, goal: GoalSpec) -> int:
        return len(self.owned[goal.name] if self.owned else self.times)

    def rows(self, goal: GoalSpec, first: int, count: int) -> Integers:
        """The rows of that many of a goal's pursuits, from its `first` on."""
        mine = self.owned[goal.name][first : first + count] if self.owned else np.arange(first, first + count)
        return mine if self.firsts is None else (self.firsts[mine, None] + np.arange(goal.uses)).ravel()

    def arrived(self, rows: Integers, delay: float, now: Doubles) -> np.ndarray:
        """Whether each row's truth has come."""
        pursuits = rows if self.firsts is None else self.firsts.searchsorted(rows, "right") - 1
        started = self.times[pursuits]
        return has_arrived(started, started + self.lasts[pursuits] + delay, now)

    def sheet(
        self, replay: Replay, settings: TableSettings, picks: Sequence[Pick], rows: Integers, now: Doubles
    ) -> Doubles:
        sheet = np.full((len(rows), len(picks)), np.nan)
        for position, (column, lag) in enumerate(picks):
            if column is None:
                continue
            earlier = np.maximum(rows - lag, 0)
            known = rows >= lag
            if lag and column in settings.outputs:
                known &= self.arrived(earlier, settings.feedback_delay, now)
            np.copyto(sheet[:, position], replay.take(column, earlier), where=known)
        return sheet


def drawing_on_tables(
    goals: Sequence[GoalSpec], sources: Mapping[str, SourceSpec], feeds: Mapping[str, Feed]
) -> Iterator[tuple[str, TableSettings, int, list[GoalSpec]]]:
    """Each table that curves or traces draw on, its settings, its number of rows, and those goals."""
    sharing = defaultdict(list)
    for goal in goals:
        if not isinstance(goal.usage, RowTimes):
            for name in dict.fromkeys(feeds[process].source for process in goal.processes):
                sharing[name].append(goal)
    for name, own in sharing.items():
        if (source := sources[name]).replay and isinstance(source.settings, TableSettings):
            yield name, source.settings, len(source.replay.rows), own


def too_few_rows(rows: int) -> str:
    return (
        f"the goals want more than the table's {rows:,} rows. "
        'Shorten the run, or set at_end to "stop" or "repeat".'
    )


def _first_arrivals(goal: GoalSpec, enough: float, until: float, seed: int) -> Doubles:
    blocks, count = [np.empty(0)], 0
    for times in goal.usage.arrivals(until, 1024, seed, goal.name):
        blocks.append(times)
        count += len(times)
        if count >= enough:
            break
    return np.concatenate(blocks)
