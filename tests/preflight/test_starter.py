import numpy as np
import pandas as pd
import pytest

import learnsim
from learnsim.errors import InputError
from learnsim_analysis.preflight.starter import new_scenario

ROWS = 240


@pytest.fixture
def fit(tmp_path):
    def fit(table):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "data.csv", index=False)
            table = tmp_path / "data.csv"
        message = new_scenario(tmp_path / "plans" / "new.toml", table)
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


def test_a_doubtful_date_is_not_guessed(fit, noise):
    message, _, source, _ = fit(
        pd.DataFrame({"day": ["01/02/2024", "03/02/2024"] * (ROWS // 2), "y": noise()})
    )
    assert source.time is None
    assert 'time_format = "%d/%m/%Y" or "%m/%d/%Y"' in message


def test_a_lone_series_is_predicted_from_its_past(fit, noise):
    _, scenario, _, _ = fit(pd.DataFrame({"level": noise()}))
    assert [column.name for column in scenario.processes[0].inputs] == ["level[-1]"]


@pytest.mark.parametrize(
    ("text", "cause"), [("a,b\n1,x\n1,x\n", "no column"), ("1,2\n3,5\n", "column names")]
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
