import subprocess
import sys

import numpy as np
import pytest
from rich.console import Console

import learnsim
from learnsim.scenario.estimates.outlook import Outlook
from learnsim_analysis.preflight.scenario_check import check
from small_worlds import SMALL, counting, replay, small


def printed(scenario):
    console = Console(width=300)
    with console.capture() as capture:
        console.print(check(scenario))
    return capture.get()


def test_a_sound_scenario_gets_its_defaults_and_no_warning():
    text = printed(small({"name": "[bold]a[/x]"}))
    assert "[bold]a[/x] is valid" in text
    assert "entity.speed" in text
    assert "24,500" in text
    assert "Warning" not in text


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        ({"goals.g.lasts": 10}, "always in use: p"),
        ({"policy": {"kind": "periodic", "every": 10}, "entity.retraining_takes": 25}, "takes 2.5 times"),
        ({"sources.s.jump_every": 5}, "more work is asked for"),
        ({"processes.p.warmup": 999}, "no use is likely to be scored for: g"),
        ({"processes.q.source": "s"}, "no goal uses: q"),
    ],
)
def test_warnings(overrides, warning):
    assert warning in printed(small(overrides))


def test_many_processes_take_few_lines():
    many = {f"processes.q{number}.source": "s" for number in range(300)}
    assert printed(small(many | {"sources.s.count": 10})).count("\n") < 45


def test_the_scored_uses_are_those_of_a_run():
    table = counting(300)
    table["y"][200:230] = np.nan
    generated = small({"duration": 4000, "goals.g.uses": 3, "record.score_from": 1000})
    for scenario, slack in ((replay(table, {"sources.s.feedback_delay": 20}), 0.05), (generated, 0.1)):
        scored = learnsim.simulate(scenario).summary["scored"]
        assert Outlook(scenario).scored_uses(scenario.goals[0]) == pytest.approx(scored, rel=slack)


def test_checking_loads_neither_numba_nor_mesa():
    code = (
        "import sys, learnsim; from learnsim_analysis.preflight.scenario_check import check; "
        f"check(learnsim.load({SMALL})); print(sys.modules.keys() & {{'numba', 'mesa', 'pandas'}})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
