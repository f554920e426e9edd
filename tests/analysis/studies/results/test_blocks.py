import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnsim
from learnsim_analysis.plots.sweeps import differences
from learnsim_analysis.report.verdict import verdict
from learnsim_analysis.studies import compare, open_sweep, sweep
from learnsim_analysis.studies.intervals import block_interval

REPLAY = """
sources.s = { kind = "table", file = "long.csv", time = "t", outputs = ["y"] }
processes.p = { source = "s", inputs = ["x"], warmup = 8 }
goals.g = { importance = 2, processes = ["p"], usage = "rows" }
"""


def write_table(rows):
    x, noise = np.random.default_rng(0).normal(size=(2, rows))
    pd.DataFrame({"t": range(rows), "x": x, "y": 2 * x + noise}).to_csv("long.csv", index=False)
    Path("replay.toml").write_text(REPLAY)


def test_the_interval_is_that_of_the_paired_errors_over_time():
    write_table(704)
    # 64 steps of 10 rows each.
    sets = {"duration": 704, "record.interval": 2, "record.score_from": 64, "record.uses": True}
    result = compare("replay.toml", ["never", "periodic"], overrides=sets, replicates=2, jobs=0)

    def errors(kind):
        scenario = learnsim.load("replay.toml", sets | {"policy.kind": kind})
        runs = (learnsim.simulate(scenario, seed) for seed in (1, 2))
        return (
            np.array([run.uses.query("scored == 1")["error"] for run in runs]).reshape(2, 64, 10).mean(axis=2)
        )

    known, _ = block_interval(errors("periodic") - errors("never"))
    entry = result.policies[1]
    for own in (entry, entry["levels"]["2"]):
        assert (own["difference"], own["low"], own["high"]) == pytest.approx(known, rel=1e-5)
    means = result.means().iloc[1]
    assert (means["low"], means["high"]) == pytest.approx(block_interval(errors("periodic"))[0][1:], rel=1e-5)
    assert set(result.means("work")["covers"]) == {"seeds"}


@pytest.mark.parametrize(("rows", "covers"), [(600, "time and seeds"), (20, "too short")])
def test_every_output_says_what_the_intervals_cover(rows, covers, cli):
    write_table(rows)
    words = ["compare", "replay.toml", "--policies", "never,online", "--replicates", 2, "--out", "out"]
    words += ["--jobs", 0, "--no-plots"]
    text, summary = " ".join(cli(*words).out.split()), json.loads(cli(*words, "--json").out)
    entry, result = summary["policies"][1], open_sweep("out")
    assert (entry["covers"], entry["low"] is None) == (covers, rows == 20)
    for told in (
        text,
        summary["intervals"],
        " ".join(verdict(result)),
        differences(result).artists[0].get_text(),
    ):
        assert "over blocks of the table's time" in told or "over time and seeds" in told
        assert ("too short to" in told) == (rows == 20)


def test_rows_that_come_round_again_are_no_other_data():
    result = sweep("table.toml", overrides={"duration": 900}, plugins=["moody.py"], replicates=2, jobs=0)
    assert list(result.table["covers"]) == ["seeds"]
    assert "say nothing of other rows" in result.coverage
