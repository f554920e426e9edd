"""What the page's controls offer, and the scenario that they stand for."""

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomli_w

from learnsim.scenario.document.overrides import combined, parse_value
from learnsim.scenario.faults import dotted
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim.world.usage import CurveSettings

_SPEED_FACTORS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)


@lru_cache(1)
def speeds(base: Scenario) -> list[float]:
    """About the scenario's own; about the default, if its own is infinite."""
    own = base.entity.speed
    if all(process.retraining_takes is not None for process in base.processes):
        return [own]  # no other would change a job's time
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
    seed: str
    """As it was typed."""

    @classmethod
    def of(cls, base: Scenario) -> Self:
        return cls(base.policy.kind, base.entity.speed, 1.0, str(base.seed))

    def overrides(self, base: Scenario) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if self.policy != base.policy.kind:
            changes["policy.kind"] = self.policy
        if self.amplitude != 1:
            for name, own in amplitudes(base).items():
                changes[dotted(("goals", name, "usage", "amplitude"))] = float(f"{own * self.amplitude:.6g}")
        # A computed speed would follow the other changes, and leave its control behind.
        if (changes and base.entity.retraining_takes is None) or self.speed != base.entity.speed:
            changes["entity.speed"] = self.speed
        return changes | {"seed": int(self.seed) if self.seed.isdecimal() else parse_value(self.seed)}


class Launch(NamedTuple):
    """The arguments of `view`, and the scenario that they give."""

    base: Scenario
    source: str
    sets: dict[str, Any]
    plugins: Sequence[Path] = ()

    def _overrides(self, controls: Controls) -> dict[str, Any]:
        kind = self.base.policy.kind
        return combined(self.sets, controls.overrides(self.base), kind=kind, among=[kind])

    def scenario(self, controls: Controls) -> Scenario:
        """Loaded as `run` would, so that `command` cannot give another."""
        return load(self.source, self._overrides(controls), plugins=self.plugins)

    def command(self, controls: Controls) -> str:
        sets = self._overrides(controls)
        seed, words = sets.pop("seed"), ["learnsim", "run", self.source]
        for key, value in sets.items():
            bare = isinstance(value, str) and re.fullmatch(r"[\w./-]+", value) and parse_value(value) == value
            words += ["--set", f"{key}={value if bare else _toml(value)}"]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join([*words, "--seed", str(seed)])


def _toml(value: Any) -> str:
    """On one line, which `tomli_w` does not offer for lists and tables."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").strip()
