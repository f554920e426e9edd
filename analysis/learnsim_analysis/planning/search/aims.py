"""What a plan is to be: the cheapest that is as good as today, or the best that a budget buys."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan
from typing import Literal, TypeVar

from learnsim_analysis.planning.search.trials import Difference, Trial

T = TypeVar("T")
Verdict = Literal["holds", "worse", "dearer", "unsure", "too short"]

ALIKE, TRIFLE = 0.1, 0.03
"""Two costs cannot be told apart within the first share of the lower, or the second of today's."""
HOPELESS = 0.05
"""A candidate that misses the margin by this share on a sample of the models gets no further."""
MOST_SPARE = 0.02
"""Of the score. Errors that come in bursts give a wide interval even to a plan that is plainly better.
`never` gets no such benefit of the doubt, for it cannot recover."""
FROM_EACH_KIND = 4


def spread(items: Sequence[T], most: int) -> list[T]:
    """Evenly from the first to the last."""
    count = min(most, len(items))
    return [items[round(at * (len(items) - 1) / max(1, count - 1))] for at in range(count)]


def _feared_loss(trial: Trial, today: Trial) -> float:
    """Against today. It has about a standard error added, or the search would pick whatever was lucky. It is
    no less than the loss of the later half, for a model that is seldom retrained may be falling behind."""
    mean, _, high, _ = trial.worse_than(today)
    most = inf if trial.candidate.policy["kind"] == "never" else MOST_SPARE * abs(today.score)
    spare = 0 if isnan(high) else min((high - mean) / 2, most)
    return max(mean + spare, trial.badness_lately - today.badness_lately)


def _judged(difference: Difference, margin: float) -> Verdict:
    if difference.mean > margin and not isnan(difference.high):
        return "worse"
    return "too short" if difference.too_short else "holds" if difference.high <= margin else "unsure"


@dataclass(frozen=True)
class Within:
    share: float
    may_cost_more = False

    def margin(self, today: Trial) -> float:
        return self.share * abs(today.score)

    def allows(self, trial: Trial, today: Trial) -> bool:
        return _feared_loss(trial, today) <= self.margin(today)

    def waves(self, fronts: Sequence[Sequence[Trial]], today: Trial, scale: float) -> list[list[Trial]]:
        """Which of a sample's trials to repeat on all models: a later wave only if the earlier all fail."""
        most = (self.share + HOPELESS) * abs(today.score)
        fronts = [[own for own in front if own.effort < today.effort] for front in fronts]
        fronts = [[own for own in front if own.worse_than(today).mean <= most] for front in fronts]
        left = sorted((own for front in fronts for own in front), key=lambda own: own.effort)
        bound = 2 * min((own.effort for own in left if self.allows(own, today)), default=today.effort)
        near = [[own for own in front if own.effort <= bound + TRIFLE * today.effort] for front in fronts]
        first = [own for front in near for own in spread(front, FROM_EACH_KIND)]
        left = [own for own in left if own not in first]
        return [first, *(left[at : at + 4] for at in range(0, len(left), 4))]

    def choose(self, trials: Sequence[Trial], today: Trial) -> Trial:
        allowed = [today, *(own for own in trials if self.allows(own, today))]
        least = min(own.effort for own in allowed)
        alike = [own for own in allowed if own.effort <= least + max(ALIKE * least, TRIFLE * today.effort)]
        most = min(_feared_loss(own, today) for own in alike) + self.margin(today)
        alike = [own for own in alike if own is today or _feared_loss(own, today) <= most]
        return min(alike, key=lambda own: (own.candidate.complexity, own.badness))

    def suffices(self, fewer: Trial, chosen: Trial, today: Trial) -> bool:
        """Whether the chosen policy still does with fewer learners."""
        return self.allows(fewer, today) and fewer.effort <= (1 + ALIKE) * chosen.effort

    def verdict(self, plan: Trial, today: Trial, length: float) -> Verdict:
        verdict = _judged(plan.worse_than(today), self.margin(today))
        saves = plan.candidate.is_today or plan.effort < today.effort
        return verdict if saves or verdict in ("worse", "too short") else "dearer"


@dataclass(frozen=True)
class Budget:
    rate: float
    """The learners' time that it buys, for each time unit."""
    searched: float
    """The length of the time that the search scores."""
    may_cost_more = True

    def allows(self, trial: Trial, today: Trial) -> bool:
        """What retrains on demand must leave some to spare, for later months may demand more."""
        steady = trial.candidate.is_today or trial.candidate.policy["kind"] in ("never", "periodic")
        return trial.learner_time <= self.rate * self.searched * (1 if steady else 1 - ALIKE)

    def waves(self, fronts: Sequence[Sequence[Trial]], today: Trial, scale: float) -> list[list[Trial]]:
        """`scale` is how many times the sample goes into the fleet."""
        most = self.rate * self.searched / scale
        near = [[own for own in front if own.learner_time <= 1.5 * most] or front[:1] for front in fronts]
        return [
            [own for front in near for own in front[part]]
            for part in (slice(-FROM_EACH_KIND, None), slice(-FROM_EACH_KIND))
        ]

    def choose(self, trials: Sequence[Trial], today: Trial) -> Trial:
        if not (allowed := [own for own in (today, *trials) if self.allows(own, today)]):
            return min(today, *trials, key=lambda own: (own.learner_time, own.badness))
        best = min(allowed, key=lambda own: own.badness)
        alike = [own for own in allowed if self.suffices(own, best, today)]
        return min(alike, key=lambda own: (own.candidate.complexity, own.effort, own.badness))

    def suffices(self, fewer: Trial, chosen: Trial, today: Trial) -> bool:
        difference = fewer.worse_than(chosen)
        alike = not difference.low > 0 and difference.mean <= HOPELESS * abs(chosen.score)
        return alike and fewer.learner_time <= max(self.rate * self.searched, chosen.learner_time)

    def verdict(self, plan: Trial, today: Trial, length: float) -> Verdict:
        """Where today's practice is within the budget too, a change must surely be no worse."""
        if plan.learner_time > self.rate * length:
            return "dearer"
        difference = plan.worse_than(today)
        if plan.candidate.is_today or today.learner_time > self.rate * length:
            return "too short" if isnan(difference.high) else "holds"
        return _judged(difference, 0)


Aim = Within | Budget
