"""A Gymnasium environment, in which an agent takes the place of the policy. It needs the extra `gym`."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import numpy as np

from learnsim.entity.model import Entity, ScenarioLike
from learnsim.errors import InputError, nearest
from learnsim.policies.steered import CHOICES, HIGHEST, OF_A_PROCESS, OF_THE_ENTITY, Steered
from learnsim.results.intervals import edges_of
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.job import BACKGROUND, FOREGROUND

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('learnsim.gym needs Gymnasium: pip install "learnsim[gym]"') from error

Observation = dict[str, Any]
UNANSWERED = 1.0
"""The error of a use that is still waiting at the end. Else an agent could gain by never answering."""


class SchedulingEnv(gymnasium.Env[Observation, Any]):
    """An episode is a run of the scenario, and a step is one window of it.

    An action has an index into `actions` for each of `processes`. The reward is minus the weighted error of
    the uses whose truths arrived in the window, scaled to the usage of an average window.

    Args:
        scenario: A `Scenario`, or anything that `load` takes. Its `[policy]` is not used.
        window: The time of a step. Default: that of the policy `importance`.
        types: What a process can be told to learn: "retrain", or learning types.

    Examples:
        >>> env = SchedulingEnv("xor", window=50, types=["retrain"])
        >>> env.actions
        [None, ('retrain', 'background'), ('retrain', 'foreground')]
        >>> observation, info = env.reset(seed=1)
        >>> observation, reward, terminated, truncated, info = env.step([1])
        >>> info["time"]
        50.0
    """

    entity: Entity
    """Of the present episode. Its `result()` is the run, with all its tables."""

    def __init__(
        self, scenario: ScenarioLike, window: float | None = None, types: Sequence[str] = CHOICES
    ) -> None:
        self.scenario = scenario = scenario if isinstance(scenario, Scenario) else load(scenario)
        self.window = scenario.workload.window if window is None else window
        if not (isfinite(self.window) and self.window > 0):
            raise InputError(f"window: expected a time above 0, not {window!r}.")
        for type in set(types) - set(CHOICES):
            raise InputError(f"types: there is no learning type {type!r}. {nearest(type, CHOICES)}")
        self.processes = [process.name for process in scenario.processes]
        self.actions = [None, *((type, ground) for type in types for ground in (BACKGROUND, FOREGROUND))]
        self.action_space = spaces.MultiDiscrete([len(self.actions)] * len(self.processes))
        shapes = {"processes": (len(self.processes), len(OF_A_PROCESS)), "entity": (len(OF_THE_ENTITY),)}
        self.observation_space = spaces.Dict(
            {key: spaces.Box(0, HIGHEST, own) for key, own in shapes.items()}
        )
        self._edges, self._weights = edges_of(scenario.duration, self.window), (0, *scenario.entity.weights)
        self._per_pursuit = {
            goal.name: self._weights[goal.importance] * goal.uses * len(goal.processes)
            for goal in scenario.goals
        }
        self._usual = self.window * sum(
            own.usage.rate * self._per_pursuit[own.name] for own in scenario.goals
        )
        self._steps = len(self._edges)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the world is that of `simulate(scenario, seed)`. Without, the next seed is drawn."""
        super().reset(seed=seed)
        self._policy = Steered()
        self.entity = Entity(
            self.scenario, int(self.np_random.integers(2**32)) if seed is None else seed, self._policy
        )
        self._steps, self._error = 0, 0.0
        return self._policy.observe(self.window), {"time": 0.0}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The end of the run truncates the episode. The last `info` has the run's `weighted_error`."""
        if self._steps >= len(self._edges) - 1:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset first.")
        if not self.action_space.contains(np.asarray(action)):
            raise InputError(f"{action!r} is not in the action space, {self.action_space}.")
        entity, self._steps = self.entity, self._steps + 1
        entity.scheduler.submit(self._policy.requests(self.actions[at] for at in action))
        entity.advance(self._edges[self._steps])
        before, self._error = self._error, entity.total_error
        info: dict[str, Any] = {"time": entity.now}
        if not entity.running:
            waiting = (self._per_pursuit[name] * goal.waiting for name, goal in entity.goals.items())
            self._error += UNANSWERED * sum(waiting)
            info |= {"weighted_error": entity.weighted_error, "missed": entity.missed}
        reward = (before - self._error) / (self._usual or 1)
        return self._policy.observe(self.window), reward, False, not entity.running, info


gymnasium.register("learnsim/Scheduling-v0", "learnsim.gym:SchedulingEnv")
