"""The table of the five levels: what a mismatch asks for, and which techniques a job may use."""

from functools import cache
from typing import NamedTuple

from learnsim.errors import nearest
from learnsim.learning.tasks import GRADIENT_RULES, LADDER, PROPORTIONAL

WIDEN = "incremental_adjust"

FOREGROUNDS = {1: "adjust", 2: "historical_adjust", 3: "learn", 4: "historical_learn", 5: "historical_learn"}
PLANS = {
    1: ("learn", "certainty when idle"),
    2: ("learn", f"{WIDEN} if needed"),
    3: ("historical_learn", f"{WIDEN} if needed"),
    4: (WIDEN, "historical_learn"),
    5: (WIDEN, "historical_learn", "certainty"),
}

_LEARNING = (*PROPORTIONAL, "propagate", *GRADIENT_RULES)
_ALL = ("equal", *_LEARNING, "selective")
_LEVEL_ALLOWS = {1: ("equal",), 2: ("equal", *_LEARNING)}
_TYPE_ALLOWS = {
    "adjust": ("equal",),
    "historical_adjust": ("equal", "selective"),
    "learn": _LEARNING,
    "historical_learn": (*_LEARNING, "selective"),
}


class Step(NamedTuple):
    type: str
    if_needed: bool = False
    idle_only: bool = False
    main: bool = False
    cause: str = ""
    """Why it is in the plan, if not by the table."""


def parse_step(text: str) -> Step:
    kind, _, condition = text.partition(" ")
    if kind not in (known := (*LADDER, "rewire")):
        raise ValueError(f"there is no learning type {kind!r}. {nearest(kind, known)}")
    if condition not in ("", "if needed", "when idle"):
        raise ValueError(f'expected "if needed" or "when idle" after the type, not {condition!r}')
    return Step(kind, condition == "if needed", condition == "when idle")


def plan_of(texts: tuple[str, ...]) -> tuple[Step, ...]:
    steps = [parse_step(text) for text in texts]
    plain = [at for at, step in enumerate(steps) if step == Step(step.type) and step.type in LADDER]
    return tuple(step._replace(main=at == max(plain, default=-1)) for at, step in enumerate(steps))


@cache
def techniques_for(level: int, type: str, only: tuple[str, ...] | None) -> tuple[str, ...]:
    """What the type allows, then what the level adds. If `only` leaves none of those, then all of `only`."""
    allowed = tuple(dict.fromkeys(_TYPE_ALLOWS.get(type, _ALL) + _LEVEL_ALLOWS.get(level, _ALL)))
    if only is None:
        return allowed
    extra = tuple(technique for technique in only if technique not in _ALL)
    return extra + tuple(technique for technique in allowed if technique in only) or only
