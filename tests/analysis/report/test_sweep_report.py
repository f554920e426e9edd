import sys

import pytest

from learnsim_analysis.cli import main
from learnsim_analysis.report import report
from learnsim_analysis.report.verdict import verdict
from learnsim_analysis.studies import compare, open_sweep, sweep
from learnsim_analysis.text.wording import number

QUICK = {"overrides": {"duration": 60}, "jobs": 0}


def test_a_comparison_from_command_to_page(visit, misfits, tmp_path, monkeypatch):
    command = "learnsim compare xor --policies importance,never --replicates 3"
    for line in (f"{command} --jobs 0 --no-plots --out both", "learnsim report both"):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", line.split())
        with pytest.raises(SystemExit, match="0"):
            main()
    page, table = visit((tmp_path / "both" / "report.html").as_uri(), 390), open_sweep("both").table
    assert misfits(page) == []
    assert page.inner_text("#command") == command
    assert f"a difference of {number(100 * table['difference'][1])}%" in page.inner_text("#story")
    page.get_by_role("button", name="work").click()
    assert page.locator("#points td:first-child").all_inner_texts() == ["never", "importance"]


def test_a_sweep_keeps_names_as_text(odd_scenario, odd_names, visit, misfits, tmp_path):
    cases = {name: {"entity.speed": 10.0**power} for power, name in enumerate(odd_names[:3], 3)}
    result = sweep(odd_scenario, cases=cases, replicates=2, **QUICK)
    page = visit(report(result, tmp_path / "report.html").as_uri())
    assert misfits(page) == []
    assert page.locator("#points td:first-child").all_inner_texts() == odd_names[:3]
    best = result.table.sort_values("weighted_error").iloc[0]
    least = page.locator("#story p", has_text="The least").inner_text()
    assert best["case"] in least
    assert number(best["weighted_error"]) in least
    assert page.locator("img").count() > 0


def test_a_verdict_claims_no_more_than_the_intervals_do(odd_scenario):
    policies = {"idle": "never", "same": "never", "busy": "round_robin"}
    many = compare(odd_scenario, policies, replicates=4, jobs=0, overrides={"duration": 260})
    assert many.table["high"][2] < 0
    told = " ".join(verdict(many))
    assert all(
        part in told
        for part in ("best policy is busy", "same cannot be told from idle", "busy erred less than idle")
    )

    once = verdict(compare(odd_scenario, policies, {"entity.speed": [1e4, 1e5]}, replicates=1, **QUICK))
    assert "One seed gives no interval" in once[-1]
    assert "at 0 of the 2 settings, and more at 0" in once[-2]


def test_failed_runs_are_told_of(odd_scenario, tmp_path, monkeypatch):
    monkeypatch.setattr("learnsim.entity.model.Entity.advance", lambda *_: 1 / 0)
    page = report(sweep(odd_scenario, replicates=2, **QUICK), tmp_path / "report.html").read_text("utf-8")
    assert "Of the 2 runs, 2 failed" in page
    assert "division by zero" in page
