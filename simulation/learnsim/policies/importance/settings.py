"""The `[policy]` table of the scheme's own policy."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat

from learnsim.learning.settings import LearningSettings
from learnsim.learning.tasks import FILTERS, GRADIENT_RULES
from learnsim.policies.importance.levels import parse_step
from learnsim.policies.rival import TechniqueName
from learnsim.policies.settings import PolicySettings, Workload
from learnsim.settings import Settings


def _step(text: str) -> str:
    parse_step(text)
    return text


class LevelSettings(Settings):
    foreground: Literal["none", "adjust", "historical_adjust", "learn", "historical_learn"] | None = None
    """The type of the foreground job."""
    background: tuple[Annotated[str, AfterValidator(_step)], ...] | None = None
    """The plan: learning types, each perhaps followed by "if needed" or "when idle". The last one that
    has neither is the main step."""


class ImportanceSettings(PolicySettings):
    correct: bool | None = None
    """Give each model's answers a running correction. Default: only those of a `model`."""
    utilisation: bool = True
    """Let a process's usage change its priority and its learning type, and hold it back when unneeded."""
    history: bool = True
    """Walk up the ladder of types, by how each has served the process."""
    postponement: bool = True
    """Hold jobs back for the policy's own reasons. `entity.while_in_use` holds whatever this says."""
    widening: bool = True
    """Let networks grow and be rewired."""
    retrain_only: bool = False
    """Make every job a plain retraining, to show the scheduling alone."""
    rule: TechniqueName = "rprop"
    """The technique of such a retraining."""
    window: PositiveFloat | None = None
    """Uses are counted over this time. Default: an eighth of the shortest usage period, else the time
    of ten pursuits."""
    rest: NonNegativeFloat = 0.5
    """A background job waits until its process has been unused for this part of its mean gap."""
    min_records: Annotated[int, Field(ge=0)] = 16
    """Any job but `adjust` waits for this many records, or a full memory."""
    a: NonNegativeFloat = 0.25
    """A type whose requests are rising is passed over if its runs without one are shorter than this
    times the process's average uses in a window."""
    link_ratio: Annotated[float, Field(ge=1)] = 3
    """A job waits for a linked process whose average error is this many times its own process's."""
    link_variation: NonNegativeFloat = 0.1
    """That hold is looked at again when either error has moved by this fraction."""
    techniques: Annotated[tuple[TechniqueName, ...], Field(min_length=1)] | None = None
    """Use only these. One that the scheme does not know is open to every job."""
    levels: dict[Literal["1", "2", "3", "4", "5"], LevelSettings] = Field(default_factory=dict)
    """Replace rows of the table of levels."""

    def filled(self, workload: Workload) -> Self:
        return self.model_copy(update={"window": self.window or workload.window})

    def objection(self, learning: LearningSettings) -> str | None:
        techniques = (self.rule,) if self.retrain_only else self.techniques
        if techniques and set(techniques) <= {*GRADIENT_RULES, *FILTERS} and not learning.smooth:
            return (
                'the policy may only follow a slope, and "step" and "sign" neurons have none. '
                'Use "tanh" or "sigmoid" neurons, or allow a technique such as "least_change"'
            )
        return None

    def choices(self) -> dict[str, list[Any]]:
        return super().choices() | {
            "rest": [0, 0.25, 0.5, 1],
            "min_records": [4, 8, 16, 32],
            "utilisation": [True, False],
            "history": [True, False],
        }
