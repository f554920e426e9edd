"""The compiled passes against a plain float64 evaluation, and its finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnsim.jit.decorators import kernel
from learnsim.networks import MLP
from learnsim.networks.core import graph as graphs
from learnsim.networks.core.activations import ACTIVATIONS, LINEAR, TANH
from learnsim.networks.core.graph import BUNDLE, add_neuron, keep_dendrites, layered, without_idle_neurons
from learnsim.networks.core.passes import unit_values
from learnsim.networks.core.tiles import untiled
from learnsim.networks.estimators.feedforward import respond
from learnsim.networks.rules import shares
from learnsim.networks.rules.correlation import best_candidate
from learnsim.networks.rules.gradient import BACKPROP, Rule
from learnsim.networks.training.loop import Training, batch_of
from learnsim.networks.training.pruning import saliencies

EXACT = {
    "linear": lambda net: net,
    "tanh": np.tanh,
    "sigmoid": lambda net: 1 / (1 + np.exp(-net)),
    "step": lambda net: 1.0 * (net >= 0),
    "sign": lambda net: np.where(net >= 0, 1.0, -1.0),
}
SMOOTH = "linear", "tanh", "sigmoid"
FORMS = "layered", "cascaded", "pruned"

share = kernel(shares.share)


def plainly(graph, weights, signals):
    functions = {ACTIVATIONS[name]: function for name, function in EXACT.items()}
    values = [np.ones(len(signals)), *signals.astype(float).T]
    for kind in graph.kinds:
        own = graph.targets == len(values)
        values.append(functions[kind](weights[own] @ np.array(values)[graph.sources[own]]))
    return np.array(values[-graph.outputs :]).T


def slopes(function, weights):
    nudges = 1e-5 * np.eye(len(weights))
    return np.array([(function(weights + nudge) - function(weights - nudge)) / 2e-5 for nudge in nudges])


def example(form, activation="tanh", output="linear", count=70, seed=0):
    rng, kind = np.random.default_rng(seed), ACTIVATIONS[activation]
    graph = layered(3, () if form == "cascaded" else (6, 4), 2, kind, ACTIVATIONS[output])
    weights = np.zeros(len(graph.sources), np.float32)
    for _ in range(4 * (form == "cascaded")):
        graph, weights = add_neuron(graph, weights, kind, np.ones(graph.units - 2, np.float32))
    if form == "pruned":
        graph, weights = keep_dendrites(graph, weights, rng.random(len(weights)) < 0.7)
    weights = rng.uniform(-0.7, 0.7, len(weights)).astype(np.float32)
    return graph, weights, *(rng.normal(size=(count, width)).astype(np.float32) for width in (3, 2))


def gradient_of(graph, weights, signals, targets):
    training = Training(graph, weights.copy())
    training.run(batch_of(signals, targets), len(signals), Rule(BACKPROP, 0.0), 1)
    return training.space.gradient


@pytest.fixture(params=[False, True], ids=["single", "bundled"])
def _either_way(request, monkeypatch):
    monkeypatch.setattr(graphs, "BUNDLED", request.param)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("activation", EXACT)
def test_answers(form, activation):
    graph, weights, signals, _ = example(form, activation, activation)
    assert respond(graph, weights, signals) == pytest.approx(plainly(graph, weights, signals), abs=1e-4)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("activation", SMOOTH)
@pytest.mark.parametrize("output", SMOOTH)
def test_gradients(form, activation, output):
    graph, weights, signals, targets = example(form, activation, output)
    expected = slopes(lambda own: np.sum((plainly(graph, own, signals) - targets) ** 2) / 2, weights)
    assert gradient_of(graph, weights, signals, targets) == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("count", [1, 63, 64, 65, 128, 200])
def test_a_gradient_counts_each_record_once(count):
    graph, weights, signals, targets = example("layered", count=count)
    singly = sum(gradient_of(graph, weights, signals[[at]], targets[[at]]) for at in range(count))
    assert gradient_of(graph, weights, signals, targets) == pytest.approx(singly, abs=1e-3)


def test_bundles_change_no_bit(monkeypatch):
    gradients = []
    for bundled in False, True:
        monkeypatch.setattr(graphs, "BUNDLED", bundled)
        graph, *rest = example("layered")
        assert graph.neurons[:, BUNDLE].any() == bundled
        gradients.append(gradient_of(graph, *rest))
    assert np.array_equal(*gradients)


def test_shards_sum_to_the_same_gradient_on_any_number_of_cores(monkeypatch):
    problem = example("layered", count=2100)
    whole, sharded = gradient_of(*problem), []
    monkeypatch.setattr("learnsim.networks.training.shards._LEAST_WORK", 1)
    for cores in 1, 3:
        monkeypatch.setattr("loky.cpu_count", lambda cores=cores: cores)
        sharded.append(gradient_of(*problem))
    assert np.array_equal(*sharded)
    assert not np.array_equal(sharded[0], whole)  # the order of the sums did change
    assert sharded[0] == pytest.approx(whole, abs=1e-3)


def test_training_in_shards_decays_and_stops_alike(monkeypatch):
    x = np.random.default_rng(0).normal(size=(1100, 2))
    net = MLP([], rule="backprop", momentum=0, rate=5e-4, decay=1, within=0.01, epochs=100)
    whole = net.fit(x, x @ [1, 2]).errors_
    monkeypatch.setattr("learnsim.networks.training.shards._LEAST_WORK", 1)
    assert len(whole) < 100
    assert net.fit(x, x @ [1, 2]).errors_ == pytest.approx(whole, rel=1e-3)


def test_tanh_is_close_everywhere():
    sums = np.linspace(-20, 20, 100_001, dtype=np.float32)[:, None]
    values = respond(layered(1, (), 1, LINEAR, TANH), np.array([0, 1], np.float32), sums)
    assert np.abs(values - np.tanh(sums)).max() < 1e-4
    assert np.abs(values).max() <= 1  # beyond it a slope would have the wrong sign


@pytest.mark.parametrize("activation", SMOOTH)
def test_saliency_is_the_rise_in_error_to_second_order(activation):
    """With one hidden layer no two paths meet, so the diagonal rule leaves nothing out."""
    _, _, signals, targets = example("layered")
    graph = layered(3, (5,), 2, ACTIVATIONS[activation], ACTIVATIONS[activation])
    weights = np.random.default_rng(1).uniform(-1, 1, len(graph.sources)).astype(np.float32)
    effects = slopes(lambda own: plainly(graph, own, signals).ravel(), weights)
    found = saliencies(graph, weights, batch_of(signals, targets), len(signals))[0]
    assert found == pytest.approx(np.sum(effects**2, axis=1) * weights**2 / 2, rel=2e-3)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_a_candidate_finds_the_neuron_behind_the_misses(activation):
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(300, 4)).astype(np.float32)
    misses = np.outer(np.tanh(3 * (signals[:, 0] - signals[:, 2])), [1, -0.5]).astype(np.float32)
    best = best_candidate(signals, misses, ACTIVATIONS[activation], rng, epochs=100)
    value = EXACT[activation](best.incoming[0] + signals @ best.incoming[1:].astype(float))
    assert abs(np.corrcoef(value, misses[:, 0])[0, 1]) > 0.95
    assert best.covariances == pytest.approx(value @ (misses - misses.mean(0)) / np.sum(misses**2), rel=1e-3)


def test_idle_neurons_go_without_changing_an_answer():
    graph, weights, signals, _ = example("layered")
    graph, weights = keep_dendrites(graph, weights, ~np.isin(graph.sources, [10, 11, 12]))
    graph, weights = keep_dendrites(graph, weights, (graph.sources != 4) | (graph.targets != 13))
    smaller = without_idle_neurons(graph, weights)
    assert smaller[0].hidden == 6  # three of the second layer, and then one that only they read
    assert np.array_equal(respond(*smaller, signals), respond(graph, weights, signals))


@pytest.mark.parametrize("technique", ["EQUAL", "BY_SIGNAL", "BY_WEIGHT", "LEAST_CHANGE", "PROPAGATE"])
@given(seed=st.integers(0, 10**6), delta=st.floats(-3, 3, width=32), form=st.sampled_from(FORMS))
def test_shares_move_the_sum_by_delta(technique, seed, delta, form):
    """What `propagate` leaves to a feeding neuron counts, as if that neuron gave what it was asked for."""
    graph, weights, signals, targets = example(form, count=1, seed=seed)
    values, neuron = unit_values(graph, weights, batch_of(signals, targets)), graph.hidden
    own, moved = graph.targets == 1 + graph.inputs + neuron, weights.copy()
    asked = np.zeros(len(graph.kinds), np.float32)
    asked[neuron] = delta
    share(getattr(shares, technique), graph, moved, values, 0, neuron, asked)
    before = untiled(values, 1)[0]
    after = before + np.pad(asked, (1 + graph.inputs, 0))
    change = moved[own] @ after[graph.sources[own]] - weights[own] @ before[graph.sources[own]]
    assert change == pytest.approx(delta, abs=2e-5)
    assert np.array_equal(moved[~own], weights[~own])
    assert technique == "PROPAGATE" or not asked.any()
