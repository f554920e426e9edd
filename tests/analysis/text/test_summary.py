import re

from rich.console import Console

import learnsim
from learnsim_analysis.text.summary import summary
from sample_runs import HOSTILE, classified, crowded, dated, hostile, unused
from small_worlds import small


def text(run):
    with (console := Console(width=110)).capture() as captured:
        console.print(summary(run))
    return " ".join(captured.get().split())


def test_it_gives_each_level_and_goal():
    shown, figures = text(crowded()), crowded().summary
    level = figures["levels"]["4"]
    assert f"4 {level['uses']:,} {level['error']:.3g} {level['work'] / figures['work']:.0%}" in shown
    assert f"survive 1 {figures['goals']['survive']['uses']:,}" in shown
    assert "Missing" not in shown
    assert "own units" not in shown


def test_a_table_is_told_in_its_own_units_and_dates_with_what_was_missing():
    shown, row = text(dated()), dated().processes.iloc[0]
    assert "2024-03-01 00:00 to 2024-03-25 23:00" in shown
    assert f"p y {row.raw_error:.3g} {row.last_value_error:.3g}" in shown
    assert "3 uses lacked an input (taken as its mean), and 5 an output" in shown


def test_large_families_are_a_row_each():
    changes = {"sources.s.count": 30, "duration": 100, "policy.kind": "never"}
    run = learnsim.simulate(small(changes | {"processes.q.source": "s", "goals.g.processes": ["p", "q"]}))
    own = run.processes[run.processes["process"].str.startswith("q")]
    error = (own["error"] * own["scored"]).sum() / own["scored"].sum()
    assert f"q × 30 2 {own['uses'].sum():,} {error:.3g}" in text(run)


def test_a_run_in_which_nothing_happened_says_so():
    assert "No use was scored" in text(unused())


def test_the_clocks_rounding_is_no_wait():
    run = learnsim.simulate(small({"duration": 100}))
    run.summary["levels"]["2"]["mean_wait"] = 1.12e-14
    assert "100% 0 " in text(run)


def test_names_stay_text():
    shown = text(hostile())
    assert all(name in shown for name in HOSTILE)


def test_a_class_is_told_as_the_share_wrong_and_a_wait_with_its_unit():
    run, shown = classified(), text(classified())
    error, level = run.summary["weighted_error"], run.summary["levels"]["2"]
    assert f"Weighted error {100 * error:.1f}% wrong" in shown
    assert f"2 800 {100 * error:.1f}% wrong 100% {level['mean_wait']:.3g} days" in shown
    assert not re.findall(r"\b0\.\d+\b(?!%| days)", shown)
