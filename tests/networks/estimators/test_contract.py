"""What every network promises."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from learnsim import InputError, networks
from learnsim.networks import LVQ, MLP, RBF, SOM, TDNN, Cascade, GProp, Hopfield, Perceptron, Rote
from learnsim.networks.estimators.coding import Classes

SUPERVISED = [
    MLP(epochs=100),
    MLP(rule="quickprop", epochs=100),
    MLP(rule="backprop", batch=8, epochs=50),
    Perceptron(),
    Cascade(3),
    GProp(4, 2),
    RBF(),
    TDNN(lags=3),
    SOM((5, 5), steps=2000),
    LVQ(),
    Rote(),
]
ALL = [*SUPERVISED, Hopfield()]

_rng = np.random.default_rng(0)
KINDS = np.repeat([0, 1, 2], 30)  # sorted, as tables of classes often are
X = 1000 + 50 * np.eye(3, dtype=int)[KINDS] + _rng.integers(-10, 10, (90, 3))
NAMES, NUMBERS = np.array(["oak", "ash", "elm"])[KINDS], 0.5 + X @ [3, -2, 0]
PATTERNS = _rng.choice([-1, 1], (90, 3))


def over(examples):
    return pytest.fixture(params=examples, ids=repr)(lambda request: clone(request.param))


net, supervised = over(ALL), over(SUPERVISED)
numeric = over([net for net in SUPERVISED if not isinstance(net, LVQ)])


@pytest.fixture
def data(net):
    return (PATTERNS, None) if isinstance(net, Hopfield) else (X, NAMES if isinstance(net, LVQ) else NUMBERS)


def test_every_class_is_covered():
    assert {type(net).__name__ for net in ALL} == set(networks.__all__)


def test_the_same_seed_gives_the_same_result(net, data):
    first = net.fit(*data).predict(data[0])
    assert np.array_equal(net.predict(data[0]), first)
    assert np.array_equal(net.fit(*data).predict(data[0]), first)
    assert np.array_equal(clone(net).fit(*data).predict(data[0]), first)


def test_another_seed_gives_another_result():
    assert not np.array_equal(*(MLP(seed=seed).fit(X, NUMBERS).weights_ for seed in (1, 2)))


@pytest.mark.parametrize(
    "form",
    [np.float64, np.float32, np.int16, np.asfortranarray, np.ndarray.tolist, pd.DataFrame],
    ids=lambda form: form.__name__,
)
def test_the_form_of_the_input_changes_nothing(net, data, form):
    x, y = data
    expected = net.fit(x, y).predict(x)
    assert np.array_equal(net.fit(form(x), None if y is None else pd.Series(y)).predict(form(x)), expected)


def test_columns_are_matched_by_name(net, data):
    frame = pd.DataFrame(data[0], columns=list("abc"))
    expected = net.fit(frame, data[1]).predict(frame)
    assert np.array_equal(net.predict(frame[list("cab")]), expected)
    with pytest.raises(InputError, match="lacks the column 'b'"):
        net.predict(frame.rename(columns={"b": "B"}))


def test_the_input_is_left_alone(net, data):
    x = data[0].astype(np.float32)
    net.fit(x, data[1]).partial_fit(x, data[1]).predict(x)
    assert np.array_equal(x, data[0])


def test_a_pickled_network_answers_and_learns_alike(net, data):
    twin = pickle.loads(pickle.dumps(net.fit(*data)))
    assert np.array_equal(twin.predict(data[0]), net.predict(data[0]))
    assert np.array_equal(*(own.partial_fit(*data).predict(data[0]) for own in (net, twin)))


def test_any_number_of_rows_is_answered(net, data):
    answers = net.fit(*data).predict(data[0])
    for rows in np.arange(0), np.arange(1), np.arange(9000) % 90:
        assert np.array_equal(net.predict(data[0][rows]), answers[rows])


def test_predict_before_fit(net):
    with pytest.raises(InputError, match="not fitted"):
        net.predict(PATTERNS)


@pytest.mark.parametrize(("value", "fault"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_a_bad_value_is_located(net, data, value, fault):
    x = data[0].astype(object)
    x[7, 2] = value
    for attempt in (lambda: net.fit(x, data[1])), (lambda: net.fit(*data).predict(x)):
        with pytest.raises(InputError, match="row 7, column 2") as error:
            attempt()
        assert fault in str(error.value)


def test_what_is_no_number_is_refused(net, data):
    text = data[0].astype(object)
    text[7, 2] = "low"
    for x, fault in (
        (text, "'low'"),
        (data[0].astype("M8[D]"), "datetime"),
        (np.ma.masked_greater(data[0], 0), "masked"),
    ):
        with pytest.raises(InputError, match=fault):
            net.fit(x, data[1])


def test_wrong_shapes(net, data):
    x, y = data
    for wrong in x[:, 0], x[None], x[:0], [[1, 1], [1]]:
        with pytest.raises(InputError, match=r"shape|length|dim 3"):
            net.fit(wrong, y)
    with pytest.raises(InputError, match="expecting 3 features"):
        net.fit(x, y).predict(x[:, :2])


def test_wrong_targets_leave_the_network_as_it_was(supervised):
    answers = supervised.fit(X, NAMES).predict(X)
    for y, fault in (NAMES[:5], "90 rows"), ([np.nan, *NAMES[1:]], "row 0"), ([1, np.nan] * 45, "row 1"):
        with pytest.raises(InputError, match=fault):
            supervised.fit(2 * X, y)
    assert np.array_equal(supervised.predict(X), answers)


@pytest.mark.filterwarnings("ignore:A column-vector")
@pytest.mark.parametrize("form", [np.array, list, pd.Series, pd.Categorical, pd.DataFrame])
def test_text_is_classes(supervised, form):
    assert supervised.fit(X, form(NAMES)).predict(X).tolist() == NAMES.tolist()
    assert supervised.classes_.tolist() == ["ash", "elm", "oak"]


def test_whole_numbers_are_classes_on_request(supervised):
    assert np.array_equal(supervised.set_params(classify=True).fit(X, 7 * KINDS).predict(X), 7 * KINDS)
    assert np.array_equal(
        supervised.set_params(classify=None).fit(X, pd.Categorical(KINDS)).predict(X), KINDS
    )


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (KINDS, [0, 1, 2]),
        (np.where(KINDS, 7, -3), [-3, 7]),
        (np.arange(90) % 10, list(range(10))),
        (np.arange(90) % 11, None),
        (np.array([3, 10, 25, 40]), None),
        (KINDS.astype(float), None),
    ],
)
def test_a_few_repeated_integers_are_classes_by_default(y, classes):
    net = MLP(epochs=1).fit(X[: len(y)], y)
    assert net.classes_.tolist() == classes if classes else not hasattr(net, "classes_")
    assert not hasattr(net.set_params(classify=False).fit(X[: len(y)], y), "classes_")


def test_two_integers_are_learned_as_numbers_and_answered_as_classes():
    y = np.where(KINDS, 7, -3)
    classes, numbers = (MLP(epochs=4, classify=classify).fit(X, y) for classify in (None, False))
    assert np.array_equal(classes.weights_, numbers.weights_)
    assert np.array_equal(classes.predict(X), np.where(numbers.predict(X) > 2, 7, -3))


def test_a_target_is_answered_exactly_until_it_varies():
    net = MLP().fit(X, np.full(90, 0.3))
    assert set(net.predict(X)) == {0.3}
    assert len(set(net.partial_fit(X, 1.0 * KINDS).predict(X))) > 1


@given(st.lists(st.floats(-5, 5), min_size=2, max_size=6))
def test_probabilities_are_the_nearest_distribution_to_the_scores(scores):
    [shares] = Classes(np.arange(len(scores)), (0, 1)).probabilities(np.array([scores]))
    assert shares.min() >= 0
    assert shares.sum() == pytest.approx(1)
    away = scores - shares  # no corner of the simplex lies further this way than a projection does
    assert away.max() <= away @ shares + 1e-9


def test_numbers_come_back_in_their_own_units_and_shape(numeric):
    both = np.column_stack([NUMBERS, -1e6 * NUMBERS])
    for y in NUMBERS, NUMBERS[:, None], both:
        assert numeric.fit(X, y).predict(X).shape == y.shape
        assert numeric.score(X, y) > 0.95


def test_one_record_and_constant_columns(supervised):
    assert supervised.fit([[5, 5, 5]], ["oak"]).predict([[5, 5, 5], [0, 1, 2]]).tolist() == ["oak", "oak"]


def test_partial_fit_learns_a_class_that_comes_later(supervised):
    supervised.partial_fit(X[:60], NAMES[:60], classes=["oak", "ash", "elm"])
    for rows in np.random.default_rng(0).integers(90, size=(40, 45)):
        supervised.partial_fit(X[rows], NAMES[rows])
    assert supervised.score(X, NAMES) > 0.95
    with pytest.raises(InputError, match="'yew' was not in the first records"):
        supervised.partial_fit(X[:1], ["yew"])


def test_a_scaling_from_too_few_records_is_refused(supervised):
    supervised.partial_fit(X[:1], NAMES[:1], classes=NAMES)
    with pytest.raises(InputError, match="too few to show how far x varies"):
        supervised.partial_fit(X, NAMES)


def test_work_is_counted(supervised):
    work = supervised.fit(X, NAMES).work_
    assert supervised.partial_fit(X, NAMES).work_ > work > supervised.size_ > 0


def test_scikit_learn_takes_it(supervised):
    assert cross_val_score(make_pipeline(StandardScaler(), supervised), X, NAMES, cv=3).min() > 0.9


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("classify", [None, True, False])
@pytest.mark.parametrize("name", sorted(set(networks.__all__) - {"Hopfield"}))
def test_scikit_learns_own_checks(name, classify):
    net = GProp(4, 2) if name == "GProp" else getattr(networks, name)()
    if (name, classify) == ("LVQ", False):
        pytest.skip("LVQ learns only classes")
    check_estimator(net.set_params(classify=classify))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks_of_a_memory():
    check_estimator(Hopfield(threshold=0.5))


@pytest.mark.parametrize(
    ("load", "scoring"),
    [
        (load_breast_cancer, "accuracy"),
        (load_breast_cancer, "roc_auc"),
        (load_iris, "accuracy"),
        (load_iris, "roc_auc_ovr"),
    ],
)
def test_cross_validation_scores_integer_classes(supervised, load, scoring):
    """Always answering the commonest class would score 0.63 at most."""
    assert cross_val_score(supervised, *load(return_X_y=True), scoring=scoring, cv=3).mean() > 0.75


def test_a_simulation_does_not_import_scikit_learn():
    code = "import sys, learnsim; learnsim.simulate(learnsim.load('xor')); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_scikit_learn_scores_numbers_and_searches():
    search = GridSearchCV(MLP(), {"epochs": [0, 100]}, scoring="neg_mean_squared_error", error_score="raise")
    assert search.fit(X, NUMBERS).best_params_ == {"epochs": 100}


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [
        (MLP(rule="adam"), "rule='adam': should be 'rprop'"),
        (MLP([8, 0]), "hidden=.* greater than or equal to 1"),
        (MLP(epochs="9"), "epochs='9'"),
        (MLP(rate=np.nan), "rate=nan: should be a finite"),
        (MLP([10**6, 10**6]), "dendrites"),
        (MLP(activation="step"), "needs a slope"),
        (MLP(output="sign"), "needs a slope"),
        (MLP(rule="rprop", batch=1), "rule='backprop'"),
        (MLP(rule="backprop", rate=1e6), "diverged"),
        (MLP(initial=[1, 2]), "2 weights"),
        (MLP(output="sigmoid", scale=False), "reach only"),
        (Perceptron("perceptron"), "two values"),
        (Perceptron("delta", output="step"), "needs a slope"),
        (SOM((3,)), "shape"),
        (RBF([[0, 0]]), "3 columns"),
        (LVQ(), "learns classes"),
        (MLP(classify=True), "continuous"),
    ],
    ids=repr,
)
def test_a_wrong_parameter_is_named(wrong, fault):
    with pytest.raises(InputError, match=fault):
        wrong.fit(X, NUMBERS)
    assert not wrong.__sklearn_is_fitted__()


def test_an_unknown_parameter_is_named():
    with pytest.raises(InputError, match="'epoch'"):
        MLP().set_params(epoch=3)


def test_numpy_numbers_serve_as_parameters():
    net = MLP(np.array([3, 2]), epochs=np.int64(7), rate=np.float32(0.1), seed=np.int64(1)).fit(X, NUMBERS)
    assert (net.graph_.hidden, net.epochs_) == (5, 7)
