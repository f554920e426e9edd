"""Whole runs in which answering takes time: against theory and Ciw, and what must hold in any of them."""

import ciw
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnsim import Entity, load, simulate
from learnsim.plugins import Policy
from small_worlds import drawn, replay, small

USES = {"a": 1, "b": 2, "c": 3}


def three_levels(duration, usage, entity, deadline=None):
    """Goal a is the most important, and its pursuits the shortest."""
    goals = {
        name: {"importance": uses, "processes": [name], "uses": uses, "usage": usage, "deadline": deadline}
        for name, uses in USES.items()
    }
    sources = {"s": {"jump_every": 100}}
    processes = {name: {"source": "s"} for name in USES}
    return load(
        {"duration": duration, "entity": entity, "sources": sources, "processes": processes, "goals": goals}
    )


def test_waits_by_level_follow_the_priority_queue_formula():
    run = simulate(three_levels(100_000, {"mean": 0.1}, {"answering_load": 0.6}), policy=Policy())
    takes = (run.pursuits.end - run.pursuits.start).groupby(run.pursuits.goal).median()
    assert takes.to_dict() == pytest.approx(USES)
    assert run.summary["answering"] == pytest.approx(0.6, rel=0.02)
    assert run.capacity.answering.mean() == pytest.approx(run.summary["answering"])
    residual, loads = 0.1 * (1 + 4 + 9) / 2, [0, 0.1, 0.3, 0.6]
    for level in 1, 2, 3:
        expected = residual / ((1 - loads[level - 1]) * (1 - loads[level]))
        assert run.summary["levels"][str(level)]["answer_wait"] == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("learners", [1, 3])
def test_under_a_sinusoid_each_pursuit_fares_as_in_ciw(learners):
    usage, deadline = {"mean": 0.15 * learners, "amplitude": 0.14 * learners, "period": 200}, 4.321
    scenario = three_levels(2000, usage, {"answering_load": 0.9, "learners": learners}, deadline)
    # Background jobs all the while, which must make no difference to the pursuits.
    run = simulate(scenario.with_({"policy.kind": "round_robin", "entity.retraining_takes": 5}))
    gaps = {name: [*np.diff(drawn(scenario, name, name)[0], prepend=0), np.inf] for name in USES}
    network = ciw.create_network(
        arrival_distributions={name: [ciw.dists.Sequential(own)] for name, own in gaps.items()},
        service_distributions={name: [ciw.dists.Deterministic(uses)] for name, uses in USES.items()},
        reneging_time_distributions={name: [ciw.dists.Deterministic(deadline)] for name in USES},
        priority_classes={name: uses - 1 for name, uses in USES.items()},
        number_of_servers=[learners],
    )
    (peer := ciw.Simulation(network)).simulate_until_max_time(2000)
    theirs = pd.DataFrame(peer.get_all_records()).query("arrival_date < 1990").sort_values("arrival_date")
    ours = run.pursuits.query("arrived < 1990").sort_values("arrived")
    assert list(ours.outcome == "missed") == list(theirs.record_type == "renege")
    assert (ours.start - ours.arrived).to_numpy() == pytest.approx(theirs.waiting_time.to_numpy(), abs=1e-6)
    assert 0.1 < run.summary["missed"] < 0.5
    assert run.jobs.preemptions.sum() > 20


def crowd(truths, overrides=None):
    """Two rows at each time, and a deadline that the second cannot meet."""
    columns = {"t": np.arange(len(truths)) // 2, "x": np.arange(len(truths)) % 7, "y": truths}
    keys = {"sources.s.time": "t", "entity.answering_load": 1, "goals.g.deadline": 0.1, "record.uses": True}
    return simulate(replay(columns, keys | {"policy.kind": "periodic"} | (overrides or {})))


@pytest.mark.parametrize("lags", [{}, {"y": [2]}])
def test_a_missed_pursuit_is_scored_as_the_mean_so_far(lags):
    truths = 50.0 + np.arange(200) % 7
    run = crowd(truths, {"processes.p.lags": lags, "record.metric": "mae"})
    assert (run.summary["missed"], run.summary["still_waiting"]) == (99 / 200, 1)
    skipped = 2 * bool(lags)
    missed, answered = run.uses[101:198:2], run.uses[100:198:2]
    means = [truths[skipped : row - 1].mean() for row in missed.index]
    assert missed.answer.to_numpy() == pytest.approx(means)
    assert answered.error.mean() < missed.error.mean() / 2
    assert run.summary["weighted_error"] == pytest.approx(run.uses.query("scored == 1").error.mean())
    raw = (run.uses.answer - run.uses.truth).abs()[run.uses.scored == 1].mean()
    assert run.processes.raw_error[0] == pytest.approx(raw)
    assert run.summary["score"] == pytest.approx(raw)


def test_a_missed_class_is_the_commonest():
    run = crowd(np.where(np.arange(200) % 7 < 2, "rare", "usual"), {"record.metric": "log_loss"})
    missed, usual = run.uses[101:198:2], run.info["classes"]["p"]["y"].index("usual")
    assert set(missed.answer) == {usual}
    assert list(missed.error) == list(missed.truth != usual)
    assert [own[usual] for own in missed.probabilities] == pytest.approx([5 / 7] * len(missed), abs=0.02)
    scored = run.uses.query("scored == 1")
    chances = [own[int(truth)] for own, truth in zip(scored.probabilities, scored.truth, strict=True)]
    assert run.summary["score"] == pytest.approx(-np.log(chances).mean())


def test_a_crowd_is_not_taken_for_a_change_of_the_world():
    shock = {"at": 600, "lasts": 50, "factor": 20}
    keys = {"duration": 800, "entity.answering_load": 0.6, "goals.g": {"deadline": 1, "shocks": [shock]}}
    run = simulate(small(keys | {"policy": {"kind": "periodic", "forget": True}}))
    assert run.usage.query("610 < time < 640").error.mean() > 3 * run.usage.query("time > 700").error.mean()
    assert "break" not in set(run.events.event)


def test_with_free_answering_a_deadline_changes_nothing():
    plain, hurried = (simulate(small({"entity.speed": 1e4, "goals.g.deadline": own})) for own in (None, 0))
    assert all(getattr(plain, table).equals(getattr(hurried, table)) for table in plain.parts)
    assert (hurried.summary["missed"], hurried.summary["answer_wait"], len(hurried.pursuits)) == (0, 0, 0)


def test_a_policy_reads_the_present_load_and_its_usual_cycle():
    class Watcher(Policy):
        window = 25

        def on_start(self):
            self.seen = []

        def on_window(self):
            entity = self.entity
            self.seen.append(
                (entity.load, entity.usual_load(entity.now + 50), entity.mean_load, entity.cycle)
            )
            return ()

    usage, watcher = {"mean": 4, "amplitude": 3.2, "period": 100}, Watcher()
    simulate(small({"duration": 4000, "entity.answering_load": 0.5, "goals.g.usage": usage}), policy=watcher)
    at_peak, _, at_trough, _ = np.reshape(watcher.seen[80:], (-1, 4, 4)).mean(axis=0)
    assert at_peak == pytest.approx([0.9, 0.1, 0.5, 100], abs=0.08)
    assert at_trough == pytest.approx([0.1, 0.9, 0.5, 100], abs=0.08)


@st.composite
def crowded(draw):
    def pick(*values):
        return draw(st.sampled_from(values))

    goals = {
        name: {
            "importance": draw(st.integers(1, 5)),
            "processes": pick(["first"], ["second"], ["linked"], ["first", "second"]),
            "uses": pick(1, 4),
            "lasts": pick(0, 2),
            "deadline": pick(None, 0, 1, 10),
            "usage": {"mean": pick(0.1, 0.5), "amplitude": pick(0, 0.5), "period": 50},
        }
        for name in "abc"[: draw(st.integers(1, 3))]
    }
    processes = {name: {"source": "s"} for name in ("first", "second", "linked")}
    processes["linked"]["inputs"] = ["x1", "first.y1"]
    entity = {"learners": pick(1, 2, 3), "answering_load": pick(0.1, 0.7, 2), "preempt": pick(True, False)}
    entity |= {
        "speed": pick(3e3, 1e5, np.inf),
        "while_in_use": pick("adjust", "all"),
        "patience": pick(0, 10),
    }
    return load(
        {
            "duration": 150,
            "seed": draw(st.integers(0, 1000)),
            "record": {"uses": True},
            "entity": entity,
            "policy": {"kind": pick("importance", "importance", "round_robin", "online")},
            "sources": {"s": {"signals": 2, "jump_every": 50, "feedback_delay": pick(0, 7)}},
            "processes": processes,
            "goals": goals,
        }
    )


def under_way(times, starts, ends):
    return np.searchsorted(np.sort(starts), times) - np.searchsorted(np.sort(ends), times)


@settings(max_examples=50)
@given(crowded())
def test_what_holds_in_any_crowd(scenario):
    entity = Entity(scenario)
    run, learners = entity.result(), scenario.entity.learners
    pursuits, stints, summary = run.pursuits, run.stints, run.summary
    changes = np.unique(
        np.concatenate([pursuits[["arrived", "start", "end"]], stints[["start", "end"]]], None)
    )
    times = ((changes[1:] + changes[:-1]) / 2)[np.diff(changes) > 1e-9]

    def running(rows):
        return under_way(times, rows.start, rows.end)

    busy = running(pursuits) + running(stints)
    assert np.all(busy <= learners)
    assert np.all(run.capacity[["answering", "foreground", "background"]].sum(axis=1) <= 1 + 1e-9)
    for goal in scenario.goals:
        own = pursuits[pursuits.goal == goal.name]
        # Every pursuit is answered, missed or still waiting.
        assert list(own.arrived) == list(drawn(scenario, goal.name, goal.processes[0], scenario.seed)[0])
        waits, deadline = own.start - own.arrived, np.inf if goal.deadline is None else goal.deadline
        assert np.all(waits <= deadline + 1e-9)
        assert waits[own.outcome == "missed"].to_numpy() == pytest.approx(deadline)
        assert np.all(own.start[own.outcome == "waiting"] == scenario.duration)
        # One that waits has its process in a foreground job, or no learner is idle or in the background.
        shutting = stints[(stints.ground == "foreground") & stints.process.isin(goal.processes)]
        for_a_learner = (under_way(times, own.arrived, own.start) > 0) & (running(shutting) == 0)
        assert np.all(busy[for_a_learner] == learners)
        assert not running(stints[stints.ground == "background"])[for_a_learner].any()
        starts = own.start[own.outcome == "answered"].to_numpy()[:, None]
        assert not np.any((shutting.start.to_numpy() < starts) & (starts < shutting.end.to_numpy()))
    outcomes = pursuits.outcome.value_counts()
    assert outcomes.sum() == summary["pursuits"]
    assert outcomes.get("missed", 0) == pytest.approx(summary["missed"] * summary["pursuits"])
    assert outcomes.get("waiting", 0) == summary["still_waiting"]
    assert len(run.uses) == summary["uses"] == entity.uses
    # It met the world that it would have met with free answering.
    free = simulate(scenario.with_({"entity.answering_load": 0}), policy=Policy()).uses
    assert len(
        run.uses.merge(free.drop_duplicates(key := ["time", "goal", "process", "truth"]), on=key)
    ) == len(run.uses)
