import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import learnsim
from learnsim_analysis.studies import Sweep, compare, open_sweep
from learnsim_analysis.studies.intervals import estimate
from learnsim_analysis.studies.results.comparison import undominated, work_to_reach


def synthetic(errors):
    """A sweep with this array of weighted errors, by case, experiment and seed."""
    index = pd.MultiIndex.from_product(map(range, errors.shape), names=["case", "experiment", "seed"])
    runs = index.to_frame(index=False)
    sweep = Sweep.__new__(Sweep)
    sweep.varied = ["experiment"]
    sweep.runs = runs.assign(point=runs.index // errors.shape[2], message="", weighted_error=errors.ravel())
    return sweep


@pytest.mark.parametrize("replicates", [5, 30])
@pytest.mark.parametrize("noise", ["normal", "gumbel"])
def test_intervals_cover_a_known_difference(replicates, noise):
    random, shape = np.random.default_rng(0), (4000, replicates)
    worlds = random.lognormal(0, 1, shape)  # what a seed does to both sides dwarfs the difference
    errors = worlds + getattr(random, noise)(0, 0.05, (2, *shape)) + np.array([0, 0.1])[:, None, None]
    found = synthetic(errors).differences().query("case == 1")
    assert 0.93 <= ((found["low"] <= 0.1) & (found["high"] >= 0.1)).mean() <= 0.97
    assert (found["high"] - found["low"]).median() < 0.3


def test_a_failed_run_drops_its_pair_and_the_interval_is_scipys():
    errors = np.random.default_rng(0).random((2, 1, 8))
    errors[0, 0, 2] = errors[1, 0, 5] = np.nan
    found = synthetic(errors).differences().iloc[1]
    known = stats.ttest_rel(errors[1, 0], errors[0, 0], nan_policy="omit").confidence_interval()
    assert (found["low"], found["high"], found["runs"]) == pytest.approx((*known, 6))


def test_one_value_gives_no_interval_and_none_gives_no_mean():
    np.testing.assert_equal(tuple(estimate([[3, np.nan]])), ([3, np.nan], [np.nan] * 2, [np.nan] * 2))


def test_a_policy_differs_from_itself_by_exactly_0():
    # An `a` that `history = false` never reads makes the third a run of its own, with the same results.
    policies = [{"history": False}, {"history": False}, {"history": False, "a": 9}]
    result = compare("tiny.toml", policies, replicates=3, jobs=0)
    assert result.simulated == 6
    for entry in result.policies:
        assert list(entry["levels"]) == ["2", "4"]
        for own in (entry, *entry["levels"].values()):
            assert (own["difference"], own["low"], own["high"]) == (0, 0, 0)


def test_a_difference_is_from_the_first_policy_at_the_same_point():
    result = compare("tiny.toml", ["periodic", "never"], {"entity.speed": [1e3, 1e5]}, replicates=3, jobs=0)

    def errors(kind):
        scenario = learnsim.load("tiny.toml", {"entity.speed": 1e5, "policy.kind": kind})
        return [learnsim.simulate(scenario, seed).summary["levels"]["4"]["error"] for seed in (1, 2, 3)]

    entry = result.policies[3]
    assert (entry["policy"], entry["at"]) == ("never", {"entity.speed": 1e5})
    known = stats.ttest_rel(errors("never"), errors("periodic")).confidence_interval()
    assert (entry["levels"]["4"]["low"], entry["levels"]["4"]["high"]) == pytest.approx(known)


def test_a_policy_key_goes_to_the_policies_that_have_it():
    result = compare("tiny.toml", ["periodic", "never"], overrides={"policy.every": 7}, replicates=1, jobs=0)
    assert [entry["settings"].get("every") for entry in result.policies] == [7, None]
    with pytest.raises(learnsim.InputError, match=r"none of the policies .* 'every'"):
        compare("tiny.toml", ["periodic", "never"], overrides={"policy.evry": 7})


def test_tuning_gives_each_policy_the_same_budget_on_other_seeds():
    def tuned():
        policies = {"ours": "importance", "rival": {"kind": "periodic", "epochs": 7}}
        budget = {"tune": True, "trials": 6, "trial_replicates": 2}
        return compare("tiny.toml", policies, replicates=2, jobs=0, out="out", **budget)

    result = tuned()
    assert result.trials.groupby("policy").size().to_dict() == {"ours": 12, "rival": 12}
    assert not set(result.trials["seed"]) & set(result.runs["seed"])
    assert result.policies[1]["settings"]["epochs"] == 7
    for entry in result.policies:
        trials = result.trials[result.trials["policy"] == entry["policy"]]
        scenario = learnsim.load("tiny.toml", {"policy": entry["settings"]})
        errors = [learnsim.simulate(scenario, seed).summary["weighted_error"] for seed in {*trials["seed"]}]
        assert np.mean(errors) == pytest.approx(trials.groupby("point")["weighted_error"].mean().min())
    again = tuned()
    assert (again.simulated, open_sweep("out").policies) == (0, result.policies)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=8))
def test_the_frontier_is_what_nothing_beats(pairs):
    found = undominated(pd.DataFrame(pairs, columns=["work", "weighted_error"], dtype=float))
    unbeaten = [a for a in pairs if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in pairs)]
    assert list(found.itertuples(index=False, name=None)) == sorted(unbeaten)


def test_the_work_to_reach_an_error_is_never_extrapolated():
    frontier = pd.DataFrame({"work": [10, 1000], "weighted_error": [0.4, 0.1]})
    assert [work_to_reach(frontier, error) for error in (0.9, 0.2, 0.05)] == pytest.approx([10, 100, np.inf])
