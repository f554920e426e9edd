"""Resuming, what a folder refuses, and what its files hold."""

import csv
import platform
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from learnsim import InputError, simulate
from learnsim_analysis.studies import open_sweep, sweep
from learnsim_analysis.studies.spec.fingerprints import software
from learnsim_analysis.studies.store import tables
from tiny_studies import PLUGIN, ROWS, untimed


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
    monkeypatch.setattr(tables, "MOST_HISTORIES", 2)
    assert run((1e3, 1e4, 1e5)).histories is None
    assert untimed(run(replicates=3)) == untimed(run(replicates=3, out=None))


def test_tables_do_not_depend_on_the_size_of_their_parts(monkeypatch):
    def written():
        vary = {"policy.mood": ["raises", "calm"]}
        result = sweep("table.toml", vary, replicates=3, plugins=["moody.py"], jobs=0, out="out")
        return untimed(result), Path("out/runs.csv").read_bytes()

    whole = written()
    monkeypatch.setattr(tables, "PART", 2)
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


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
@pytest.mark.parametrize("writer", ["_write_csv", "_write_parquet"])
def test_a_full_disk_keeps_the_old_tables_and_the_new_runs(writer, cli, monkeypatch):
    import resource

    def cramped(*arguments, write=getattr(tables, writer)):  # noqa: B008
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
        try:
            write(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    words = [
        "compare",
        "tiny.toml",
        "--policies",
        "never,periodic",
        "--jobs",
        0,
        "--no-plots",
        "--out",
        "out",
    ]
    cli(*words, "--replicates", 2, "--tune", "--trials", 1)
    before = contents()
    with monkeypatch.context() as patched:
        patched.setattr(tables, writer, cramped)
        done = cli(*words, "--replicates", 3)
    assert (done.status, "too large. The finished runs are kept in out" in done.err) == (1, True)
    assert {name for name, own in contents().items() if own != before.get(name)} == {
        "journal.sqlite",
        "unfinished.json",
    }
    assert '"simulated": 0' in cli(*words, "--replicates", 3, "--json").out
    assert not {"trials.csv", "unfinished.json"} & contents().keys()


def test_every_run_names_its_type_of_cpu():
    assert set(run().runs["cpu"]) == {simulate("tiny.toml").info["cpu"]} != {""}
    assert set(run().runs["cpu"].str.split().str[0]) == {platform.machine()}


def test_a_tilde_is_the_home_folder(monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    Path("study.toml").write_text('scenario = "~/table.toml"\nset.sources.s.file = "~/rows.csv"')
    sweep("~/study.toml", replicates=1, plugins=["~/moody.py"], jobs=0, out="~/out")
    assert len(open_sweep("~/out").runs) == len(open_sweep("out").runs) == 1
