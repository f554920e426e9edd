from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnsim
from learnsim.scenario.document.files import shipped_studies
from learnsim_analysis.cli.studying import axes
from learnsim_analysis.studies import compare, sweep
from learnsim_analysis.studies.spec.points import PointMaker
from learnsim_analysis.studies.spec.study import read_study


def points_of(source, **keys):
    """The points of a study, unrun."""
    return list(PointMaker(read_study(source, keys), 1, None).checked())


def values(key, source="tiny.toml", **keys):
    return [point.labels[key] for point, _ in points_of(source, **keys)]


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


@pytest.mark.parametrize(
    "choice",
    [
        {"vary": {"policy.kind": ["importance", "periodic"]}},
        {"vary": {"policy": [{"kind": "importance"}, {"kind": "periodic"}]}},
        {"cases": {"ours": {}, "rival": {"policy.kind": "periodic"}}},
        {"policies": ["importance", "periodic"]},
    ],
)
def test_overrides_reach_every_policy_as_they_do_in_one_run(choice):
    study = compare if "policies" in choice else sweep
    sets = {"policy.epochs": 1, "policy.every": 5}
    runs = study("tiny.toml", **choice, overrides=sets, replicates=1, jobs=0).runs
    alone = [{"policy.epochs": 1}, {"policy.kind": "periodic"} | sets]
    assert list(runs["work"]) == [
        learnsim.simulate(learnsim.load("tiny.toml", own)).summary["work"] for own in alone
    ]


def test_an_override_may_make_sense_only_with_what_is_varied():
    sets = {"sources.s.kind": "table", "sources.s.outputs": ["y"], "sources.s.at_end": "repeat"}
    sets |= {"processes.p.inputs": ["x"], "policy.every": 50}
    vary = {"policy.kind": ["periodic"], "sources.s.file": ["rows.csv"]}
    ((_, scenario),) = points_of("tiny.toml", vary=vary, set=sets)
    assert (scenario.policy.every, list(scenario.tables)) == (50, ["s"])


def test_a_range_is_whole_for_a_key_of_a_later_policy():
    vary = {"policy.kind": ["never", "online"], "policy.batch": {"from": 1, "to": 4, "steps": 3}}
    assert values("policy.batch", vary=vary) == [1, 2, 4] * 2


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
    points = points_of(source, vary={"goals.g.usage.mean": [0.1, 5]})
    assert {scenario.entity.speed for _, scenario in points} == {source.entity.speed}


def test_a_study_file_finds_its_files_beside_itself(monkeypatch):
    Path("other.csv").write_text("x,y\n1,2\n2,5\n3,1\n")
    Path("study.toml").write_text(
        'scenario = "table.toml"\nset.policy.kind = "never"\nvary.sources.s.file = ["rows.csv", "other.csv"]'
    )
    Path("away").mkdir()
    monkeypatch.chdir("away")
    assert len({point.key for point, _ in points_of("../study.toml")}) == 2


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
    points = points_of(name)
    assert len({point.key for point, _ in points}) == len(points) > 1
