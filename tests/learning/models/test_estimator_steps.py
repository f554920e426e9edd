"""Models that learn in steps, and so are changed in place."""

import pickle

import numpy as np
import pandas as pd
import pytest
from river import base, forest, linear_model, preprocessing

from learnsim import Entity, InputError, load, simulate
from small_worlds import REPLAY


class Counter(base.Regressor):
    """It answers how many rows it has learned, and refuses one twice or out of turn."""

    def __init__(self):
        self.count = 0

    def learn_one(self, x, y):
        assert x["x"] == self.count
        self.count += 1

    def predict_one(self, x):
        return self.count


def scenario(model, more=None, **columns):
    own = {"processes.p": {"model": "own", "inputs": ["x"]}, "entity.retraining_takes": 0}
    own |= {"policy": {"kind": "online"}, "record": {"uses": True, "metric": "mae"}}
    table = pd.DataFrame({"x": np.arange(200.0), "y": np.arange(200.0)} | columns)
    return load(REPLAY, own, tables={"s": table}, models={"own": model}).with_(more)


@pytest.mark.parametrize("takes", [300, 200, 30])
@pytest.mark.parametrize("delay", [0, 3])
def test_a_slow_learner_learns_each_row_once_and_a_copy_in_mid_step_goes_on_alike(takes, delay):
    entity = Entity(
        scenario(Counter(), {"entity.retraining_takes": takes, "sources.s.feedback_delay": delay})
    )
    entity.advance(100.05)
    copies, run = (entity.fork(), pickle.loads(pickle.dumps(entity))), entity.result()
    assert all(own.result().uses.equals(run.uses) for own in copies)
    assert (run.uses.answer <= np.arange(200)).all()
    assert run.uses.answer.iloc[-1] > 120


def test_truths_that_arrive_together_are_all_learned():
    run = simulate(
        scenario(Counter(), {"sources.s.time": "t", "sources.s.feedback_delay": 0.5}, t=np.arange(200) // 4)
    )
    assert run.uses.answer.tolist() == (np.arange(200) // 4 * 4).tolist()


def test_a_model_that_was_set_aside_learns_no_more():
    truths = np.arange(200.0) + 90 * (np.arange(200) >= 120)
    entity = Entity(scenario(Counter(), {"policy.forget": True}, y=truths))
    entity.advance(170)
    knowledge = entity.processes["p"].knowledge
    row = np.array([[0.0, 0.0]])
    marks = knowledge.columns.new_marks(1)
    knowledge.episodes.past[0].model.answer(knowledge.moments, row, marks, 0, 1, False)
    assert 120 <= marks[0, knowledge.columns.block(0)].item() <= 136


def test_a_step_takes_its_share_of_the_entitys_time_whatever_the_other_processes():
    other = {"processes.q": {"source": "s", "inputs": ["x"]}, "goals.g.processes": ["p", "q"]}
    run = simulate(scenario(Counter(), other | {"entity": {"retraining_takes": 2.56, "learners": 2}}))
    assert run.processes.learner_time[0] == pytest.approx(2, rel=0.01)


def test_until_its_first_fit_a_river_model_gives_way_to_the_mean():
    slow = {"policy": {"kind": "periodic", "every": 100}, "entity.retraining_takes": 50}
    run = simulate(scenario(Counter(), slow, y=1000 + np.arange(200) % 2))
    assert run.uses.answer[32:80].to_numpy() == pytest.approx(1000.5, abs=0.1)


def test_a_river_forest_with_an_open_seed_repeats():
    model = preprocessing.StandardScaler() | forest.ARFRegressor(n_models=2)
    assert simulate(scenario(model)).uses.equals(simulate(scenario(model)).uses)


def test_an_option_that_a_river_pipeline_would_ignore_is_refused():
    model = preprocessing.StandardScaler() | linear_model.LinearRegression()
    with pytest.raises(InputError, match="'l2' is none"):
        scenario(model, {"processes.p.options": {"l2": 1}})
    stiff = scenario(model, {"processes.p.options": {"LinearRegression": {"l2": 1}}})
    assert simulate(stiff).summary["score"] != simulate(scenario(model)).summary["score"]


def test_a_river_model_that_diverges_is_not_scored_on_its_other_rows():
    class Diverging(Counter):
        def predict_one(self, x):
            return np.nan if self.count > 50 else 0

    with pytest.raises(InputError, match="not a finite number"):
        simulate(scenario(Diverging()))
