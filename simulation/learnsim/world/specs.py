"""What a world is made from. None of it depends on the seed."""

from dataclasses import dataclass
from typing import NamedTuple

from learnsim.world.replay import Replay
from learnsim.world.source import SourceSettings
from learnsim.world.usage import Usage


@dataclass(frozen=True, slots=True)
class SourceSpec:
    name: str
    settings: SourceSettings
    replay: Replay | None = None
    """The rows, if it is a table."""


class Pick(NamedTuple):
    """One column of a process's sheet."""

    column: str | None
    """The source's column, or None for the answer of another process."""
    lag: int = 0


@dataclass(frozen=True, slots=True)
class Feed:
    """What one process gets of its source's rows."""

    source: str
    picks: tuple[Pick, ...]


@dataclass(frozen=True, slots=True)
class GoalSpec:
    name: str
    importance: int
    uses: int
    lasts: float
    processes: tuple[str, ...]
    """With the upstream ones added. Each comes after those whose answers it takes."""
    usage: Usage
    declared: str
    """Its name in the scenario file, without a family's member."""
    deadline: float | None = None
