"""Why a job has its type: the first cause and each change, as data and in words."""

from functools import lru_cache
from typing import NamedTuple, Self

_SENTENCES = {
    "context switch": "The context had switched, so {type} only had to choose the context neuron's value.",
    "alternation": "Its outputs had alternated, a sign of a missing input, so the plan called for {type}.",
    "target missed": "The plan's main step had missed its target, so it went on with {type}.",
    "after widening": "The plan's main step had become a widening, which {type} follows.",
    "grown": "Widening had doubled the network or reached its limit, so {type} followed.",
    "untried": "The process had not yet tried {type}, so it was applied.",
    "unstable": "No higher type was left, so it fell back on {type}, which had left the fewest mismatches.",
    "in use": "The process was in use when it started, so it was cut to {type}.",
    "unneeded": "The process was hardly used, so it was cut to {type}.",
    "retrain only": "With retrain_only, every job is a plain retraining.",
    "never served": "It passed over {before}, as no result of it had ever come to serve.",
    "requests rising": "It passed over {before}, as mismatches were rising under it.",
    "above average": "It passed over {before}, as it had left more mismatches than average.",
    "short runs": "It passed over {before}, as its runs without a mismatch had become short.",
}
for _level in range(1, 6):
    _SENTENCES[f"level {_level} foreground"] = (
        f"A mismatch at level {_level} asks for {{type}} in the foreground."
    )
    _SENTENCES[f"level {_level} plan"] = f"The background plan of level {_level} has the step {{type}}."
_TRIGGERS = {
    "surge": "usage had surged",
    "popular": "the process was used more than most",
    "rising": "the trend was upward",
}


class Reason(NamedTuple):
    causes: tuple[str, ...]
    type: str = ""
    """The learning type that they led to."""

    def __str__(self) -> str:
        return " and ".join(self.causes) + (self.type and f": {self.type}")

    def sentence(self, before: str) -> str:
        if len(self.causes) == 1 and self.causes[0] in _SENTENCES:
            return _SENTENCES[self.causes[0]].format(type=self.type, before=before)
        if self.type and _TRIGGERS.keys() >= set(self.causes):
            return (
                f"It rose a rung to {self.type}, as {' and '.join(map(_TRIGGERS.__getitem__, self.causes))}."
            )
        return f"The policy's reason: {self}."


class Why(tuple[Reason, ...]):
    """As text, it is the `why` column of the jobs table."""

    __slots__ = ()

    @classmethod
    def of(cls, why: "str | Why") -> "Why":
        """From a plug-in's own words too, or from the table."""
        if isinstance(why, Why):
            return why
        steps = (step.partition(": ") for step in why.split("; ") if step)
        return cls(Reason(tuple(causes.split(" and ")), type) for causes, _, type in steps)

    def then(self, cause: str, type: str) -> Self:
        return self.__class__((*self, Reason((cause,), type)))

    def __str__(self) -> str:
        return _text(self)

    def sentences(self) -> list[str]:
        befores = ("", *(reason.type for reason in self))
        return [reason.sentence(before) for reason, before in zip(self, befores, strict=False)]


@lru_cache(maxsize=4096)
def _text(why: Why) -> str:
    return "; ".join(map(str, why))
