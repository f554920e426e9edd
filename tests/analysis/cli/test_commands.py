import ctypes
import errno
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from learnsim import open_run
from learnsim_analysis import plots
from learnsim_analysis.cli import main, terminal
from learnsim_analysis.cli.compiling import compiling_announced
from sample_runs import HOSTILE, crowded, dated, hostile

QUICK = ("run", "xor", "--set", "duration=100")
SIX = {"utilisation", "learning-types", "errors", "postponements", "capacity", "techniques"}


@pytest.fixture
def learnsim(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["learnsim", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return command


def test_a_run_is_forked_at_a_time_and_both_futures_are_kept_and_drawn(learnsim):
    assert learnsim("run", "rush-hour", "--set", "duration=96", "--no-plots", "--out", "one")[0] == 0
    changes = "--set", "policy.off_peak=0.25", "--set", "entity.learners=2"
    status, out, _ = learnsim("run", "one", "--at", 48, *changes, "--no-plots", "--out", "two")
    one, two, original = map(open_run, ("one", "two", "two/original"))
    assert status == 0
    assert "forked at hour 48, with policy.off_peak=0.25 and entity.learners=2" in " ".join(out.split())
    assert f"missed in all {one.summary['missed']:.0%} {two.summary['missed']:.0%}" in " ".join(out.split())
    assert original.jobs.equals(one.jobs)
    assert two.pursuits.query("end < 48").equals(one.pursuits.query("end < 48"))
    assert two.summary["missed"] < one.summary["missed"]
    assert "futures.png" in learnsim("plot", "two")[1]
    (times, ours), (_, theirs) = (line.get_data() for line in plots.futures(one, two).axes[1].lines[:2])
    assert list(ours[times < 47]) == list(theirs[times < 47])
    assert ours.sum() < theirs.sum()
    assert learnsim("report", "two")[0] == 0
    assert "give the original run to" in Path("two/report.html").read_text("utf-8")
    assert "changed on the way" in learnsim("run", "two")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--at", "1e9"), "must start within the run"),
        (("--at", "noon"), "is not a time of this run"),
        (("--at", "5", "--set", "duration=9"), "but not duration"),
    ],
)
def test_a_fork_that_cannot_be_is_refused_at_once(learnsim, words, message):
    status, _, told = learnsim("run", "xor", *words)
    assert (status, files()) == (2, [])
    assert message in " ".join(told.split())


def test_a_tilde_is_the_home_folder_in_every_path(learnsim, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    (home / "mine.py").touch()
    assert learnsim("new", "~/mine.toml")[0] == 0
    assert learnsim(*QUICK, "--out=~/run", "--plugin=~/mine.py", "--no-plots")[0] == 0
    assert learnsim("explain", "~/run")[0] == 0
    open_run("~/run").save("~/copy")
    plots.save_figures([], "~/figures")
    assert {file.name for file in home.iterdir()} >= {"mine.toml", "run", "copy", "figures"}
    assert os.listdir() == []


def test_a_name_that_a_pipe_cannot_spell_is_escaped(learnsim, monkeypatch):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert learnsim(*QUICK, "--set", "name=café東京", "--no-plots")[0] == 0
    assert "café\\u6771\\u4eac" in pipe.buffer.getvalue().decode("cp1252")


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_a_run_leaves_a_folder_with_figures_and_prints_a_summary(learnsim):
    status, out, err = learnsim(*QUICK)
    assert status == 0
    assert f"Weighted error {open_run('runs/xor-1').summary['weighted_error']:.1%} wrong" in out
    assert str(Path("runs/xor-1")) in err
    assert {file.stem for file in Path("runs/xor-1/plots").glob("*.png")} >= SIX
    assert os.listdir("runs") == ["xor-1"]


def test_json_is_the_summary_and_a_run_folder_repeats_its_run(learnsim):
    first = json.loads(learnsim(*QUICK, "--seed", 7, "--json", "--no-plots")[1])
    again = json.loads(learnsim("run", "runs/xor-1", "--json", "--no-plots")[1])
    assert first == open_run("runs/xor-1").summary
    assert first | {"seconds": 0} == again | {"seconds": 0}
    assert open_run("runs/xor-2").info == open_run("runs/xor-1").info
    assert open_run("runs/xor-2").info["scenario"]["seed"] == 7
    assert not Path("runs/xor-1/plots").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a file name")
def test_names_with_a_stray_byte_reach_the_report(learnsim):
    Path("caf\udce9.csv").write_text("time\n1\n2\n")
    trace = f'goals.*.usage={{ file = "{Path.cwd()}/caf\udce9.csv", time = "time" }}'
    assert learnsim(*QUICK, "--set", "name=caf\udce9", "--set", trace, "--out", "out", "--no-plots")[0] == 0
    assert learnsim("report", "out")[0] == 0
    assert "caf\ufffd" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_table_given_as_a_scenario_points_to_new(learnsim):
    Path("sales.CSV").write_text("x,y\n1,2\n")
    status, _, err = learnsim("run", "sales.CSV")
    assert (status, "learnsim new FILE --table" in err) == (2, True)


def test_compiling_is_announced_once_and_only_if_it_happens(capsys):
    kernels = [numba.njit(lambda: 1) for _ in range(2)]
    for lines in (1, 0):
        with compiling_announced():
            assert [kernel() for kernel in kernels] == [1, 1]
        assert capsys.readouterr().err.count("Compiling") == lines


def test_a_name_cannot_lead_the_folder_out_of_runs(learnsim):
    assert learnsim(*QUICK, "--set", "name=../../x", "--no-plots")[0] == 0
    assert {Path(file).parent.parent for file in files()} == {Path("runs")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("run", "forger"), "Did you mean 'forager'?"),
        (("run", "capacity"), "Give it to `learnsim sweep`"),
        (("run", "."), "this folder has no run.json"),
        (("run", "xor", "--out", "caf\udce9"), "a path that is UTF-8 text"),
        (("run", "xor", "--set", "entity.sped=1"), "speed"),
        (("run", "xor", "--set", "duration"), "KEY=VALUE"),
        (("run", "xor", "--seed", "-1"), "seed"),
        (("run", "xor", "--plugin", "none.py"), "none.py"),
        (("run", "xor", "--out", ".."), "already exists"),
        (("check", "[/red]\x1b[2J"), "[/red]\\u001b[2J"),
        (("new", "a.toml", "--table", "none.csv"), "none.csv"),
        (("plot", "none"), "no such folder"),
        (("explain", ".", "--process", "p"), "no run.json"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(learnsim, words, message):
    status, out, err = learnsim(*words)
    assert (status, out, files()) == (2, "", [])
    assert err.startswith("Error: ")
    assert message in err


def failing_figures(monkeypatch, fail):
    def figures(run):
        yield "errors", plots.errors(run)
        fail()

    monkeypatch.setattr(plots, "figures", figures)


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def swallow_an_interrupt():
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    for _ in range(500):
        time.sleep(0.01)


def disguise_an_interrupt():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise RuntimeError("Query interrupted") from None


@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (fill_the_disk, "Error: the disk is full."),
        (lambda: signal.raise_signal(signal.SIGINT), "Interrupted."),
        (lambda: signal.raise_signal(signal.SIGTERM), "Interrupted."),
    ],
)
def test_a_run_that_is_stopped_while_it_writes_leaves_nothing(learnsim, monkeypatch, fail, message):
    failing_figures(monkeypatch, fail)
    assert learnsim(*QUICK) == (1, "", f"{message} No run folder was written.\n")
    assert os.listdir("runs") == []


@pytest.mark.parametrize("library", [disguise_an_interrupt, swallow_an_interrupt])
def test_no_library_can_hide_an_interrupt(learnsim, monkeypatch, library):
    monkeypatch.setattr("learnsim.results.run.write_table", lambda *_: library())
    assert learnsim(*QUICK, "--out", "out") == (1, "", "Interrupted. No run folder was written.\n")
    assert os.listdir() == []


def test_a_fault_in_drawing_does_not_cost_the_results(learnsim, monkeypatch):
    failing_figures(monkeypatch, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        learnsim(*QUICK)
    assert len(open_run("runs/xor-1").jobs)
    assert not Path("runs/xor-1/plots").exists()


def test_what_new_writes_passes_check_and_is_not_overwritten(learnsim):
    assert learnsim("new", "mine.toml")[0] == 0
    assert learnsim("check", "mine.toml")[1].startswith("mine is valid.")
    assert learnsim("new", "mine.toml")[0] == 2


def test_list_gives_each_scenario_with_its_question(learnsim):
    out = " ".join(learnsim("list")[1].split())
    assert "forager When there is no time to learn everything" in out
    assert " arena " in out


def test_help_and_check_wait_for_no_heavy_library():
    code = """
import sys
from learnsim_analysis.cli import main
for words in (["--help"], ["check", "forager"]):
    sys.argv = ["learnsim", *words]
    try:
        main()
    except SystemExit as stop:
        heavy = {"mesa", "numba", "pandas", "matplotlib", "duckdb", "scipy", "numpy", "pydantic"}
        print(stop.code, *sorted(heavy & set(sys.modules)), file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stderr.splitlines() == ["0", "0 numpy pydantic"]


def test_plot_takes_dates_and_a_format(learnsim):
    dated().save("run")
    words = "plot", "run", "--process", "p", "--from", "2024-03-05", "--to", "2024-03-09T12:00"
    status, out, _ = learnsim(*words, "--format", "pdf", "--out", "paper")
    assert (status, out.split()) == (
        0,
        [str(Path("paper", f"{kind}-p.pdf")) for kind in ("process", "answers")],
    )
    assert Path("paper/process-p.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("plot", "--process", "wach"), "Did you mean 'watch'?"),
        (("plot", "--from", "900"), "The run goes from time 0 to time 800."),
        (("plot", "--to", "2024-03-05"), "Expected a number."),
        (("explain", "--process", "watch", "--at", "nan"), "Expected a number."),
        (("explain", "--process", "watch", "--at", "801"), "The run goes from time 0 to time 800."),
        (("explain",), "'play[1]', 'play[2]' and 'watch'"),
    ],
)
def test_a_wrong_process_or_time_is_explained(learnsim, words, message):
    crowded().save("run")
    status, _, err = learnsim(*words, "run")
    assert status == 2
    assert message in err


def test_names_stay_text_in_the_terminal_and_in_file_names(learnsim):
    hostile().save("deep/in/run")
    for name in HOSTILE:
        assert learnsim("explain", "deep/in/run", "--process", name)[1].startswith(name)
    before = files()
    assert learnsim("plot", "deep/in/run", "--process", "../../x")[0] == 0
    assert {Path(file).parent for file in files() if file not in before} == {Path("deep/in/run/plots")}


@pytest.mark.parametrize("terminal_there", [True, False])
def test_only_long_work_shows_its_progress_and_the_time_left(terminal_there, monkeypatch, capsys):
    now = [1.0]
    monkeypatch.setattr(terminal, "monotonic", lambda: now[0])
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal_there)))
    monkeypatch.setenv("TERM", "xterm")
    for step in (0.01, 20):
        with terminal.progress_bar("[/work]") as tell:
            for done in (0.1, 0.2, 0.3):
                now[0] += step
                tell(done)
        out, err = capsys.readouterr()
        assert not out
        assert all(part in err for part in ("[/work]", "30%", "left")) if step > 1 else not err
