import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, event, example, given, settings
from hypothesis import strategies as st

from learnsim import Entity
from learnsim_analysis.report.verdict import verdict
from learnsim_analysis.studies import open_sweep

QUICK = ["--jobs", 0, "--no-plots"]


def test_sweep_prints_a_table_and_finds_its_own_folder_again(cli):
    words = ["sweep", "tiny.toml", "--vary", "entity.speed=1e3,1e5", "--set", "duration=50"]
    first = cli(*words, "--replicates", 2, *QUICK)
    (folder,) = Path("runs").iterdir()
    assert first.status == 0
    assert f"{open_sweep(folder).table['weighted_error'][1]:.3g}" in first.out.splitlines()[5]
    summary = json.loads(cli(*words, "--replicates", 3, "--json", *QUICK).out)
    assert (summary["folder"], summary["runs"], summary["simulated"]) == (str(folder), 6, 2)
    assert open_sweep(folder).info["command"] == [*words, "--replicates", "3"]


def test_compare_prints_differences_as_text_and_as_json(cli):
    words = ["compare", "tiny.toml", "--policies", 'never,{kind="periodic",every=5}', "--tune", "--trials", 2]
    text = cli(*words, "--replicates", 3, *QUICK).out
    assert all(part in text for part in ("differences from never", "periodic every=5", "level 4", "Tuned"))
    reference, other = json.loads(cli(*words, "--replicates", 3, "--json", *QUICK).out)["policies"]
    assert other["low"] < other["difference"] < other["high"]
    assert other["difference"] == pytest.approx(other["weighted_error"] - reference["weighted_error"])
    assert (other["settings"]["every"], other["work"] > 0) == (5, True)


def test_runs_in_which_nothing_was_scored_are_told(cli):
    done = cli("sweep", "tiny.toml", "--vary", "processes.p.warmup=4,999", "--replicates", 1, *QUICK)
    assert (done.status, "In 1 of 2 runs, no use was scored" in done.out) == (0, True)


@pytest.mark.parametrize("moods", ["raises", "calm,raises"])
@pytest.mark.parametrize("command", [["sweep"], ["compare", "--policies", "moody,moody"]])
def test_failed_runs_are_told_and_give_status_1(command, moods, cli):
    more = ["--plugin", "moody.py", "--vary", f"policy.mood={moods}", "--replicates", 1, "--jobs", 0]
    done = cli(*command, "table.toml", *more)
    assert done.status == 1
    assert "× RuntimeError: =1+1 went wrong (first at policy.mood = raises" in done.err
    as_it_happened = done.err.partition("Saved in")[0]
    assert re.search(r"Failed: policy.mood = raises, .*seed = 1: RuntimeError", as_it_happened)


def test_a_policy_that_always_crashes_is_no_tie(cli):
    policies = 'never,{kind="moody",mood="raises"},periodic'
    words = ["tiny.toml", "--plugin", "moody.py", "--policies", policies, "--replicates", 3, "--out", "out"]
    text = " ".join(cli("compare", *words, *QUICK).out.split())
    assert "no result – 3 of 3 runs failed" in text
    told = " ".join(verdict(open_sweep("out")))
    assert all("moody mood=raises is not ranked: 3 of 3 runs failed" in own for own in (text, told))
    assert "raises has no run to pair" in told


def test_a_setting_that_lost_runs_is_not_named_best(cli, monkeypatch):
    def result(entity, whole=Entity.result):
        return whole(entity) if entity.run_seed == 1 or entity.spec.entity.speed < 1e5 else 1 / 0

    monkeypatch.setattr(Entity, "result", result)
    done = cli(
        "sweep", "tiny.toml", "--vary", "entity.speed=1,10,1e5", "--replicates", 3, "--out", "out", *QUICK
    )
    assert open_sweep("out").table["weighted_error"].idxmin() == 2
    for told in (" ".join(done.out.split()), " ".join(verdict(open_sweep("out")))):
        assert "100000" not in told.partition("The least mean weighted")[2].partition("The greatest")[0]
        assert "at entity.speed = 100000, where 2 of 3 runs failed" in told


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sweep tiny.toml --vary entity.sped=1,2", "Did you mean 'speed'?"),
        ("sweep tiny.toml --vary entity.speed", "expected KEY=A,B,C"),
        ("sweep tiny.toml --vary entity.speed=", "one or more values"),
        ("sweep tiny.toml --vary duration=1 --vary duration=2", "given twice"),
        ("sweep tiny.toml --vary name=caf\udce9", "not UTF-8 text"),
        ("sweep tiny.toml --vary case=1,2", "[cases.NAME]"),
        ("sweep tiny.toml --vary seed=1,2", "Give `replicates`"),
        ("sweep tiny.toml --replicates 1000001", "replicates: expected"),
        ("sweep tiny.toml --vary duration=1,2 --replicates 500001", "1,000,002 runs are over the limit"),
        ("sweep tiny.toml --vary duration=1,2 --samples 8", "a grid takes every combination"),
        ("sweep tiny.toml --jobs -1", "jobs: expected"),
        ("sweep tiny.toml --out rows.csv", "not an empty folder"),
        ("sweep capacty", "Did you mean 'capacity'?"),
        ("compare tiny.toml --policies never,periodc", "Did you mean 'periodic'?"),
        ("sweep tiny.toml --vary policy.kind=never,periodic --set policy.rest=2", "none of the policies"),
        ("sweep tiny.toml --vary policy.kind=never --set policy.rest=2", "policy.rest"),
        ("compare tiny.toml --policies ,", "one or more policies"),
        ("compare tiny.toml --policies never --vary policy.kind=never,random", "none of the policies"),
    ],
)
def test_bad_input_gets_a_message(words, message, cli):
    done = cli(*words.split())
    assert (done.status, message in done.err, done.out) == (2, True, ""), done.err
    assert not Path("runs").exists()


SOUND = {
    "entity.speed": ["1e3", "20000", "inf"],
    "policy.epochs": ["2", "3"],
    "policy.history": ["true", "false"],
    "processes.*.hidden": ["[2]", "[3, 2]"],
    "goals.g.usage": ["{ mean = 0.3 }", "{ mean = 0.01 }"],
    "policy": ['{ kind = "never" }', "{ a = 1 }"],
    "duration": ["1", "30"],
    "name": ['"=$x^$"', '""', '"a/../b"'],
}
ODD = [
    "0",
    "-1",
    "2.5",
    "nan",
    "1e400",
    "9" * 30,
    "true",
    '"x"',
    "[]",
    "[[]]",
    "{}",
    "1979-05-27",
    "07:32:00",
]
ODD += ["{ from = 1, to = 3, steps = 2 }", "{ from = 0, to = 1, log = true }", "{ from = 1 }", '"\\u0000"']
ODD_KEYS = [
    "seed",
    "case",
    "point",
    "extends",
    "*",
    "entity",
    "goals.*",
    "sources.s.file",
    '"a.b"',
    "a..b",
    "é",
]
odd = st.sampled_from(ODD)


def mostly(usual, rare):
    return st.integers(0, 5).flatmap(lambda die: rare if die == 5 else usual)


@st.composite
def settings_of(draw):
    """A key, and some values."""
    key = draw(mostly(st.sampled_from(list(SOUND)), st.sampled_from(ODD_KEYS)))
    return key, draw(st.lists(mostly(st.sampled_from(SOUND.get(key, ODD)), odd), min_size=1, max_size=2))


@st.composite
def study_files(draw):
    def quoted(key):
        return draw(mostly(st.just(json.dumps(key)), st.just(key)))

    top = {"scenario": '"tiny.toml"', "replicates": "2", "seed": "3", "description": '"Why?"'}
    top |= {"design": '"latin"', "samples": "2"} if draw(st.booleans()) else {}
    top |= draw(
        mostly(st.just({}), st.dictionaries(st.sampled_from([*top, "vary", "cases"]), odd, max_size=1))
    )
    lines = [f"{key} = {value}" for key, value in top.items()]
    for key, values in draw(st.lists(settings_of(), max_size=3)):
        lines.append(f"vary.{quoted(key)} = {draw(mostly(st.just('[' + ', '.join(values) + ']'), odd))}")
    for table in draw(st.lists(st.sampled_from(["set", "cases.a", 'cases.""', 'cases."$$"']), max_size=2)):
        key, values = draw(settings_of())
        lines.append(f"{table}.{quoted(key)} = {values[0]}")
    return "\n".join(lines)


def runs_or_is_refused(cli, *words, sound):
    shutil.rmtree("runs", ignore_errors=True)
    done = cli(*words, *QUICK)
    event(f"status {done.status}")
    assert done.status in ((0,) if sound else (0, 2)), done.err
    assert done.err.startswith("Error: ") == (done.status == 2) != Path("runs").exists()


SOUND_STUDY, SOUND_VARY = 'scenario = "tiny.toml"\nreplicates = 2', ["entity.learners=1,2"]
fuzz = settings(max_examples=20, suppress_health_check=list(HealthCheck))
commands = st.sampled_from([["sweep"], ["sweep", "--json"], ["compare", "--policies", "importance,never"]])


@fuzz
@given(commands, study_files())
@example(["sweep"], SOUND_STUDY)
def test_any_study_file_runs_or_is_refused(cli, command, text):
    Path("study.toml").write_text(text, encoding="utf-8")
    runs_or_is_refused(cli, *command, "study.toml", sound=text == SOUND_STUDY)


typed = st.text("ab1.,=[]{}\"' *-\n\\\udcff", max_size=8)
spelt = settings_of().map(lambda own: f"{own[0]}={','.join(own[1])}")


@fuzz
@given(commands, st.lists(mostly(spelt, typed | typed.map("name={}".format)), max_size=3))
@example(["sweep"], SOUND_VARY)
def test_any_vary_runs_or_is_refused(cli, command, texts):
    varied = (f"--vary={text}" for text in texts)
    runs_or_is_refused(cli, *command, "tiny.toml", "--replicates", 1, *varied, sound=texts == SOUND_VARY)


def test_a_comparison_cannot_vary_the_whole_policy(cli):
    done = cli("compare", "tiny.toml", "--policies", "periodic,never", "--vary", "policy={ every = 5 }")
    assert done.status == 2
    assert "a comparison has its own policies" in done.err
