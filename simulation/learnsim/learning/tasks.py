"""What a job is asked to do, in terms that need no network."""

from typing import Any, NamedTuple, Self

from learnsim.learning.costs import USUAL_EPOCHS
from learnsim.learning.why import Why
from learnsim.registry import Registry

LADDER = ("adjust", "historical_adjust", "learn", "historical_learn", "incremental_adjust", "certainty")
"""The learning types that form a ladder, lowest first."""

TYPES = (*LADDER, "rewire", "probe")

PROPORTIONAL = ("by_signal", "by_weight", "least_change")
GRADIENT_RULES = ("rprop", "quickprop", "backprop")
FILTERS = ("diagonal_kalman", "block_kalman", "kalman")
"""Kalman filters, by the reach of their blocks. They too follow a slope."""

TECHNIQUES = Registry(
    equal="learnsim.learning.fitting.techniques.shares:equal",
    by_signal="learnsim.learning.fitting.techniques.shares:by_signal",
    by_weight="learnsim.learning.fitting.techniques.shares:by_weight",
    least_change="learnsim.learning.fitting.techniques.shares:least_change",
    propagate="learnsim.learning.fitting.techniques.shares:propagate",
    selective="learnsim.learning.fitting.techniques.selective:selecting",
    rprop="learnsim.learning.fitting.techniques.gradient:by_rprop",
    quickprop="learnsim.learning.fitting.techniques.gradient:by_quickprop",
    backprop="learnsim.learning.fitting.techniques.gradient:by_backprop",
    gprop="learnsim.learning.fitting.techniques.gprop:Evolving",
    diagonal_kalman="learnsim.learning.fitting.techniques.kalman:diagonal",
    block_kalman="learnsim.learning.fitting.techniques.kalman:by_signal",
    kalman="learnsim.learning.fitting.techniques.kalman:whole",
)
"""Each is a `learnsim.learning.fitting.batch.Technique`."""


class Search(NamedTuple):
    """Turns of the task's techniques, until the target of its type is met or they stall."""


class Retraining(NamedTuple):
    """The first technique for all its epochs, with no early stop."""

    check: bool = True
    """Drop the result if it does worse on the records than the model that it would replace."""


class Probe(NamedTuple):
    """A retraining that is measured, charged and thrown away."""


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


class _Fields(NamedTuple):
    type: str
    techniques: tuple[str, ...]
    why: str | Why
    epochs: int
    decay: float
    if_cut: tuple[str, ...]
    newest: int
    sample: int
    method: Search | Retraining | Probe | Steps | Updates


class Task(_Fields):
    """What a job is to do. Its `method` is the kind of work: a `Search`, unless another is asked for.

    Args:
        type: A learning type, or "probe".
        techniques: Those that the job may use. At equal rates of success the earlier goes first.
        why: For the jobs table and `explain`.
        epochs: The most passes over the records in one turn.
        decay: The weight decay of the gradient rules.
        retraining: True, or a `Retraining`, to run one technique for all its epochs.
        if_cut: The techniques left to it if it is cut to `adjust`.
        newest: Work on only this many of the newest records; 0 for all.
        sample: Work on only this many of those, drawn at random; 0 for all.
        steps: Take these in place of epochs. The result is checked only for being finite.
        updates: Or these, checked likewise.

    Examples:
        >>> Task("adjust", ("backprop",), newest=8, steps=Steps(count=1, size=0, rate=0.4)).method
        Steps(count=1, size=0, rate=0.4, momentum=0.0)
    """

    __slots__ = ()

    def __new__(
        cls,
        type: str,
        techniques: tuple[str, ...],
        why: str | Why = "",
        epochs: int = USUAL_EPOCHS,
        decay: float = 0.3,
        retraining: Retraining | bool = False,
        if_cut: tuple[str, ...] = ("equal",),
        newest: int = 0,
        sample: int = 0,
        steps: Steps | None = None,
        updates: Updates | None = None,
    ) -> Self:
        whole = Retraining() if retraining is True else retraining or _SEARCH
        method = Probe() if type == "probe" else steps or updates or whole
        return tuple.__new__(cls, (type, techniques, why, epochs, decay, if_cut, newest, sample, method))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, (tuple(self),)

    @property
    def checked(self) -> bool:
        """Whether a result that does worse on the records is dropped."""
        own = self.method
        return own.check if isinstance(own, Retraining) else isinstance(own, Search | Probe)

    @property
    def may_be_cut(self) -> bool:
        return isinstance(self.method, Search)

    def cut(self, cause: str) -> Self:
        """As an `adjust`, if it may be cut."""
        if self.type == "adjust" or not self.may_be_cut:
            return self
        return self._replace(
            type="adjust", techniques=self.if_cut, why=Why.of(self.why).then(cause, "adjust")
        )

    def require_sound(self) -> None:
        """Kernels check no bounds, and a plug-in may ask for anything."""
        own = self.method
        if (
            min(self.epochs, self.newest, self.sample) < 0
            or (isinstance(own, Steps) and (own.count < 1 or own.size < 0))
            or (isinstance(own, Updates) and (min(own[:3]) < 1 or own.replays < 0))
        ):
            raise ValueError(f"a count in this task is too low: {self}")


_SEARCH = Search()
