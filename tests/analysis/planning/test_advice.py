"""`advise` on the logs of simulated runs, whose decisions and corrections are known."""

import json

import numpy as np
import pandas as pd
import pytest
import tomli_w

from learnsim import Entity, InputError
from learnsim_analysis.planning import advise, sample_fleet, sample_table, simulated_log

VALUE = {"kind": "value", "cadence": 7, "refit_worth": 0.05, "forget": False}
THRESHOLD = {"kind": "threshold", "cadence": 7, "above": 7, "correct": True, "records": 20}


def fleet(policy, classes=False, **overrides):
    table = sample_table(shops=3, days=200, jumping=1, drifting=1)
    table["sales"] += np.sin(np.arange(len(table)) / 20) * 10
    table.loc[[70, 300], ["sales", "price"]] = [[np.nan, 3], [1e6, np.nan]]
    if classes:
        table["sales"] = pd.cut(table.sales, [0, 290, 310, np.inf], labels=["low", "usual", "high"]).astype(
            object
        )
        overrides["record.metric"] = "log_loss"
    changes = {"policy": policy, "entity.learners": 1, "entity.retraining_takes": 0.75} | overrides
    return sample_fleet(shops=1, days=50).with_(changes, {"data": table})


@pytest.mark.parametrize(
    "scenario",
    [
        lambda: fleet(VALUE),
        lambda: fleet(VALUE, **{"sources.data.feedback_delay": 2, "processes.sales.lags.sales": [2, 7]}),
        lambda: fleet(THRESHOLD, **{"entity.retraining_takes": 0}),
        lambda: fleet(VALUE | {"refit_worth": 0.1}, classes=True),
        lambda: fleet({"kind": "periodic", "every": 14, "correct": True}),
    ],
)
def test_it_gives_the_decisions_and_corrections_of_a_run(scenario):
    entity = Entity(scenario := scenario())
    log, jobs = simulated_log(scenario), Entity(scenario).result().jobs
    advised = corrected = 0
    for day in (42, 126, 140, 182):
        at = scenario.origin + pd.Timedelta(days=day)
        advice = advise(scenario, log[log.time < at], at=at)
        waiting = jobs.query("requested <= @day and not started < @day").sort_values(["started", "job"])
        assert [f"sales[{own['model']}]" for own in advice["retrain"]] == list(waiting.process)
        advised += len(waiting)
        entity.advance(day + 0.5)
        corrections = advise(scenario, log, at=day + 0.5)["corrections"]
        for own, process in zip(corrections, entity.processes.values(), strict=True):
            ((rate, offsets),) = process.knowledge.correction.present
            added = list(own["add"].values()) if isinstance(own["add"], dict) else [own["add"]]
            assert (own["rate"], added) == (rate, pytest.approx(offsets, abs=1e-9))
            corrected += any(offsets)
    assert advised > 0 < corrected


def test_advice_stands_until_it_is_followed_and_checks_keep_their_days():
    weekly = sample_fleet(shops=2, days=100)
    log = simulated_log(weekly, until=70)

    def due(log, at):
        return {own["model"]: own["due_since"] for own in advise(weekly, log, at=at)["retrain"]}

    both = dict.fromkeys(["shop 1", "shop 2"], "2023-03-12 00:00")
    assert (due(log, 69.5), due(log, 73)) == ({}, both)
    assert due(log[log.time >= "2023-01-11"], 73) == both
    earlier = log[log.retraining.isna()].head(6).assign(time=lambda rows: rows.time - pd.Timedelta(days=3))
    assert due(pd.concat([earlier, log]), 73) == both
    done = pd.DataFrame({"time": [pd.Timestamp("2023-03-13 02:00")], "shop": "shop 2", "retraining": 0.1})
    assert list(due(pd.concat([log, done]), 73)) == ["shop 1"]


@pytest.mark.parametrize("retrainings", [0, 1])
def test_a_model_that_was_in_service_before_the_log_is_corrected(retrainings):
    scenario = sample_fleet(shops=1, days=60).with_({"policy": {"kind": "never", "correct": True}})
    rows = sample_table(shops=1, days=30).rename(columns={"date": "time"})
    first = rows[["time", "shop"]].head(retrainings).assign(retraining=0.0)
    (own,) = advise(scenario, pd.concat([first, rows.assign(answer=rows.sales - 8)]))["corrections"]
    assert own["add"] == pytest.approx(8)


def test_the_command_reads_a_csv_and_needs_no_plug_in(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = fleet(THRESHOLD)
    scenario.draft.frames["data"].to_csv("sales.csv", index=False)
    written = scenario.draft.with_({"sources.data.file": "sales.csv", "processes.sales.model": "mine"}, None)
    (tmp_path / "plan.toml").write_text(tomli_w.dumps(written.document))
    (log := simulated_log(scenario, until=140)).to_csv("log.csv", index=False)
    advice = json.loads(cli("advise", ".", "log.csv", "--at", "2023-05-21", "--json").out)
    assert advice["retrain"] == advise(scenario, log, at=140)["retrain"]
    assert (advice["retrain"][0]["model"], advice["retrain"][0]["rows"]) == ("shop 1", 20)
    assert "Most urgent first" in cli("advise", "plan.toml", "log.csv", "--at", "2023-05-21").out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log: log.drop(columns="answer"), "answer"),
        (lambda log: log.assign(retraining=-log.retraining), "the days that a retraining took"),
        (
            lambda log: log.assign(answer=log.answer.mask(log.index == 90)),
            "neither an answer nor a retraining",
        ),
        (lambda log: log.assign(time=np.arange(len(log))), "expected dates"),
        (lambda log: log.assign(price="dear"), "expected numbers"),
        (lambda log: log[log.retraining.notna()], "no answer"),
    ],
)
def test_a_faulty_log_is_refused(change, message):
    weekly = sample_fleet(shops=2, days=60)
    with pytest.raises(InputError, match=message):
        advise(weekly, change(simulated_log(weekly)))


@pytest.mark.parametrize(
    ("policy", "message"), [({"kind": "value"}, "forget"), ({"kind": "online"}, "can drive")]
)
def test_a_policy_that_no_log_can_drive_is_refused(policy, message):
    with pytest.raises(InputError, match=message):
        advise(sample_fleet(shops=1, days=60).with_({"policy": policy}), "log.csv")
