"""What a fork shares with its original, and how it takes on another policy or capacity."""

from collections.abc import Iterator

import mesa

from learnsim.errors import InputError
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.policy import Policy


def unchanging(entity: mesa.Model) -> Iterator[object]:
    """All by which a running entity can reach the scenario's tables."""
    scenario = entity.spec
    yield from (scenario, scenario.sources, scenario.feeds, scenario.policy)
    for source in scenario.sources.values():
        yield from (source.settings, source.replay)
    for process in scenario.processes:
        yield from (process, process.learning)
    for goal in entity.goals.values():
        yield from (goal.spec, goal.spec.usage, *goal.chunks.parts)


def take_on(entity: mesa.Model, scenario: Scenario, policy: Policy | None) -> None:
    """`policy` is None if the entity keeps its own."""
    scheduler, recorder = entity.scheduler, entity.recorder
    settings = (policy or scheduler.policy).settings
    entity.spec = recorder.scenario = scenario
    if scenario.entity.learners != recorder.learners[-1][1]:
        recorder.learners.append((entity.now, scenario.entity.learners))
    corrected_anew = set()
    for name, process in entity.processes.items():
        knowledge, corrects = process.knowledge, settings.corrects(process.spec.learning)
        if corrects and not knowledge.correction:
            corrected_anew.add(name)
            if knowledge.columns._replace(corrected=True).classes_kept != knowledge.columns.classes_kept:
                raise InputError(
                    f"The new policy corrects the probabilities of {name}, which this run does not keep. "
                    "Add policy.correct=false to the fork, or start the run with record.uses=true."
                )
        knowledge.keep(scenario.forgets(settings), corrects)
    for goal in entity.goals.values():
        for service in goal.services:
            if service.process.name in corrected_anew:
                service.start_correcting()
    scheduler.resize()
    if policy:
        scheduler.hand_over(policy)
