import numpy as np
import pytest

from learnsim import Entity
from learnsim.learning.fitting.batch import Batch, Effort
from learnsim.learning.tasks import Steps, Task
from small_worlds import small

STEP = Task("adjust", ("backprop",), decay=0, retraining=True)


@pytest.fixture
def trainer():
    entity = Entity(small({"policy.kind": "never"}))
    entity.advance(400)
    return entity.processes["p"].trainer


@pytest.mark.parametrize("newest", [1, 5, 150])
def test_a_step_follows_the_slope_that_finite_differences_find(trainer, newest):
    knowledge = trainer.knowledge
    start = knowledge.model.rescaled(knowledge.moments, knowledge.truths)
    batch = Batch(start, knowledge.records[-newest:], Effort(STEP, None))

    def loss(weights):
        return np.mean((batch.values(weights)[:, -1] - batch.table[:, -1]).astype(float) ** 2) / 2

    nudges = 0.01 * np.eye(len(start.weights), dtype=np.float32)
    slope = np.array([loss(start.weights + own) - loss(start.weights - own) for own in nudges]) / 0.02
    result = trainer.compute(STEP._replace(newest=newest, method=Steps(1, 0, 0.5))).result
    assert result.model.weights - start.weights == pytest.approx(-0.5 / (1 + 13 / 4) * slope, abs=2e-4)
    assert result.before == pytest.approx(batch.error(start.weights), rel=1e-4)


def test_momentum_carries_over_between_jobs(trainer):
    one, two = (STEP._replace(method=Steps(count, 0, 0.5, 0.8)) for count in (1, 2))
    together = trainer.compute(two).result.model.weights
    for _ in range(2):
        trainer.commit(trainer.compute(one))
    assert trainer.knowledge.model.weights == pytest.approx(together, abs=1e-5)


def test_a_probe_of_a_sample_costs_its_share_and_changes_nothing(trainer):
    network, records = trainer.knowledge.model, len(trainer.knowledge.records)
    whole, part = (trainer.compute(Task("probe", ("rprop",), sample=sample)) for sample in (0, 20))
    trainer.commit(part)
    assert part.work / whole.work == pytest.approx(20 / records, rel=0.01)
    assert part.result.after < part.result.before
    assert trainer.knowledge.model is network
