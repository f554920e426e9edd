"""The choice among trials, and the verdict, on made-up errors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnsim_analysis.planning.search.aims import Budget, Within
from learnsim_analysis.planning.search.candidates import KINDS, Candidate
from learnsim_analysis.planning.search.choosing import front
from learnsim_analysis.planning.search.trials import Trial


def trial(errors, time, kind="periodic", metric="mae"):
    errors = np.broadcast_to(errors, 64)
    steps = [[0, step, own, 1] for step, own in enumerate(errors)]
    candidate = Candidate({"kind": kind}, 1, is_today=kind == "today")
    return Trial(
        candidate, None, metric, errors.mean(), errors.mean(), time, time, {"learner_time": 1}, {}, steps
    )


TODAY = trial(1.0, 100, "today")


def test_of_plans_that_cost_about_the_same_the_simpler_wins():
    value, periodic = trial(1.0, 20, "value"), trial(1.005, 21)
    assert Within(0.01).choose([value, periodic, trial(1.02, 0, "never")], TODAY) is periodic
    assert Within(0.01).choose([value, trial(1.005, 30)], TODAY) is value
    assert Within(0.01).choose([better := trial(0.9, 20, "value"), periodic], TODAY) is better
    assert Within(0.01).choose([trial(np.repeat([0.8, 1.05], 32), 5)], TODAY) is TODAY
    assert Within(0.01).choose([trial(0.9, 95)], TODAY) is TODAY


def test_a_budget_buys_the_best_and_no_gain_that_may_be_chance():
    noise = np.resize([0.3, 0.3, -0.3, -0.3, 0.1, -0.2, 0.4], 64)
    lucky, sound = trial(0.99 + noise - noise.mean(), 50, "value"), trial(0.9, 120, "value")
    assert Budget(1.5, 100).choose([lucky, sound, trial(0.5, 200)], TODAY) is sound
    assert Budget(1, 100).choose([lucky, sound], TODAY) is TODAY
    assert Budget(1.5, 100).verdict(sound, TODAY, length=50) == "dearer"


def test_a_higher_auc_is_better():
    today, higher, lower = (
        trial(own, time, kind, "auc")
        for own, time, kind in [(0.8, 9, "today"), (0.9, 5, "value"), (0.7, 0, "never")]
    )
    assert Within(0.01).choose([higher, lower], today) is higher


@pytest.mark.parametrize(("loss", "least", "most"), [(0.0101, 0, 0.05), (-0.03, 0.8, 1)])
def test_a_plan_beyond_the_margin_is_seldom_said_to_hold(loss, least, most):
    noise = np.random.default_rng(0).normal(0, 0.03, (300, 65))
    plans = (trial(1 + loss + own[1:] + own[:-1], 10) for own in noise)
    assert least <= np.mean([Within(0.01).verdict(own, TODAY, 1) == "holds" for own in plans]) <= most


@given(st.lists(st.tuples(st.floats(0.5, 2), st.integers(0, 200), st.sampled_from(KINDS)), max_size=6))
def test_the_choice_is_never_dearer_than_today_nor_beyond_the_margin(figures):
    trials = [trial(*own) for own in figures]
    chosen = Within(0.01).choose(trials, TODAY)
    assert (chosen.effort <= TODAY.effort, chosen.score <= 1.01 + 1e-9) == (True, True)
    for own in trials:
        assert any(kept.effort <= own.effort and kept.score <= own.score for kept in front(trials))
