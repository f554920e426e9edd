import json
import os
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import learnsim
from learnsim.entity.model import Entity
from learnsim.learning.settings import MODELS
from learnsim.scenario.resolve import measuring
from learnsim_analysis.cli.study_tables import tables
from learnsim_analysis.plots.sweeps import frontier
from learnsim_analysis.report.verdict import verdict
from learnsim_analysis.studies import compare, sweep
from learnsim_analysis.studies.execution.fits import if_private
from learnsim_analysis.studies.execution.steps import _parts_of_area, error_steps
from own_models import fleet

POLICIES = {"seldom": {"kind": "periodic", "every": 150}, "often": {"kind": "periodic", "every": 15}}


@pytest.mark.parametrize("metric", ["mae", "auc"])
def test_a_comparison_ranks_by_the_score_and_counts_what_it_cost(metric):
    result = compare(fleet(metric), POLICIES, replicates=1, jobs=0, out="out")
    alone = learnsim.simulate(fleet(metric, {"policy.every": 15})).summary
    seldom, often = result.summary["policies"]
    for record in often, pd.read_csv("out/runs.csv").iloc[1]:
        assert record["metric"] == metric
        for key in "score", "retrainings", "learner_time", "cost":
            assert record[key] == pytest.approx(alone[key])
    assert (often["score"] > seldom["score"]) == (metric == "auc")
    assert often["standing"] == "best"
    assert often["low"] < often["difference"] < often["high"]
    assert list(result.frontier(by_policy=False)["policy"]) == ["seldom", "often"]
    shown = " ".join(" ".join([*tables(result), *verdict(result)]).split())
    assert "retrainings learner time cost" in shown
    assert "work" not in shown
    assert "weighted error" not in shown
    assert frontier(result).axes[0].get_xlabel() == "cost"
    dots = frontier(result, effort="retrainings").axes[0].lines[-1].get_xydata()
    assert dots.tolist() == [[often["retrainings"], often["score"]]]


def test_tuning_seeks_the_highest_auc():
    keys = {"tune": True, "trials": 3, "trial_replicates": 1, "replicates": 1, "jobs": 0}
    result = compare(fleet("auc"), ["periodic"], **keys)
    assert result.trials["score"].nunique() > 1
    assert result.table["score"].item() == result.trials["score"].max()


@pytest.mark.parametrize("metric", ["spreads", "mae", "rmse", "mape", "log_loss", "auc"])
def test_the_steps_add_up_to_the_score(metric):
    entity = Entity(fleet(metric, {"goals.g.importance": {"a": 1, "b": 4}, "policy.every": 80}), 1)
    summary = entity.result().summary
    level, _, _, _, parts, counts = error_steps(entity.recorder)
    for own, figures in (0, summary), (4, summary["levels"]["4"]):
        assert parts[level == own].sum() / counts[level == own].sum() == pytest.approx(figures["score"])


def test_the_parts_of_an_auc_are_its_jackknifes_pseudo_values():
    chance, rows = np.random.default_rng(0), 150
    positive = chance.random(rows) < 0.4
    score = (positive + chance.normal(size=rows)).round(1)
    without = [roc_auc_score(np.delete(positive, at), np.delete(score, at)) for at in range(rows)]
    pseudo = rows * roc_auc_score(positive, score) - (rows - 1) * np.array(without)
    np.testing.assert_allclose(_parts_of_area(1.0 * positive, score, np.ones(rows)), pseudo, atol=0.03)


def test_settings_with_different_metrics_are_not_ranked():
    result = sweep(
        fleet(changes={"policy.every": 80}), {"record.metric": ["mae", "mape"]}, replicates=1, jobs=0
    )
    assert list(result.table["metric"]) == ["mae", "mape"]
    assert "differ in their metric" in " ".join(tables(result))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_only_a_private_folder_is_trusted_with_fits(tmp_path):
    (folder := tmp_path / "fits").mkdir(0o700)
    assert if_private(str(folder)) == str(folder)
    (tmp_path / "link").symlink_to(folder)
    assert if_private(str(tmp_path / "link")) is if_private(str(tmp_path / "absent")) is None
    folder.chmod(0o777)
    assert if_private(str(folder)) is None


def test_a_plug_ins_model_reaches_the_workers(monkeypatch):
    monkeypatch.setattr(MODELS, "data", dict(MODELS.data))
    code = "from sklearn.linear_model import Ridge\nfrom learnsim.plugins import MODELS\n"
    Path("mine.py").write_text(f"{code}class Mine(Ridge): pass\nMODELS.add('mine', lambda: Mine())\n")
    scenario = fleet("mae", {"processes.p.model": "mine", "policy.every": 80}, plugins=["mine.py"])
    assert (
        sweep(scenario, replicates=1, jobs=1).runs["score"][0] == learnsim.simulate(scenario).summary["score"]
    )


def test_another_estimator_under_the_same_name_is_another_study():
    def folder(alpha):
        scenario = fleet("mae", {"processes.p.model": "mine", "duration": 45}, models={"mine": Ridge(alpha)})
        return sweep(scenario, replicates=1, jobs=0, under="runs").folder

    assert folder(1) == folder(1) != folder(2)


def test_a_study_keeps_the_times_that_it_first_measured(monkeypatch):
    clock = count(1)
    monkeypatch.setattr(measuring, "measured_time", lambda *_: next(clock) / 100)

    def study(replicates):
        scenario = fleet("mae", {"processes.p.retraining_takes": "measured", "policy.every": 90})
        vary = {"processes.p.memory": [32, 40]}
        return sweep(scenario, vary, replicates=replicates, jobs=0, under="runs")

    first, resumed = study(1), study(2)
    assert (resumed.folder, resumed.simulated) == (first.folder, 2)
    each = resumed.runs["learner_time"] / resumed.runs["retrainings"]
    assert list(each) == pytest.approx([0.01, 0.01, 0.02, 0.02])
    header = json.loads((resumed.folder / "sweep.json").read_text())
    assert header["scenarios"]["base"]["processes"]["p"]["retraining_takes"] == 0.01


def test_a_model_that_raises_is_told_of_once():
    scenario, told = fleet("mae", {"processes.p.model": "mine"}, models={"mine": Ridge(-1)}), []
    result = sweep(scenario, replicates=3, jobs=0, on_failure=told.append)
    assert len(result.failed) == 3
    (message,) = told
    assert message.startswith("seed = 1: ")
    assert "p[a]" in message
    assert "'mine' could not be fitted" in message


def test_a_class_error_reads_as_a_share():
    scenario = fleet("auc", {"record.metric": "spreads", "policy.every": 80})
    result = sweep(scenario, replicates=1, jobs=0)
    assert f"was {result.table['score'].item():.1%} wrong" in " ".join(tables(result))
