import itertools
import random

import pytest

from learnsim.errors import InputError
from learnsim.plugins import POLICIES, Policy, Request, Rival, RivalSettings
from learnsim.testing import check_policy


@pytest.mark.parametrize("kind", list(POLICIES))
def test_our_policies_keep_the_contract(kind):
    check_policy(kind)


class Eager(Rival):
    def on_truths(self, process, truths):
        return self.retrain(process)


class Restless(Rival):
    def on_idle(self):
        return [Request(name, self.retraining, 3, 3) for name in self.entity.processes]


class Forgetful(Rival):
    def on_truths(self, process, truths):
        self.retrain(process)


class Lost(Rival):
    def on_truths(self, process, truths):
        return [Request("nobody", self.retraining, 3, 3)]


class Gambling(Eager):
    def on_truths(self, process, truths):
        return self.retrain(process) if random.random() < 0.5 else ()


class Hoarding(Eager):
    def __init__(self, settings):
        super().__init__(settings)
        self.calls = itertools.count()

    def on_truths(self, process, truths):
        return self.retrain(process) if next(self.calls) < 50 else ()


class Lazy(Policy):
    pass


class Careless(Eager):
    def on_truths(self, process, truths):
        return self.retrain(process, priority=truths.mismatches / truths.arrived)


class Boastful(Eager):
    class Settings(RivalSettings):
        def choices(self):
            return {"epochs": [0]}


@pytest.mark.parametrize(
    ("policy", "error", "message"),
    [
        (Restless, AssertionError, "time stands still"),
        (Forgetful, AssertionError, "on_truths must return a list"),
        (Lost, AssertionError, "named no process"),
        (Gambling, AssertionError, "two runs with one seed differ"),
        (Hoarding, AssertionError, "set up all state in on_start"),
        (Lazy, AssertionError, "no better than"),
        (Careless, ZeroDivisionError, "a table with missing cells"),
        (Boastful, InputError, "own choices"),
    ],
)
def test_a_breach_is_named(policy, error, message, monkeypatch):
    monkeypatch.setitem(POLICIES, "mine", policy)
    with pytest.raises(error, match=message):
        check_policy("mine")
