"""The scenario files of the benchmarks load as they stand, with made-up rows for their public tables."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from learnsim import load

GENERATED = ["hidden-cause", "levels", "mixed", "periodic", "wave"]
REPLAYED = [
    "air",
    "bikes",
    "electricity",
    "births",
    "stations",
    "employment",
    "flights",
    "housing",
    "weather",
]


def made_up(source, processes, rows=600):
    inputs = {name for process in processes.values() for name in process.get("inputs", [])}
    rng, days = np.random.default_rng(0), pd.date_range("2020", periods=rows)
    columns = sorted({*inputs, *source["outputs"]}.difference(source.get("calendar", [])))
    frame = pd.DataFrame({name: rng.integers(0, 3, rows) for name in columns})
    if isinstance(time := source.get("time"), list):
        frame[time] = days.strftime(source["time_format"]).str.split().tolist()
    elif time:
        frame[time] = days
    if group := source.get("group_by"):
        frame[group] = np.resize(["a", "b"], rows)
    return frame


@pytest.mark.parametrize("name", GENERATED + REPLAYED)
def test_it_loads(name, benchmark_scenarios):
    file = benchmark_scenarios / f"{name}.toml"
    written = tomllib.loads(file.read_text("utf-8"))
    sources, processes = written["sources"], written["processes"]
    tables = {key: made_up(own, processes) for key, own in sources.items() if "file" in own}
    assert {process.declared for process in load(file, tables=tables).processes} == set(processes)
