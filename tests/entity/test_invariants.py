"""What must hold in every run, over random scenarios."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnsim import Entity, load
from learnsim.scheduling.job import REASONS

SOURCES = st.sampled_from(
    [
        {"jump_every": 60},
        {"drift": 100, "outputs": 2, "noise": 0.5},
        {"contexts": 2, "context_every": 30, "decoys": 2},
        {"contexts": 2, "context_every": 30, "context_visible": False},
        {"kind": "logic", "jump_every": 50, "noise": 0.1},
    ]
)
PROCESSES = st.fixed_dictionaries(
    {},
    optional={
        "hidden": st.sampled_from([[], [1], [3, 2]]),
        "activation": st.sampled_from(["sigmoid", "linear"]),
        "memory": st.sampled_from([1, 20, 64]),
        "remember": st.just("mismatches"),
        "tolerance": st.sampled_from([0.01, 0.6]),
        "cost": st.sampled_from([0.3, 7]),
    },
)
GOALS = st.fixed_dictionaries(
    {
        "importance": st.integers(1, 5),
        "processes": st.sets(st.sampled_from(["first", "second", "linked"]), min_size=1).map(sorted),
        "uses": st.sampled_from([1, 3, 8]),
        "lasts": st.sampled_from([0, 0.3, 4]),
        "usage": st.builds(
            dict, mean=st.floats(0.05, 0.6), amplitude=st.floats(0, 1), period=st.floats(20, 200)
        ),
    }
)
ENTITIES = st.fixed_dictionaries(
    {
        "learners": st.integers(1, 3),
        "speed": st.sampled_from([3e3, 5e4, 1e6]),
        "overhead": st.sampled_from([0, 5000]),
        "preempt": st.booleans(),
        "while_in_use": st.sampled_from(["adjust", "none", "all"]),
        "patience": st.sampled_from([0, 10]),
    }
)
POLICIES = st.sampled_from(["importance"] * 4 + ["periodic", "round_robin", "online", "thief"])


@st.composite
def scenarios(draw):
    source = draw(SOURCES) | {"signals": 2, "feedback_delay": draw(st.sampled_from([0, 7]))}
    processes = {name: draw(PROCESSES) | {"source": "s"} for name in ("first", "second", "linked")}
    processes["linked"]["inputs"] = ["x1", "first.y1"]
    return {
        "duration": 200,
        "seed": draw(st.integers(0, 1000)),
        "entity": draw(ENTITIES),
        "policy": {"kind": draw(POLICIES)},
        "sources": {"s": source},
        "processes": processes,
        "goals": {
            f"g{number}": goal for number, goal in enumerate(draw(st.lists(GOALS, min_size=1, max_size=3)))
        },
    }


def under_way(stretches, times):
    return np.searchsorted(np.sort(stretches.start), times) - np.searchsorted(np.sort(stretches.end), times)


def no_learner_idles_while_a_job_is_ready(run, learners):
    ready = run.postponements.query("reason == 'no_capacity'")
    changes = np.unique(
        np.concatenate([own[["start", "end"]].to_numpy().ravel() for own in (run.stints, ready)])
    )
    between = ((changes[1:] + changes[:-1]) / 2)[np.diff(changes) > 1e-9]
    busy = under_way(run.stints, between)
    assert np.all(busy <= learners)
    assert np.all(busy[under_way(ready, between) > 0] == learners)


def work_is_busy_time_times_speed(run, speed):
    busy = (run.stints.end - run.stints.start).groupby(run.stints.job).sum()
    work = run.jobs.set_index("job").work
    assert work.to_numpy() == pytest.approx(
        busy.reindex(work.index, fill_value=0).to_numpy() * speed, abs=1e-3
    )
    assert run.summary["work"] == pytest.approx(work.sum())


def each_moment_of_a_job_is_running_or_has_one_reason(run, duration):
    assert set(run.postponements.reason) <= set(REASONS)
    stretches = {number: [] for number in run.jobs.job}
    for table in run.stints, run.postponements:
        for number, start, end in zip(table.job, table.start, table.end, strict=True):
            stretches[number].append((start, end))
    for job in run.jobs.fillna({"finished": duration}).itertuples():
        own = sorted(stretches[job.job])
        assert [job.requested, *(end for _, end in own)] == [*(start for start, _ in own), job.finished]


@settings(max_examples=60)
@given(scenarios())
def test_the_books_of_any_run_balance(document):
    entity = Entity(document)
    run = entity.result()
    no_learner_idles_while_a_job_is_ready(run, document["entity"]["learners"])
    work_is_busy_time_times_speed(run, document["entity"]["speed"])
    each_moment_of_a_job_is_running_or_has_one_reason(run, document["duration"])
    assert run.usage.uses.sum() == run.processes.uses.sum() == run.summary["uses"] == entity.uses


@settings(max_examples=40)
@given(scenarios())
def test_no_truth_is_seen_early_and_no_network_holds_a_nan(document):
    scenario = load(document, {"record.uses": True, "record.interval": 10})
    entity, known = Entity(scenario), []
    while entity.running:
        entity.step()
        for process in entity.processes.values():
            assert np.isfinite(process.knowledge.model.weights).all()
            known.append((entity.now, process.name, process.knowledge.truths))
    uses = entity.result().uses.query("output == 'y1'")
    lasts = uses.goal.map({goal.name: goal.lasts for goal in scenario.goals}).to_numpy(float)
    due = uses.time.to_numpy() + lasts + document["sources"]["s"]["feedback_delay"]
    for now, process, truths in known:
        assert truths == np.sum((due <= now) & (uses.process.to_numpy() == process))
