from types import SimpleNamespace

import pytest

import learnsim
from learnsim_analysis.text.scores import ErrorUnit, ErrorUnits, against_last_value
from small_worlds import replay


@pytest.mark.parametrize(
    ("own", "reference", "verdict"),
    [
        (3, 4, "25% better"),
        (5, 4, "25% worse"),
        (12, 4, "3 times worse"),
        (1, 0, "worse"),
        (0, 0, "the same"),
    ],
)
def test_the_verdict_against_the_last_value(own, reference, verdict):
    row = SimpleNamespace(raw_error=own, last_value_error=reference)
    assert against_last_value(row, ErrorUnit.SPREADS)[2] == verdict


def test_a_share_of_wrong_answers_is_a_percentage_and_never_rounds_to_none():
    shown = [ErrorUnit.WRONG.of(error) for error in (0.239, 0, 0.00004, None)]
    assert shown == ["23.9% wrong", "0.0% wrong", "0.004% wrong", "–"]


def test_a_mean_is_a_share_only_if_all_that_it_covers_are_classes():
    outputs = {"p": ["y"], "size": ["z"], "both": ["y", "z"], "fed": ["y"]}
    changes = {"sources.s.outputs": ["y", "z"]}
    for name, own in outputs.items():
        inputs = ["size.z"] if name == "fed" else ["x"]
        changes[f"processes.{name}"] = {"source": "s", "inputs": inputs, "outputs": own}
        changes[f"goals.{name}"] = {"importance": 2, "processes": [name], "usage": "rows"}
    run = learnsim.simulate(replay({"x": [1, 2, 3] * 9, "y": list("abc") * 9, "z": range(27)}, changes))
    units, (spreads, wrong, mixed, *_) = ErrorUnits(run.info), ErrorUnit
    assert [units.process(name) for name in outputs] == [wrong, spreads, mixed, wrong]
    assert [units.goals([name]) for name in outputs] == [wrong, spreads, mixed, mixed]
    assert units.overall == mixed
