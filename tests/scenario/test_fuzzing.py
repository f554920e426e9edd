"""Every input either loads and runs, or raises InputError."""

import json
from collections import Counter
from itertools import cycle, islice

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnsim
from learnsim.errors import InputError
from learnsim.learning.settings import GRAPH_NETWORKS, NETWORKS
from learnsim.policies.settings import POLICIES
from learnsim.scenario import schema as tables
from learnsim.scenario.document.overrides import parse_override
from learnsim.scenario.loading import load
from learnsim.world.function import FunctionSettings
from learnsim.world.replay import TableSettings
from learnsim.world.usage import CurveSettings
from learnsim_analysis.preflight.scenario_check import check
from small_worlds import REPLAY, SMALL, counting

MODELS = {
    "": tables.TopSettings,
    "record.": tables.RecordSettings,
    "entity.": tables.EntitySettings,
    "sources.s.": FunctionSettings,
    "sources.*.": TableSettings,
    "processes.p.": tables.ProcessSettings,
    "goals.g.": tables.GoalSettings,
    "goals.g.usage.": CurveSettings,
}
KEYS = [prefix + key for prefix, model in MODELS.items() for key in model.model_fields]
KEYS += [
    "policy",
    "policy.kind",
    "sources",
    "sources.s",
    "goals.*",
    "processes.p.lags.y",
    "processes.p.hidden.0",
]
WORDS = [
    "",
    "x",
    "y",
    "x1",
    "p",
    "s",
    "p.y1",
    "rows",
    "random",
    "logic",
    "stop",
    "repeat",
    "hour",
    "\0",
    "[b]",
]
EXTREMES = [0, 1, 2, 3, 40, -1, 0.5, 1e-300, 1e-9, 1e6, 1e15, 1e308, 10**30, float("inf"), float("nan")]

leaves = st.sampled_from(EXTREMES) | st.sampled_from(WORDS) | st.booleans() | st.none()
values = leaves | st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*WORDS, "mean", "file"]), inner)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def bases():
    return [load(SMALL), load(REPLAY, tables={"s": pd.DataFrame(counting(80))})]


def outcome(make):
    try:
        scenario = make()
        check(scenario)
        json.dumps(scenario.document(), allow_nan=False)
        uses = sum(goal.usage.expected(scenario.duration) * goal.uses for goal in scenario.goals)
        sizes = [process.dendrites * process.learning.memory for process in scenario.processes]
        if uses >= 2000 or sum(sizes) >= 10**5 or scenario.duration / scenario.record.interval >= 2000:
            return "too large to run here"
        json.dumps(learnsim.simulate(scenario).summary, allow_nan=False)
    except InputError:
        return "refused"
    return "ran"


def fuzz(make, inputs, examples):
    """Both outcomes must occur, or a loader that refused everything would pass."""
    seen = Counter()

    @settings(max_examples=examples)
    @given(inputs)
    def attempt(drawn):
        seen[outcome(lambda: make(*drawn))] += 1

    attempt()
    print(seen)
    assert min(seen["ran"], seen["refused"]) >= examples / 40, seen


def test_any_overrides(bases):
    overrides = st.dictionaries(st.sampled_from(KEYS), values, min_size=1, max_size=2)
    fuzz(lambda which, changes: bases[which].with_(changes), st.tuples(st.integers(0, 1), overrides), 400)


def test_any_text_of_an_override(bases):
    noise = st.text('dgps01.*="[]{}, ', max_size=12) | st.text(max_size=12)
    key = st.sampled_from(["seed=", "description = ", "goals.*.uses=", '"entity".learners='])
    texts = st.tuples(st.just("") | key, noise)
    fuzz(lambda start, rest: bases[0].with_(dict([parse_override(start + rest)])), texts, 200)


def test_any_damage_to_a_file(tmp_path):
    text = b'duration = 90\n[sources.s]\nnoise = 0.1\n[processes.p]\nsource = "s"\n'
    text += b'[goals.g]\nimportance = 1\nprocesses = ["p"]\nusage = { mean = 1 }\n'

    def damaged(at, cut, put):
        (path := tmp_path / "damaged.toml").write_bytes(text[:at] + put + text[at + cut :])
        return load(path)

    fuzz(
        damaged,
        st.tuples(st.integers(0, len(text)), st.integers(0, 4), st.binary(max_size=3) | st.just(b" ")),
        200,
    )


NUMBERS = st.sampled_from(["", "0", "1", "-2.5", "7", "1e-310", "1e40", "-1e100"])
COLUMNS = st.lists(NUMBERS, min_size=1, max_size=7) | st.lists(
    st.sampled_from(["", "a", "b", "c"]), min_size=1
)
CORNERS = {
    "policy.kind": list(POLICIES),
    "entity.speed": ["inf", 1e-9, 1e5],
    "entity.while_in_use": ["none", "all"],
    "sources.s.feedback_delay": [1e-9, 3, 1e3],
    "sources.s.time": ["x"],
    "sources.s.group_by": ["x"],
    "processes.p.network": [*GRAPH_NETWORKS, *NETWORKS],
    "processes.p.lags.y": [[1, 10**12]],
    "processes.p.memory": [1, 2, 17],
    "processes.p.warmup": [0, 1],
    "goals.g.lasts": [0.5, 3],
}


def test_any_table_under_settings_at_their_edges(tmp_path):
    def replayed(x, y, rows, overrides):
        lines = (f"{x},{y}\n" for x, y in islice(zip(cycle(x), cycle(y), strict=True), rows))
        (path := tmp_path / "edges.csv").write_text("x,y\n" + "".join(lines))
        return load(REPLAY, {"sources.s.file": path, **overrides})

    corners = st.fixed_dictionaries({}, optional={key: st.sampled_from(own) for key, own in CORNERS.items()})
    fuzz(replayed, st.tuples(COLUMNS, COLUMNS, st.sampled_from([1, 2, 90]), corners), 40)
