"""Other kinds of network in a simulation, G-Prop as a technique, and noise on a stall."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from learnsim import InputError, load, simulate
from learnsim.plugins import NETWORKS
from pupils import Pupil, total
from small_worlds import replay, small

GATE = {"sources.s.kind": "logic"}


@pytest.fixture
def plug(monkeypatch):
    return lambda model: monkeypatch.setitem(NETWORKS, "own", model)


def run_of(network, more=None):
    return simulate(small({"processes.p.network": network, "goals.g.importance": 5} | (more or {})))


@pytest.mark.parametrize("network", ["rbf", "som", "rote"])
def test_it_learns_numbers_by_fitting_alone(network):
    run = run_of(network, {"sources.s.signals": 2, "sources.s.outputs": 2})
    assert run.summary["weighted_error"] < 0.3  # answering the mean gives 0.8
    assert set(run.jobs.technique) - {""} == {"fit"}
    assert not {"incremental_adjust", "rewire"} & set(run.jobs.type)
    assert run.processes.dendrites.item() > 40
    assert run.dendrites.empty


@pytest.mark.parametrize("network", ["rbf", "som", "lvq", "rote"])
def test_it_learns_xor(network):
    assert run_of(network, GATE).summary["weighted_error"] < 0.02


def test_a_cascade_grows_and_a_perceptron_does_not():
    fast = GATE | {"entity.speed": 1e5, "duration": 1500}
    cascade, perceptron = (run_of(network, fast).processes.iloc[0] for network in ("cascade", "perceptron"))
    assert cascade.neurons > perceptron.neurons == 1
    assert cascade.error < perceptron.error / 2


@pytest.mark.parametrize("policy", ["never", "periodic", "online", "thief", "value"])
def test_every_kind_of_job_becomes_a_fit(policy):
    assert run_of("rbf", {"policy.kind": policy, "sources.s.signals": 2}).summary["weighted_error"] < 0.3


@pytest.mark.parametrize("type", ["adjust", "historical_adjust", "learn", "historical_learn", "certainty"])
def test_a_type_is_measured_as_for_a_network_with_weights(plug, type):
    plug(LinearRegression)
    adapted, plain = Pupil(network="own"), Pupil(network="perceptron")
    plain.knowledge.model.weights[:] = 0
    for pupil in adapted, plain:
        pupil.serve(pupil.rows(total, 100))
    assert adapted.do(type).before == pytest.approx(plain.do(type).before, rel=1e-4)
    assert adapted.outcome == "met"
    assert adapted.answers(np.array([[1.0, 2, np.nan]])) == pytest.approx(3, abs=0.02)


class Mean:
    size_, work_, off = 3, 1e6, 0

    def fit(self, x, y):
        self.mean = y.mean() + self.off

    def predict(self, x):
        return np.full(len(x), self.mean)


def test_a_models_own_work_is_charged(plug):
    plug(Mean)
    pupil = Pupil(network="own")
    pupil.serve(pupil.rows(total, 100))
    assert 1e6 + 100 * 3 < pupil.compute("historical_learn").work < 1e6 + 2000


@pytest.mark.parametrize("off", [5, np.nan])
def test_a_bad_fit_never_serves(plug, off):
    plug(type("Off", (Mean,), {"off": off}))
    assert run_of("own").summary["weighted_error"] < 1.2


def test_a_random_model_repeats_with_the_run(plug):
    plug(ExtraTreesRegressor)
    more = {"processes.p.options": {"n_estimators": 2}, "duration": 120}
    assert run_of("own", more).jobs.equals(run_of("own", more).jobs)


def test_a_classifier_meets_classes_as_they_arrive(plug):
    plug(LogisticRegression)
    x = np.append(np.zeros(40), np.arange(260) % 3)
    scenario = replay({"x": x, "y": np.array(["b", "a", "c"])[x.astype(int)]}, {"processes.p.network": "own"})
    assert simulate(scenario).usage.error.dropna().tail(20).max() == 0


def test_too_few_records_fail_a_job_and_a_wrong_model_stops_the_run(plug):
    plug(KNeighborsRegressor)
    jobs = run_of("own", {"processes.p.options": {"n_neighbors": 30}}).jobs
    assert "fit" in set(jobs.technique)
    with pytest.raises(InputError, match=r"'own' could not be fitted: .*n_neighbors"):
        run_of("own", {"processes.p.options": {"n_neighbors": -1}})
    with pytest.raises(InputError, match=r"'own' could not be made: .*neighbours"):
        run_of("own", {"processes.p.options": {"neighbours": 3}})
    plug(LinearRegression)
    with pytest.raises(InputError, match="could not be fitted"):
        run_of("own", GATE)


@pytest.mark.parametrize(
    ("process", "fault"),
    [
        ({"network": "lvq"}, "only classes"),
        ({"network": "rbf", "options": {"centers": 5}}, "'centres'"),
        ({"network": "som", "hidden": [4]}, "no hidden layers"),
        ({"network": "rote", "max_neurons": 4}, "does not widen"),
    ],
)
def test_faults_are_found_before_the_run(process, fault):
    with pytest.raises(InputError, match=fault):
        small({f"processes.p.{key}": value for key, value in process.items()})


def test_checking_needs_no_compiler():
    code = "import sys, learnsim; learnsim.load('mixed-networks'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_best_network_of_the_shipped_scenario_depends_on_the_source():
    processes = simulate(load("mixed-networks", {"duration": 1500})).processes.set_index("process")
    assert processes.error.filter(like="curve").idxmin() == "curve_mlp"
    assert processes.work.filter(like="gate").idxmin() == "gate_rote"


@pytest.mark.parametrize("activation", ["tanh", "sign"])
def test_gprop_is_a_technique_on_request(activation):
    more = {"policy.techniques": ["gprop"], "processes.p.activation": activation}
    jobs = run_of("mlp", more | {"processes.p.technique_options.gprop.population": 4}).jobs
    assert set(jobs.technique) - {""} == {"gprop"}
    assert "improved" in set(jobs.outcome)
    assert "gprop" not in set(run_of("mlp").jobs.technique)


def test_certainty_shakes_off_a_stall():
    pupil = Pupil(forgets=False)
    pupil.serve(pupil.rows(lambda a, b: a * b, 200))
    pupil.do("adjust", "equal")
    pupil.knowledge.model.weights[:] = 0  # no slope leads away from here
    result = pupil.do("certainty", "rprop")
    assert result.technique == "escape"
    assert pupil.errors().mean() == pytest.approx(result.after, rel=1e-3)
    assert result.after < result.before / 2
