"""Where the runs happen changes no result, and nothing that goes wrong there loses one."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import learnsim
from learnsim.policies.settings import POLICIES
from learnsim_analysis.studies import open_sweep, sweep
from own_models import counting, fleet
from tiny_studies import untimed

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")
VARY = {"entity.speed": [1000, 100_000]}
WORDS = ["sweep", "table.toml", "--plugin", "moody.py", "--vary", "entity.speed=1000,100000"]
WORDS += ["--replicates", "3", "--out", "out", "--no-plots"]
LEARNSIM = [sys.executable, "-c", "from learnsim_analysis.cli import main; main()"]


@pytest.fixture
def scenario():
    return learnsim.load("table.toml", plugins=["moody.py"])


@pytest.fixture
def expected(scenario):
    result = sweep(scenario, VARY, replicates=3, jobs=0)
    assert result.runs["weighted_error"].nunique() == 6
    return untimed(result)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as own,
    ):
        yield own.scheduler_address


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def stuck_sweep(stderr):
    """The command in a process group of its own, once three runs are done and the fourth hangs."""
    log, env = Path("log"), os.environ | {"MOODY_LOG": "log", "TERM": "xterm"}
    log.touch()
    with subprocess.Popen(
        [*LEARNSIM, *WORDS, "--jobs", "1"], env=env, stderr=stderr, process_group=0
    ) as child:
        try:
            wait_until(lambda: len(log.read_text().split()) == 4 or child.poll() is not None)
            (worker,) = set(log.read_text().split())  # one worker has served all four
            yield child, psutil.Process(int(worker))
        finally:
            child.kill()


def test_two_workers_give_the_same_tables(scenario, expected):
    # The tests of resuming show the same of one worker.
    assert untimed(sweep(scenario, VARY, replicates=3, jobs=2)) == expected


def test_a_cluster_gives_the_same_tables_without_the_users_files(cluster, scenario, expected):
    Path("rows.csv").unlink()
    Path("moody.py").unlink()
    assert untimed(sweep(scenario, VARY, replicates=3, cluster=cluster)) == expected


@posix
def test_a_killed_sweep_resumes_to_the_same_tables(cli, expected):
    with stuck_sweep(subprocess.DEVNULL) as (child, worker):
        rival = cli(*WORDS, "--jobs", 0)
        assert (rival.status, "Another sweep is writing" in rival.err) == (2, True)
        assert len(open_sweep("out").unfinished) == 3
        child.send_signal(signal.SIGKILL)
        child.wait()
        wait_until(lambda: has_ended(worker))
    assert len(open_sweep("out").unfinished) == 3
    assert '"simulated": 3' in cli(*WORDS, "--jobs", 0, "--json").out
    assert untimed("out") == expected


@posix
def test_ctrl_c_stops_a_sweep_and_says_how_to_resume(cli, expected):
    screen, terminal = os.openpty()
    with stuck_sweep(terminal) as (child, worker):
        os.close(terminal)
        os.killpg(child.pid, signal.SIGINT)  # as a terminal does
        shown = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as stream:
            while part := stream.read(4096):
                shown += part
        assert child.wait() == 1
        assert has_ended(worker)
    assert b"left" in shown
    assert b"kept in out. Give the same command again to resume." in shown
    assert b"Traceback" not in shown
    assert '"simulated": 3' in cli(*WORDS, "--jobs", 0, "--json").out
    assert untimed("out") == expected


@pytest.mark.parametrize("place", ["jobs", "cluster"])
def test_a_failure_or_a_death_is_a_row_and_the_rest_go_on(place, scenario, request):
    where = {place: request.getfixturevalue("cluster") if place == "cluster" else 1}
    runs = sweep(scenario, {"policy.mood": ["dies", "raises", "calm"]}, replicates=1, **where).runs
    assert list(runs["status"]) == ["failed", "failed", "ok"]
    assert runs["message"][0].startswith("The worker died")
    assert runs["message"][1] == "RuntimeError: =1+1 went wrong"
    assert list(runs["weighted_error"].notna()) == [False, False, True]


def test_a_policy_typed_into_a_notebook_reaches_the_workers(cluster):
    class Typed(POLICIES["periodic"]):
        class Settings(POLICIES["periodic"].Settings):
            extra: int = 1

    POLICIES.add("typed", Typed)
    result = sweep("tiny.toml", {"policy.kind": ["periodic", "typed"]}, replicates=2, cluster=cluster)
    assert result.failed.empty
    assert list(result.differences(along="policy.kind")["mean"]) == [0, 0]


def test_a_plug_in_that_an_earlier_scenario_loaded_reaches_the_workers(cluster):
    Path("late.py").write_text(Path("moody.py").read_text().replace("moody", "late"))
    learnsim.load("tiny.toml", plugins=["late.py"])
    assert sweep("tiny.toml", {"policy.kind": ["late"]}, replicates=1, cluster=cluster).failed.empty


def test_a_worker_with_other_software_is_refused(cluster, monkeypatch):
    from learnsim_analysis.studies.spec.fingerprints import software

    monkeypatch.setitem(software(), "numpy", "0.1")
    with pytest.raises(learnsim.InputError, match="differs from this machine in: numpy"):
        sweep("tiny.toml", replicates=1, cluster=cluster)


def test_a_scheduler_that_does_not_answer_is_named(cli, monkeypatch):
    monkeypatch.setattr("learnsim_analysis.studies.execution.cluster.PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = cli("sweep", "tiny.toml", "--cluster", address)
    assert (done.status, f"No Dask scheduler answers at '{address}'" in done.err) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_too_many_runs_are_refused_before_memory_is_taken():
    capped = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)); " + LEARNSIM[-1]
    spans = [f"--vary={key}={{from=1,to=2,steps=1000000}}" for key in ("entity.speed", "entity.overhead")]
    done = subprocess.run(
        [sys.executable, "-c", capped, "sweep", "tiny.toml", *spans],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2
    assert done.stderr == "Error: tiny.toml: 5,000,000,000,000 runs are over the limit of 1,000,000.\n"
    assert not Path("runs").exists()


@pytest.mark.parametrize("place", ["here", "workers", "cluster"])
def test_a_model_is_fitted_once_to_each_set_of_records(place, request, tmp_path, monkeypatch):
    where = {"jobs": 2 * (place == "workers")}
    if place == "cluster":
        where = {"cluster": request.getfixturevalue("cluster")}
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    scenario = fleet("mae", {"processes.p.model": "mine"}, models={"mine": counting(tmp_path / "fits")})
    result = sweep(scenario, {"policy.every": [40, 80]}, replicates=2, **where)
    fits = (tmp_path / "fits").read_text().split()
    assert len(fits) == len(set(fits)) == result.runs["retrainings"].max() > 4
    assert not list(temporary.glob("learnsim-fits-*"))
    assert result.runs["score"][0] == learnsim.simulate(scenario.with_({"policy.every": 40})).summary["score"]
