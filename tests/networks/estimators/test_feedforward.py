"""The networks in edge-list form, against worked examples and what theory says of them."""

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from learnsim import InputError
from learnsim.networks import MLP, TDNN, Cascade, GProp, Perceptron
from learnsim.networks.core.graph import FIRST, layered
from learnsim.networks.training.evolution import Genome, crossed

BITS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], np.array([0, 1, 1, 0])
SIGMOIDS = {"activation": "sigmoid", "output": "sigmoid", "scale": False, "classify": False}


def noisy_wave(count, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (count, 3))
    return x, np.sin(2 * x[:, 0]) + 0.3 * rng.normal(size=count)


def test_the_perceptron_learns_and_as_in_the_textbook():
    net = Perceptron(threshold=0.2, initial=[0.3, -0.1], rate=0.1, scale=False, shuffle=False)
    assert net.fit(BITS, [0, 0, 0, 1]).predict(BITS).tolist() == [0, 0, 0, 1]
    assert net.weights_ == pytest.approx([-0.2, 0.1, 0.1])
    assert net.epochs_ == 5


def test_no_perceptron_learns_xor():
    net = Perceptron(output="sign").fit(BITS, 2 * XOR - 1)
    assert net.epochs_ == net.epochs
    assert set(net.predict(BITS)) <= {-1, 1}
    assert not np.array_equal(net.predict(BITS), 2 * XOR - 1)


def test_the_delta_rule_ends_near_least_squares():
    x, y = noisy_wave(500, 0)
    design = np.column_stack([np.ones(500), x])
    net = Perceptron("delta", scale=False).fit(x, y)
    assert net.weights_ == pytest.approx(np.linalg.lstsq(design, y)[0], abs=0.05)


def test_hebbs_rule_on_bipolar_and():
    net = Perceptron("hebb", rate=1, scale=False).fit(2 * np.array(BITS) - 1, [-1, -1, -1, 1])
    assert net.weights_.tolist() == [-2, 2, 2]


def test_one_step_of_backpropagation_as_in_the_textbook():
    first = [-0.8, 0.5, 0.4, 0.1, 0.9, 1.0, -0.3, -1.2, 1.1]  # a bias is minus a threshold
    net = MLP(2, rule="backprop", rate=0.1, initial=first, epochs=0, **SIGMOIDS).fit([[1, 1]], [0])
    assert net.predict([[1, 1]]) == pytest.approx(0.5097, abs=5e-5)
    hidden = MLP([], output="sigmoid", scale=False, initial=first[:6], epochs=0).fit([[1, 1]], [[0, 0]])
    assert hidden.predict([[1, 1]])[0] == pytest.approx([0.5250, 0.8808], abs=5e-5)
    after = [-0.7962, 0.5038, 0.4038, 0.0985, 0.8985, 0.9985, -0.3127, -1.2067, 1.0888]
    assert net.partial_fit([[1, 1]], [0]).weights_ == pytest.approx(after, abs=5e-5)


@pytest.mark.parametrize("batch", [1, 50, 100])
def test_backpropagation_with_momentum_follows_scikit_learn(batch):
    x, y = noisy_wave(100, 0)
    sgd = {"solver": "sgd", "learning_rate_init": 0.01, "nesterovs_momentum": False, "alpha": 0}
    peer = MLPRegressor(
        hidden_layer_sizes=5, activation="tanh", batch_size=batch, shuffle=False, random_state=0, **sgd
    )
    peer.partial_fit(x, y)
    first = np.concatenate(
        [np.vstack(pair).T.ravel() for pair in zip(peer.intercepts_, peer.coefs_, strict=True)]
    )
    del peer._optimizer  # so that its momentum starts at zero too
    for _ in range(3):
        peer.partial_fit(x, y)
    net = MLP(5, rule="backprop", rate=0.01 / batch, batch=batch, initial=first, shuffle=False, scale=False)
    assert net.set_params(epochs=3).fit(x, y).predict(x) == pytest.approx(peer.predict(x), abs=2e-3)


@pytest.mark.parametrize(
    ("rule", "mean", "spread"),
    [
        ({"rule": "backprop", "rate": 1.7, "momentum": 0, "initial": 1}, 126, 37),
        ({"rule": "quickprop", "rate": 1.5, "decay": 1e-4, "lift": 0.1, "initial": 2}, 16.6, 2.7),
        ({"rule": "rprop", "decay": 0, "initial": 1}, 24.8, 4.3),
    ],
)
def test_the_encoder_takes_its_known_number_of_epochs(rule, mean, spread):
    nets = [
        MLP(5, within=0.4, seed=seed, **SIGMOIDS, **rule).fit(np.eye(10), np.eye(10)) for seed in range(30)
    ]
    assert np.mean([net.epochs_ for net in nets]) == pytest.approx(mean, abs=spread)


def test_a_stream_of_single_records_is_learned_by_default():
    x, y = noisy_wave(4000, 0)
    fresh, fitted = MLP(), MLP().fit(x[:200], y[:200])
    for at in range(len(x)):
        for net in fresh, fitted:
            net.partial_fit(x[[at]], y[[at]])
    assert min(fresh.score(x, y), fitted.score(x, y)) > 0.7  # the noise allows 0.83


def test_a_step_neuron_refuses_a_third_value_later():
    with pytest.raises(InputError, match="rule='delta'"):
        Perceptron().partial_fit(BITS, 1.0 * XOR).partial_fit(BITS, XOR / 2)


def test_noise_leaves_the_local_minima_of_xor():
    def solved(escape):
        rule = {"rule": "backprop", "rate": 0.5, "initial": 1, "within": 0.1, "epochs": 10_000}
        nets = (MLP(2, escape=escape, seed=seed, **SIGMOIDS, **rule).fit(BITS, XOR) for seed in range(40))
        return sum(np.abs(net.predict(BITS) - XOR).max() <= 0.1 for net in nets)

    assert solved(False) < solved(True) == 40


def test_escape_keeps_the_best_that_it_found():
    x, y = noisy_wave(100, 0)
    net = MLP(3, escape=True, epochs=1000).fit(x, y)
    assert net.errors_[100:].max() > 2 * net.errors_.min()
    assert 1 - net.score(x, y) == pytest.approx(net.errors_.min(), rel=0.03)


def test_early_stopping_beats_training_to_the_end():
    train, validation, test = noisy_wave(60, 0), noisy_wave(60, 1), noisy_wave(1000, 2)
    stopped = MLP(30, decay=0, epochs=2000).fit(*train, validation=validation)
    assert stopped.epochs_ < 500
    assert stopped.score(*test) > MLP(30, decay=0, epochs=2000).fit(*train).score(*test) + 0.1
    with pytest.raises(InputError, match=r"In validation: .* 3 features"):
        stopped.fit(*train, validation=(BITS, XOR))


def test_an_answer_like_no_target_is_not_recognised():
    net = MLP().fit([[0], [1], [9], [10]], ["low", "low", "high", "high"])
    assert net.recognises([[0.5], [5], [9.5]]).tolist() == [True, False, True]


def test_pruning_cuts_off_the_signals_that_say_nothing():
    x, y = noisy_wave(1000, 0)
    net = MLP(8).fit(x, y)
    size, score = net.size_, net.score(x, y)
    assert net.prune(x, y).size_ < size / 2
    assert not {2, 3} & set(net.graph_.sources)
    assert net.score(x, y) > score - 0.02
    removed = net.weights_ == 0
    assert np.array_equal(net.partial_fit(x, y).weights_ == 0, removed)


def test_pruning_keeps_every_class_right():
    names = np.array(["no", "yes"])[XOR]
    net = MLP(8).fit(BITS, names).prune(BITS, names)
    assert net.graph_.hidden <= 4
    assert net.score(BITS, names) == 1


def test_cascade_solves_two_spirals_with_about_fifteen_neurons():
    angle, radius = np.arange(97) * np.pi / 16, 6.5 * (104 - np.arange(97)) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    x, y = np.vstack([arm, -arm]), np.repeat([1.0, 0.0], 97)
    nets = [Cascade(scale=False, seed=seed).fit(x, y) for seed in range(10)]
    assert all(np.abs(net.predict(x) - y).max() <= 0.4001 for net in nets)
    assert np.mean([net.graph_.hidden for net in nets]) == pytest.approx(15.2, abs=2)


def test_cascade_freezes_its_neurons_and_grows_only_when_it_must():
    assert Cascade().fit(BITS, [0, 0, 0, 1]).graph_.hidden == 0
    x, y = noisy_wave(200, 0)
    net = Cascade(2).fit(x, y)
    frozen = net.weights_[: net.graph_.neurons[2, FIRST]].copy()
    assert net.set_params(max_neurons=3).partial_fit(x, y).graph_.hidden == 3
    assert np.array_equal(net.weights_[: len(frozen)], frozen)
    assert np.diff(net.graph_.neurons[:, FIRST]).tolist() == [4, 5, 6, 7]


def test_validation_chooses_the_size_of_a_cascade():
    train, validation, test = noisy_wave(100, 0), noisy_wave(100, 1), noisy_wave(1000, 2)
    chosen, full = Cascade().fit(*train, validation=validation), Cascade().fit(*train)
    assert 0 < chosen.graph_.hidden < full.graph_.hidden
    assert chosen.score(*test) > full.score(*test)


def test_generations_improve_on_the_first_population():
    train, validation = noisy_wave(200, 0), noisy_wave(200, 1)
    first, last = (GProp(6, count, epochs=30).fit(*train, validation=validation) for count in (0, 10))
    assert last.score(*validation) > first.score(*validation)


def test_crossing_swaps_whole_neurons():
    small, large = layered(2, [3], 1, 1, 0), layered(2, [5], 1, 1, 0)
    parents = Genome(large, np.zeros(21, np.float32)), Genome(small, np.ones(13, np.float32))
    children = np.array([crossed(*parents, np.random.default_rng(seed)).weights for seed in range(30)])
    neurons = np.dstack([children[:, :15].reshape(-1, 5, 3), children[:, 16:]])
    assert np.all(neurons == neurons[..., :1])
    assert neurons.any(axis=(0, 2)).tolist() == [True, True, True, False, False]


WAVE = 50 + 10 * np.sin(np.arange(400) * 2 * np.pi / 25)


def test_a_forecast_feeds_its_answers_back():
    net = TDNN(lags=8, decay=0.01).fit(WAVE[:350])
    assert net.forecast(50) == pytest.approx(WAVE[350:], abs=1)
    assert net.forecast(10, after=WAVE[:105]) == pytest.approx(WAVE[105:115], abs=1)
    assert net.predict(WAVE[:-1]) == pytest.approx(WAVE[8:], abs=0.3)


def test_a_series_goes_on_through_validation_and_partial_fit():
    net = TDNN(lags=8, decay=0.01).fit(WAVE[:200], validation=WAVE[200:260])
    assert net.forecast(1) == net.predict(WAVE[252:260])
    assert net.partial_fit(WAVE[260:262]).forecast(1) == net.predict(WAVE[254:262])
    with pytest.raises(InputError, match="at least 9"):
        net.fit(WAVE[:8])


def test_threads_give_the_answers_and_the_faults_of_one_thread(monkeypatch):
    x, y = noisy_wave(40_000, 0)
    net = MLP(64, epochs=3).fit(x[:200], y[:200])
    alone = net.predict(x)
    monkeypatch.setattr("learnsim.networks.estimators.base._THREADED_SIZE", 1)
    monkeypatch.setattr("learnsim.networks.estimators.base._THREADED_WORK", 1)
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    assert np.array_equal(net.predict(x), alone)
    x[30_000, 1] = np.nan
    with pytest.raises(InputError, match="NaN"):
        net.predict(x)
