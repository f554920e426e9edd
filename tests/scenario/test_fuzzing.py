"""Every input either loads and runs, or raises InputError."""

import json
from contextlib import suppress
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
from learnsim.scenario.loading import load, parse_override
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


def exercise(scenario):
    check(scenario)
    json.dumps(scenario.document(), allow_nan=False)
    uses = sum(goal.usage.expected(scenario.duration) * goal.uses for goal in scenario.goals)
    sizes = [process.dendrites * process.learning.memory for process in scenario.processes]
    if uses < 2000 and sum(sizes) < 10**5 and scenario.duration / scenario.record.interval < 2000:
        json.dumps(learnsim.simulate(scenario).summary, allow_nan=False)


@settings(max_examples=400)
@given(st.integers(0, 1), st.dictionaries(st.sampled_from(KEYS), values, min_size=1, max_size=2))
def test_any_overrides(bases, which, overrides):
    with suppress(InputError):
        exercise(bases[which].with_(overrides))


@settings(max_examples=200)
@given(st.text('dgps01.*="[]{}, ', max_size=12) | st.text(max_size=12))
def test_any_text_of_an_override(bases, text):
    with suppress(InputError):
        exercise(bases[0].with_(dict([parse_override(text)])))


@settings(max_examples=200)
@given(st.integers(0, 150), st.integers(0, 4), st.binary(max_size=3))
def test_any_damage_to_a_file(tmp_path_factory, at, cut, put):
    text = b'duration = 90\n[sources.s]\nnoise = 0.1\n[processes.p]\nsource = "s"\n'
    text += b'[goals.g]\nimportance = 1\nprocesses = ["p"]\nusage = { mean = 1 }\n'
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes(text[:at] + put + text[at + cut :])
    with suppress(InputError):
        exercise(load(path))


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


@settings(max_examples=40)
@given(
    st.tuples(COLUMNS, COLUMNS),
    st.sampled_from([1, 2, 90]),
    st.fixed_dictionaries({}, optional={key: st.sampled_from(own) for key, own in CORNERS.items()}),
)
def test_any_table_under_settings_at_their_edges(tmp_path_factory, columns, rows, overrides):
    path = tmp_path_factory.getbasetemp() / "edges.csv"
    path.write_text(
        "x,y\n" + "".join(f"{x},{y}\n" for x, y in islice(zip(*map(cycle, columns), strict=True), rows))
    )
    with suppress(InputError):
        exercise(load(REPLAY, {"sources.s.file": path, **overrides}))
