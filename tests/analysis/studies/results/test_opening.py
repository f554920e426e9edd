import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from learnsim_analysis.studies import compare, open_sweep, sweep

FORMAT_1 = Path(__file__).parents[3] / "fixtures" / "format-1" / "sweep"


def stop_after(runs):
    def progress(doing, done, total):
        if (doing, done) == ("Running", runs):
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("policies", "done"), [([], 0), ([], 1), ([["never", "periodic"]], 3)])
def test_the_finished_part_of_an_interrupted_study_can_be_drawn(policies, done, cli):
    def run(**more):
        study = compare if policies else sweep
        return study(
            "tiny.toml", *policies, {"entity.speed": [1e3, float("inf")]}, replicates=2, jobs=0, **more
        )

    with pytest.raises(KeyboardInterrupt):
        run(out="out", progress=stop_after(done))
    part, whole = open_sweep("out"), run()
    assert (len(part.unfinished), len(part.failed)) == (len(whole.runs) - done, 0)
    assert list(part.runs["weighted_error"].dropna()) == list(whole.runs["weighted_error"][:done])
    if done != 1:
        drawn = cli("plot", "out", "--format", "svg")
        assert f"{len(part.unfinished)} did not finish" in drawn.err
        assert (drawn.status, "lines.svg" in drawn.out) == (0, done > 0)
    else:
        assert cli("report", "out").status == 0
        assert f"{len(part.unfinished)} did not finish" in Path("out/report.html").read_text("utf-8")


def test_a_damaged_unfinished_sweep_gets_a_message(cli):
    with pytest.raises(KeyboardInterrupt):
        sweep("tiny.toml", jobs=0, out="out", progress=stop_after(1))
    with_header(runs=[[3], []])(Path("out/unfinished.json"))
    assert "its runs so far cannot be read" in cli("plot", "out").err


def test_a_folder_of_format_1_opens(cli):
    result = open_sweep(shutil.copytree(FORMAT_1, "old"))
    written = pd.read_csv("old/runs.csv").groupby("entity.speed")["weighted_error"].mean()
    assert list(result.table["weighted_error"]) == pytest.approx(list(written))
    assert list(result.table["score"]) == pytest.approx(list(written))
    assert (set(result.runs["metric"]), result.effort, list(result.levels)) == ({"spreads"}, "work", [2, 4])
    assert result.runs["retrainings"].isna().all()
    assert cli("report", "old").status == 0
    assert cli("plot", "old", "--format", "svg").status == 0
    assert {"lines", "utilisation", "learning-types"} <= {file.stem for file in Path("old/plots").iterdir()}


def with_header(**keys):
    return lambda file: file.write_text(json.dumps(json.loads(file.read_text()) | keys))


def cut_short(file):
    file.write_bytes(file.read_bytes()[:200])


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        ("sweep.json", with_header(format=3), "has format 3, and this learnsim reads format 2. A newer"),
        ("sweep.json", with_header(seed="x", cases=3), "no sound seed, cases"),
        ("sweep.json", with_header(varied=[[]]), "no sound varied"),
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
