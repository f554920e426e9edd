"""What the page's controls offer, and the scenario that they stand for."""

import shlex
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple, Self

from learnsim.scenario.faults import dotted
from learnsim.scenario.scenario import Scenario
from learnsim.world.usage import CurveSettings

_SPEED_FACTORS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)


@lru_cache(1)
def speeds(base: Scenario) -> list[float]:
    """About the scenario's own; about the default, if its own is infinite."""
    own = base.entity.speed
    middle = own if own < inf else base.with_({"entity.speed": None}).entity.speed
    return sorted({own, inf, *(float(f"{middle * factor:.3g}") for factor in _SPEED_FACTORS if factor != 1)})


def amplitudes(base: Scenario) -> dict[str, float]:
    """Of the declared goals whose usage swings."""
    usages = {name: goal.usage for name, goal in base.declared.goals.items()}
    return {
        name: usage.amplitude
        for name, usage in usages.items()
        if isinstance(usage, CurveSettings) and usage.amplitude
    }


class Controls(NamedTuple):
    policy: str
    speed: float
    amplitude: float
    """Multiplies each goal's own."""
    seed: int

    @classmethod
    def of(cls, base: Scenario) -> Self:
        return cls(base.policy.kind, base.entity.speed, 1.0, base.seed)

    def overrides(self, base: Scenario) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if self.policy != base.policy.kind:
            changes["policy.kind"] = self.policy
        if self.amplitude != 1:
            for name, own in amplitudes(base).items():
                changes[dotted(("goals", name, "usage", "amplitude"))] = float(f"{own * self.amplitude:.6g}")
        # A computed speed would follow the other changes, and leave its control behind.
        if changes or self.speed != base.entity.speed:
            changes["entity.speed"] = self.speed
        return changes | ({"seed": self.seed} if self.seed != base.seed else {})

    def command(self, base: Scenario, given: list[str]) -> str:
        """The `run` that does the same. `given` are the arguments of `base`, but for its seed."""
        changes = self.overrides(base)
        changes.pop("seed", None)
        sets = (word for key, value in changes.items() for word in ("--set", f"{key}={value}"))
        return shlex.join(["learnsim", "run", *given, *sets, "--seed", str(self.seed)])
