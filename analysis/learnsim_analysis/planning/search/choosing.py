"""The search: all candidates on a sample of the models, the best on all, then the fewest learners."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isnan
from typing import NamedTuple

from learnsim.scenario.document.overrides import merged
from learnsim.scenario.resolve.families import member_name
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.planning.rows import keeping
from learnsim_analysis.planning.search.aims import Aim, spread
from learnsim_analysis.planning.search.candidates import Candidate, Candidates
from learnsim_analysis.planning.search.trials import Stage, Trial, Trials

ONE_IN, FEWEST_SAMPLED, MOST_SAMPLED = 8, 3, 64
"""Of a family's members."""


class Choice(NamedTuple):
    plan: Trial
    today: Trial
    others: list[Trial]
    """Those that were tried on all models."""
    tried: int


def front(trials: Iterable[Trial]) -> list[Trial]:
    """Those that nothing cheaper equals, the cheapest first."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda own: (own.effort, own.badness)):
        if not kept or trial.badness < kept[-1].badness:
            kept.append(trial)
    return kept


def choose(trials: Trials, stage: Stage, earlier: Scenario, candidates: Candidates, aim: Aim) -> Choice:
    pair = [candidates.today, candidates.made("never", until_full=True, correct=False)]
    today, frozen = trials.run("Replaying today's practice", stage, pair)
    if isnan(today.score):
        return Choice(today, today, [], 0)
    learners = max(today.candidate.learners, len(earlier.processes) * aim.may_cost_more)
    dearer = aim.may_cost_more and aim.allows(today, today)
    pool = [replace(own, learners=learners) for own in candidates.all(today.error, dearer)]
    pool = [own for own in pool if own.policy != today.candidate.policy]
    others, waves = [frozen], _waves(trials, stage, earlier, pool, aim, today, frozen)
    for wave in waves:
        others += (newest := trials.run("Searching on all models", stage, wave))
        if any(aim.allows(own, today) for own in newest):
            break
    plan = _with_fewest_learners(trials, stage, aim, aim.choose(others, today), today)
    return Choice(plan, today, others, len(pool))


def _waves(
    trials: Trials,
    stage: Stage,
    earlier: Scenario,
    pool: list[Candidate],
    aim: Aim,
    today: Trial,
    frozen: Trial,
) -> list[list[Candidate]]:
    (source, parsed), *more = earlier.tables.items()
    if more or len(parsed.members) < 2 * FEWEST_SAMPLED:
        return [pool]
    sample = _sample(earlier, [str(own) for own in parsed.members], today, frozen)
    scale = len(parsed.members) / len(sample)
    only = merged(keeping(earlier, {*sample}), {"sources": {source: {"only": sample}}})
    few = [replace(own, learners=max(1, round(own.learners / scale))) for own in (today.candidate, *pool)]
    first, *rest = trials.run("Searching on a sample", Stage("sample", stage.case, stage.changes | only), few)
    # Few records suit the neediest model and hurt the steady ones, which a sample shows too little of.
    families = defaultdict(list)
    for trial in rest:
        families[trial.candidate.policy["kind"], trial.candidate.policy.get("records")].append(trial)
    # Those of `never` cost alike, so a front would keep only the best, and not the simplest.
    fronts = [own if kind == "never" else front(own) for (kind, _), own in families.items()]
    return [[pool[rest.index(own)] for own in wave] for wave in aim.waves(fronts, first, scale)]


def _sample(earlier: Scenario, members: Sequence[str], today: Trial, frozen: Trial) -> list[str]:
    """Evenly through the members, by how much retraining matters to each. It begins with the neediest."""

    def need(member: str) -> float:
        names = {member_name(name, member) for name in earlier.declared.processes} & today.models.keys()
        return sum(abs(frozen.models[name].loss - today.models[name].loss) for name in sorted(names))

    ranked = sorted(sorted(members), key=need, reverse=True)
    return sorted(spread(ranked, min(MOST_SAMPLED, max(FEWEST_SAMPLED, len(ranked) // ONE_IN))))


def _with_fewest_learners(trials: Trials, stage: Stage, aim: Aim, chosen: Trial, today: Trial) -> Trial:
    most = chosen.candidate.learners
    counts = sorted({min(most, round(2 ** (half / 2))) for half in range(41)})

    def tried(learners: int) -> Trial:
        return trials.run("Counting machines", stage, [replace(chosen.candidate, learners=learners)])[0]

    return tried(
        counts[bisect_left(counts[:-1], True, key=lambda own: aim.suffices(tried(own), chosen, today))]
    )
