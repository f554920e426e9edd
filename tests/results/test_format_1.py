"""A run folder of the first release. Every later version must open it whole."""

import shutil
from pathlib import Path

import pytest

from learnsim import load, open_run, simulate
from learnsim_analysis.explain import explain
from learnsim_analysis.plots import figures
from learnsim_analysis.report import report

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1" / "run"
ROWS = {"processes": 1, "usage": 3, "goals": 3, "capacity": 3, "jobs": 26, "stints": 27}
ROWS |= {"postponements": 47, "events": 5, "dendrites": 9, "uses": 130}


def test_every_table_opens_and_agrees_with_the_summary():
    run = open_run(FOLDER)
    assert {table: len(getattr(run, table)) for table in ROWS} == ROWS
    assert run.jobs.work.sum() == pytest.approx(run.summary["work"])
    assert run.uses.query("scored == 1").error.mean() == pytest.approx(run.summary["weighted_error"])


def test_what_later_formats_added_is_filled_in_as_a_new_run_has_it(tmp_path):
    old, new = open_run(FOLDER), simulate(FOLDER / "run.json")
    assert old.summary.keys() == new.summary.keys()
    for key in "missed", "answer_wait", "still_waiting":
        for pick in (
            lambda own: [own],
            lambda own: own["levels"].values(),
            lambda own: own["goals"].values(),
        ):
            assert [own[key] for own in pick(old.summary)] == [own[key] for own in pick(new.summary)]
    for run in old, open_run(old.save(tmp_path / "saved again")):
        assert run.capacity.answering.equals(new.capacity.answering)
        assert run.pursuits.equals(new.pursuits)
    assert {"utilisation", "capacity"} < dict(figures(old)).keys()


def test_it_can_be_explained_reported_and_run_again(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "run")
    now, events, first, second = explain(open_run(folder), "p", 45)
    assert "p was waiting. From time 20 to time 40 its error was 0.0608, over 48 uses" in now
    assert "At time 44.382 it noticed a break" in events
    assert "job 20 (adjust, foreground, level 2): since time 44.678, because there were too few" in first
    assert "It passed over learn, as no result of it had ever come to serve." in second
    assert "the error on its memory went from 0.534 to 0.248" in second
    assert "tiny" in report(folder).read_text("utf-8")
    assert load(folder / "run.json").duration == 60
