"""The tables of a scenario file, other than `[policy]` and `[sources.X]`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, field_serializer, field_validator, model_validator

from learnsim.errors import nearest
from learnsim.learning.metrics import MetricName
from learnsim.learning.settings import GRAPH_NETWORKS, NETWORKS, LearningSettings
from learnsim.settings import Settings
from learnsim.text import STRAY_BYTE
from learnsim.world.shocks import Shock
from learnsim.world.source import Span, Time
from learnsim.world.tables.settings import TraceSettings
from learnsim.world.usage import CurveSettings

NonNegative = Annotated[float, Field(ge=0, le=1e15)]
Level = Annotated[int, Field(ge=1, le=5)]


class TopSettings(Settings):
    name: str = "scenario"
    """Default: the file's name."""
    description: str = ""
    """What the scenario is about, or the question that it answers."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    """Keys every random stream."""
    duration: Span | None = None
    """How long to simulate. Default: until the last truth of a replayed table or trace has arrived."""
    extends: str | None = None
    """A file or shipped scenario to start from. Tables merge, but a policy of another kind starts afresh."""
    time_unit: Literal["second", "minute", "hour", "day"] = "hour"
    """What one time unit is where a file has dates."""

    @field_validator("name", "description", mode="before")
    @classmethod
    def _is_text(cls, text: Any) -> Any:
        """Stray bytes of a file's name or of an argument could be written to no page."""
        return STRAY_BYTE.sub("\ufffd", text) if isinstance(text, str) else text


class RecordSettings(Settings):
    interval: Annotated[float, Field(gt=0, le=1e16)] | None = None
    """The reporting step, which changes no result. Default: a 200th of the duration."""
    uses: bool = False
    """Also keep every single use."""
    score_from: Time = 0
    """Uses before this time are not scored."""
    metric: MetricName = "spreads"
    """What `score` measures, policies see, `--tune` seeks and `compare` ranks by."""


class EntitySettings(Settings):
    learners: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    """How many jobs can run at once."""
    overhead: NonNegative = 0
    """Work added to each job."""
    speed: Annotated[float, Field(gt=1e-30, allow_inf_nan=True)] | None = None
    """Work per time unit and learner; `inf` is allowed. Default: 1,000 times the mean work of answering."""
    retraining_takes: Time | None = None
    """Instead of `speed`: the time that each retraining takes, however few its records."""
    answering_load: Annotated[float, Field(ge=0, le=100)] = 0
    """The share of the learners' time that answering needs, as a mean over the run, shocks aside. At 0 it
    is free."""
    cycle: Span | None = None
    """The length of the usage cycle, on which the load is folded. Default: the period of the curves that
    swing most; else a day, if a file has dates."""
    preempt: bool = True
    """If false, nothing interrupts a started job, except that a background job still yields to pursuits."""
    while_in_use: Literal["adjust", "none", "all"] = "adjust"
    """Which jobs may start on a process that is in use."""
    forget_on_break: bool | None = None
    """Set the older records aside when the error suddenly rises. Default: `policy.forget`."""
    patience: NonNegative = 10
    """A background job ranks as foreground once it has waited for this many of its process's mean gaps."""
    weights: Annotated[tuple[NonNegative, ...], Field(min_length=5, max_length=5)] = (16, 8, 4, 2, 1)
    """Of levels 1 to 5 in `weighted_error` and `score`."""
    price: NonNegative | None = None
    """Of one learner for one time unit of learning."""

    @model_validator(mode="after")
    def _has_one_speed(self) -> Self:
        if self.speed is not None and self.retraining_takes is not None:
            raise ValueError("give speed or retraining_takes, not both")
        return self

    @field_validator("weights")
    @classmethod
    def _weighs_something(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        if not any(weights):
            raise ValueError("expected a weight above 0")
        return weights

    @field_serializer("speed", when_used="json")
    def _spell_infinity(self, speed: float | None) -> float | str | None:
        return "inf" if speed == float("inf") else speed


class FilledRecord(RecordSettings):
    interval: float


class FilledEntity(EntitySettings):
    speed: Annotated[float, Field(allow_inf_nan=True)]


class ProcessSettings(LearningSettings):
    source: str
    """The source whose rows it answers. On a family, the process is copied for each member."""
    inputs: tuple[str, ...] | None = None
    """The signals that it starts with; "spot.y1" is the answer of process `spot`. Default: `x1`…. A process
    on a table needs inputs or lags."""
    outputs: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """Which of the source's outputs it answers. Default: all."""
    lags: dict[str, tuple[Annotated[int, Field(ge=1, le=10**12)], ...]] = Field(default_factory=dict)
    """Earlier rows of a table as further inputs: `{ cnt = [1, 24] }` adds `cnt[-1]` and `cnt[-24]`."""
    candidates: tuple[str, ...] | None = None
    """What widening may wire in. Default: a generated source's other signals; none for a table."""

    @field_validator("network")
    @classmethod
    def _is_known(cls, network: str) -> str:
        if network not in (known := (*GRAPH_NETWORKS, *NETWORKS)):
            raise ValueError(f"there is no network {network!r}. {nearest(network, known)}")
        return network


def _kind_of_usage(usage: Any) -> str | None:
    if isinstance(usage, dict | Settings):
        return "<trace>" if dict(usage).keys() & TraceSettings.model_fields.keys() else "<curve>"
    return "<rows>" if usage == "rows" else None


class GoalSettings(Settings):
    importance: Annotated[
        Annotated[Level, Tag("<level>")] | Annotated[dict[str, Level], Tag("<members>")],
        Discriminator(lambda importance: "<members>" if isinstance(importance, dict) else "<level>"),
    ]
    """From 1, the most important, to 5. For a family also by member: `{ MSFT = 1, default = 3 }`."""
    processes: Annotated[tuple[str, ...], Field(min_length=1)]
    """The processes that a pursuit uses. Those whose answers they take are added."""
    uses: Annotated[int, Field(ge=1, le=10**10)] = 1
    """The rows that each process answers in one pursuit."""
    lasts: Time = 0
    """How long a pursuit keeps its processes in use."""
    deadline: Time | None = None
    """A pursuit that has not started this long after it arrived is missed. Only with an `answering_load`
    does one ever wait."""
    usage: Annotated[
        Annotated[CurveSettings, Tag("<curve>")]
        | Annotated[TraceSettings, Tag("<trace>")]
        | Annotated[Literal["rows"], Tag("<rows>")],
        Discriminator(
            _kind_of_usage,
            custom_error_type="usage",
            custom_error_message='Input should be { mean = … }, a trace { file = … } or "rows"',
        ),
    ]
    """When it is pursued: a curve `{ mean, … }`; a trace `{ file, … }`; or "rows", which is each row of its
    table at the row's own time."""
    shocks: Annotated[tuple[Shock, ...], Field(max_length=10_000)] = ()
    """Stretches of time in which the rate is multiplied."""
