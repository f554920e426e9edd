"""What user code hands over is checked before a kernel sees it, and its hooks are called."""

import numpy as np
import pytest

from learnsim import Entity, simulate
from learnsim.plugins import (
    SOURCES,
    TECHNIQUES,
    Column,
    Layout,
    Policy,
    Request,
    Source,
    SourceSettings,
    Steps,
    Task,
    Updates,
)
from small_worlds import small

ODD = [lambda weights: np.repeat(weights, 2)[::2], lambda weights: weights.astype(np.float64)]


def run_with(monkeypatch, technique):
    monkeypatch.setitem(TECHNIQUES, "own", technique)
    return simulate(small({"policy": {"kind": "periodic", "rule": "own"}}))


@pytest.mark.parametrize("odd", [*ODD, list])
def test_a_measure_is_the_same_for_any_kind_of_array(monkeypatch, odd):
    pairs = []

    def technique(batch, weights, objective):
        pairs.append((batch.measure(weights, objective), batch.measure(odd(weights), objective)))
        assert np.array_equal(batch.values(weights), batch.values(odd(weights)))
        return pairs[-1]

    run_with(monkeypatch, technique)
    assert pairs
    assert all(plain == other for plain, other in pairs)


@pytest.mark.parametrize("odd", ODD)
@pytest.mark.parametrize("rule", ["rprop", "kalman", "propagate", "selective"])
def test_a_built_in_technique_takes_any_kind_of_array(monkeypatch, rule, odd):
    def technique(batch, weights, objective):
        measures = TECHNIQUES[rule](batch, own := odd(weights), objective)
        weights[:] = own
        return measures

    plain = simulate(small({"policy": {"kind": "periodic", "rule": rule}}))
    assert run_with(monkeypatch, technique).usage.equals(plain.usage)


def test_too_few_weights_and_an_objective_past_the_records_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="expected 49 weights"):
        run_with(monkeypatch, lambda batch, weights, objective: batch.measure(weights[1:], objective))
    with pytest.raises(ValueError, match="within the batch"):
        run_with(monkeypatch, lambda batch, weights, objective: batch.error(weights, 0, 10**6))


@pytest.mark.parametrize("odd", [{"steps": Steps(0, 0, 0.1)}, {"updates": Updates(4, 1, 0)}, {"epochs": -1}])
def test_a_task_with_an_impossible_count_is_refused(odd):
    policy = Policy()
    policy.on_truths = lambda process, truths: [Request("p", Task("adjust", ("kalman",), **odd), 1, 1)]
    with pytest.raises(ValueError, match="too low"):
        simulate(small(), policy=policy)


def test_a_source_cannot_give_a_class_that_it_does_not_have(monkeypatch):
    class Stray(Source):
        class Settings(SourceSettings):
            def layout(self):
                return Layout((Column("x"),), (Column("y", ("no", "yes")),))

        def fill(self, rows, times):
            rows[:, 1] = 10**6

    monkeypatch.setitem(SOURCES, "stray", Stray)
    with pytest.raises(ValueError, match="no class has"):
        simulate(small({"sources.s.kind": "stray"}))


def test_hooks_on_the_object_are_called_whenever_they_were_set():
    policy, heard = Policy(), []
    policy.on_start = lambda: setattr(
        policy, "on_truths", lambda process, truths: heard.append("truths") or ()
    )
    entity = Entity(small(), policy=policy)
    entity.advance(100)
    assert heard == ["truths"] * entity.uses
    policy.on_use = lambda process, level, uses: heard.append("use")
    entity.advance(200)
    assert heard[-2:] == ["use", "truths"]
