"""Whole plans, on small generated fleets whose answer is known."""

import itertools
import json
import tomllib

import numpy as np
import pandas as pd
import pytest

from learnsim import InputError, load, simulate
from learnsim_analysis.planning import plan, sample_fleet, sample_table
from learnsim_analysis.planning.search.split import earlier_part

SMALL = {"shops": 8, "days": 420, "jumping": 1}
FORTNIGHTLY = {"policy.every": 14}
GLOSSARY = ("learner", "pursuit", "spread", "process", "policy", "truth", "dendrite", "refit", "memory")


class LeastSquares:
    """Ten times as quick as a ridge regression of scikit-learn."""

    def fit(self, frame, target):
        self.weights = np.linalg.lstsq(np.c_[frame.to_numpy(), np.ones(len(frame))], target.to_numpy())[0]
        return self

    def predict(self, frame):
        return frame.to_numpy() @ self.weights[:-1] + self.weights[-1]


def fleet(table, **overrides):
    changes = FORTNIGHTLY | {"processes.sales.model": "own"} | overrides
    document = sample_fleet(shops=1, days=50).draft.document
    return load(document, changes, tables={"data": table}, models={"own": LeastSquares()})


@pytest.fixture(scope="module")
def jumping(odd_names, tmp_path_factory):
    table = sample_table(**SMALL).replace({"shop": {"shop 1": odd_names[0], "shop 2": odd_names[3]}})
    scenario = fleet(table, name="</title><script>alert(3)</script>")
    return scenario, plan(scenario, jobs=0, out=tmp_path_factory.mktemp("plan"))


def test_the_one_that_jumps_gets_the_retrainings_and_a_run_repeats_the_figures(jumping, odd_names):
    scenario, result = jumping
    summary = result.summary
    assert summary == json.loads((result.folder / "plan.json").read_text())
    assert summary["candidates"] >= 50
    assert summary["plan"]["cost"] == 48 * summary["plan"]["learner_time"] < summary["today"]["cost"] / 4
    again = load(result.folder / "plan.toml", tables=scenario.draft.frames, models=scenario.draft.models)
    run, split = simulate(again), summary["held_out_from"]
    assert run.summary["score"] == summary["plan"]["score"]
    assert {key: run.summary[key] for key in summary["plan"]["whole_run"]} == summary["plan"]["whole_run"]
    later = run.jobs.query("retraining and started >= @split").process
    assert len(later) == summary["plan"]["retrainings"]
    assert later.value_counts().idxmax() == f"sales[{odd_names[0]}]"
    today = simulate(scenario.with_({"record.score_from": split})).summary["score"]
    assert summary["today"]["score"] == today
    assert summary["difference"]["mean"] == pytest.approx(summary["plan"]["score"] - today)


def test_a_second_call_does_no_run(jumping):
    (scenario, result), stages = jumping, []
    again = plan(scenario, jobs=0, out=result.folder, progress=lambda *told: stages.append(told))
    assert (again.summary, stages) == (result.summary, [])


@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_fits_and_uses_none_of_our_words(jumping, width, visit, misfits, odd_names):
    result = jumping[1]
    page = visit((result.folder / "report.html").as_uri(), width)
    assert misfits(page) == []
    assert page.locator("#decision p").all_inner_texts() == result.words.partition("\n\n")[0].split("\n")
    assert [word for word in GLOSSARY if word in page.inner_text("body").lower()] == []
    assert page.locator("#models td").first.inner_text() == odd_names[0]
    assert "never needed it" in page.inner_text("#models")
    assert page.locator("#slower tbody tr").count() == 3
    today, chosen = (page.locator(f".chart .{mark} circle").bounding_box() for mark in ("today", "plan"))
    assert chosen["x"] < today["x"]
    labels = sorted(
        (own.bounding_box() for own in page.locator(".chart g text").all()), key=lambda box: box["y"]
    )
    assert len(labels) == 3
    for upper, lower in itertools.pairwise(labels):
        left, right = sorted((upper, lower), key=lambda box: box["x"])
        assert upper["y"] + 14 <= lower["y"] or left["x"] + left["width"] <= right["x"]


def test_where_nothing_changes_it_never_retrains_and_held_out_rows_cannot_move_that():
    table = sample_table(shops=4, days=480)
    # Today's period is a default here, and so a way for later rows to leak.
    steady = plan(fleet(table, **{"policy.every": None}), within=0.05, held_out_from="2023-11-01", jobs=0)
    assert (steady.summary["plan"]["policy"]["kind"], steady.summary["plan"]["retrainings"]) == ("never", 0)
    assert (steady.summary["holds"], steady.summary["plan"]["learners"]) == (True, 1)
    later = table.date >= "2023-11-01"
    changed = table[later].assign(sales=lambda rows: 600 - rows.sales)
    changed = pd.concat([table[~later], changed, changed.assign(shop="new"), changed.iloc[::2]])
    moved = plan(fleet(changed, **{"policy.every": None}), within=0.05, held_out_from="2023-11-01", jobs=0)
    searched = (own.runs.query("stage == 'search'") for own in (steady, moved))
    pd.testing.assert_frame_equal(*searched)
    assert moved.summary["plan"]["policy"] == steady.summary["plan"]["policy"]
    assert (moved.summary["holds"], moved.summary["verdict"]) == (False, "worse")
    assert moved.words.startswith("The plan did not hold")


def test_a_short_table_says_so_first():
    result = plan(fleet(sample_table(shops=1, days=42)), jobs=0)
    assert (result.summary["holds"], result.summary["verdict"]) == (False, "too short")
    assert result.words.startswith("The table is too short to tell")
    json.dumps(result.summary, allow_nan=False)


def test_the_earlier_part_drops_a_later_member_and_its_importance():
    table = sample_table(shops=2, days=100).query("shop == 'shop 1' or date > '2023-03-20'")
    earlier = earlier_part(fleet(table, **{"goals.stock.importance": {"shop 1": 3, "shop 2": 1}}), 60)
    assert ([own.name for own in earlier.processes], earlier.duration) == (["sales[shop 1]"], 59)


def test_a_table_and_a_budget_from_the_command_line(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_table(shops=1, days=150, drifting=1).to_csv("sales.csv", index=False)
    words = ["--today", "1w", "--retraining-takes", "90min", "--price", "2/h", "--budget", "6/month"]
    done = cli("plan", "sales.csv", *words, "--jobs", 0, "--out", "out", "--json")
    summary, written = json.loads(done.out), tomllib.loads((tmp_path / "out" / "plan.toml").read_text())
    assert summary["today"]["cost"] == pytest.approx(3 * summary["today"]["retrainings"], abs=3)
    assert summary["today"]["policy"] == {"kind": "periodic", "every": 7}
    searched = pd.read_csv("out/runs.csv").query("stage == 'search'").dropna(axis=1, how="all")
    assert searched.cost.max() > 20 > searched.cost.min()
    assert summary["plan"]["cost"] < summary["today"]["cost"] / 2
    assert written["sources"]["data"]["file"] == "../sales.csv"
    assert (
        json.loads(cli("run", "out/plan.toml", "--json", "--no-plots").out)["score"]
        == summary["plan"]["score"]
    )
    assert "holds a plan" in cli("report", "out").err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("forager", 'it needs "rows"'),
        ("forager --model trees", "--model is about a table"),
        ("nothing.csv", "nothing.csv"),
        ("sales.csv --within 5", "such as 1%"),
        ("sales.csv --within 120%", "under 100%"),
        ("sales.csv --within 1% --budget 5", "not both"),
        ("sales.csv --budget 5", "needs the price"),
        ("sales.csv --budget 5 --price 1", "needs retraining to take time"),
        ("sales.csv --budget $5", "a plain number"),
        ("sales.csv --price 3/0h", "above 0"),
        ("sales.csv --today 3m", "not a length of time"),
        ("sales.csv --today 0", "policy.every"),
        ("sales.csv --learners 0", "entity.learners"),
        ("sales.csv --metric auc", "is a number"),
        ("sales.csv --model tres", "Did you mean 'trees'"),
        ("sales.csv --held-out-from 2030-01-01", "up to 2023-03-01"),
        ("sales.csv --jobs -1", "jobs"),
        ("sales.csv --out .", "not an empty folder"),
    ],
)
def test_bad_input_is_refused_before_any_run(words, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_table(shops=1, days=60).to_csv("sales.csv", index=False)
    done = cli("plan", *words.split(), "--retraining-takes", 0)
    assert (done.status, message in done.err, "to do" in done.err) == (2, True, False)
    assert [own.name for own in tmp_path.iterdir()] == ["sales.csv"]


def test_a_model_that_fails_gives_one_message():
    scenario = sample_fleet(shops=1, days=100).with_({"processes.sales.options.alpha": -1})
    with pytest.raises(InputError, match="'ridge' could not be fitted"):
        plan(scenario, jobs=0)
