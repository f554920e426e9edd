import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnsim
from learnsim.errors import InputError
from learnsim_analysis.preflight.starter import new_scenario

ROWS = 240


@pytest.fixture
def fit(tmp_path):
    def fit(table, **given):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "data.csv", index=False)
            table = tmp_path / "data.csv"
        message = new_scenario(tmp_path / "plans" / "new.toml", table, **given)
        scenario = learnsim.load(tmp_path / "plans" / "new.toml")
        return message, scenario, scenario.declared.sources["data"], scenario.declared.processes["model"]

    return fit


@pytest.fixture
def noise():
    chance = np.random.default_rng(0)
    return lambda: chance.normal(20, 3, ROWS).round(2)


def test_the_plain_starter_runs_and_is_never_overwritten(tmp_path):
    file = tmp_path / "new.toml"
    new_scenario(file, None)
    assert learnsim.simulate(learnsim.load(file, {"duration": 500})).summary["uses"] > 0
    file.write_text("mine")
    with pytest.raises(InputError, match="exists"):
        new_scenario(file, None)
    assert file.read_text() == "mine"


def test_a_table_of_shops(fit, noise):
    days = pd.date_range("2024-01-01", periods=ROWS // 2).repeat(2)
    frame = pd.DataFrame({"id": range(ROWS), "day": days, "shop": ["a", "b"] * (ROWS // 2), "version": 1})
    frame = frame.assign(note=[f"n{row}" for row in range(ROWS)], heat=noise(), cash=noise(), card=noise())
    frame["sales"] = frame["cash"] + frame["card"]
    frame.loc[::9, "heat"] = -999
    message, scenario, source, process = fit(frame)
    assert (source.time, source.group_by, source.outputs) == ("day", "shop", ("sales",))
    assert (source.missing, scenario.time_unit) == ((-999,), "day")
    assert process.inputs == ("heat", "weekday")
    assert all(name in message for name in frame)
    assert learnsim.simulate(scenario).summary["uses"] == ROWS


def test_odd_names_stay_names(fit, noise):
    names = ['say "hi"', "a.b", "model.y", "two\nlines = 1", "back\\slash $;\x7f", "é😀.x"]
    _, scenario, source, process = fit(pd.DataFrame({name: noise() for name in names}))
    assert [*process.inputs, *source.outputs] == names
    assert learnsim.simulate(scenario).summary["uses"] == ROWS


DAYS = pd.date_range("2023-12-20", periods=ROWS)
HOURS = pd.date_range("2023-12-28", periods=ROWS, freq="h")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"OrderDate": (DAYS - pd.Timestamp("1899-12-30")).days}, DAYS),
        ({"event_time": HOURS.as_unit("s").asi8}, HOURS),
        ({"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour}, HOURS),
        ({"Day": DAYS.day, "Month": DAYS.month_name(), "Year": DAYS.year}, DAYS),
        ({"": DAYS}, DAYS),
        ({"created_at": HOURS.as_unit("ns").asi8}, HOURS),
        ({"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")}, HOURS),
        (
            {"exported": "2025-01-01", "born": np.random.default_rng(0).permutation(DAYS), "seen": HOURS},
            HOURS,
        ),
    ],
)
def test_the_time_is_found(fit, noise, columns, expected):
    table = fit(pd.DataFrame(columns | {"y": noise()}))[1].tables["data"].table
    np.testing.assert_array_equal(table.times, expected.as_unit("s").asi8)


def test_a_second_spelling_of_the_time_is_neither_input_nor_output(fit, noise):
    frame = pd.DataFrame({"date": DAYS, "sales": noise(), "day": DAYS.day, "time": np.arange(ROWS) / 365})
    _, _, source, process = fit(frame)
    assert (source.outputs, process.inputs) == (("sales",), ("day", "weekday"))


def test_a_duration_is_not_the_time(fit, noise):
    _, _, source, process = fit(pd.DataFrame({"time": noise(), "y": noise()}))
    assert (source.time, process.inputs) == (None, ("time",))


@pytest.mark.parametrize(
    ("days", "cause", "settled"),
    [
        (
            [f"0{1 + row % 9}/02/{2000 + row // 9}" for row in range(ROWS)],
            "two ways",
            {"time_format": "%d/%m/%Y"},
        ),
        ([f"{day} BST" for day in HOURS], "zones", {"zones.BST": 1}),
        (
            pd.date_range("2001", periods=ROWS, freq="MS").strftime("%b-%y"),
            "not a date",
            {"time_format": "%b-%y"},
        ),
        (DAYS.strftime("%Y day %j"), "is not a date", {"sources.data.time_format": "%Y day %j"}),
    ],
)
def test_dates_that_cannot_be_read_stop_it(fit, noise, days, cause, settled):
    frame = pd.DataFrame({"date": days, "y": noise()})
    with pytest.raises(InputError, match=f"(?s){cause}.*--time.*--set"):
        fit(frame)
    assert fit(frame, reading=settled)[1].origin


@pytest.mark.parametrize("first", [["", "$"], ["2023-12-01", "$"]])
def test_a_row_of_units_stops_it(fit, noise, first):
    frame = pd.DataFrame([[*first, "-"], *zip(DAYS.astype(str), noise(), noise(), strict=True)])
    with pytest.raises(InputError, match=r"row 2.*units"):
        fit(frame.set_axis(["date", "price", "y"], axis="columns"))


@pytest.mark.parametrize(("members", "years"), [(2, 40), (250, 4), (20, 12)])
def test_a_panel_gets_a_process_for_each_member(fit, members, years):
    chance = np.random.default_rng(members)
    member, year = np.divmod(np.arange(members * years), years)
    frame = pd.DataFrame(
        {"size": chance.integers(0, 9999, len(year)), "Entity": [f"land {n}" for n in member]}
    )
    frame = frame.assign(Code=[f"L{n}" for n in member], Year=1990 + year, y=1000.0 * member + 2 * year)
    _, scenario, source, process = fit(frame)
    assert (source.time, source.group_by, process.inputs) == ("Year", "Entity", ("size",))
    assert len(scenario.processes) == members
    if members < 100:
        np.testing.assert_allclose(learnsim.simulate(scenario).processes["last_value_error"], 2)


def test_years_under_any_name(fit, noise):
    frame = pd.DataFrame({"Land": np.repeat(list("abcdef"), 40), "Jahr": 1980 + np.arange(ROWS) % 40})
    _, _, source, _ = fit(frame.assign(y=noise()))
    assert (source.time, source.group_by) == ("Jahr", "Land")


@pytest.mark.parametrize(("steady", "expected"), [(True, "sensor"), (False, None)])
def test_sensors_that_never_report_at_once(fit, noise, steady, expected):
    seconds = np.arange(ROWS) // 3 * 600 + noise() if steady else np.random.default_rng(0).random(ROWS) * 1e5
    frame = pd.DataFrame({"at": DAYS[0] + pd.to_timedelta(seconds, "s"), "sensor": list("abc") * 80})
    assert fit(frame.assign(y=noise()))[2].group_by == expected


def test_groups_of_two_columns(fit, noise):
    rows = pd.MultiIndex.from_product([DAYS[:40], ["a", "b"], [1, 2, 3]], names=["date", "shop", "item"])
    _, scenario, source, _ = fit(rows.to_frame().assign(y=noise()))
    assert source.group_by == ("shop", "item")
    assert [process.name for process in scenario.processes][2:4] == ["model[a/3]", "model[b/1]"]


def test_tied_rows_without_groups_stop_it_and_have_no_last_value(fit, noise):
    frame = pd.DataFrame({"date": DAYS[:24].repeat(10), "count": (100 * noise()).round(), "y": noise()})
    with pytest.raises(InputError, match=r"(?s)216 of 240 rows.*--group"):
        fit(frame)
    _, scenario, _, process = fit(frame, group=["none"])
    assert not process.lags
    (row,) = learnsim.simulate(scenario).processes.itertuples()
    assert row.raw_error > 0
    assert np.isnan(row.last_value_error)


def test_the_given_time_and_group_go_over_the_guess(fit, noise):
    frame = pd.DataFrame(
        {"date": DAYS, "Lap": np.arange(ROWS) // 3, "Car": np.arange(ROWS) % 2, "y": noise()}
    )
    _, _, source, _ = fit(frame, time=["lap"], group=["car"])
    assert (source.time, source.group_by) == ("Lap", "Car")


def test_a_full_disk_leaves_no_file(tmp_path, monkeypatch):
    def half(path, text, **_):
        path.write_bytes(text[:9].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", half)
    with pytest.raises(OSError, match="No space"):
        new_scenario(tmp_path / "new.toml")
    assert not list(tmp_path.iterdir())


def test_a_lone_series_is_predicted_from_its_past(fit, noise):
    _, scenario, _, _ = fit(pd.DataFrame({"level": noise()}))
    assert [column.name for column in scenario.processes[0].inputs] == ["level[-1]"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,x\n1,x\n", "no column"),
        ("1,2\n3,5\n", "column names"),
        ("2024-01-01,a,1\n2024-01-02,a,2\n", "column names"),
    ],
)
def test_nothing_is_written_for_a_hopeless_table(tmp_path, text, cause):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        new_scenario(tmp_path / "new.toml", tmp_path / "data.csv")
    assert not (tmp_path / "new.toml").exists()


def test_bike_rentals(fit, shared):
    _, _, source, process = fit(shared / "data" / "hour.csv")
    assert (source.time, source.outputs) == (("dteday", "hr"), ("cnt",))
    assert not {"instant", "casual", "registered"} & set(process.inputs)
    assert {"hour", "temp", "workingday"} <= set(process.inputs)


def test_a_class_written_as_numbers(fit, shared):
    _, scenario, _, _ = fit(shared / "data" / "elec.csv")
    assert set(scenario.processes[0].outputs[0].classes) == {"0", "1"}


def test_the_chosen_outputs_decide_what_gives_them_away(tmp_path, noise):
    frame = pd.DataFrame({"Sales": noise(), "heat": noise(), "cash": noise(), "rain": noise()})
    frame.assign(card=frame["Sales"] - frame["cash"], wind=noise()).to_csv(tmp_path / "data.csv", index=False)
    with pytest.raises(InputError, match="Did you mean 'Sales'"):
        new_scenario(tmp_path / "new.toml", tmp_path / "data.csv", ["sale"])
    new_scenario(tmp_path / "new.toml", tmp_path / "data.csv", ["sales", "rain"])
    process = learnsim.load(tmp_path / "new.toml").declared.processes["model"]
    assert (process.outputs, process.inputs) == (("Sales", "rain"), ("heat", "wind"))


@pytest.mark.parametrize(
    ("step", "rows", "horizon", "lags"),
    [
        ("h", 240, None, (1, 2, 24, 25)),
        ("h", 60, None, (1, 2)),
        ("MS", 60, None, (1, 2, 12, 13)),
        ("YS", 60, None, (1,)),
        ("h", 240, "90min", (2, 3, 24, 25)),
        ("h", 600, "24h", (24, 25, 168, 169)),
        ("h", 600, "30", (30, 31, 48, 49, 168, 169)),
        ("D", 240, "1w", (7, 8, 14, 15)),
        ("B", 240, "24h", (1, 2, 5, 6)),
    ],
)
def test_the_lags_follow_the_step_and_the_horizon(fit, step, rows, horizon, lags):
    frame = pd.DataFrame({"at": pd.date_range("2001", periods=rows, freq=step), "y": np.sin(range(rows))})
    assert fit(frame, horizon=horizon)[3].lags == {"y": lags}


def test_a_forecast_sees_nothing_within_its_horizon(fit, noise):
    frame = pd.DataFrame(
        {"at": HOURS, "is_holiday": np.arange(ROWS) // 24 % 2, "heat": noise(), "y": noise()}
    )
    frame["y"] = (frame["y"] - 20).cumsum()
    message, scenario, source, process = fit(frame, horizon="6h")
    assert (source.feedback_delay, process.inputs) == (6, ("is_holiday", "hour"))
    assert "6 hours ahead" in message
    changed = frame.copy()
    changed.loc[200:, ["heat", "y"]] += 5
    same, other = (
        learnsim.simulate(scenario, tables={"data": own}).uses["answer"] for own in (frame, changed)
    )
    np.testing.assert_array_equal(same[:206], other[:206])
    assert same[206] != other[206]


@pytest.mark.parametrize(
    ("time", "horizon", "cause"),
    [(HOURS, "11d", "longer than the table"), (HOURS, "soon", "not a length"), (range(ROWS), "1h", "plain")],
)
def test_a_horizon_that_cannot_be_kept_stops_it(fit, noise, time, horizon, cause):
    with pytest.raises(InputError, match=f"--horizon.*{cause}"):
        fit(pd.DataFrame({"time": time, "y": noise()}), horizon=horizon)


def test_the_chosen_model_is_written_and_an_unknown_one_is_not(fit, noise):
    frame = pd.DataFrame({"date": DAYS, "y": noise()})
    with pytest.raises(InputError, match="Did you mean 'ridge'"):
        fit(frame, model="rigde")
    assert fit(frame, model="ridge")[3].model == "ridge"


def test_each_column_of_a_wide_table_gets_a_process(fit, noise):
    frame = pd.DataFrame({"date": DAYS, "month": DAYS.month, "north": noise(), "value": noise(), "idle": 0})
    frame["opened late"] = np.where(np.arange(ROWS) > 150, noise(), np.nan)
    _, scenario, source, process = fit(frame, each_column=True)
    assert source.each_column == ("north", "value", "opened late")
    assert (process.inputs, process.lags) == (("month", "weekday"), {"value_": (1, 2, 7, 8)})
    assert learnsim.simulate(scenario).processes["raw_error"].notna().sum() == 3


def test_the_chosen_columns_of_a_wide_table_share_the_others(fit, noise):
    frame = pd.DataFrame({"date": DAYS, "north": noise(), "south": noise(), "heat": noise()})
    _, _, source, process = fit(frame, each_column=True, outputs=["north", "south"])
    assert (source.each_column, process.inputs) == (("north", "south"), ("heat", "weekday"))
