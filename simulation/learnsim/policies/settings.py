"""What every `[policy]` table holds, and the policies by name."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, PrivateAttr

from learnsim.learning.settings import NEURAL, LearningSettings, ModelKind
from learnsim.registry import Registry
from learnsim.settings import Settings

POLICIES = Registry(
    importance="learnsim.policies.importance.policy:Importance",
    never="learnsim.policies.never:Never",
    periodic="learnsim.policies.periodic:Periodic",
    round_robin="learnsim.policies.round_robin:RoundRobin",
    random="learnsim.policies.random:Random",
    threshold="learnsim.policies.threshold:Threshold",
    online="learnsim.policies.online:Online",
    drift="learnsim.policies.drift:Drift",
    regret="learnsim.policies.regret:Regret",
    thief="learnsim.policies.thief:Thief",
    value="learnsim.policies.value:Value",
)
"""Each class has its settings model as `Settings`."""


@dataclass(frozen=True)
class Workload:
    """The scenario's scales, from which a policy may work out its defaults."""

    shortest_period: float | None
    """Of the usage curves that swing; None if none does."""
    pursuit_gap: float
    """The mean time between pursuits of the average process."""
    use_gap: float
    """The mean time between its uses."""
    models: frozenset[ModelKind] = frozenset([NEURAL])
    """The kinds that its processes have."""
    error_unit: float = 1.0
    """About what one spread comes to under its metric."""

    @property
    def window(self) -> float:
        """A time that is short enough to follow the usage, and long enough to count it."""
        return self.shortest_period / 8 if self.shortest_period else 10 * self.pursuit_gap


_OF_NETWORKS = {"epochs", "decay", "rule", "rate", "momentum", "filter", "group", "probe_epochs"}


class PolicySettings(Settings):
    kind: str = "importance"
    """Which policy."""
    epochs: Annotated[int, Field(ge=1, le=100_000)] = 30
    """The most passes over the records in one turn of a technique."""
    decay: NonNegativeFloat = 0.3
    """Gradient rules add this times each weight to its gradient, summed over the records."""
    forget: bool = True
    """At a break, set the older records aside. `entity.forget_on_break` goes over it."""
    correct: bool | None = False
    """Give each model's answers a running correction between its jobs."""

    _workload: Workload | None = PrivateAttr(None)

    def for_workload(self, workload: Workload) -> Self:
        settings = self.filled(workload).model_copy()
        settings._workload = workload
        return settings

    def corrects(self, learning: LearningSettings) -> bool:
        return not learning.can.refit_cheaply if self.correct is None else self.correct

    def tunable(self) -> dict[str, list[Any]]:
        """`choices`, without the keys that mean nothing to any of the scenario's models."""
        kinds = self._workload.models if self._workload else [NEURAL]
        idle = set[str]() if any(kind.can.stop_early for kind in kinds) else _OF_NETWORKS
        if all(kind.can.refit_cheaply for kind in kinds):
            idle = idle | {"refit_worth"}
        return {key: values for key, values in self.choices().items() if key not in idle}

    def filled(self, workload: Workload) -> Self:
        """These settings with the defaults that depend on the scenario worked out."""
        return self

    def objection(self, learning: LearningSettings) -> str | None:
        """Why this policy cannot teach such a process, if it cannot."""
        return None

    def choices(self) -> dict[str, list[Any]]:
        """The values that `compare --tune` may try for each key. Called on filled settings."""
        return {"epochs": [3, 6, 12, 30, 60], "decay": [0.01, 0.03, 0.1, 0.3, 1.0]}
