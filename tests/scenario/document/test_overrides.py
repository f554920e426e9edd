import pytest

from learnsim import InputError, load
from learnsim.scenario.document.overrides import combined

SETS = {"policy.rest": 2, "policy.epochs": 5}


@pytest.mark.parametrize("sets", [SETS, {"policy": {"rest": 2, "epochs": 5}}])
def test_a_policy_gets_the_shared_keys_that_it_has(sets):
    kinds = ["importance", "Periodic"]
    ours, rival = (load("xor", combined(sets, {"policy.kind": own}, among=kinds)).policy for own in kinds)
    assert (ours.rest, ours.epochs, rival.kind, rival.epochs) == (2, 5, "periodic", 5)


def test_the_scenarios_own_kind_counts_where_no_layer_names_one():
    assert combined(SETS, kind="never", among=["importance"]) == {"policy.epochs": 5}


@pytest.mark.parametrize(
    ("layers", "among"),
    [([SETS, {"policy.kind": "never"}], ["periodic"]), ([SETS | {"policy.kind": "never"}], ["importance"])],
)
def test_a_key_that_is_meant_for_nobody_is_refused(layers, among):
    with pytest.raises(InputError, match=r"policy\.rest"):
        load("xor", combined(*layers, among=among))


def test_a_later_layer_replaces_what_says_the_same_another_way():
    earlier = {"entity.retraining_takes": 2, "goals.g.usage.mean": 1, "sources.s.mean": 1}
    later = {"entity.speed": 1e4, "goals.g.usage.file": "a.csv", "sources.s.file": "b.csv"}
    assert combined(earlier, later) == {"sources.s.mean": 1} | later


def test_a_curve_replaces_every_key_of_a_trace():
    trace = {"file": "calls.csv", "time": "at", "zones": {"BST": 1}, "scale": 2}
    scenario = {
        "duration": 10,
        "sources": {"s": {}},
        "processes": {"p": {"source": "s"}},
        "goals": {"g": {"importance": 1, "processes": ["p"], "usage": trace}},
    }
    assert load(scenario, {"goals.g.usage.mean": 3}).goals[0].usage.rate == 3
