"""A fork shares the past of its original, and goes its own way."""

import gc
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnsim import Entity, InputError, simulate
from learnsim.plugins import POLICIES, Policy
from small_worlds import replay, small

CROWD = {"entity": {"answering_load": 0.8, "speed": 2e4}, "goals.g": {"deadline": 4, "uses": 2}}
CROWD |= {"sources.s": {"jump_every": 90, "feedback_delay": 3}, "record": {"uses": True, "interval": 10}}


def forked(scenario, time, overrides=None, **options):
    entity = Entity(scenario)
    entity.advance(time)
    return entity, entity.fork(overrides, **options)


def same(one, other):
    return [table for table in one.parts if not getattr(one, table).equals(getattr(other, table))] == []


@pytest.mark.parametrize("overrides", [None, {"policy.kind": "importance", "entity.learners": 1}])
def test_with_no_change_it_gives_the_originals_tables(overrides):
    scenario = small(CROWD | {"entity.answering_load": 1.5, "goals.g.deadline": 30})
    entity, fork = forked(scenario, 150, overrides)
    assert fork.scheduler.dispatcher.line.length > 0
    assert same(pickle.loads(pickle.dumps(fork)).result(), simulate(scenario))
    assert same(fork.result(), entity.result())


@pytest.mark.parametrize("kind", POLICIES)
def test_a_fork_at_the_start_is_the_run_of_the_changed_scenario(kind):
    scenario, changes = small(CROWD | {"policy.kind": "periodic"}), {"policy.kind": kind, "entity.speed": 5e4}
    assert same(Entity(scenario).fork(changes).result(), simulate(scenario.with_(changes)))


CAPACITIES = [{}, {"entity.learners": 1}, {"entity.learners": 4}, {"entity.retraining_takes": 2}]
CAPACITIES += [{"entity.answering_load": load} for load in (0, 1.2)]


@settings(max_examples=60)
@given(
    st.sampled_from(list(POLICIES)),
    st.sampled_from(list(POLICIES)),
    st.sampled_from(CAPACITIES),
    st.sampled_from([0, 0.8]),
    st.sampled_from([10, 150, 300]),
)
def test_any_fork_shares_the_past_and_leaves_the_original_alone(before, after, capacity, load, time):
    scenario = small(CROWD | {"policy.kind": before, "entity.learners": 2, "entity.answering_load": load})
    entity, fork = forked(scenario, time, capacity | {"policy.kind": after})
    theirs, ours = fork.result(), entity.result()
    assert same(ours, simulate(scenario))
    for table, past in {
        "jobs": f"finished < {time}",
        "stints": f"end < {time}",
        "pursuits": f"start < {time}",
        "events": f"time < {time} and event not in ('peak', 'trough')",  # turns are noted in hindsight
        "capacity": f"time < {time}",
        "uses": f"time < {time - 20}",
    }.items():
        one, other = (getattr(run, table).query(past).reset_index(drop=True) for run in (ours, theirs))
        assert one.round(9).equals(other.round(9)), table
    assert theirs.summary["pursuits"] == ours.summary["pursuits"]
    assert theirs.summary["uses"] == 2 * (theirs.summary["pursuits"] - theirs.summary["still_waiting"])
    shares = theirs.capacity.query(f"time != {time}")[["answering", "foreground", "background"]]
    assert shares.sum(axis=1).max() <= 1 + 1e-9


def test_the_new_policy_decides_from_the_fork_on():
    _, fork = forked(small(CROWD | {"entity.speed": 1e6}), 150, {"policy": {"kind": "periodic", "every": 40}})
    run = fork.result()
    assert list(run.jobs.query("requested > 150").requested) == [160, 200, 240, 280, 320, 360, 400]
    assert "break" not in set(run.events.query("time > 150").event)
    assert run.info["forks"] == [{"at": 150, "set": ["policy.kind=periodic", "policy.every=40"]}]
    idle = forked(small(CROWD), 150, policy=Policy())[1].result()
    assert idle.jobs.started.max() <= 150
    assert idle.info["policy_object"] == "Policy"


def test_more_learners_answer_as_fast_and_miss_less():
    scenario = small(CROWD | {"policy.kind": "periodic"})
    ours, theirs = (own.result() for own in forked(scenario, 200, {"entity.learners": 3}))
    answered = theirs.pursuits.query("outcome == 'answered' and end < 400")
    assert (answered.end - answered.start).to_numpy() == pytest.approx(0.8 / 0.5)
    late = [(run.pursuits.query("arrived > 200").outcome == "missed").sum() for run in (ours, theirs)]
    assert late[1] < late[0] / 3
    assert theirs.summary["busy"] == pytest.approx(theirs.summary["learner_time"] / (200 + 3 * 200))


def shifting(rows, keys, classes=False):
    """A table whose truth moves by a constant half way, which only a correction or a retraining mends."""
    x = np.random.default_rng(0).normal(size=rows)
    y = x + 0.5 * (np.arange(rows) > rows / 2)
    model = {"processes.p.model": "ridge", "entity.retraining_takes": 1, "policy.kind": "never"}
    return replay({"x": x, "y": np.where(y > 0, "up", "down") if classes else y}, model | keys)


def test_a_fork_can_turn_the_running_correction_on_and_off():
    def errors(correct):
        scenario = shifting(600, {"policy.correct": correct, "sources.s.feedback_delay": 5})
        runs = (own.result() for own in forked(scenario, 200, {"policy.correct": not correct}))
        return [run.usage.query("time > 400").error.mean() for run in runs]

    (plain, turned_on), (corrected, turned_off) = errors(False), errors(True)
    assert turned_off == plain > 5 * corrected
    assert turned_on == pytest.approx(corrected, abs=0.01)
    with pytest.raises(InputError, match=r"record\.uses=true"):
        forked(shifting(100, {}, classes=True), 50, {"policy.correct": True})
    assert forked(shifting(100, {"record.uses": True}, classes=True), 50, {"policy.correct": True})[
        1
    ].result()


@pytest.mark.parametrize("usage", ["rows", {"mean": 1}])
def test_a_fork_does_not_copy_the_tables(usage):
    rows = 300_000
    entity = Entity(shifting(rows, {"goals.g.usage": usage, "duration": rows / 2}))
    entity.advance(100)
    gc.collect()
    tracemalloc.start()
    fork = entity.fork({"entity.learners": 2})
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert fork.spec.sources is entity.spec.sources
    assert kept < 8 * rows / 2  # half of one column


@pytest.mark.parametrize("key", ["duration", "seed", "goals.g.uses", "entity.price"])
def test_a_fork_cannot_change_the_world_or_the_scoring(key):
    with pytest.raises(InputError, match=f"but not {key.replace('.g.uses', '')}"):
        forked(small(), 10, {key: 7})


def test_a_finished_run_cannot_be_forked():
    with pytest.raises(InputError, match="over"):
        forked(small(), 400)
