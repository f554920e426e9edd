import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnsim
from learnsim.errors import InputError
from small_worlds import counting, drawn, replay

CURVE = {"duration": 100, "goals.g.usage": {"mean": 1}}
OTHER = {"importance": 1, "processes": ["p"], "uses": 3, "lasts": 4, "usage": {"mean": 0.5}}


def test_a_replay_ends_when_its_last_truth_arrives():
    overrides = {"sources.s": {"time": "t", "feedback_delay": 2}, "goals.g.lasts": 1}
    scenario = replay({"t": [17, 10, 12], **counting(3)}, overrides)
    times, rows = drawn(scenario)
    assert (scenario.duration, times.tolist(), rows[:, 0].tolist()) == (10, [0, 2, 7], [1, 2, 0])
    assert scenario.world(1).asked("g", [0, 2, 7]).tolist() == [1, 2]


def test_a_lag_is_missing_until_its_truth_arrives():
    overrides = {
        "processes.p.lags": {"y": [2, 3], "x": [1]},
        "sources.s.feedback_delay": 1,
        "goals.g.lasts": 1,
    }
    scenario = replay(counting(6), overrides)
    assert [column.name for column in scenario.processes[0].inputs] == [
        "x",
        "y[-2]",
        "y[-3]",
        "x[-1]",
    ]
    np.testing.assert_equal(drawn(scenario)[1][[2, 5]], [[2, 100, np.nan, 1, 102], [5, 103, 102, 4, 105]])


def test_rows_of_one_instant_do_not_see_each_others_truth():
    scenario = replay(
        {"t": [0, 0, 1], **counting(3)}, {"sources.s.time": "t", "processes.p.lags": {"y": [1]}}
    )
    np.testing.assert_equal(drawn(scenario)[1][:, 1], [np.nan, np.nan, 101])


def test_a_delay_of_whole_rows_does_not_hang_on_rounding():
    table = {"t": pd.date_range("2024-01-01", periods=500, freq="h"), **counting(500)}
    overrides = {
        "time_unit": "day",
        "sources.s": {"time": "t", "feedback_delay": 1},
        "processes.p.lags.y": [24],
    }
    assert not np.isnan(drawn(replay(table, overrides))[1][24:]).any()


def test_the_calendar_agrees_with_pandas():
    dates = pd.date_range("1969-11-28 05:30", periods=300, freq="31h")
    parts = ["hour", "weekday", "month"]
    overrides = {"sources.s": {"time": "t", "calendar": parts}, "processes.p.inputs": parts}
    scenario = replay({"t": dates, **counting(300)}, overrides)
    rows = drawn(scenario)[1].astype(int)
    for place, expected in enumerate([dates.hour.astype(str), dates.day_name(), dates.month_name()]):
        assert [scenario.processes[0].inputs[place].classes[code] for code in rows[:, place]] == list(
            expected
        )
    assert scenario.origin == dates[0]


def test_each_group_has_its_own_rows_classes_lags_and_importance():
    table = {"shop": list("ABABA"), "x": list("uvvuu"), "y": [1.0, 2, 3, 4, 5]}
    overrides = {
        "sources.s.group_by": "shop",
        "processes.p.lags.y": [1],
        "goals.g.importance": {"B": 1, "default": 4},
    }
    scenario = replay(table, overrides)
    assert [(own.name, own.level, own.inputs[0].classes) for own in scenario.processes] == [
        ("p[A]", 4, ("u", "v")),
        ("p[B]", 1, ("v", "u")),
    ]
    np.testing.assert_equal(drawn(scenario, "g[B]", "p[B]"), ([1, 3], [[0, np.nan, 2], [1, 2, 4]]))


row = st.tuples(
    st.integers(0, 3), st.sampled_from("AB"), st.sampled_from("uvw"), st.sampled_from([1.0, 2, 7, np.nan])
)


@settings(max_examples=20)
@given(st.lists(row, max_size=25), st.lists(row, max_size=10), st.integers(0, 3))
def test_later_rows_change_no_earlier_sheet(early, late, delay):
    def sheet(rows):
        table = pd.DataFrame([*[(3, "A", "u", 1.0)] * 6, *rows], columns=["t", "shop", "x", "y"])
        source = {"time": "t", "group_by": "shop", "feedback_delay": delay}
        overrides = {"sources.s": source, "processes.p.lags": {"y": [1, 3], "x": [2]}}
        return drawn(replay(table.assign(t=table.t.cumsum()), overrides), "g[A]", "p[A]")

    for cut, whole in zip(sheet(early), sheet(early + late), strict=True):
        np.testing.assert_equal(cut, whole[: len(cut)])


@pytest.mark.parametrize("seed", range(3))
def test_curves_on_one_table_share_its_rows_and_see_only_truths_that_have_arrived(seed):
    scenario = replay(
        counting(400), CURVE | {"goals.h": OTHER, "processes.p.lags.y": [4], "sources.s.feedback_delay": 0.5}
    )
    uses = []
    for goal in scenario.goals:
        times, rows = drawn(scenario, goal.name, seed=seed)
        uses += [
            (x, at, at + goal.lasts + 0.5, lag)
            for at, (x, lag, _) in zip(times.repeat(goal.uses), rows, strict=True)
        ]
    numbers, starts, truths, lags = np.array(sorted(uses)).T
    assert np.array_equal(numbers, np.arange(len(uses)))
    assert (np.diff(starts) >= 0).all()
    np.testing.assert_equal(lags[4:], np.where(truths[:-4] <= starts[4:], 100 + numbers[:-4], np.nan))


def test_a_table_that_runs_out_is_refused_stops_or_repeats():
    with pytest.raises(InputError, match="more than the table's 20 rows"):
        replay(counting(20), CURVE)
    with pytest.raises(InputError, match="ran out at time"):
        replay(counting(60), CURVE).world(1)
    stopping = replay(counting(20), CURVE | {"sources.s.at_end": "stop", "duration": None})
    for seed in range(10):
        assert drawn(stopping, seed=seed)[1][:, 0].tolist() == list(range(20))
    numbers = drawn(replay(counting(20), CURVE | {"sources.s.at_end": "repeat"}))[1][:, 0]
    assert len(numbers) > 60
    assert np.array_equal(numbers, np.arange(len(numbers)) % 20)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"processes.p.inputs": ["x", "y"]}, "not known until its truth arrives"),
        ({"processes.p.candidates": ["Y "]}, "not known until its truth arrives"),
        ({"processes.p.lags.Y": [1]}, "as the source's outputs do"),
        ({"sources.s.group_by": "y"}, "give it away"),
        ({"sources.s.group_by": "Y"}, "same column"),
        ({"goals.h": OTHER}, "already learned"),
    ],
)
def test_what_would_leak_a_truth_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        replay(counting(400), overrides)


def wide(frame, inputs=("heat",), **source):
    return learnsim.load(
        {
            "sources": {"data": {"kind": "table", "time": "t", "outputs": ["y"], **source}},
            "processes": {"p": {"source": "data", "inputs": inputs, "lags": {"y": [1]}}},
            "goals": {"g": {"importance": 3, "processes": ["p"], "usage": "rows"}},
        },
        tables={"data": frame},
    )


WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["heat", "a", "b"]).assign(
    t=np.arange(120) // 2, shop=["north", "south"] * 60
)


def test_a_wide_table_runs_as_its_long_form_does():
    long = WIDE.melt(["t", "shop", "heat"], value_name="y")
    stacked = learnsim.simulate(wide(WIDE, each_column=["a", "b"], group_by="shop"))
    melted = learnsim.simulate(wide(long, group_by=["shop", "variable"]))
    assert list(stacked.processes["process"]) == ["p[north/a]", "p[north/b]", "p[south/a]", "p[south/b]"]
    pd.testing.assert_frame_equal(stacked.processes, melted.processes)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"inputs": ["a"]}, "only as lags of 'y'"),
        ({"inputs": ["A"]}, "the same column"),
        ({"each_column": ["a", "shop"]}, "'shop' holds classes"),
        ({"each_column": ["a", "a"]}, "twice"),
        ({"outputs": ["y", "z"]}, "one name"),
        ({"count": 2}, "not both"),
    ],
)
def test_the_faults_of_a_wide_table(keys, cause):
    with pytest.raises(InputError, match=cause):
        wide(WIDE, **{"each_column": ["a", "b"]} | keys)
