"""The running correction, and the policies that lean on it."""

import numpy as np
import pandas as pd
import pytest

from learnsim import simulate
from small_worlds import replay

FROZEN = {
    "processes.p": {"model": "ridge", "warmup": 200, "memory": 200},
    "entity.retraining_takes": 0,
    "record": {"uses": True, "metric": "mae"},
}


def table(level, rows=1500):
    chance = np.random.default_rng(0)
    x = chance.normal(size=rows)
    return pd.DataFrame({"x": x, "y": 3 * x + level + chance.normal(size=rows)})


def run(columns, more=None, **policy):
    return simulate(replay(columns, FROZEN | (more or {}) | {"policy": {"kind": "never"} | policy}))


def test_after_a_change_of_level_it_is_exponential_smoothing_of_the_residuals():
    columns = table(np.arange(1500) / 2)
    frozen, corrected = (run(columns, correct=own).uses[200:] for own in (False, True))
    smoothed = (frozen.truth - frozen.answer).ewm(alpha=0.7, adjust=False).mean().shift(1)
    assert (corrected.answer - frozen.answer)[100:].tolist() == pytest.approx(smoothed[100:].tolist())


@pytest.mark.parametrize("delay", [0, 20])
def test_where_nothing_changes_it_costs_next_to_nothing(delay):
    frozen, corrected = (
        run(table(0), {"sources.s.feedback_delay": delay}, correct=own) for own in (False, True)
    )
    assert corrected.summary["score"] < 1.01 * frozen.summary["score"]


def test_it_moves_the_log_odds_of_classes():
    columns = table(np.where(np.arange(1500) > 400, 4, 0)).assign(
        y=lambda own: np.where(own.y > 0, "up", "down")
    )
    frozen, corrected = (run(columns, {"record.metric": "log_loss"}, correct=own) for own in (False, True))
    assert corrected.summary["score"] < 0.4 * frozen.summary["score"]
    assert corrected.summary["weighted_error"] < 0.4 * frozen.summary["weighted_error"]


@pytest.mark.parametrize("kind", ["importance", "value"])
def test_the_two_grounds_beat_a_schedule_on_a_drifting_level_with_far_fewer_refits(kind):
    columns = table(np.random.default_rng(1).normal(0, 0.2, 1500).cumsum())
    ours, schedule = run(columns, kind=kind), run(columns, kind="periodic", every=14)
    assert ours.summary["score"] < schedule.summary["score"]
    assert ours.summary["retrainings"] < schedule.summary["retrainings"] / 5


def test_value_refits_the_model_whose_rule_changes():
    steady = table(0).assign(shop="steady")
    turning = table(0).assign(shop="turning", y=lambda own: own.y * np.where(own.index > 700, -1, 1))
    fleet = pd.concat([steady, turning]).assign(t=lambda own: own.index)
    jobs = run(fleet, {"sources.s": {"group_by": "shop", "time": "t"}}, kind="value").jobs
    soon = jobs.query("700 < started < 900").process.value_counts()
    assert soon["p[turning]"] > soon.get("p[steady]", 0)


def test_a_threshold_is_in_the_units_of_the_metric():
    columns = table(0).assign(y=lambda own: 100 * own.y)
    low, high = (run(columns, kind="threshold", above=above).jobs for above in (60, 130))
    assert len(low) > 1000
    assert len(high.query("started > 300")) == 0
