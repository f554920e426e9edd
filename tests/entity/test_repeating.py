"""What may not change a run."""

import gc
import os
import subprocess
import sys
import weakref

import mesa
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from learnsim import Entity, load, open_run, simulate
from learnsim.policies.importance.policy import Importance

BRIEF = {"duration": 240, "record.uses": True, "sources.predators.jump_every": 60}


@pytest.fixture(scope="module")
def scenario():
    return load("forager", BRIEF)


@pytest.fixture(scope="module")
def run(scenario):
    return simulate(scenario)


def figures(run):
    return {key: value for key, value in run.summary.items() if key != "seconds"}


def assert_same(one, other, tables=None):
    assert figures(one) == figures(other)
    for table in tables or one.parts:
        assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)


def test_one_seed_gives_the_same_tables_in_another_process(run, tmp_path):
    script = f"import learnsim, sys; learnsim.simulate(learnsim.load('forager', {BRIEF})).save(sys.argv[1])"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    subprocess.run([sys.executable, "-c", script, tmp_path / "run"], env=environment, check=True)
    assert_same(run, open_run(tmp_path / "run"))


def test_the_scored_uses_give_the_headline(run):
    uses = run.uses.query("scored == 1")
    assert len(uses) < len(run.uses)
    assert np.average(uses.error, weights=2.0**-uses.level) == pytest.approx(run.summary["weighted_error"])


def test_another_seed_gives_another_run(scenario, run):
    assert simulate(scenario, 2).summary["uses"] != run.summary["uses"]


def test_run_json_repeats_its_run(scenario, tmp_path):
    run = simulate(scenario, seed=7)
    assert_same(run, simulate(load(run.save(tmp_path / "run") / "run.json")))


def test_the_reporting_interval_changes_no_result(scenario, run):
    assert_same(run, simulate(scenario.with_({"record.interval": 0.37})), ["processes", "jobs", "events"])


def test_stepping_changes_no_result(scenario, run):
    entity = Entity(scenario)
    while entity.running:
        entity.step()
    stepped = entity.result()
    assert_same(run, stepped, ["processes", "usage", "jobs", "postponements", "events"])
    collected = entity.datacollector.get_model_vars_dataframe()
    assert len(collected) == 80
    assert collected.weighted_error.iloc[-1] == run.summary["weighted_error"]


def test_two_policies_meet_the_same_pursuits_and_rows(scenario, run):
    other, world = simulate(scenario.with_({"policy.kind": "never"})), ["time", "process", "goal", "truth"]
    ours, theirs = (own.uses.sort_values(world, ignore_index=True) for own in (run, other))
    assert_frame_equal(ours[world], theirs[world], check_exact=True)
    assert not ours.answer.equals(theirs.answer)


def test_a_longer_run_begins_as_the_shorter_did(scenario, run):
    longer = simulate(scenario.with_({"duration": 400}))
    assert_frame_equal(*(own.jobs.query("finished <= 240") for own in (run, longer)), check_exact=True)


def test_a_policy_object_gets_the_defaults_of_its_table(scenario, run):
    other = simulate(scenario.with_({"policy.kind": "never"}), policy=Importance())
    assert_same(run, other, ["jobs"])
    assert other.info["scenario"]["policy"]["window"] == run.info["scenario"]["policy"]["window"]


def test_batch_run_varies_dotted_keys():
    parameters = {"scenario": "overload", "duration": 500, "entity.speed": [1e2, 1e5], "seed": [1, 2]}
    rows = mesa.batch_run(Entity, parameters, display_progress=False)
    errors = {(row["entity.speed"], row["seed"]): row["weighted_error"] for row in rows}
    assert errors[1e5, 1] < errors[1e2, 1]
    alone = simulate(load("overload", {"duration": 500, "entity.speed": 1e5}), seed=2)
    assert errors[1e5, 2] == alone.summary["weighted_error"]


@pytest.mark.filterwarnings("ignore:The `iterations` keyword")
@pytest.mark.parametrize(("seeds", "how"), [({}, {"iterations": 2}), ({"rng": [1, 2]}, {})])
def test_batch_run_replicates_differ_and_each_can_be_repeated(seeds, how):
    parameters = {"scenario": "overload", "duration": 500} | seeds
    rows = mesa.batch_run(Entity, parameters, display_progress=False, **how)
    errors = {row["seed"]: row["weighted_error"] for row in rows}
    assert len(set(errors.values())) == 2
    for seed, error in errors.items():
        assert simulate(load("overload", {"duration": 500}), seed).summary["weighted_error"] == error


def test_a_finished_entity_is_freed(scenario):
    entity = Entity(scenario)
    entity.step()
    run, entity = entity.result(), weakref.ref(entity)
    gc.collect()
    assert entity() is None
    assert len(run.jobs) > 100
