import numpy as np
import pytest

from learnsim.errors import InputError
from small_worlds import counting, drawn, replay

CURVE = {"duration": 300, "goals.g.usage": {"mean": 1}}
WITH_A_GAP = np.arange(500) + 40 * (np.arange(500) > 250)


@pytest.mark.parametrize(
    ("times", "overrides", "nearest"),
    [
        (np.arange(500), {"sources.s.feedback_delay": 24}, 24),
        (WITH_A_GAP, {"sources.s.feedback_delay": 24}, 24),
        (np.arange(500), {"sources.s.feedback_delay": 1, "goals.g.lasts": 0.5}, 2),
        (np.arange(500) // 25, {}, 23),
    ],
)
def test_a_lag_that_has_not_arrived_is_refused_for_one_that_has(times, overrides, nearest):
    table, overrides = {"t": times, **counting(500)}, overrides | {"sources.s.time": "t"}
    with pytest.raises(InputError, match=rf"processes\.p\.lags\.y: lag 1 .* works is {nearest}\."):
        replay(table, overrides | {"processes.p.lags.y": [1]})
    lags = drawn(replay(table, overrides | {"processes.p.lags.y": [nearest]}))[1][nearest:, 1]
    assert np.isnan(lags).mean() < 0.1


def test_a_curve_sets_the_pace_too():
    overrides = CURVE | {"sources.s.feedback_delay": 10}
    with pytest.raises(InputError, match=r"works is 1[3-7]\."):
        replay(counting(500), overrides | {"processes.p.lags.y": [1]})
    replay(counting(500), overrides | {"processes.p.lags": {"y": [20], "x": [1]}})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"processes.p.lags.x": [50]}, "beyond all 50 rows"),
        ({"processes.p.lags.y": [1], "sources.s.feedback_delay": 99}, "No lag works"),
    ],
)
def test_hopeless_lags(overrides, message):
    with pytest.raises(InputError, match=message):
        replay(counting(50), overrides)
