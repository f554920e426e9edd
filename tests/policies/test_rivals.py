import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnsim import InputError, load, simulate
from learnsim.policies import drift
from learnsim.policies.regret import Regret
from learnsim.policies.thief import NO_RETRAINING, Offer, error_after, share_out
from small_worlds import replay

THREE = {
    "duration": 600,
    "entity": {"speed": 1e5},
    "sources": {"s": {"count": 3}},
    "processes": {"p": {"source": "s", "memory": 64}},
    "goals": {
        "g": {"importance": {"1": 1, "2": 3, "3": 5}, "processes": ["p"], "uses": 2, "usage": {"mean": 2}}
    },
}
ONE_JUMP = {"sources.s": {"count": None, "jump_at": [400]}, "goals.g.importance": 1, "entity.speed": np.inf}


def run(kind, overrides=None, **settings):
    return simulate(load(THREE, {"policy": {"kind": kind, **settings}} | (overrides or {})))


def test_never_trains_each_process_once():
    assert sorted(run("never").jobs.process) == ["p[1]", "p[2]", "p[3]"]


def test_periodic_asks_when_the_warm_up_ends_and_then_at_its_times():
    result = run("periodic", {"record.uses": True}, every=100)
    warm = result.uses.groupby("process").time.nth(31)
    assert set(result.jobs.requested) == {*warm, 100, 200, 300, 400, 500, 600}


@pytest.mark.parametrize(
    "kind", ["periodic", "thief", "threshold", "never", "regret", "round_robin", "random"]
)
def test_a_rival_is_not_scored_before_its_first_fit_and_forgets_only_on_request(kind):
    more = ONE_JUMP | {"record.uses": True} | ({"policy.every": 300} if kind in ("periodic", "thief") else {})
    plain, forgetting = run(kind, more), run(kind, more, forget=True)
    assert plain.jobs.finished.min() <= plain.uses.query("scored > 0").time.min()
    assert "break" in set(forgetting.events.event) - set(plain.events.event)
    assert {"forget", "check"} <= set(load(THREE, {"policy.kind": kind}).policy.choices())


@pytest.mark.parametrize("network", ["mlp", "rbf"])
def test_every_refit_is_put_to_use_unless_it_is_to_be_checked(network):
    def unused(check):
        jobs = run(
            "periodic", {"processes.p": {"network": network, "memory": 256}}, every=5, epochs=3, check=check
        ).jobs
        return (jobs.query("outcome != 'unfinished'").weights_changed == 0).sum()

    assert unused(False) == 0 < unused(True)


@pytest.mark.parametrize("network", ["mlp", "rbf"])
@pytest.mark.parametrize("settings", [{}, {"forget": True, "epochs": 3, "records": 8}])
def test_a_retraining_takes_the_stated_time(network, settings):
    stated = {"entity.retraining_takes": 16, "processes.p.network": network, "sources.s.jump_at": [290]}
    result = run("periodic", stated, every=100, **settings)
    jobs = result.jobs.query("outcome not in ('unfinished', 'superseded')")
    assert len(jobs) > 12
    assert (jobs.finished - jobs.started).tolist() == pytest.approx([16] * len(jobs))
    assert simulate(result.info["scenario"]).jobs.equals(result.jobs)


def test_round_robin_takes_turns_and_leaves_no_learner_idle():
    result = run("round_robin", {"goals.g.usage.mean": 5, "entity.speed": 5e4}, by_importance=False)
    order = result.jobs.query("started > 50").sort_values("started").process.tolist()
    assert all(len(set(order[at : at + 3])) == 3 for at in range(len(order) - 2))
    assert result.summary["busy"] > 0.99


@pytest.mark.parametrize("kind", ["round_robin", "random"])
def test_turns_go_by_the_root_of_the_weight(kind):
    result = run(kind, {"goals.g.usage.mean": 8, "entity.speed": 1.2e4}, epochs=1)
    shares = result.jobs.process.value_counts(normalize=True).sort_index()
    assert shares.tolist() == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.06)


def test_threshold_rests_until_the_error_rises():
    requested = run("threshold", ONE_JUMP, above=0.3).jobs.requested
    assert not requested.between(100, 400).any()
    assert requested.between(400, 420).any()


@pytest.mark.parametrize(("detector", "sensitivity"), [("adwin", 1), ("ddm", 1), ("page_hinkley", 4)])
def test_drift_fires_where_river_does_on_the_same_errors(detector, sensitivity):
    from river import drift as river

    result = run("drift", ONE_JUMP | {"record.uses": True}, detector=detector, sensitivity=sensitivity)
    theirs = {"adwin": river.ADWIN(), "ddm": river.binary.DDM()}.get(detector)
    theirs = theirs or river.PageHinkley(threshold=12.5, mode="up")
    alarms = set()
    for time, error in result.uses[["time", "error"]].itertuples(index=False):
        theirs.update(error > 0.25 if detector == "ddm" else error)
        if theirs.drift_detected:
            alarms.add(time)
    assert set(result.events.query("event == 'drift'").time) == alarms <= set(result.jobs.requested)
    assert any(400 < time < 450 for time in alarms)


def test_follow_ups_help_drift():
    followed, plain = (
        run("drift", ONE_JUMP, detector="page_hinkley", sensitivity=8, follow_up=own).summary
        for own in (True, False)
    )
    assert followed["weighted_error"] < plain["weighted_error"]


def test_drift_says_how_to_get_river(monkeypatch):
    monkeypatch.setattr(drift, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .learnsim\[studies\]"):
        run("drift")


def test_regret_takes_the_process_with_most_weighted_error_since_its_last_retraining():
    scenario = load(THREE, {"policy.kind": "regret", "record.uses": True, "entity.forget_on_break": False})
    result = simulate(scenario, policy=Regret(scenario.policy))
    uses, jobs = result.uses, result.jobs.query("outcome != 'unfinished'").sort_values("started")
    weighted, ended = uses.error * 2.0 ** (5 - uses.level), dict.fromkeys(set(uses.process), -1)
    assert len(jobs) > 100
    for job in jobs.itertuples():
        since = (uses.time > uses.process.map(ended)) & (uses.time <= job.started)
        if since.any():
            assert weighted[since].groupby(uses.process).sum().idxmax() == job.process
        ended[job.process] = job.finished


def test_online_pays_for_one_pass_over_each_batch():
    result = run("online", {"entity.speed": np.inf}, momentum=0)
    dendrites, slots = 5 * 8 + 9, 5
    assert len(result.jobs) == result.summary["pursuits"]
    # Besides the pass: re-expressing the weights, and moving them.
    assert set(result.jobs.work) == {2 * (3 * dendrites + slots) + 2 * dendrites}
    assert result.summary["weighted_error"] < 0.25


def test_online_learns_all_the_truths_of_one_instant():
    x = np.random.default_rng(0).normal(size=120)
    more = {"policy": {"kind": "online", "momentum": 0}, "entity.speed": np.inf, "sources.s.time": "t"}
    jobs = simulate(replay({"t": np.arange(120) // 3, "x": x, "y": 2 * x}, more)).jobs
    dendrites, slots = 2 * 8 + 9, 2
    assert jobs.work.tolist() == [3 * (3 * dendrites + slots) + 2 * dendrites] * 40


def test_online_keeps_no_network_that_is_not_finite():
    result = run("online", rate=1e4)
    assert "failed" in set(result.jobs.outcome)
    assert np.isfinite(result.dendrites.weight).all()


def test_thief_probes_cheaply_and_keeps_within_its_windows():
    changing = {"entity.speed": 2e4, "sources.s.drift": 150}
    jobs = run("thief", changing, every=25).jobs.query("outcome != 'unfinished'")
    probes, retrainings = jobs.query("type == 'probe'"), jobs.query("type != 'probe'")
    assert probes.work.max() < retrainings.work.mean() / 10
    assert (jobs.finished // 25 == jobs.requested // 25).mean() > 0.95
    work = retrainings.groupby("process").work.sum()
    assert work["p[1]"] > 2 * work["p[3]"]


def test_the_learning_curve_passes_through_the_probe():
    assert [error_after(epochs, 0.8, 0.4, 5) for epochs in (0, 5, 15)] == pytest.approx([0.8, 0.4, 0.2])


@given(
    st.lists(st.lists(st.integers(0, 50), min_size=3, max_size=3), min_size=1, max_size=4), st.integers(1, 12)
)
def test_sharing_out_equal_steps_finds_the_best_of_all_allocations(gains, budget):
    totals = [np.cumsum(sorted(own, reverse=True)).tolist() for own in gains]
    offers = {str(at): [Offer(n, n, gain) for n, gain in enumerate(own, 1)] for at, own in enumerate(totals)}
    taken = share_out(offers, budget).values()
    allocations = itertools.product(*([NO_RETRAINING, *own] for own in offers.values()))
    best = max(sum(o.gain for o in own) for own in allocations if sum(o.work for o in own) <= budget)
    assert sum(offer.work for offer in taken) <= budget
    assert sum(offer.gain for offer in taken) == best


@pytest.mark.parametrize("kind", ["periodic", "online"])
def test_a_gradient_rule_is_refused_on_steps(kind):
    with pytest.raises(InputError, match=r"processes\.p.*follows a slope"):
        run(kind, {"processes.p.activation": "step"})


def test_another_rule_retrains_steps():
    jobs = run("periodic", {"processes.p.activation": "step"}, rule="least_change").jobs
    assert (jobs.after < jobs.before).any()


def test_never_tries_again_if_a_break_cuts_its_training_short():
    x = np.random.default_rng(0).normal(size=1000)
    table = {"x": x, "y": x + 10 * (np.arange(1000) >= 60)}
    jobs = simulate(
        replay(table, {"policy": {"kind": "never", "forget": True}, "entity.retraining_takes": 50})
    ).jobs
    assert jobs.outcome.iloc[0] == "superseded"
    assert jobs.after.count() == 1


def test_thief_prices_a_filter():
    jobs = run("thief", {"entity.speed": 2e4}, every=25, rule="kalman", epochs=4).jobs.query("started > 50")
    assert (jobs.finished // 25 == jobs.requested // 25).mean() > 0.9
