"""The networks that go by distances, and Hopfield's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsRegressor

from learnsim import InputError
from learnsim.networks import LVQ, RBF, SOM, Hopfield, Rote

BITS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
IRIS, SPECIES = load_iris(return_X_y=True)
SQUARE = np.random.default_rng(0).random((2000, 2))
HILL = np.sin(4 * SQUARE[:, 0]) * SQUARE[:, 1]


def test_two_radial_neurons_solve_xor():
    net = RBF([[0, 0], [1, 1]], width=1, decay=0, scale=False).fit(BITS, XOR)
    assert net.weights_[0] == pytest.approx([2.84135, -2.50265, -2.50265], abs=1e-5)


@pytest.mark.parametrize("placement", ["kmeans", "random", "som"])
@pytest.mark.parametrize("normalised", [False, True])
def test_radial_neurons_fit_a_smooth_hill(placement, normalised):
    net = RBF(placement=placement, normalised=normalised).fit(SQUARE[:500], HILL[:500])
    assert net.score(SQUARE[500:], HILL[500:]) > 0.98
    assert np.isfinite(net.predict([[1e9, 1e9]])).all()


def test_the_width_narrows_for_parity():
    bits = np.tile(np.unpackbits(np.arange(16, dtype=np.uint8)[:, None], axis=1)[:, 4:], (4, 1))
    assert RBF().fit(bits, bits.sum(axis=1) % 2).score(bits, bits.sum(axis=1) % 2) > 0.99


def test_radial_weights_are_the_same_in_parts_as_at_once():
    whole, parts = (RBF(SQUARE[:9], width=0.5, scale=False) for _ in range(2))
    for rows in np.array_split(np.arange(2000), 7):
        parts.partial_fit(SQUARE[rows], HILL[rows])
    assert parts.weights_ == pytest.approx(whole.fit(SQUARE, HILL).weights_)


@pytest.mark.parametrize("neighbourhood", ["gaussian", "square"])
def test_a_step_of_the_map_follows_kohonens_rule(neighbourhood):
    som = SOM(
        (4, 5), neighbourhood=neighbourhood, steps=50, radius=1, last_radius=1, last_rate=0.5, scale=False
    )
    before, record = som.fit(SQUARE).map_, np.array([0.3, 0.8])
    gaps = np.abs(np.indices((4, 5)) - som.transform([record]).reshape(2, 1, 1))
    pull = gaps.max(axis=0) <= 1 if neighbourhood == "square" else np.exp(-np.sum(gaps**2, axis=0) / 2)
    expected = before + 0.5 * pull[..., None] * (record - before)
    assert som.partial_fit([record]).map_ == pytest.approx(expected, abs=1e-6)


def test_a_chain_orders_itself_along_a_line():
    steps = np.diff(SOM((1, 12)).fit(SQUARE[:, :1]).prototypes_[:, 0])
    assert np.all(steps > 0) or np.all(steps < 0)


def test_the_map_of_iris_and_its_measures():
    scaled = (IRIS - IRIS.mean(axis=0)) / IRIS.std(axis=0)
    som = SOM((11, 6)).fit(scaled)
    distances = cdist(scaled, som.prototypes_)
    first, second = (np.divmod(own, 6) for own in distances.argsort(axis=1).T[:2])
    assert np.array_equal(som.predict(scaled), distances.argmin(axis=1))
    assert som.quantisation_error(scaled) == pytest.approx(distances.min(axis=1).mean(), rel=1e-4)
    assert som.topographic_error(scaled) == np.mean(np.abs(np.subtract(first, second)).max(axis=0) > 1)
    assert som.quantisation_error(scaled) < 0.311
    assert som.recognises([scaled[0], [9, 9, 9, 9]]).tolist() == [True, False]


def test_quantisation_improves_on_the_labelled_map():
    def right(epochs):
        nets = (LVQ(9, epochs=epochs, scale=False, seed=seed).fit(IRIS, SPECIES) for seed in range(10))
        return np.mean([net.score(IRIS, SPECIES) for net in nets])

    assert right(30) > right(0) > 0.9


@pytest.mark.parametrize(("name", "moved"), [("left", 0.1), ("right", -0.1)])
def test_a_prototype_moves_to_its_own_class_and_from_another(name, moved):
    net = LVQ(2, rate=0.1, scale=False).fit([[0], [10]] * 50, ["left", "right"] * 50)
    left, right = np.sort(net.prototypes_.ravel())
    after = np.sort(net.partial_fit([[left + 1]], [name]).prototypes_.ravel())
    assert after == pytest.approx([left + moved, right], abs=1e-6)


def test_a_rare_class_gets_a_prototype():
    x, names = np.vstack([SQUARE, [[2, 2]]]), ["common"] * 2000 + ["rare"]
    assert LVQ().fit(x, names).predict([[2, 2]]) == "rare"


def test_a_table_with_room_is_the_nearest_neighbour():
    peer = KNeighborsRegressor(1).fit(SQUARE[:300], HILL[:300])
    assert Rote(scale=False).fit(SQUARE[:300], HILL[:300]).predict(SQUARE) == pytest.approx(
        peer.predict(SQUARE)
    )


def test_a_table_keeps_the_newest_of_equal_inputs():
    table = Rote().fit([[1], [2], [1]], ["old", "other", "new"])
    assert (table.predict([[1]]), table.neurons_) == ("new", 2)


def test_a_full_table_drops_its_least_useful_entry():
    table = Rote(2, scale=False).fit([[0], [10], [1], [20]], ["used", "unused", "used", "new"])
    assert table.prototypes_.ravel().tolist() == [0, 20]


def patterns(count, size, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, size))


@pytest.mark.parametrize("low", [-1, 0])
def test_a_pattern_is_recalled_from_noise_or_from_a_part(low):
    stored = np.maximum(patterns(8, 200), low)
    memory, noisy, part = Hopfield().fit(stored[:5]).partial_fit(stored[5:]), stored.copy(), stored * 1.0
    noisy[:, :30], part[:, 80:] = 1 + low - noisy[:, :30], (1 + low) / 2
    assert np.array_equal(memory.recall(noisy), stored)
    assert np.array_equal(memory.recall(part[3]), stored[3])


@given(st.integers(0, 10**6))
def test_energy_only_falls_and_recall_ends_in_a_stable_state(seed):
    memory, cue = Hopfield(seed=seed).fit(patterns(6, 20, seed)), patterns(1, 20, seed + 1)[0]
    energies = [memory.energy(memory.recall(cue, steps)) for steps in (0, 1, 2, None)]
    assert energies[0] == pytest.approx(-cue @ memory.weights_ @ cue / 2)
    assert energies == sorted(energies, reverse=True)
    assert np.array_equal(memory.recall(stable := memory.recall(cue), 1, together=True), stable)


@pytest.mark.parametrize("count", [105, 138, 185])
def test_crosstalk_flips_as_many_bits_as_theory_says(count):
    stored = patterns(count, 1000)
    wrong = np.mean(Hopfield().fit(stored).recall(stored, 1, together=True) != stored)
    assert wrong == pytest.approx(norm.sf(np.sqrt(999 / (count - 1))), rel=0.25)


def test_neurons_that_swing_together_stop():
    assert Hopfield().fit([[1, -1]]).recall([1, 1], together=True).tolist() == [1, 1]


def test_a_threshold_turns_grey_levels_into_patterns():
    stored = patterns(3, 100) > 0
    assert np.array_equal(Hopfield(threshold=128).fit(255 * stored).recall(40 + 150 * stored), stored)


def test_patterns_have_two_values():
    for wrong in [[0, 255]], [[-1, 0, 1]]:
        with pytest.raises(InputError, match="only −1 and 1, or only 0 and 1"):
            Hopfield().fit(wrong)
