import numpy as np
import pandas as pd
import pytest

from small_worlds import counting, drawn, replay

HOURS = pd.Series(pd.date_range("2024-03-01", periods=600, freq="h").astype(str))


def scenario(times, policy="importance"):
    return replay({"t": times, **counting(len(times))}, {"sources.s.time": "t", "policy.kind": policy})


@pytest.mark.parametrize("policy", ["importance", "periodic"])
@pytest.mark.parametrize(
    "strays",
    [
        ["1970-01-01 00:00:00"],
        ["2023-03-01 05:00:00"],
        ["0001-01-01 00:00:00", "9999-12-31 00:00:00"],
        [f"1970-01-01 {hour:02}:00:00" for hour in range(20)],
    ],
)
def test_stray_dates_change_no_default_and_lose_no_row(strays, policy):
    times = HOURS.copy()
    times[5 : 5 + len(strays)] = strays
    clean, stray = scenario(HOURS, policy), scenario(times, policy)
    assert (stray.document(), stray.origin) == (clean.document(), clean.origin)
    for ours, theirs in zip(drawn(stray), drawn(clean), strict=True):  # so no truth comes early
        np.testing.assert_allclose(ours, theirs)
    assert stray.tables["s"].table.strays[0] == f"row 6, column 't': '{strays[0]}'"


@pytest.mark.parametrize(
    "times",
    [
        np.append(np.arange(300), 5000 + np.arange(300)),
        np.append(np.arange(599), 1000),
        np.random.default_rng(0).exponential(size=30).cumsum(),
    ],
)
def test_long_pauses_stay(times):
    np.testing.assert_allclose(drawn(scenario(times))[0], times - times[0])
