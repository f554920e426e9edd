"""Right answers under default settings, on tables as people have them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from learnsim import simulate
from learnsim.plugins import POLICIES
from small_worlds import replay, small

KINDS = list(POLICIES)
LAGGED = {"processes.p.lags": {"y": [1, 2]}, "record.uses": True}
whole_runs = settings(max_examples=2, phases=[Phase.explicit, Phase.generate])


def line(rows=400, seed=0):
    chance = np.random.default_rng(seed)
    x = chance.normal(size=rows)
    return pd.DataFrame({"x": x, "y": 8 * x + chance.normal(0, 2, rows)})


def run(table, kind, more=None, seed=1):
    return simulate(replay(table, LAGGED | {"policy.kind": kind} | (more or {})), seed)


def over_last_value(result):
    return result.processes.raw_error.item() / result.processes.last_value_error.item()


@pytest.mark.parametrize("kind", ["importance", "value", "periodic", "online"])
def test_on_a_random_walk_it_does_as_well_as_the_last_value(kind):
    walk = line(1500).assign(y=np.random.default_rng(1).normal(size=1500).cumsum())
    assert over_last_value(run(walk, kind)) < 1.03


@pytest.mark.parametrize("kind", ["importance", "value", "periodic", "online"])
def test_on_a_trend_with_a_season_it_beats_the_last_value(kind):
    row = np.arange(600)
    y = 3 * row + np.random.default_rng(2).normal(0, 10, 12)[row % 12] + line(600).x
    table = line(600, seed=3).assign(y=y)
    assert over_last_value(run(table, kind, {"processes.p.lags": {"y": [1, 2, 12, 13]}})) < 0.4


def test_where_the_last_value_tells_nothing_it_does_no_harm():
    lagged, plain = (run(line(1000), "periodic", more) for more in ({}, {"processes.p.lags": None}))
    assert lagged.processes.raw_error.item() < 1.1 * plain.processes.raw_error.item()


def test_across_a_gap_a_series_goes_on_from_its_last_known_value():
    trend = line(500).assign(y=np.where(np.arange(500) % 9 == 8, np.nan, 1000.0 * np.arange(500)))
    assert over_last_value(run(trend, "periodic")) < 0.3


def test_a_class_that_seldom_changes_is_answered_about_as_well_as_by_the_last_one():
    flips = np.random.default_rng(4).random(1500) < 0.05
    table = line(1500).assign(y=np.array(["up", "down"])[flips.cumsum() % 2])
    assert over_last_value(run(table, "importance")) < 1.15


@pytest.mark.parametrize("kind", KINDS)
@whole_runs
@given(
    st.sampled_from(["x", "y"]), st.integers(-20, 20), st.integers(-(10**5), 10**5), st.sampled_from([0, 2])
)
@example("y", 0, 10**5, 2)
def test_the_unit_and_the_offset_of_a_column_change_no_error(kind, column, power, offset, delay):
    table = (line(200) * 64).round()  # whole numbers, so that the change itself rounds nothing
    more = {"sources.s.feedback_delay": delay, "processes.p.lags": {"y": [2, 3]}, "processes.p.warmup": 0}
    changed = table.assign(**{column: (table[column] + offset) * 2.0**power})
    one, other = (run(own, kind, more).uses.error.to_numpy() for own in (table, changed))
    assert np.nanstd(one) > 0.1
    assert other == pytest.approx(one, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("kind", KINDS)
@whole_runs
@given(st.sampled_from(["x", "y"]), st.integers(0, 150), st.sampled_from([-1e12, -9999, 500, 1e30]))
@example("y", 100, 99_999)
@example("y", 0, 1e12)
def test_one_wild_cell_leaves_much_later_rows_alone(kind, column, row, value):
    def later_errors(table):
        uses = run(table, kind, {"entity.retraining_takes": 8, "processes.p.warmup": 64}).uses[450:]
        return [uses.error.mean(), (uses.answer - uses.truth).abs().mean()]

    table = line(700)
    table.loc[row, column] = value
    assert later_errors(table) == pytest.approx(later_errors(line(700)), rel=0.1)


def test_a_wild_truth_counts_against_a_run_and_keeps_the_policies_in_order():
    drifting = line(600).assign(y=lambda table: table.y * np.linspace(1, 3, 600))
    wild = drifting.assign(y=drifting.y.mask(drifting.index == 100, 99_999))
    errors = [
        run(table, kind).summary["weighted_error"]
        for kind in ("value", "never")
        for table in (drifting, wild)
    ]
    assert errors == sorted(errors)


def test_a_slip_within_the_range_of_a_trend_is_wild_too():
    trend = line(900).assign(y=lambda table: 20 * np.arange(900) + table.y.cumsum())
    slipped = trend.assign(y=trend.y.mask(trend.index == 500, trend.y / 10))
    clean, wild = (run(table, "periodic").uses.error[600:].mean() for table in (trend, slipped))
    assert wild == pytest.approx(clean, rel=0.1)


def test_a_new_level_and_a_rare_flag_are_believed():
    row = np.arange(1200)
    shifted = run(line(1200).assign(y=lambda table: table.y + 500 * (row >= 300)), "periodic").uses[900:]
    assert (shifted.answer - shifted.truth).abs().mean() < 15
    flag = row % 150 == 149
    flagged = run(pd.DataFrame({"x": flag * 1.0, "y": line(1200).x + 6 * flag}), "periodic").uses
    assert flagged.answer[flag][-3:].min() > 3


def breaks(jumps, noise, seed):
    world = {"duration": 900, "goals.g": {"importance": 3, "usage": {"mean": 1}}}
    events = simulate(small(world | {"sources.s": {"jump_at": jumps, "noise": noise}}), seed).events
    return events.time[events.event == "break"]


@pytest.mark.parametrize("noise", [0.05, 0.3])
def test_jumps_30_uses_apart_are_both_caught_and_a_lone_jump_only_once(noise):
    close = [breaks([300, 330, 600, 630], noise, seed) for seed in range(1, 11)]
    counts = np.array([np.histogram(own, [0, 300, 400, 600, 700, 900])[0] for own in close])
    assert np.mean(counts[:, [1, 3]] == 2) >= 0.9
    assert counts[:, [0, 2, 4]].sum() == 0
    assert [len(breaks([300, 600], noise, seed)) for seed in range(1, 6)] == [2] * 5
