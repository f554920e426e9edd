import json
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

from learnsim.errors import InputError
from learnsim.scenario.document.files import shipped
from learnsim.scenario.document.overrides import parse_override
from learnsim.scenario.loading import load
from small_worlds import REPLAY, SMALL, counting, drawn, replay, small

TOML = """description = "Café"
duration = 100
[policy]
kind = "periodic"
every = 7
[sources.s]
jump_every = 30
[processes.p]
source = "s"
[goals.g]
importance = 1
processes = ["p"]
usage = { mean = 1, amplitude = 0.5, period = 10 }
"""
PLUGIN = """
from learnsim.world.column import Column
from learnsim.world.source import SOURCES, Layout, Source, SourceSettings

class Line(Source):
    class Settings(SourceSettings):
        slope: float = 1
        def layout(self):
            return Layout(inputs=(Column("x"),), outputs=(Column("y"),))
    def fill(self, rows, times):
        rows[:, 1] = self.settings.slope * rows[:, 0]

SOURCES.add("line", Line)
"""


def recorded(scenario, path):
    record = {
        "scenario": scenario.document(),
        "data": scenario.data_hashes,
        "plugins": scenario.plugin_hashes,
    }
    path.write_text(json.dumps({"format": 1, **record}, allow_nan=False))
    return path


def test_every_shipped_scenario_loads():
    for name, description in shipped().items():
        assert load(name).description == description != ""


def test_defaults_come_from_the_work_of_answering_and_retraining():
    scenario = small({"goals.g.uses": 3, "processes.p.cost": 2})
    assert scenario.processes[0].dendrites == 5 * 8 + 9
    assert (scenario.entity.speed, scenario.record.interval) == (1000 * 0.5 * 3 * 2 * 49, 2)
    timed = scenario.with_({"entity": {"retraining_takes": 4, "overhead": 10}})
    assert timed.entity.speed == (10 + 2 * 49 * 256 * 91) / 4


def test_a_process_takes_its_level_and_gap_from_all_its_goals():
    (process,) = small({"goals.h": {"importance": 4, "processes": ["p"], "usage": {"mean": 1.5}}}).processes
    assert (process.level, process.mean_gap) == (2, 0.5)


def test_a_goal_on_a_family_and_a_single_process_is_copied_for_each_member():
    scenario = small(
        {"sources.t": {"count": 2}, "processes.q": {"source": "t"}, "goals.g.processes": ["q", "p"]}
    )
    assert {goal.name: goal.processes for goal in scenario.goals} == {
        "g[1]": ("p", "q[1]"),
        "g[2]": ("p", "q[2]"),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a.toml").write_text(TOML, encoding, newline=newline)
    scenario = load(tmp_path / "a.toml")
    assert (scenario.name, scenario.description, scenario.policy.every) == ("a", "Café", 7)


def test_keywords_may_be_in_any_letter_case():
    def document(spell):
        source = {"kind": spell("logic"), "gate": spell("and")}
        words = {"goals.g.usage.phase": "random", "processes.p.network": "mlp", "time_unit": "day"}
        return small({"sources.s": source} | {key: spell(word) for key, word in words.items()}).document()

    assert document(str.upper) == document(str)
    assert replay(counting(3), {"goals.g.usage": "Rows"}).duration == 2


def test_extends_merges_tables_but_another_policy_starts_afresh(tmp_path):
    (tmp_path / "base.toml").write_text(TOML)
    (tmp_path / "same.toml").write_text('extends = "base.toml"\npolicy.epochs = 3\nsources.s.jump_at = [5]')
    (tmp_path / "other.toml").write_text('extends = "same.toml"\npolicy.kind = "never"')
    same, other = load(tmp_path / "same.toml"), load(tmp_path / "other.toml")
    assert (same.name, same.policy.every, same.policy.epochs) == ("same", 7, 3)
    assert (other.policy.kind, other.policy.epochs) == ("never", 30)
    assert [event[0] for event in other.world(1).events()] == [5]


def test_paths_are_relative_to_the_file_that_gives_them(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "rows.csv").write_text("x,y\n1,2\n3,4\n")
    document = REPLAY | {"sources": {"s": {**REPLAY["sources"]["s"], "file": "rows.csv"}}}
    (tmp_path / "in" / "base.json").write_text(json.dumps(document))
    (tmp_path / "top.toml").write_text('extends = "in/base.json"')
    scenario = load(tmp_path / "top.toml")
    recorded(scenario, tmp_path / "run.json")
    assert drawn(load(tmp_path))[1].tolist() == [[1, 2], [3, 4]]

    (tmp_path / "in" / "rows.csv").write_text("x,y\n1,2\n3,5\n")
    assert drawn(pickle.loads(pickle.dumps(scenario)).with_({"seed": 2}))[1][-1, -1] == 4
    with pytest.raises(InputError, match=r"rows\.csv has changed"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("entity.speed=1e5", ("entity.speed", 1e5)),
        ("entity.speed = inf", ("entity.speed", math.inf)),
        ("policy.kind=never", ("policy.kind", "never")),
        ("processes.*.hidden=[4, 2]", ("processes.*.hidden", [4, 2])),
        ('goals."a=b.c".usage={ mean = 1 }', ('goals."a=b.c".usage', {"mean": 1})),
        ("description=a=b", ("description", "a=b")),
    ],
)
def test_an_override_is_toml_or_a_bare_word(text, parsed):
    assert parse_override(text) == parsed


def test_overrides_reach_wildcards_quoted_names_and_items_of_lists():
    base = small({'processes."a.b"': {"source": "s"}, "processes.*.hidden": np.array([3, 5])})
    changed = base.with_({'processes."a.b".hidden.1': 7, "processes.p.hidden.*": 2})
    assert [process.learning.hidden for process in changed.processes] == [(3, 7), (2, 2)]
    assert [process.learning.hidden for process in base.with_().processes] == [(3, 5), (3, 5)]


def test_a_record_repeats_its_scenario(tmp_path):
    scenario = small({"entity.speed": math.inf, "sources.s": {"count": 2, "decoys": 1}})
    again = load(recorded(scenario, tmp_path / "run.json"))
    assert (again.entity.speed, again.policy) == (math.inf, scenario.policy)
    assert (again.processes, again.document()) == (scenario.processes, scenario.document())


def test_a_plug_in_travels_with_its_scenario_but_not_with_its_record(tmp_path):
    plugin = tmp_path / "line.py"
    plugin.write_text(PLUGIN)
    scenario = load(SMALL, {"sources.s": {"kind": "line", "slope": 3}}, plugins=[plugin])
    record = recorded(scenario, tmp_path / "run.json")
    assert load(record, plugins=[plugin]).document() == scenario.document()
    with pytest.raises(InputError, match="must be given again"):
        load(record)
    plugin.write_text(PLUGIN + "# edited")
    sent = pickle.dumps(scenario)
    with pytest.raises(InputError, match="has changed"):
        load(record, plugins=[plugin])

    plugin.unlink()
    worker = (
        "import pickle, sys; world = pickle.load(sys.stdin.buffer).world(1); "
        "print(*next(world.pursuits('g')).sheets['p'][0])"
    )
    x, y = map(float, subprocess.check_output([sys.executable, "-c", worker], input=sent).split())
    assert y == 3 * x != 0


def test_an_installed_plug_in_is_found(tmp_path):
    (tmp_path / "line.py").write_text(PLUGIN)
    (info := tmp_path / "line-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: line\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[learnsim]\nline = line\n")
    code = f"import learnsim; s = learnsim.load({SMALL}, {{'sources.s.kind': 'line'}}); print(s.feeds['p'])"
    assert "column='y'" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
