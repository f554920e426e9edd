"""Resuming, what a folder refuses, and what its files hold."""

import csv
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from learnsim import InputError
from learnsim_analysis.studies import open_sweep, sweep
from learnsim_analysis.studies.spec.fingerprints import software
from learnsim_analysis.studies.store import tables as export
from studies.tiny import PLUGIN, ROWS, untimed

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "sweep"


def run(speeds=(1e3, 1e5), replicates=2, **more):
    more = {"plugins": ["moody.py"], "jobs": 0, "out": "out"} | more
    return sweep("table.toml", {"entity.speed": speeds}, replicates=replicates, **more)


def contents(folder="out"):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_only_what_is_missing_is_run():
    first = untimed(run())
    assert run().simulated == 0
    assert run(replicates=3).simulated == 2
    assert run((1e4, 1000, 1e5), replicates=3).simulated == 3
    assert untimed("out") == untimed(run((1e4, 1000, 1e5), replicates=3, out=None))
    again = run()
    assert (again.simulated, untimed(again)) == (0, first)


def test_runs_that_kept_no_history_are_repeated_when_it_is_wanted(monkeypatch):
    monkeypatch.setattr(export, "MOST_HISTORIES", 2)
    assert run((1e3, 1e4, 1e5)).histories is None
    assert untimed(run(replicates=3)) == untimed(run(replicates=3, out=None))


def test_tables_do_not_depend_on_the_size_of_their_parts(monkeypatch):
    def written():
        vary = {"policy.mood": ["raises", "calm"]}
        result = sweep("table.toml", vary, replicates=3, plugins=["moody.py"], jobs=0, out="out")
        return untimed(result), Path("out/runs.csv").read_bytes()

    whole = written()
    monkeypatch.setattr(export, "PART", 2)
    assert written() == whole


@pytest.mark.parametrize(
    "change",
    [
        lambda _: Path("table.toml").write_text(Path("table.toml").read_text().replace("60", "61")),
        lambda _: Path("rows.csv").write_text(ROWS + "1,1\n"),
        lambda _: Path("moody.py").write_text(PLUGIN + "# edited\n"),
        lambda monkeypatch: monkeypatch.setitem(software(), "source", "edited"),
    ],
    ids=["scenario", "data", "plug-in", "simulator"],
)
def test_a_change_is_never_mixed_with_old_results(change, monkeypatch):
    old = run(out=None, under="runs").folder
    before = contents(old)
    change(monkeypatch)
    with pytest.raises(InputError, match="holds other results"):
        run(out=old)
    assert run(out=None, under="runs").simulated == 4
    assert contents(old) == before


def test_a_change_in_what_a_plug_in_imports_is_noticed(monkeypatch):
    Path("toolbox").mkdir()
    Path("toolbox/__init__.py").write_text("from .rates import RATE\n")
    Path("toolbox/rates.py").write_text("import numpy\nfrom . import base\nRATE = base.UNIT\n")
    Path("toolbox/base.py").write_text("UNIT = 1\n")
    Path("toolbox/unused.py").write_text("")
    Path("moody.py").write_text(PLUGIN + "def late():\n    import absent\n    from toolbox import RATE\n")
    monkeypatch.syspath_prepend(Path.cwd())
    run()
    Path("toolbox/unused.py").write_text("UNIT = 3\n")
    assert run().simulated == 0
    with monkeypatch.context() as patched:
        patched.setattr("learnsim_analysis.studies.spec.modules._library", lambda top: "upgraded")
        with pytest.raises(InputError, match="holds other results"):
            run()
    Path("toolbox/base.py").write_text("UNIT = 2\n")
    with pytest.raises(InputError, match="holds other results"):
        run()


def test_a_changed_file_among_the_varied_values_is_run_again():
    def swept():
        vary = {"sources.s.file": ["rows.csv", "more.csv"]}
        return sweep("table.toml", vary, replicates=2, plugins=["moody.py"], jobs=0, out="out")

    Path("more.csv").write_text(ROWS + "1,1\n")
    swept()
    Path("more.csv").write_text(ROWS + "2,2\n")
    assert swept().simulated == 2


def test_a_project_may_move(monkeypatch, tmp_path_factory):
    run()
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "it's [here]"))
    assert run().simulated == 0


def test_a_folder_with_other_files_is_left_alone():
    Path("out").mkdir()
    Path("out/runs.csv").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        run()
    assert contents() == {"runs.csv": b"mine"}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_text_becomes_a_formula(separator):
    names = ["=1+1", "+a", "-a", "@SUM(A1)", " =a", "\t=a", "a;=b", "a\n=b", 'a;"=b', "a,=b"]
    cases = {name: {} for name in names}
    result = sweep("tiny.toml", {"name": ["=a"], "description": ["-2+3"]}, cases=cases, jobs=0, out="out")
    with open("out/runs.csv", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*[=+\-@]", cell)]
    assert list(result.points["case"]) == names


def test_the_csv_holds_the_numbers_of_the_parquet():
    numbers = run().runs.select_dtypes("number")
    read = pd.read_csv("out/runs.csv", converters=dict.fromkeys(numbers, lambda text: float(text or "nan")))
    pd.testing.assert_frame_equal(read[numbers.columns], numbers.astype(float), check_exact=True)


def test_a_damaged_journal_is_named():
    run()
    Path("out/journal.sqlite").write_bytes(b"torn" * 2000)
    with pytest.raises(InputError, match=r"journal.sqlite is damaged"):
        run()


def test_a_folder_of_format_1_opens(cli):
    result = open_sweep(shutil.copytree(FORMAT_1, "old"))
    written = pd.read_csv("old/runs.csv").groupby("entity.speed")["weighted_error"].mean()
    assert list(result.table["weighted_error"]) == pytest.approx(list(written))
    assert cli("plot", "old", "--format", "svg").status == 0
    assert {"lines", "utilisation", "learning-types"} <= {file.stem for file in Path("old/plots").iterdir()}


def with_header(**keys):
    return lambda file: file.write_text(json.dumps(json.loads(file.read_text()) | keys))


def cut_short(file):
    file.write_bytes(file.read_bytes()[:200])


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        ("sweep.json", with_header(format=2), "has format 2, and this learnsim reads 1. Upgrade"),
        ("sweep.json", with_header(format="x", cases=3), "no sound format, cases"),
        ("sweep.json", with_header(varied=[[]]), "are not keys"),
        ("sweep.json", with_header(varied=["other"]), "runs.parquet is damaged: it has no other"),
        ("sweep.json", with_header(kind="comparison"), "runs.parquet is damaged: it has no policy"),
        ("sweep.json", cut_short, "sweep.json is damaged"),
        ("runs.parquet", cut_short, "runs.parquet is damaged"),
        ("runs.parquet", Path.unlink, "no runs.parquet yet"),
        ("histories.parquet", cut_short, "histories.parquet is damaged"),
    ],
)
def test_a_newer_or_damaged_folder_gets_a_message(name, harm, message, cli):
    harm(Path(shutil.copytree(FORMAT_1, "old"), name))
    done = cli("plot", "old")
    assert (done.status, message in done.err) == (2, True), done.err
