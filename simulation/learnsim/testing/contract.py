"""The clauses of the contract."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from learnsim.entity.model import Entity
from learnsim.entity.simulate import simulate
from learnsim.policies.settings import POLICIES
from learnsim.results.run import Run
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.policy import Policy
from learnsim.testing.referee import Referee, require
from learnsim.testing.worlds import WORLDS, world


def check_policy(kind: str, **settings: Any) -> None:
    """Run the policy of that registered name in small, awkward worlds, and raise at its first breach.

    It must return only sound requests, let time go on, learn something, repeat itself for a seed, start
    each run afresh, go on alike in a copy of the entity, and offer for tuning only values that it accepts.
    `settings` are keys of `[policy]`.

    Examples:
        >>> check_policy("periodic", every=50)
    """
    table = settings | {"kind": kind}
    for name in WORLDS:
        with _noted(f"The policy {kind!r} failed with {name}."):
            scenario = world(name, table)
            simulate(scenario, policy=_refereed(scenario))
    plain = world("a plain world", table)
    with _noted(f"The policy {kind!r} failed with a plain world."):
        _repeats_itself(plain)
        _learns(plain)
        _can_be_copied(plain)
    with _noted(f"The policy {kind!r} refuses one of its own choices()."):
        for key, values in plain.policy.choices().items():
            for value in values:
                plain.with_({f"policy.{key}": value})


@contextmanager
def _noted(note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise


def _refereed(scenario: Scenario) -> Policy:
    policy: Policy = POLICIES[scenario.policy.kind](scenario.policy)
    Referee(policy)
    return policy


def _same(one: Run, other: Run) -> bool:
    return one.jobs.equals(other.jobs) and one.usage.equals(other.usage)


def _repeats_itself(scenario: Scenario) -> None:
    policy = _refereed(scenario)
    first = simulate(scenario, policy=policy)
    require(
        _same(first, simulate(scenario, policy=_refereed(scenario))),
        "two runs with one seed differ: draw from self.entity.rng, and keep no state in the class",
    )
    require(
        _same(first, simulate(scenario, policy=policy)),
        "a second run with the same policy object differs: set up all state in on_start",
    )


def _can_be_copied(scenario: Scenario) -> None:
    entity = Entity(scenario)
    entity.advance(scenario.duration / 2)
    copied = deepcopy(entity).result()
    require(
        _same(copied, entity.result()),
        "a copy of the running entity ends otherwise: keep state in attributes, not in closures or globals",
    )


def _learns(scenario: Scenario) -> None:
    """Judged without the jump, so that a policy need not react to one."""
    steady = scenario.with_({"sources.s.jump_at": None})
    error, idle = (simulate(steady, policy=own).summary["weighted_error"] for own in (None, Policy(None)))
    require(error < idle, f"its weighted error of {error:.3f} is no better than {idle:.3f} without learning")
