"""Replays today's practice, the plan and a few others over the whole table, and scores the later part."""

from dataclasses import dataclass, replace
from math import isinf

from learnsim.scenario.document.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.planning.search.aims import Aim, Verdict, spread
from learnsim_analysis.planning.search.candidates import Candidates
from learnsim_analysis.planning.search.choosing import Choice, front
from learnsim_analysis.planning.search.trials import Stage, Trial, Trials

MOST_OTHERS = 3
"""For the page's figure."""


@dataclass(frozen=True)
class Confirmation:
    scenario: Scenario
    """The plan's."""
    aim: Aim
    choice: Choice
    today: Trial
    plan: Trial
    unlimited: Trial
    """Every model is retrained at every step, on a learner of its own."""
    others: list[Trial]
    slower: list[Trial]
    """If retraining takes twice as long: today, the plan, and the plan with twice the learners."""

    @property
    def held_out_from(self) -> float:
        return self.scenario.record.score_from

    @property
    def length(self) -> float:
        return self.scenario.duration - self.held_out_from

    @property
    def verdict(self) -> Verdict:
        return self.aim.verdict(self.plan, self.today, self.length)

    def cost(self, trial: Trial) -> float | None:
        price = self.scenario.entity.price
        return None if price is None else price * trial.learner_time


def confirm(trials: Trials, stage: Stage, choice: Choice, candidates: Candidates, aim: Aim) -> Confirmation:
    today, plan = choice.today.candidate, choice.plan.candidate
    scenario = trials.scenario(stage, plan)
    step = min(candidates.step, plan.policy.get("every") or plan.policy.get("cadence") or candidates.step)
    kept = {key: own for key, own in plan.policy.items() if key in ("correct", "records")}
    always = candidates.made("periodic", every=step, **{"correct": False} | kept)
    others = [own.candidate for own in front(choice.others)]
    others = [own for own in others if own.policy not in (today.policy, plan.policy)]
    shown = [today, plan, replace(always, learners=len(scenario.processes)), *spread(others, MOST_OTHERS)]
    first, second, third, *rest = trials.run("Confirming", stage, shown)
    slower = []
    if first.whole_run["learner_time"]:
        slow = Stage("slower", stage.case, stage.changes | stated_times(scenario, 2))
        slower = trials.run(
            "Trying slower retraining", slow, [today, plan, replace(plan, learners=2 * plan.learners)]
        )
    return Confirmation(scenario, aim, choice, first, second, third, rest, slower)


def stated_times(scenario: Scenario, factor: float = 1) -> Document:
    """The changes that state a scenario's capacity in numbers, and make each job `factor` times as long."""
    entity, processes = scenario.entity, scenario.declared.processes
    times = {
        name: {"retraining_takes": factor * own.retraining_takes}
        for name, own in processes.items()
        if isinstance(own.retraining_takes, int | float)
    }
    changes: Document = {"processes": times} if times else {}
    if entity.retraining_takes is not None:
        return changes | {"entity.retraining_takes": factor * entity.retraining_takes}
    if len(times) == len(processes) or isinf(entity.speed):
        return changes
    return changes | {"entity.speed": entity.speed / factor}
