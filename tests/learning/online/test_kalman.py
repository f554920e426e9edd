import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from learnsim import Entity
from learnsim.learning.online.kalman import pick_worst
from learnsim.learning.records.columns import ERROR_MADE
from learnsim.learning.tasks import FILTERS, Task, Updates
from learnsim.networks.core.activations import LINEAR, TANH
from learnsim.networks.core.graph import layered
from learnsim.networks.rules.kalman import BY_SIGNAL, SINGLE, WHOLE, blocks_of, kalman, new_covariance
from small_worlds import small


def updating(technique, *updates, **more):
    return Task("adjust", (technique,), updates=Updates(*updates, **more))


def trainer_at(time, overrides=None):
    entity = Entity(small({"policy.kind": "never"} | (overrides or {})))
    entity.advance(time)
    return entity.processes["p"].trainer


def squares_of(blocks, covariance):
    sizes = np.diff(blocks.bounds)
    return [
        own.reshape(n, n) for own, n in zip(np.split(covariance, (sizes**2).cumsum()), sizes, strict=False)
    ]


def test_on_a_straight_line_the_filter_is_ridge_regression():
    rng, blocks = np.random.default_rng(0), blocks_of(layered(3, (), 1, TANH, LINEAR), WHOLE)
    signals = np.column_stack([np.ones(40), rng.normal(size=(40, 3))])
    truths = signals @ [0.5, -1, 2, 0] + rng.normal(0, 0.3, 40)
    weights, gain, covariance = np.zeros(4, np.float32), np.zeros(4, np.float32), new_covariance(blocks)
    update = njit(kalman)
    for row, truth in zip(signals, truths, strict=True):
        miss = row @ weights - truth
        update(blocks, weights, (miss * row).astype(np.float32), covariance, gain, miss**2, 2.0)
    posterior = np.linalg.inv(signals.T @ signals / 2 + np.diag(1 / blocks.prior))
    assert weights == pytest.approx(posterior @ signals.T @ truths / 2, abs=1e-4)
    assert covariance.reshape(4, 4) == pytest.approx(posterior, abs=1e-5)


@given(
    st.integers(1, 4),
    st.lists(st.integers(1, 3), max_size=2),
    st.integers(1, 2),
    st.sampled_from([SINGLE, BY_SIGNAL, WHOLE]),
)
def test_blocks_hold_each_dendrite_once_with_its_prior_on_the_diagonal(inputs, hidden, outputs, reach):
    graph = layered(inputs, hidden, outputs, TANH, LINEAR)
    blocks = blocks_of(graph, reach)
    assert sorted(blocks.edges) == list(range(len(graph.sources)))
    squares = squares_of(blocks, new_covariance(blocks))
    for square, prior in zip(squares, np.split(blocks.prior, blocks.bounds[1:-1]), strict=True):
        assert np.array_equal(square, np.diag(prior))


def test_a_large_network_gets_a_bounded_covariance():
    assert len(new_covariance(blocks_of(layered(200, (200,), 1, TANH, LINEAR), WHOLE))) <= 2**22


@given(st.lists(st.floats(0, 9), min_size=1, max_size=20), st.integers(1, 6))
def test_the_worst_records_are_picked(errors, size):
    records, rows = np.zeros((len(errors), 6)), np.zeros(size + 1, np.int32)
    records[:, ERROR_MADE] = errors
    picked = rows[: pick_worst(records, 0, len(errors), size, rows)]
    assert len(set(picked)) == len(picked)
    assert [errors[row] for row in picked] == sorted(errors, reverse=True)[:size]


@pytest.mark.parametrize(
    ("technique", "entries"), [("diagonal_kalman", 49), ("block_kalman", 5 * 8**2 + 9**2), ("kalman", 49**2)]
)
def test_an_update_pays_for_its_records_and_twice_for_the_covariance(technique, entries):
    trainer = trainer_at(400)
    one, two = (trainer.compute(updating(technique, 20, count, 3)).work for count in (1, 2))
    assert two - one == 3 * (3 * 49 + 5) + 2 * entries + 3 * 49 + 2 * 9


def test_a_job_leaves_the_serving_filter_alone_and_the_covariance_stays_positive():
    trainer, task = trainer_at(400), updating("kalman", 100, 100, 1, 100)
    for _ in range(20):
        trainer.commit(trainer.compute(task))
    filter_state = trainer.knowledge.model.carried
    kept = filter_state.covariance.copy(), filter_state.notes.copy()
    trainer.compute(task)
    assert np.array_equal(filter_state.covariance, kept[0])
    assert np.array_equal(filter_state.notes, kept[1])
    assert np.linalg.eigvalsh(filter_state.covariance.reshape(49, 49)).min() > 0


@pytest.mark.parametrize("rule", FILTERS)
def test_a_filter_retrains(rule):
    trainer = trainer_at(400, {"processes.p.warmup": 1000})
    result = trainer.compute(Task("historical_learn", (rule,), epochs=2, retraining=True)).result
    assert result.after < result.before / 3


def test_the_covariance_outlasts_a_memory_that_is_all_new():
    trainer, task = trainer_at(400, {"processes.p.memory": 8}), updating("kalman", 8, 8, 1)
    spreads = []
    for _ in range(3):
        trainer.commit(trainer.compute(task))
        spreads.append(np.linalg.slogdet(trainer.knowledge.model.carried.covariance.reshape(49, 49))[1])
    assert spreads[0] - 1 > spreads[1] > spreads[2]
