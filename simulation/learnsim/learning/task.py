"""What a job is asked to do, in terms that need no network."""

from typing import NamedTuple

from learnsim.registry import Registry

LADDER = ("adjust", "historical_adjust", "learn", "historical_learn", "incremental_adjust", "certainty")
"""The learning types that form a ladder, lowest first."""

TYPES = (*LADDER, "rewire", "probe")

PROPORTIONAL = ("by_signal", "by_weight", "least_change")
GRADIENT_RULES = ("rprop", "quickprop", "backprop")
FILTERS = ("diagonal_kalman", "block_kalman", "kalman")
"""Kalman filters, by the reach of their blocks. They too follow a slope."""

TECHNIQUES = Registry(
    equal="learnsim.learning.techniques.sharing:equal",
    by_signal="learnsim.learning.techniques.sharing:by_signal",
    by_weight="learnsim.learning.techniques.sharing:by_weight",
    least_change="learnsim.learning.techniques.sharing:least_change",
    propagate="learnsim.learning.techniques.sharing:propagate",
    selective="learnsim.learning.techniques.selecting:selecting",
    rprop="learnsim.learning.techniques.descent:by_rprop",
    quickprop="learnsim.learning.techniques.descent:by_quickprop",
    backprop="learnsim.learning.techniques.descent:by_backprop",
    gprop="learnsim.learning.techniques.evolving:Evolving",
    diagonal_kalman="learnsim.learning.techniques.filtering:diagonal",
    block_kalman="learnsim.learning.techniques.filtering:by_signal",
    kalman="learnsim.learning.techniques.filtering:whole",
)
"""Each is a `learnsim.learning.lesson.Technique`."""


class Steps(NamedTuple):
    """Small gradient steps with momentum, which carries over from the last job of steps."""

    count: int  # type: ignore[assignment]
    size: int
    """The records of each step, drawn at random; 0 for all of the job's records."""
    rate: float
    """On the mean gradient, and divided by 1 plus a quarter of the units that feed others."""
    momentum: float = 0.0


REPLAYED = 12
"""The records of a replay."""
SWEPT_TOGETHER = 4
"""The records of an update when a filter is a technique."""


class Updates(NamedTuple):
    """Updates by one of the `FILTERS`, whose covariance carries over from the last job of updates."""

    fresh: int
    """How many of the newest records the filter has not met."""
    count: int  # type: ignore[assignment]
    """Those are cut into this many stretches, each with one update."""
    size: int
    """The most records in an update: those of its stretch that were answered worst."""
    replays: int = 0
    """More updates, on records drawn at random from the job's."""
    restart: bool = False
    """The world has changed: go back to an episode's network if one fits, and else start afresh."""


class Task(NamedTuple):
    type: str
    techniques: tuple[str, ...]
    """Those that the job may use. At equal rates of success the earlier goes first."""
    why: str = ""
    """Why the job has its type: the first cause, then each change, joined by "; "."""
    epochs: int = 30
    decay: float = 0.3
    retraining: bool = False
    """Run the first technique for all its epochs, with no early stop."""
    if_cut: tuple[str, ...] = ("equal",)
    """The techniques left to it if it is cut to `adjust`."""
    newest: int = 0
    """Work on only this many of the newest records; 0 for all."""
    sample: int = 0
    """Work on only this many of those, drawn at random; 0 for all."""
    steps: Steps | None = None
    """Take these steps in place of a retraining's epochs. The result is checked only for being finite."""
    updates: Updates | None = None
    """Or these updates, checked likewise."""
    check: bool = True
    """Drop a retraining's result if it does worse on the records than the network that it would replace."""

    def require_sound(self) -> None:
        """Kernels check no bounds, and a plug-in may ask for anything."""
        steps, updates = self.steps, self.updates
        if (
            min(self.epochs, self.newest, self.sample) < 0
            or (steps and (steps.count < 1 or steps.size < 0))
            or (updates and (min(updates[:3]) < 1 or updates.replays < 0))
        ):
            raise ValueError(f"a count in this task is too low: {self}")

    def cut(self, because: str) -> "Task":
        """As an `adjust`. A retraining cannot be cut."""
        if self.retraining or self.type == "adjust":
            return self
        return self._replace(type="adjust", techniques=self.if_cut, why=f"{self.why}; {because}: adjust")
