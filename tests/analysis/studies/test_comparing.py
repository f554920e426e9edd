import numpy as np
import pytest
from scipy import stats

import learnsim
from learnsim_analysis.studies import compare, open_sweep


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
