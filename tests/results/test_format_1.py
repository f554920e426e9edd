"""A run folder of the first release. Every later version must open it whole."""

import shutil
from pathlib import Path

import pytest

from learnsim import load, open_run
from learnsim_analysis.explain import explain
from learnsim_analysis.report import report

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1" / "run"
ROWS = {"processes": 1, "usage": 3, "goals": 3, "capacity": 3, "jobs": 26, "stints": 27}
ROWS |= {"postponements": 47, "events": 5, "dendrites": 9, "uses": 130}


def test_every_table_opens_and_agrees_with_the_summary():
    run = open_run(FOLDER)
    assert {table: len(getattr(run, table)) for table in ROWS} == ROWS
    assert run.jobs.work.sum() == pytest.approx(run.summary["work"])
    assert run.uses.query("scored == 1").error.mean() == pytest.approx(run.summary["weighted_error"])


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
