from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnsim
from learnsim.scenario.files import shipped_studies
from learnsim_analysis.cli.studying import axes
from learnsim_analysis.studies import sweep
from learnsim_analysis.studies.results.sensitivity import of_grid, of_sample
from learnsim_analysis.studies.spec.points import Plan
from learnsim_analysis.studies.spec.study import read_study


def planned(source, **keys):
    """The points of a study, unrun."""
    plan = Plan(read_study(source, keys, None, None, ()), 1, None)
    return [plan.point({"case": case} | own, plan.changes(case, own)) for case, own in plan.settings()]


def values(key, source="tiny.toml", **keys):
    return [point.labels[key] for point, _ in planned(source, **keys)]


def test_each_row_is_the_run_that_simulate_gives():
    cases = {"plain": {}, "rival": {"policy.kind": "periodic"}}
    runs = sweep("tiny.toml", {"entity.speed": [1e3, 1e5]}, cases=cases, replicates=2, seed=7, jobs=0).runs
    assert list(runs["seed"]) == [7, 8] * 4
    assert list(runs["case"]) == ["plain"] * 4 + ["rival"] * 4
    for row in runs.to_dict("records"):
        scenario = learnsim.load("tiny.toml", cases[row["case"]] | {"entity.speed": row["entity.speed"]})
        summary = learnsim.simulate(scenario, row["seed"]).summary
        assert (row["weighted_error"], row["work"]) == (summary["weighted_error"], summary["work"])
        assert row["levels.4.error"] == summary["levels"]["4"]["error"]


def test_histories_are_the_means_of_the_runs_own_tables():
    history = sweep("tiny.toml", replicates=3, jobs=0).histories.query("measure == 'uses' and series == '2'")
    usage = pd.concat(learnsim.simulate("tiny.toml", seed).usage for seed in (1, 2, 3)).query("level == 2")
    np.testing.assert_allclose(history["mean"], usage.groupby("time")["uses"].sum() / 3 / 10)


def test_a_range_has_both_ends_and_whole_numbers_where_the_key_needs_them():
    span = {"from": 1, "to": 100, "steps": 5, "log": True}
    assert values("entity.speed", vary={"entity.speed": span}) == pytest.approx(np.logspace(0, 2, 5))
    assert values("policy.epochs", vary={"policy.epochs": span}) == [1, 3, 10, 32, 100]


@pytest.mark.parametrize("design", ["latin", "sobol"])
def test_a_sample_has_one_point_in_each_stratum(design):
    vary = {key: {"from": 0, "to": 16} for key in ("policy.rest", "entity.overhead")}
    for key in vary:
        assert sorted(map(int, values(key, vary=vary, design=design, samples=16))) == list(range(16))


def test_more_sobol_samples_keep_the_earlier_ones():
    keys = {"vary": {"policy.rest": {"from": 0, "to": 1}}, "design": "sobol"}
    assert values("policy.rest", samples=20, **keys)[:6] == values("policy.rest", samples=6, **keys)


def test_the_default_speed_does_not_follow_a_varied_usage():
    source = learnsim.load("tiny.toml", {"entity.speed": None})
    points = planned(source, vary={"goals.g.usage.mean": [0.1, 5]})
    assert {scenario.entity.speed for _, scenario in points} == {source.entity.speed}


def test_a_study_file_finds_its_files_beside_itself(monkeypatch):
    Path("other.csv").write_text("x,y\n1,2\n2,5\n3,1\n")
    Path("study.toml").write_text(
        'scenario = "table.toml"\nset.policy.kind = "never"\nvary.sources.s.file = ["rows.csv", "other.csv"]'
    )
    Path("away").mkdir()
    monkeypatch.chdir("away")
    assert len({point.key for point, _ in planned("../study.toml")}) == 2


def test_every_point_is_checked_before_anything_runs():
    with pytest.raises(learnsim.InputError) as fault:
        sweep("tiny.toml", {"entity.speed": [1, -1], "policy.epochs": [3, 0]}, out="out")
    assert [line.split(": ")[1] for line in str(fault.value).splitlines()] == [
        "policy.epochs",
        "entity.speed",
    ]
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("a=1, 2.5,.5,1e3,", [1, 2.5, 0.5, 1000.0]),
        ("a=[8],[16, 8]", [[8], [16, 8]]),
        ("a=never,\"x,y\",'p,q',it's,bob's", ["never", "x,y", "p,q", "it's", "bob's"]),
        ("a={mean=1,period=2},{mean=3}", [{"mean": 1, "period": 2}, {"mean": 3}]),
        ("a={from=1, to=2}", {"from": 1, "to": 2}),
    ],
)
def test_vary_is_read_as_people_type_it(text, meant):
    assert axes([text]) == {"a": meant}


@pytest.mark.parametrize("name", shipped_studies())
def test_a_shipped_study_opens_with_its_question_and_is_sound(name):
    opening = shipped_studies()[name].read_text().splitlines()[0]
    assert opening.startswith("description = ")
    assert opening.endswith('?"')
    points = planned(name)
    assert len({point.key for point, _ in points}) == len(points) > 1


def ishigami(points):
    x, y, z = points.to_numpy().T
    return pd.DataFrame({1: np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x)})


def test_sensitivity_finds_the_analytic_indices_of_the_ishigami_function():
    from scipy.stats import qmc

    known = [0.3139, 0.4424, 0]
    grid = pd.MultiIndex.from_product([(np.arange(30) + 0.5) / 15 * np.pi - np.pi] * 3).to_frame(index=False)
    assert of_grid(grid, ishigami(grid)).mean == pytest.approx(known, abs=0.005)
    sample = pd.DataFrame(np.pi * (2 * qmc.Sobol(3, rng=1).random(1024) - 1))
    assert of_sample(sample, ishigami(sample)).mean == pytest.approx(known, abs=0.04)
