import math

import pytest

import learnsim
from learnsim.errors import InputError
from learnsim.learning.settings import NETWORKS
from learnsim.scenario.document.overrides import parse_override
from learnsim.scenario.faults import dotted
from learnsim.scenario.loading import load
from learnsim.scenario.resolve import limits
from learnsim.scheduling.policy import Policy
from learnsim.settings import Settings
from small_worlds import REPLAY, SMALL, counting, replay, small


def message(action, *arguments, **options):
    with pytest.raises(InputError) as caught:
        action(*arguments, **options)
    return str(caught.value)


def test_all_faults_come_at_once_each_with_its_file(tmp_path):
    (tmp_path / "base.toml").write_text('duration = 9\n[sources.sky]\nsignals = "many"\n')
    (tmp_path / "a.toml").write_text(
        'extends = "base.toml"\n[entity]\nsped = 3\n[processes.p]\nsource = "skye"\nmemory = 0\n'
        '[goals.g]\nimportance = 6\nprocesses = ["p"]\nusage = { mean = 1, perod = 3 }\n'
    )
    assert sorted(
        message(load, tmp_path / "a.toml", {"seed": -1}).replace(f"{tmp_path}/", "").splitlines()
    ) == [
        "a.toml (override): seed: expected greater than or equal to 0, not -1.",
        "a.toml: entity.sped: unknown key. Did you mean 'speed'?",
        "a.toml: goals.g.importance: expected less than or equal to 5, not 6.",
        "a.toml: goals.g.usage.perod: unknown key. Did you mean 'period'?",
        "a.toml: processes.p.memory: expected greater than or equal to 1, not 0.",
        "a.toml: processes.p.source: there is no source 'skye'. Did you mean 'sky'?",
        "base.toml: sources.sky.signals: expected a whole number, not 'many'.",
    ]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"duration": None}, "duration: this key is needed"),
        ({"duration": math.nan}, "expected a finite number"),
        ({"duration": True}, "not true or false"),
        ({"entity.speed": math.nan}, "entity.speed: expected"),
        ({"entity": {"speed": 1, "retraining_takes": 1}}, "not both"),
        ({"entity.weights": [1, 2]}, "a list of at least 5"),
        ({"speed": 1}, "speed: unknown key here. Its place is [entity], as entity.speed."),
        ({"goals.g.duration": 1}, "Its place is the top of the file."),
        ({"goal.g.uses": 1}, "Did you mean 'goals'?"),
        ({"policy.kind": "periodik"}, "Did you mean 'periodic'?"),
        ({"processes.p.network": "mpl"}, "Did you mean 'mlp'?"),
        ({"processes.p.options.size": 3}, "'mlp' takes none"),
        ({"processes.p.inputs": ["x11"]}, "Did you mean 'x1'?"),
        ({"processes.p.inputs": ["p.y1"]}, "in a circle: p → p"),
        ({"processes.p.inputs": ["x1", "x1"]}, "named twice"),
        ({"processes.p.outputs": ["y2"]}, "Valid names: 'y1'"),
        ({"processes.p.lags.y1": [1]}, "only a table"),
        ({"processes.pp.memory": 3}, "no such table. Did you mean 'p'?"),
        ({"sources.ss.noise": 0}, "no such source. Did you mean 's'?"),
        ({"sources.t": {}, "processes.q": {"source": "t", "inputs": ["p.y1"]}}, "share a source"),
        ({"sources.s.contexts": 2}, "needs context_every"),
        ({"sources.s.file": "a.csv"}, 'needs kind = "table"'),
        ({"goals.g.usage": 3}, "expected { mean"),
        ({"goals.g.usage": "rows"}, "read one table"),
        ({"goals.g.usage.amplitude": 1}, "needs a period"),
        ({"goals.g.usage.phase": "any"}, "expected a number or 'random', not 'any'"),
        ({"goals.g.shocks": [{"at": 1, "lasts": 1}]}, "goals.g.shocks.0.factor: this key is needed"),
        ({"goals.g.shocks.*.at": 1}, "matches nothing"),
        ({"sources.s.count": 2, "goals.g.importance": {"1": 1}}, "member '2' has none"),
        ({"sources.s.count": 100_001}, "limit of 100,000"),
        ({"sources.s.count": 10**30}, "limit of 100,000"),
        ({"processes.p.hidden": [1000, 1000]}, "limit of 1,000,000"),
        ({"duration": 1e11}, "expected uses are over"),
        ({"goals.g.shocks": [{"at": 0, "lasts": 9, "factor": 1e6}] * 99}, "expected uses are over"),
        ({"goals.g.usage": {"amplitude": 1, "period": 1e-9}}, "policy.window: 3.2e+12 steps of 1.25e-10"),
        ({"record.interval": 1e-4}, "reporting intervals are over"),
        ({"sources.s.jump_every": 1e-8}, "jumps and changes of context are over"),
    ],
)
def test_a_fault_names_its_cause(overrides, expected):
    assert expected in message(small, overrides)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"processes.p.memory": 10**8}, "Lower `memory`"),
        ({"sources.s.count": 30, "processes.p.hidden": [900, 900]}, "Lower `memory`"),
        ({"goals.g.uses": 10**7}, "Lower `uses`"),
        ({"goals.g.uses": 10**6, "sources.s.feedback_delay": 100}, "Lower `feedback_delay`"),
        ({"sources.s.count": 100, "record.interval": 0.004}, "Raise `interval`"),
    ],
)
def test_what_would_not_fit_the_machine_is_refused(monkeypatch, overrides, cause):
    monkeypatch.setattr(limits, "machine_memory", lambda: 2e9)
    assert f"there are 2.0 GB. {cause}" in message(small, overrides)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (b"#" * 10_000_001, "limit of 10 MB"),
        (b'extends = "a.toml"', "in a circle"),
        (b'extends = "nothing"', "extends: nothing: there is no such file"),
        ("duration =\N{NO-BREAK SPACE}3".encode(), r"line 1, column 11): 'duration =\xa03'"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b'scenario = "forager"\nreplicates = 3', "this is a study"),
        (b"a" + b".a" * 200_000 + b" = 1", "nested too deeply"),
        (b"format = 99", "A newer version"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_scenario_is_refused(tmp_path, contents, expected):
    (tmp_path / "a.toml").write_bytes(contents)
    assert expected in message(load, tmp_path / "a.toml")


def test_a_run_made_with_a_policy_object_is_not_repeated(tmp_path):
    scenario = small({"policy.kind": "never", "duration": 10})
    learnsim.simulate(scenario, policy=Policy()).save(tmp_path / "run")
    assert "the Python object Policy, so the file cannot repeat it" in message(load, tmp_path / "run")


def test_faults_of_tables():
    assert "it needs a `file`" in message(load, REPLAY)
    assert "URL" in message(load, REPLAY, {"sources.s.file": "https://example.invalid/a.csv"})
    assert "Did you mean 'x'?" in message(replay, counting(3), {"processes.p.inputs": ["xx"]})
    assert "a column of dates" in message(replay, counting(3), {"sources.s.calendar": ["hour"]})


def test_a_networks_options_are_checked_against_its_own_settings(monkeypatch):
    class Boxes:
        class Settings(Settings):
            size: int = 1

    monkeypatch.setitem(NETWORKS, "boxes", Boxes)
    text = message(small, {"processes.p": {"network": "boxes", "options": {"sise": 3}}})
    assert "processes.p.options.sise: unknown key. Did you mean 'size'?" in text


def test_a_failing_plug_in_is_reported_with_its_line(tmp_path):
    (tmp_path / "bad.py").write_text("\n1 / 0")
    assert "bad.py, line 2" in message(load, SMALL, plugins=[tmp_path / "bad.py"])


@pytest.mark.parametrize("text", ["speed", "=3", "a..b=1", "a=[x"])
def test_a_malformed_override_is_refused(text):
    assert message(parse_override, text)


@pytest.mark.parametrize("name", ['a"b', "back\\slash", "a.b", "it's", "x=y", " é ", "[1]"])
def test_a_key_as_a_fault_spells_it_can_be_set(name):
    scenario = load(SMALL | {"goals": {name: SMALL["goals"]["g"]}})
    override = parse_override(f"{dotted(('goals', name, 'uses'))}=7")
    assert scenario.with_(dict([override])).goals[0].uses == 7
