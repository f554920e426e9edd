import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnsim.world.seasons import naive_answers, season_of


def seconds(dates):
    return dates.as_unit("s").asi8.astype(float)


@pytest.mark.parametrize(
    ("step", "name", "rows"),
    [
        ("30min", "day", 48),
        ("h", "day", 24),
        ("D", "week", 7),
        ("B", "week", 5),
        ("W", "year", 52),
        ("MS", "year", 12),
        ("ME", "year", 12),
        ("QS", "year", 4),
    ],
)
def test_the_step_gives_the_season(step, name, rows):
    times = seconds(pd.date_range("1950-01-02", periods=400, freq=step))
    season = season_of([times], dated=True)
    assert (season.name, season.rows([times])) == (name, rows)
    phases = season.phases(times)
    assert len(set(phases[:rows])) == rows
    np.testing.assert_array_equal(phases[rows:], phases[:-rows])


@pytest.mark.parametrize(("step", "rows"), [("YS", 50), ("3D", 400), ("h", 40), ("h", 1)])
def test_other_steps_and_short_tables_have_none(step, rows):
    assert season_of([seconds(pd.date_range("1950", periods=rows, freq=step))], dated=True) is None


def test_plain_numbers_have_one_only_as_fractions_of_years():
    assert season_of([(1949 + np.arange(60) / 12).round(3)], dated=False).steps == 12
    assert season_of([np.arange(60) / 12], dated=False) is None


@given(
    st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=40),
    st.integers(0, 9),
    st.integers(1, 5),
)
def test_a_naive_answer_is_the_newest_truth_that_has_arrived(rows, delay, period):
    times = np.cumsum([gap for gap, _ in rows]).astype(float)
    truths = np.where([known for _, known in rows], np.arange(len(rows)), np.nan)
    phases, last, seasonal = times.astype(int) % period, [], []
    for now, phase in zip(times, phases, strict=True):
        known = (times < now) & (times + delay <= now) & ~np.isnan(truths)
        last.append([np.nan, *truths[known]][-1])
        seasonal.append([last[-1], *truths[known & (phases == phase)]][-1])
    np.testing.assert_array_equal(naive_answers(times, truths, delay), last)
    np.testing.assert_array_equal(naive_answers(times, truths, delay, phases), seasonal)
