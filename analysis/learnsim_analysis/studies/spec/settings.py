"""The tables of a study file."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from learnsim.scenario.faults import Faults
from learnsim.settings import Settings
from learnsim.text import STRAY_BYTE

BASE = "base"
"""The one case of a study that names none."""
MOST_RUNS = 1_000_000
Count = Annotated[int, Field(ge=1, le=MOST_RUNS)]
End = Annotated[float, Field(ge=-1e100, le=1e100)]


class Range(Settings):
    from_: End = Field(alias="from")
    """One end."""
    to: End
    """The other end."""
    steps: Annotated[int, Field(ge=2, le=MOST_RUNS)] = 5
    """How many values a grid takes, with both ends."""
    log: bool = False
    """Space the values by equal ratios."""

    @property
    def start(self) -> float:
        """`from`, as a whole number if it is one: some keys take no other."""
        return int(self.from_) if self.from_.is_integer() else self.from_

    @model_validator(mode="after")
    def _can_be_spanned(self) -> Self:
        if self.from_ == self.to:
            raise ValueError("expected `from` and `to` to differ")
        if self.log and min(self.from_, self.to) <= 0:
            raise ValueError("with log = true, expected `from` and `to` above 0")
        return self


RANGE_KEYS = frozenset({"from", "to", "steps", "log"})
Axis = list[Any] | Range


class StudySettings(Settings):
    description: str = ""
    """The question that the study answers."""
    scenario: str | None = None
    """The base scenario: a file or a shipped name. Needed unless every case names its own."""
    set: dict[str, Any] = Field(default_factory=dict)
    """Overrides of the base scenario."""
    replicates: Count | None = None
    """Runs at each point. Default: 5 in a sweep, 10 in a comparison."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """Of the first replicate; the others count up from it. Default: the base scenario's."""
    design: Literal["grid", "latin", "sobol"] = "grid"
    """Every combination, a Latin hypercube, or a Sobol sequence."""
    samples: Count | None = None
    """The points of a Latin or Sobol design. Default: 64."""
    vary: dict[str, Any] = Field(default_factory=dict)
    """For each dotted key, a list of values or `{ from, to, steps, log }`."""
    cases: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Named sets of overrides, crossed with the rest. One may name a `scenario` of its own."""


def flattened(table: Mapping[str, Any], ends: frozenset[str] = frozenset()) -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted keys. A table that has one of `ends` is a value."""
    for name, value in table.items():
        if isinstance(value, dict) and value and not ends & value.keys():
            yield from ((f"{name}.{inner}", own) for inner, own in flattened(value, ends))
        else:
            yield name, value


def read_axes(vary: Mapping[str, Any], faults: Faults) -> dict[str, Axis]:
    axes: dict[str, Axis] = {}
    for key, given in flattened(vary, RANGE_KEYS):
        if key == "seed":
            faults.add(("vary", key), "seeds are not varied by hand. Give `replicates`, and the first `seed`")
        elif key in ("case", "scenario"):
            faults.add(("vary", key), "this is not varied. Give a study file a [cases.NAME] table for each")
        elif STRAY_BYTE.search(json.dumps([key, given], ensure_ascii=False, default=str)):
            faults.add(("vary",), f"{key!a} holds bytes that are not UTF-8 text")
        elif isinstance(given, dict):
            if span := faults.validate(Range, given, ("vary", key), ["from"]):
                axes[key] = span
        elif isinstance(given, list) and given:
            axes[key] = given
        else:
            faults.add(("vary", key), "expected a list of one or more values, or { from, to, steps, log }")
    return axes


def check_cases(cases: Mapping[str, Mapping[str, Any]], axes: Mapping[str, Axis], faults: Faults) -> None:
    for name, changes in cases.items():
        if not isinstance(changes.get("scenario", ""), str):
            faults.add(("cases", name, "scenario"), "expected the name of a scenario, in quotes")
        if "seed" in changes:
            faults.add(("cases", name, "seed"), "all cases share their seeds. Give `seed` at the top")
        for key in sorted(changes.keys() & axes.keys()):
            faults.add(("cases", name, key), "this key is varied too")
