import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import learnsim
from learnsim_analysis.preflight.table_check import describe


def printed(scenario):
    console = Console(width=300)
    with console.capture() as capture:
        console.print(describe(scenario))
    return " ".join(capture.get().split())


def scenario_of(frame, inputs, usage="rows", **source):
    document = {
        "sources": {"data": {"kind": "table", "outputs": ["y"], **source}},
        "processes": {"model": {"source": "data", "inputs": inputs}},
        "goals": {"use": {"importance": 3, "processes": ["model"], "usage": usage}},
    }
    return learnsim.load(document, tables=None if frame is None else {"data": frame})


@pytest.fixture
def frame():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.uniform(1, 9, (300, 3)), columns=["a", "b", "c"])
    return frame.assign(word=chance.choice(["p", "q", "r"], 300))


def test_span_gaps_and_missing_values():
    times = pd.Timestamp("2024-03-01") + pd.to_timedelta([0, 1, 2, 7, 8], "h")
    frame = pd.DataFrame({"t": times, "[/bold]\x1b": [1, None, 3, 4, 5], "y": [1, 2, None, 8, 7]})
    text = printed(scenario_of(frame, ["[/bold]\x1b"], time="t"))
    assert "2024-03-01 00:00:00 to 2024-03-01 08:00:00 (8 hours)" in text
    assert "gaps 1, the longest 5 hours" in text
    assert r"[/bold]\u001b 1 (20.0%)" in text
    assert "errs by 2.667" in text


def test_the_reference_keeps_to_its_group_and_waits_for_the_truth():
    frame = pd.DataFrame({"t": np.arange(20) // 2, "g": ["a", "b"] * 10, "x": 0})
    frame["y"] = frame["t"] + 100 * (frame["g"] == "a")
    assert printed(scenario_of(frame, ["x"], time="t", group_by="g", feedback_delay=3)).endswith("errs by 3")


@pytest.mark.parametrize(
    ("output", "finding"),
    [
        (lambda f: (f.a - 2 * f.c + 5).round(2), "y follows from a − 2 × c."),
        (lambda f: (f.a + f.b).mask(f.c < 2), "y follows from a + b."),
        (lambda f: f.a * f.b, "y is a product of powers of a and b."),
        (lambda f: f.b > 6, "y follows from b."),
        (lambda f: f.word.map({"p": 4, "q": 0, "r": 9}), "y follows from word."),
    ],
)
def test_inputs_that_give_the_output_away_are_named(frame, output, finding):
    text = printed(scenario_of(frame.assign(y=output(frame)), list(frame)))
    assert finding in text
    assert text.count("warning") == 1


@pytest.mark.parametrize(
    "output",
    [lambda f: f.a + np.sin(f.index) / 10, lambda f: f.a + f.b > 9, lambda f: f.a == f.a.max(), lambda f: 1],
)
def test_inputs_that_merely_help_are_not(frame, output):
    assert "warning" not in printed(scenario_of(frame.assign(y=output(frame)), list(frame)))


@pytest.mark.parametrize(
    ("output", "mistyped", "finding"),
    [
        (lambda f: f.a + f.b, "y", "y follows from a + b."),
        (lambda f: f.a + f.b, "a", "y follows from a + b."),
        (lambda f: f.a * f.b, "b", "y is a product of powers of a and b."),
        (lambda f: f.word.map({"p": 4.0, "q": 1, "r": 9}), "y", "y follows from word."),
    ],
)
def test_a_few_mistyped_cells_hide_no_leak(frame, output, mistyped, finding):
    table = frame.assign(y=output(frame))
    table.loc[[7, 90, 91, 250], mistyped] *= [10, 1e9, 0.1, 1.1]
    assert finding in printed(scenario_of(table, list(frame)))


def test_an_output_that_is_rescaled_within_each_group_is_a_leak(frame):
    table = frame.assign(y=frame.a * frame.word.map({"p": 1, "q": 30, "r": -2}) + 5)
    assert "warning" not in printed(scenario_of(table, ["a", "b"]))
    assert "within each group, y follows from a." in printed(scenario_of(table, ["a", "b"], group_by="word"))


def test_tied_rows_have_no_last_value(frame):
    text = printed(scenario_of(frame.assign(t=frame.index // 2, y=np.sin(frame.index)), ["a"], time="t"))
    assert "to beat" not in text
    assert "set group_by" in text


def test_wild_cells_and_stray_times_are_named_by_their_lines(frame, tmp_path):
    table = frame.assign(t=pd.date_range("2024-01-01", periods=300), y=np.sin(frame.index))[::-1]
    table.loc[290, "a"], table.loc[280, "y"], table.loc[270, "t"] = 1e12, 99999, pd.Timestamp(0)
    table.loc[table["word"] == "p", "b"] *= 1e4  # far from the other groups, but not from its own
    (tmp_path / "data.csv").write_text("A title\n" + table.to_csv(index=False))
    source = {"file": str(tmp_path / "data.csv"), "time": "t", "group_by": "word"}
    text = printed(scenario_of(None, ["a", "b"], **source))
    assert "row 12, column 'a': '1000000000000.0'" in text
    assert "row 22, column 'y': '99999.0'" in text
    assert "row 32, column 't': '1970-01-01'" in text
    assert text.count("warning") == 3


def test_a_trace(frame, tmp_path):
    (tmp_path / "calls.csv").write_text("t,n\n0,5\n10,7\n20,1\n50,2\n")
    usage = {"file": str(tmp_path / "calls.csv"), "time": "t", "count": "n"}
    text = printed(scenario_of(frame.assign(y=1), ["a"], usage))
    assert "pursuits 15 span 0 to 60" in text
    assert "gaps 1, the longest 30 time units" in text


def test_the_public_tables(shared, benchmark_scenarios):
    bikes = learnsim.load(
        benchmark_scenarios / "bikes.toml", {"sources.*.file": shared / "data" / "hour.csv"}
    )
    change = pd.read_csv(shared / "data" / "hour.csv")["cnt"].diff().abs().mean()
    assert f"errs by {change:.4g}" in printed(bikes)
    assert "warning" not in printed(bikes)
    leaky = bikes.with_({"processes.demand.inputs": ["temp", "casual", "hr", "registered"]})
    assert "cnt follows from casual + registered" in printed(leaky)
    prices = {"sources.*.file": shared / "data" / "elec.csv"}
    assert "wrong 34.4%" in printed(learnsim.load(benchmark_scenarios / "electricity.toml", prices))


def test_the_seasonal_reference_goes_by_time_and_not_by_rows():
    frame = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=70), "x": 0})
    frame["y"] = 100 * frame["t"].dt.day_of_week
    # Only the first week, which has no week before it, errs: by 100 on 6 of the 66 rows that have an answer.
    text = printed(scenario_of(frame.drop([20, 21, 40]), ["x"], time="t"))
    assert f"the y of a week before errs by {600 / 66:.4g}" in text


def test_a_wild_cell_of_a_wide_table_is_named_by_its_own_column(frame):
    frame.loc[9, "b"] = 1e9
    text = printed(scenario_of(frame, ["word"], each_column=["a", "b", "c"]))
    assert "in 3 groups by column" in text
    assert "row 10, column 'b': '1000000000.0'" in text
