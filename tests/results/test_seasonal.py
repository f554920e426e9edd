import numpy as np
import pandas as pd
import pytest

import learnsim

DAYS = pd.date_range("2024-01-01", periods=120)


def processes(frame, changes=None):
    scenario = {
        "time_unit": "day",
        "policy": {"kind": "never"},
        "record": {"uses": True, "score_from": 30},
        "sources": {"data": {"kind": "table", "time": "day", "outputs": ["y"], "calendar": ["weekday"]}},
        "processes": {"p": {"source": "data", "inputs": ["weekday"], "warmup": 5}},
        "goals": {"g": {"importance": 3, "processes": ["p"], "usage": "rows"}},
    }
    return learnsim.simulate(learnsim.load(scenario, changes, tables={"data": frame})).processes


@pytest.mark.parametrize(("delay", "back"), [(0, 7), (7, 7), (7.5, 14)])
def test_it_is_the_error_of_a_shift_by_whole_weeks_over_the_scored_rows(delay, back):
    y = pd.Series(np.random.default_rng(0).normal(size=len(DAYS)).cumsum())
    found = processes(pd.DataFrame({"day": DAYS, "y": y}), {"sources.data.feedback_delay": delay})
    assert found["scored"].item() == 90
    assert found["seasonal_error"].item() == pytest.approx(y.diff(back)[30:].abs().mean())


def test_a_missing_truth_is_taken_from_the_week_before_and_classes_count_as_wrong():
    frame = pd.DataFrame({"day": DAYS, "y": np.where(DAYS.day_of_week < 5, "open", "shut")})
    frame.loc[50, "y"], frame.loc[70, "y"] = None, "shut"
    assert processes(frame)["seasonal_error"].item() == pytest.approx(2 / 89)


@pytest.mark.parametrize(
    ("days", "changes"),
    [
        (pd.date_range("2024", periods=120, freq="3D"), {}),
        (DAYS.repeat(2), {}),
        (DAYS, {"duration": 50, "goals.g.usage": {"mean": 1}}),
    ],
)
def test_there_is_none_without_a_season_one_series_and_the_rows_own_times(days, changes):
    found = processes(pd.DataFrame({"day": days, "y": np.sin(range(len(days)))}), changes)
    assert found["scored"].item() > 0
    assert found["seasonal_error"].isna().all()
