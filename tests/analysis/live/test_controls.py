import shlex

import pytest

import learnsim
from learnsim.policies.settings import POLICIES
from learnsim_analysis.cli.options import load_scenario, overrides
from learnsim_analysis.live.controls import Controls, Launch

SETS = [
    ["policy.rest=2", "entity.retraining_takes=3"],
    ["policy={kind='periodic', every=50, epochs=3}", "seed=4"],
    ["name='12'", 'description=it\'s "odd"', "goals.solve.shocks=[{at=1, lasts=2, factor=3.5}]"],
]


def launched(sets):
    return Launch(load_scenario("xor", sets, None), "xor", overrides(sets))


@pytest.mark.parametrize("sets", SETS)
def test_the_command_gives_the_scenario_on_show_under_every_policy(sets):
    launch = launched(sets)
    start = Controls.of(launch.base)
    assert launch.scenario(start).document() == launch.base.document()
    for policy in POLICIES:
        controls = start._replace(policy=policy, seed="9")
        _, _, source, *words, _, seed = shlex.split(launch.command(controls))
        given = load_scenario(source, words[1::2], None, int(seed))
        assert (given.policy.kind, given.seed) == (policy, 9)
        assert given.document() == launch.scenario(controls).document()


def test_a_setting_stays_with_the_policies_that_have_it():
    launch = launched(["policy.rest=2", "policy.epochs=7"])
    periodic = Controls.of(launch.base)._replace(policy="periodic")
    assert launch.scenario(periodic).policy.epochs == 7
    assert "rest" not in launch.command(periodic)
    with pytest.raises(learnsim.InputError, match="seed"):
        launch.scenario(periodic._replace(seed=""))
