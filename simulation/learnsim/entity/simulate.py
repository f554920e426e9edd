"""A whole run in one call."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from learnsim.entity.model import Entity, ScenarioLike
from learnsim.results.run import Run
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.policy import Policy

if TYPE_CHECKING:
    from pandas import DataFrame

_PROGRESS_STEPS = 500


def simulate(
    scenario: ScenarioLike,
    seed: int | None = None,
    *,
    policy: Policy | None = None,
    tables: Mapping[str, "DataFrame"] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Run:
    """Run a scenario in memory, silently.

    `policy` takes the place of the scenario's, and `tables` that of the files of table sources.
    `progress` is told the share of the run that is done.

    Examples:
        >>> run = simulate("xor", seed=3)
        >>> run.jobs.equals(simulate("xor", seed=3).jobs)
        True
    """
    if not isinstance(scenario, Scenario):
        scenario = load(scenario, tables=tables)
    elif tables:
        scenario = scenario.with_(tables=tables)
    entity = Entity(scenario, seed, policy)
    if progress:
        advance_telling(entity, scenario.duration, progress)
    return entity.result()


def advance_telling(entity: Entity, until: float, progress: Callable[[float], object]) -> None:
    """`progress` is told the share of the way that is done."""
    for step, time in enumerate(np.linspace(entity.now, until, _PROGRESS_STEPS + 1)[1:], 1):
        entity.advance(time)
        progress(step / _PROGRESS_STEPS)
