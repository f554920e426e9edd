import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from learnsim import InputError, load, simulate
from learnsim.gym import OF_A_PROCESS, SchedulingEnv
from learnsim.plugins import Policy
from learnsim.testing.worlds import WORLDS, world
from small_worlds import replay, small

SHORT = {"duration": 72, "record.score_from": 0}


def episode(env, seed, choose):
    steps = [env.reset(seed=seed)]
    while len(steps) == 1 or not steps[-1][3]:
        steps.append(env.step(choose(steps[-1][0])))
    return steps[1:]


def at_random(env):
    env.action_space.seed(0)
    return lambda _: env.action_space.sample()


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_own_check():
    check_env(gymnasium.make("learnsim/Scheduling-v0", scenario=load("rush-hour", SHORT)).unwrapped)


def test_a_seed_repeats_and_gives_the_world_of_simulate():
    env = SchedulingEnv(load("rush-hour", SHORT))
    first, again, other = ([own[1] for own in episode(env, seed, at_random(env))] for seed in (3, 3, 4))
    assert first == again != other
    assert len(first) == 72 / 3
    episode(env, 3, lambda _: [0, 0, 0])
    assert env.entity.result().usage.equals(simulate(env.scenario, 3, policy=Policy()).usage)


def test_the_rewards_add_up_to_the_weighted_error():
    env = SchedulingEnv(load("rush-hour", SHORT | {"goals.*.deadline": 0}), window=5)
    steps = episode(env, 1, at_random(env))
    run = env.entity.result()
    weighted_uses = sum(2 ** (5 - level) * rows.scored.sum() for level, rows in run.usage.groupby("level"))
    usual = 5 * 8 * (16 + 8 + 4)
    error = -sum(own[1] for own in steps) * usual / weighted_uses
    assert error == pytest.approx(run.summary["weighted_error"])
    assert steps[-1][4]["weighted_error"] == run.summary["weighted_error"]


def test_an_action_says_what_each_process_learns_and_in_which_ground():
    env = SchedulingEnv(load("rush-hour", SHORT | {"entity.while_in_use": "all"}))
    choices = [None, ("learn", "foreground"), ("retrain", "background")]
    steps = episode(env, 1, lambda _: [env.actions.index(own) for own in choices])
    jobs = env.entity.result().jobs
    assert set(zip(jobs.process, jobs.type, jobs.ground, strict=True)) == {
        (env.processes[1], "learn", "foreground"),
        (env.processes[2], "historical_learn", "background"),
    }
    assert list(steps[-1][0]["processes"][:, OF_A_PROCESS.index("trained")]) == [0, 1, 1]


def test_an_agent_gains_nothing_by_leaving_pursuits_unanswered():
    env = SchedulingEnv(
        small({"entity": {"answering_load": 0.1, "retraining_takes": 1e4}}), types=["retrain"]
    )
    idle, hogging = (sum(own[1] for own in episode(env, 1, lambda _, at=at: [at])) for at in (0, 2))
    assert env.entity.result().summary["still_waiting"] > 100
    assert hogging < idle


def own_model(_):
    x = np.arange(200.0) % 9
    return replay({"x": x, "y": 2 * x}, {"processes.p.model": "ridge", "entity.retraining_takes": 2})


@pytest.mark.parametrize("name", [*WORLDS, "a user's model"])
def test_any_action_is_safe_in_awkward_worlds(name):
    env = SchedulingEnv(world(name, {}) if name in WORLDS else own_model(name))
    for seen, reward, *_ in episode(env, 1, at_random(env)):
        assert seen in env.observation_space
        assert -np.inf < reward <= 0


def test_misuse_is_named():
    with pytest.raises(InputError, match="Did you mean 'learn'"):
        SchedulingEnv("xor", types=["lern"])
    with pytest.raises(InputError, match="window"):
        SchedulingEnv("xor", window=0)
    env = SchedulingEnv("xor")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0])
    env.reset()
    with pytest.raises(InputError, match="action space"):
        env.step([-1])
