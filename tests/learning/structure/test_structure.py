"""Widening and rewiring."""

import numpy as np
import pytest

from learnsim import load, simulate
from learnsim.learning.tasks import GRADIENT_RULES
from learnsim.networks.core.graph import keep_dendrites
from pupils import Pupil, total

GROWTH = ["signal", "context_neuron", "hidden_neuron"]


def widen(pupil):
    return pupil.do("incremental_adjust", *GRADIENT_RULES).growth


def test_a_cause_that_correlates_with_nothing_is_found_among_decoys():
    pupil = Pupil(candidates=8, forgets=False).master(lambda a, b, *c: a * np.sign(c[5]))
    assert widen(pupil) == ("signal", "c5")


def test_noise_grows_nothing():
    pupil = Pupil(candidates=8, forgets=False)
    for _ in range(10):
        pupil.serve(pupil.rows(total, 256, noise=0.6))
        pupil.train()
        assert widen(pupil) is None


@pytest.mark.parametrize("limit", [0, 2])
def test_hidden_neurons_are_added_up_to_the_limit(limit):
    pupil = Pupil(network="perceptron", max_neurons=limit, forgets=False)
    pupil.master(lambda a, b: np.tanh(3 * a - 3) - np.tanh(3 * a + 3) + np.tanh(4 * b))
    for _ in range(8):
        widen(pupil)
    assert pupil.knowledge.model.graph.hidden == limit


def test_rewire_leaves_fewer_dendrites_and_no_more_error():
    pupil = Pupil(forgets=False)
    pupil.serve(pupil.rows(total, 256, noise=0.3))
    pupil.train()
    error, result = pupil.errors().mean(), pupil.do("rewire", *GRADIENT_RULES)
    assert len(pupil.knowledge.model.weights) == result.after < result.before == 33
    assert pupil.errors().mean() < 1.1 * error


def test_rewire_can_make_a_connection_that_was_not_there():
    pupil = Pupil(forgets=False).master(total)
    whole, second_input = pupil.knowledge.model, 2
    kept = whole.graph.sources != second_input
    pupil.knowledge.model = whole.with_graph(*keep_dendrites(whole.graph, whole.weights, kept))
    pupil.do("rewire", *GRADIENT_RULES)
    assert second_input in pupil.knowledge.model.graph.sources


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_single_neuron_grows_until_it_answers_xor(seed):
    grown, fixed = (simulate(load("xor", {"policy.widening": on}), seed) for on in (True, False))
    assert grown.usage.query("time > 1000").mismatches.sum() == 0
    assert fixed.usage.query("time > 1000").error.mean() > 0.15


@pytest.mark.parametrize("noise", [0.05, 0.3])
def test_a_steady_source_grows_nothing(noise):
    steady = {"sources.tides": {"contexts": 1, "noise": noise}, "goals.eat.importance": 4}
    run = simulate(load("hidden-cause", steady | {"processes.fish.hidden": [12]}))
    assert run.summary["jobs"]["incremental_adjust"] > 0
    assert not run.events.event.isin(GROWTH).any()


def test_a_wired_cause_ends_the_breaks():
    run = simulate("hidden-cause")
    assert "context" in run.processes.inputs[0]
    assert "break" not in set(run.events.query("time > 4000").event)


def test_a_small_memory_goes_on_learning_after_a_context_that_is_new():
    jobs = simulate(
        load("unseen-context", {"processes.fish.memory": 30, "sources.tides.jump_at": [4000]}), 3
    ).jobs
    assert jobs.query("started > 5000").weights_changed.sum() > 0


def test_with_a_context_neuron_a_switch_changes_only_its_value():
    run = simulate("unseen-context")
    assert "(context neuron)" in run.processes.inputs[0]
    choices = run.jobs.query("technique == 'context' and outcome == 'met'")
    assert len(choices) >= 5
    assert (choices.weights_changed == 0).all()
    assert choices.work.mean() < run.jobs.query("type == 'historical_learn'").work.mean() / 10
