"""The decision in sentences. What went wrong comes first."""

from math import isnan

from learnsim.learning.metrics import METRICS
from learnsim.world.recorded import SECONDS
from learnsim_analysis.planning.page import rules
from learnsim_analysis.planning.search.aims import Budget, Within
from learnsim_analysis.planning.search.confirming import Confirmation
from learnsim_analysis.planning.search.trials import Trial
from learnsim_analysis.text.lengths import MONTH
from learnsim_analysis.text.wording import counted, number, times_of

TRY = " Try it beside what you have before you switch."


class Words:
    def __init__(self, found: Confirmation) -> None:
        self.found, self.scenario = found, found.scenario
        scenario, unit = found.scenario, found.scenario.named_time_unit
        self.metric, self.timed = rules.metric_words(scenario), bool(found.today.whole_run["learner_time"])
        self.priced = self.timed and scenario.entity.price is not None
        self.per = "a month" if unit else "in the test"
        self._scale = MONTH / SECONDS[unit] / (found.length or 1) if unit else 1
        self._hours = SECONDS[unit] / 3600 if unit else 1
        self.time_unit = "machine hours" if unit else "machine time"
        self.spent_on = "cost" if self.priced else self.time_unit if self.timed else "retrainings"
        times = times_of(scenario)
        self.start, self.split, self.end = (
            times.moment(own).removesuffix(" 00:00") for own in (0, found.held_out_from, scenario.duration)
        )

    def __str__(self) -> str:
        steps = (f"{place}. {step}" for place, step in enumerate(self.rule, 1))
        return "\n".join([*self.decision, "", "The rule:", *steps])

    def retrainings(self, trial: Trial) -> float:
        return trial.retrainings * self._scale

    def machine_time(self, trial: Trial) -> float:
        return trial.learner_time * self._scale * self._hours

    def spent(self, trial: Trial) -> float:
        """Money if there is a price, else time if retraining takes any, else retrainings."""
        if self.priced:
            return (self.found.cost(trial) or 0) * self._scale
        return self.machine_time(trial) if self.timed else self.retrainings(trial)

    def score(self, trial: Trial) -> str:
        return rules.score_words(trial.metric, trial.score)

    def change(self, worse: float, than: Trial) -> str:
        """Such as "0.4% worse"."""
        share = worse / (abs(than.score) or 1)
        if isnan(share):
            return "unknown"
        return "no change" if abs(share) < 5e-4 else f"{abs(share):.1%} {'worse' if share > 0 else 'better'}"

    @property
    def rule(self) -> list[str]:
        return rules.in_full(self.scenario, self.found.plan.candidate.policy, self.found.choice.plan.error)

    @property
    def keeps(self) -> bool:
        return self.found.plan.candidate == self.found.today.candidate

    @property
    def decision(self) -> list[str]:
        return [own for own in (self.warning, self._action, self._spending, self._accuracy) if own]

    @property
    def warning(self) -> str:
        aim, stay = self.found.aim, "" if self.keeps else " Keep what you have for now."
        margin = f"within {100 * aim.share:g}% of" if isinstance(aim, Within) else "as good as"
        match self.found.verdict:
            case "too short":
                return f"The table is too short to tell whether this plan holds.{'' if self.keeps else TRY}"
            case "worse":
                return f"The plan did not hold: on the later rows it was not {margin} today's practice.{stay}"
            case "unsure":
                met = f"on the later rows it was {margin} today's practice, but that may be chance"
                return f"The plan is not confirmed: {met}.{TRY}"
            case "dearer" if isinstance(aim, Budget):
                return "The plan did not hold: on the later rows it went over the budget."
            case "dearer":
                return f"The plan did not hold: on the later rows it saved nothing.{stay}"
        return ""

    @property
    def _action(self) -> str:
        plan, today = self.found.plan.candidate, self.found.today.candidate
        clause, machines = rules.in_brief(self.scenario, plan.policy), counted(plan.learners, "machine")
        if self.keeps:
            return f"Keep what you have: {clause}, on {machines}."
        machines += f" in place of {today.learners:,}" * (plan.learners != today.learners)
        if self.warning:
            return f"The plan that was tried: on {machines}, {clause}."
        return f"{'Keep the rule, but use' if plan.is_today else 'Use'} {machines}: {clause}."

    @property
    def _spending(self) -> str:
        def told(trial: Trial) -> tuple[str, str]:
            return number(self.retrainings(trial)), number(self.spent(trial))

        (count, spent), (old_count, old_spent) = told(self.found.plan), told(self.found.today)
        unit = f"a cost of {spent}" if self.priced else f"{spent} {self.time_unit}"
        now = f"That is {count} retrainings{f' and {unit}' * self.timed} {self.per}"
        return (
            f"{now}."
            if self.keeps
            else f"{now}, against {old_count}{f' and {old_spent}' * self.timed} today."
        )

    @property
    def _accuracy(self) -> str:
        plan, today = self.found.plan, self.found.today
        if isnan(plan.score):
            return ""
        told = f"From {self.split} on, which the search never saw, the {self.metric} was {self.score(plan)}"
        if self.keeps:
            return f"{told}."
        _, low, high, _ = plan.worse_than(today)
        sure = (
            ""
            if isnan(high)
            else f" (with 95% confidence, {self.change(low, today)} to {self.change(high, today)})"
        )
        return f"{told}, against today's {self.score(today)}{sure}."

    @property
    def direction(self) -> str:
        return "higher is better" if METRICS[self.found.plan.metric].higher_is_better else "lower is better"
