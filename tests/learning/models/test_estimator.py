"""Users' own models, against the backtests that they would have written."""

import copy
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from learnsim import Entity, InputError, load, open_run, simulate
from learnsim.learning.models.fit_cache import shared_fits
from learnsim.plugins import MODELS, POLICIES
from small_worlds import REPLAY

OWN = {
    "processes.p": {"model": "own", "inputs": ["x", "kind"], "memory": 80},
    "entity.retraining_takes": 0,
    "policy": {"kind": "periodic", "every": 50},
    "record": {"uses": True, "score_from": 100},
}
NUMBERS = {"processes.p.inputs": ["x"]}


def shop(rows=400, seed=0):
    chance = np.random.default_rng(seed)
    table = pd.DataFrame({"x": chance.normal(50, 9, rows), "kind": chance.choice(["b", "a", "c"], rows)})
    return table.assign(
        y=table.x + 20 * (table.kind == "a") + np.arange(rows) / 9 + chance.normal(0, 3, rows)
    )


def as_classes(table):
    return table.assign(y=np.where(table.y > table.y.median(), "high", "low"))


def scenario(model, more=None, table=None):
    return load(REPLAY, OWN, tables={"s": shop() if table is None else table}, models={"own": model}).with_(
        more
    )


def pipeline(model):
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((encoder, ["kind"]), remainder=StandardScaler()), model)


def backtest(model, table, method="predict"):
    inputs = table.drop(columns="y")
    fits = (
        (row, clone(model).fit(inputs[row - 80 : row], table.y[row - 80 : row]))
        for row in range(100, 400, 50)
    )
    return np.concatenate([getattr(fit, method)(inputs[row : row + 50]) for row, fit in fits])


class Spy(RegressorMixin, BaseEstimator):
    calls = None

    def fit(self, frame, target):
        Spy.calls.append(("fit", frame.copy(), target.copy()))
        self.mean_ = target.mean()
        return self

    def predict(self, frame):
        Spy.calls.append(("predict", frame.copy(), None))
        return np.full(len(frame), self.mean_)


@pytest.fixture
def calls(monkeypatch):
    """The model is pickled by name, as that of a user's module would be."""
    monkeypatch.setitem(sys.modules, __name__, sys.modules.get(__name__))
    monkeypatch.setattr(Spy, "calls", [])
    return Spy.calls


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("own", Ridge(3)),
        ("ridge", Ridge()),
        ("trees", HistGradientBoostingRegressor(max_iter=30, min_samples_leaf=5)),
    ],
)
def test_periodic_gives_the_answers_of_a_backtest(name, model):
    table = shop()
    table.loc[222, "y"] = 1e5  # the user's model gets even this as it stands
    run = simulate(scenario(pipeline(model), {"processes.p": {"model": name, "lags": {"y": [1, 7]}}}, table))
    lagged = table.assign(**{f"y[-{lag}]": table.y.shift(lag) for lag in (1, 7)})
    assert run.uses.answer[100:].to_numpy() == pytest.approx(backtest(pipeline(model), lagged), rel=1e-9)
    assert run.summary["retrainings"] == run.jobs.retraining.sum() == run.processes.retrainings.item() == 8


@pytest.mark.parametrize(
    ("metric", "theirs"),
    [
        ("mae", metrics.mean_absolute_error),
        ("rmse", metrics.root_mean_squared_error),
        ("mape", metrics.mean_absolute_percentage_error),
    ],
)
def test_the_score_is_scikit_learns_weighted_by_level(metric, theirs):
    second = {"processes.q": {"source": "s", "inputs": ["x"], "model": "ridge"}}
    goal = {"goals.h": {"importance": 4, "processes": ["q"], "usage": "rows"}}
    run = simulate(scenario(pipeline(Ridge()), {"record.metric": metric} | second | goal))
    uses = run.uses.query("scored == 1")
    assert run.summary["score"] == pytest.approx(
        theirs(uses.truth, uses.answer, sample_weight=2.0**-uses.level)
    )
    own = uses.query("process == 'q'")
    assert (
        run.processes.score[1]
        == run.summary["levels"]["4"]["score"]
        == pytest.approx(theirs(own.truth, own.answer))
    )


@pytest.mark.parametrize(
    ("metric", "theirs"), [("log_loss", metrics.log_loss), ("auc", metrics.roc_auc_score)]
)
def test_class_probabilities_are_kept_and_scored(metric, theirs, tmp_path):
    table, model = as_classes(shop()), pipeline(LogisticRegression())
    run = open_run(simulate(scenario(model, {"record.metric": metric}, table)).save(tmp_path / "run"))
    chances = backtest(model, table, "predict_proba")
    low = run.info["classes"]["p"]["y"].index("low")
    assert [own[low] for own in run.uses.probabilities[100:]] == pytest.approx(chances[:, 1].tolist())
    assert run.summary["score"] == pytest.approx(theirs(table.y[100:], chances[:, 1]))


@pytest.mark.parametrize("network", ["mlp", "rbf"])
def test_a_network_has_probabilities_too(network):
    more = {"processes.p": {"model": None, "network": network}, "record.metric": "auc"}
    run = simulate(scenario(Ridge(), more, as_classes(shop())))
    assert np.sum(run.uses.probabilities[100:].tolist(), axis=1) == pytest.approx(1)
    assert run.summary["score"] > 0.75


def test_a_model_gets_the_table_as_the_file_has_it(calls):
    table = shop()
    table.loc[90, "x"] = table.loc[91, "kind"] = table.loc[92, "y"] = np.nan
    simulate(scenario(Spy(), {"processes.p.lags": {"y": [1]}}, table))
    _, frame, target = [own for own in calls if own[0] == "fit"][2]
    expected = (
        table.assign(**{"y[-1]": table.y.shift(1)})[:100].dropna(subset="y")[-80:].reset_index(drop=True)
    )
    pd.testing.assert_frame_equal(frame, expected.drop(columns="y"), check_dtype=False)
    assert target.tolist() == expected.y.tolist()


def test_one_call_answers_all_the_rows_of_a_fit_and_a_shared_fit_is_made_once(calls, tmp_path):
    with shared_fits(tmp_path):
        first = simulate(scenario(Spy()))
        kinds = [kind for kind, _, _ in calls]
        assert (kinds.count("fit"), kinds.count("predict")) == (
            8,
            8 + 1,
        )  # one sees that rows are independent
        calls.clear()
        assert simulate(scenario(Spy()), seed=2).uses.equals(first.uses)
        simulate(scenario(Spy(), {"policy.every": 100}))
    assert "fit" not in {kind for kind, _, _ in calls}


@pytest.mark.parametrize("delay", [0, 5])
@pytest.mark.parametrize("classes", [False, True])
def test_a_river_model_under_online_gives_the_answers_of_river(delay, classes):
    from river import evaluate, linear_model, preprocessing
    from river import metrics as theirs

    table = as_classes(shop()) if classes else shop()
    model = (
        preprocessing.StandardScaler()
        | (linear_model.LogisticRegression if classes else linear_model.LinearRegression)()
    )
    more = {"sources.s.feedback_delay": delay, "processes.p.warmup": 0, "policy": {"kind": "online"}}
    more["record"] = {"score_from": 0, "metric": "log_loss" if classes else "mae"}
    run = simulate(scenario(model, NUMBERS | more, table))
    stream = [({"x": x}, y == "low" if classes else y) for x, y in zip(table.x, table.y, strict=True)]
    metric = theirs.LogLoss() if classes else theirs.MAE()
    score = evaluate.progressive_val_score(stream, model.clone(), metric, delay=delay or None)
    assert run.summary["score"] == pytest.approx(score.get(), rel=1e-9)
    assert run.summary["retrainings"] == 0


def test_partial_fit_learns_in_steps():
    table, model = shop().assign(x=lambda own: own.x / 50), SGDRegressor(random_state=0)
    run = simulate(scenario(model, NUMBERS | {"policy": {"kind": "online"}}, table[:60]))
    expected = [
        model.partial_fit(table[["x"]][row : row + 1], table.y[row : row + 1]).predict(
            table[["x"]][row + 1 : row + 2]
        )[0]
        for row in range(59)
    ]
    assert run.uses.answer[1:].tolist() == pytest.approx(expected)
    classes = as_classes(table[:120]).assign(
        y=lambda own: np.where(own.x > 1, "high", "low"), x=lambda own: own.x - 1
    )
    assert (
        simulate(scenario(SGDClassifier(), NUMBERS | {"policy": {"kind": "online"}}, classes)).summary[
            "score"
        ]
        < 0.3
    )


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("library", ["lightgbm.LGBM", "xgboost.XGB"])
def test_boosting_libraries_take_classes_and_lags(library, classes):
    module, prefix = library.split(".")
    make = getattr(pytest.importorskip(module), prefix + ("Classifier" if classes else "Regressor"))
    model = make(n_estimators=15, learning_rate=0.3, n_jobs=1, verbosity=0 if prefix == "XGB" else -1)
    table = shop().assign(y=lambda own: 9.0 * (own.kind == "a") + own.x / 99)
    table = table.assign(y=np.where(table.y > 5, "yes", "no")) if classes else table
    assert simulate(scenario(model, {"processes.p.lags": {"y": [1]}}, table)).summary["score"] < 0.1


def test_a_model_that_raises_gives_one_message_with_its_process_time_and_cause():
    table = shop().assign(t=pd.date_range("2024-01-01", periods=400, freq="h"))
    table.loc[10, "x"] = np.nan
    with pytest.raises(InputError) as raised:
        simulate(scenario(Ridge(), NUMBERS | {"sources.s.time": "t"}, table))
    assert str(raised.value) == (
        "p, at 2024-01-02 07:00:00: the model 'own' could not be fitted. ValueError: Input X contains NaN."
    )
    assert isinstance(raised.value.__cause__, ValueError)


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ({"processes.p.model": "rigde"}, "'ridge'"),
        ({"processes.p.hidden": [4]}, "setting of a network"),
        ({"processes.p.options": {"alfa": 1}}, "could not be made.*alfa"),
        ({"record.metric": "auc"}, "'y' is a number, so expected one of 'spreads', 'mae'"),
    ],
)
def test_faults_are_found_before_the_run(more, fault):
    with pytest.raises(InputError, match=fault):
        scenario(Ridge(), more)


def test_a_registered_function_makes_the_model_and_a_random_one_repeats(monkeypatch):
    monkeypatch.setitem(MODELS, "forest", lambda trees: pipeline(RandomForestRegressor(trees)))
    forest = scenario(Ridge(), {"processes.p": {"model": "forest", "options": {"trees": 2}}})
    assert simulate(forest).uses.equals(simulate(forest.with_({"seed": 2})).uses)


def test_checking_a_built_in_model_with_a_stated_time_needs_no_compiler_and_no_scikit_learn():
    code = "import sys, learnsim; learnsim.load('xor', {'processes.*': {'model': 'trees', "
    code += "'retraining_takes': 1}}); sys.exit(bool({'numba', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_each_process_has_its_own_time_and_the_price_makes_it_money():
    second = {"source": "s", "inputs": ["x"], "model": "ridge", "retraining_takes": 3}
    more = {"processes.q": second, "goals.g.processes": ["p", "q"], "policy.epochs": 3}
    run = simulate(scenario(pipeline(Ridge()), more | {"entity": {"retraining_takes": 0.5, "price": 7}}))
    assert run.processes.retrainings.tolist() == [8, 8]
    assert run.processes.learner_time.tolist() == pytest.approx([4, 24])
    assert (run.summary["learner_time"], run.summary["cost"]) == pytest.approx((28, 196))


def test_a_time_is_measured_once_and_kept_so_that_the_run_repeats(calls):
    measured = scenario(Spy(), {"entity.retraining_takes": None})
    takes, fits = measured.document()["processes"]["p"]["retraining_takes"], len(calls)
    assert 0 < takes < 1
    assert measured.with_({"policy.every": 70}).processes[0].retraining_takes == takes
    again = load(measured.document(), tables={"s": shop()}, models={"own": Spy()})
    assert len(calls) == fits > 0
    assert simulate(again).jobs.equals(simulate(measured).jobs)


def test_settings_that_a_model_lacks_are_not_tuned():
    tunable = scenario(Ridge()).policy.tunable()
    assert {"every", "records", "correct"} <= set(tunable)
    assert not {"epochs", "decay", "rule"} & set(tunable)


@pytest.mark.parametrize("kind", POLICIES)
def test_every_policy_runs_a_model_and_a_copy_goes_on_alike(kind):
    more = {"policy": {"kind": kind}, "processes.p.model": "ridge", "entity.retraining_takes": 25}
    entity = Entity(scenario(Ridge(), more | {"record.metric": "mae"}))
    entity.advance(180)
    copied, run = pickle.loads(pickle.dumps(copy.deepcopy(entity))).result(), entity.result()
    assert copied.uses.equals(run.uses)
    assert run.summary["retrainings"] > 0
    assert run.summary["score"] < (30 if kind in ("never", "drift") else 11)


@pytest.mark.parametrize(
    ("peek", "last"),
    [
        (lambda frame: frame.shift(-1).fillna(frame).fillna(0), Ridge()),
        # Its first fits have too few records for a split, and so hide the look.
        (lambda frame: frame.shift(-1).fillna(frame), HistGradientBoostingRegressor(max_iter=5)),
        (lambda frame: frame.bfill().fillna(0), Ridge()),
        (lambda frame: frame.fillna(frame.mean()).fillna(0), Ridge()),
    ],
)
def test_a_pipeline_that_looks_at_other_rows_is_never_shown_later_ones(peek, last):
    model, table = make_pipeline(FunctionTransformer(peek), last), shop(160)
    table.loc[120, "x"] = np.nan
    changed = table.assign(x=table.x.where(table.index <= 120, -table.x))
    one, other = (simulate(scenario(model, NUMBERS, own)).uses.answer[:121] for own in (table, changed))
    assert one.equals(other)


def test_a_later_row_is_a_fault_only_of_the_fit_that_must_answer_it():
    table = shop()
    table.loc[222, "x"] = np.nan
    with pytest.raises(InputError, match=r"222.*could not predict"):
        simulate(scenario(Ridge(), NUMBERS, table))


@pytest.mark.parametrize("kind", ["online", "threshold"])
def test_a_model_that_cannot_answer_from_a_handful_of_records_waits_for_more(kind):
    run = simulate(scenario(KNeighborsRegressor(), NUMBERS | {"policy": {"kind": kind}}, shop(40)))
    assert run.summary["retrainings"] > 20


def test_classes_that_are_whole_numbers_reach_the_model_as_such():
    table = shop().assign(y=lambda own: (own.x > 50).astype(int))
    model = GridSearchCV(pipeline(LogisticRegression(class_weight={0: 1, 1: 9})), {}, scoring="f1", cv=2)
    run = simulate(scenario(model, {"sources.s.categories": ["y"], "record.metric": "log_loss"}, table))
    chances = backtest(model, table, "predict_proba")
    assert run.summary["score"] == pytest.approx(metrics.log_loss(table.y[100:], chances))


def test_boosting_libraries_work_inside_other_estimators():
    xgboost, lightgbm = pytest.importorskip("xgboost"), pytest.importorskip("lightgbm")
    table, few = shop(200).assign(y=lambda own: 9.0 * (own.kind == "a")), {"n_estimators": 9, "n_jobs": 1}
    light = lightgbm.LGBMRegressor(learning_rate=0.5, min_child_samples=5, verbosity=-1, **few)
    for model, own in [
        (pipeline(xgboost.XGBClassifier(**few)), table.assign(y=table.kind)),
        (TransformedTargetRegressor(xgboost.XGBRegressor(**few)), table),
        (GridSearchCV(light, {"num_leaves": [3]}, cv=2), table),
    ]:
        assert simulate(scenario(model, {}, own)).summary["score"] < 0.1


@pytest.mark.parametrize("library", ["lightgbm.LGBM", "xgboost.XGB"])
def test_the_positive_class_of_a_booster_is_1_whichever_comes_first(library):
    module, prefix = library.split(".")
    make = getattr(pytest.importorskip(module), prefix + "Classifier")
    model = make(n_estimators=9, scale_pos_weight=9, n_jobs=1, verbosity=0 if prefix == "XGB" else -1)
    table = shop().assign(y=1 - np.arange(400) % 2)
    run = simulate(
        scenario(model, NUMBERS | {"sources.s.categories": ["y"], "record.metric": "log_loss"}, table)
    )
    chances = backtest(model, table[["x", "y"]], "predict_proba")
    assert run.summary["score"] == pytest.approx(metrics.log_loss(table.y[100:], chances), rel=1e-5)


def test_a_search_that_fails_gives_the_cause():
    with pytest.raises(InputError, match=r"fits failed.*could not convert string"):
        simulate(scenario(GridSearchCV(Ridge(), {"alpha": [1]}, cv=2)))


def test_a_class_that_the_model_rules_out_leaves_its_correction_finite():
    table = shop(1300).assign(y=np.where(np.arange(1300) < 50, "low", "high"))
    more = {"policy": {"kind": "never", "correct": True}, "processes.p.model": "ridge"}
    entity = Entity(scenario(Ridge(), more, table))
    entity.advance(1290)
    correction = entity.processes["p"].knowledge.correction
    assert np.abs(correction._offsets).max() < 700  # beyond which the odds overflow


def test_the_time_of_one_process_leaves_that_of_an_untimed_network_alone():
    network = {"processes.q": {"source": "s", "inputs": ["x"]}, "goals.g.processes": ["p", "q"]}
    more = network | {"entity": {"retraining_takes": None, "learners": 2}}
    runs = (
        simulate(scenario(pipeline(Ridge()), more | {"processes.p.retraining_takes": own})) for own in (0, 9)
    )
    free, slow = (run.processes.learner_time[1] for run in runs)
    assert free == slow > 0


def test_value_runs_a_free_network_beside_a_model_that_takes_time():
    network = {"processes.q": {"source": "s", "inputs": ["x"]}, "goals.g.processes": ["p", "q"]}
    more = network | {"policy": {"kind": "value"}, "processes.p.retraining_takes": 5}
    processes = simulate(scenario(pipeline(Ridge()), more)).processes
    assert processes.learner_time.tolist() == [5 * processes.retrainings[0], 0]


def test_until_the_first_fit_a_class_is_as_likely_as_it_has_been_common():
    table = shop().assign(y=np.where(np.arange(400) % 4, "common", "rare"))
    more = {"processes.p.model": "ridge", "entity.retraining_takes": 999, "record.metric": "log_loss"}
    entropy = -(0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    assert simulate(scenario(Ridge(), more, table)).summary["score"] == pytest.approx(entropy, abs=0.01)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_model_may_lack_an_answer_after_its_first_steps():
    more = NUMBERS | {"policy": {"kind": "online"}, "record": {"metric": "auc", "score_from": 0}}
    table = shop(70).assign(y=lambda own: np.where(own.x > 50, "high", "low"))
    assert simulate(scenario(GaussianNB(), more, table)).summary["score"] > 0.9


def test_a_model_prints_beside_the_output_and_warns_once(capsys):
    def loud(frame):
        print("hello")
        warnings.warn("careful", stacklevel=1)
        return frame

    with pytest.warns(UserWarning, match="careful") as caught:
        simulate(scenario(make_pipeline(FunctionTransformer(loud), Ridge()), NUMBERS))
    printed = capsys.readouterr()
    assert (len(caught), printed.out) == (1, "")
    assert "hello" in printed.err
