"""Small runs that several tests read. Each is simulated once."""

from functools import cache

import numpy as np
import pandas as pd

import learnsim
from small_worlds import replay, small

HOSTILE = ("<script>alert(1)</script>", "$x_{ and $y_{", "../../x", "[/bold] :smile:")


@cache
def crowded():
    """Three processes of two levels, and too little time for them."""
    usage = {"mean": 0.3, "amplitude": 0.25, "period": 100}
    goal = {"uses": 4, "lasts": 1, "usage": usage}
    return learnsim.simulate(
        {
            "name": "crowded",
            "duration": 800,
            "entity": {"retraining_takes": 10},
            "sources": {"one": {"jump_at": [400]}, "two": {"count": 2, "jump_at": [500]}},
            "processes": {"watch": {"source": "one"}, "play": {"source": "two"}},
            "goals": {
                "survive": goal | {"importance": 1, "processes": ["watch"]},
                "wonder": goal | {"importance": 4, "processes": ["play"]},
            },
        }
    )


@cache
def hostile():
    """Names that a page, a formula, a path or a terminal would take for something else."""
    goal = {"importance": 2, "uses": 4, "usage": {"mean": 0.2}}
    return learnsim.simulate(
        {
            "name": "../$\\frac{$",
            "duration": 200,
            "record": {"uses": True},
            "sources": {"$s_{$": {}},
            "processes": {name: {"source": "$s_{$"} for name in HOSTILE},
            "goals": {name: goal | {"processes": [name]} for name in HOSTILE},
        }
    )


@cache
def dated():
    """An hourly table from 1 March 2024, with 3 inputs and 5 outputs missing."""
    x = np.random.default_rng(0).normal(size=600)
    y = 500 + 100 * x
    x[[100, 200, 300]], y[[150, 151, 250, 350, 450]] = np.nan, np.nan
    columns = {"when": pd.date_range("2024-03-01", periods=600, freq="h"), "x": x, "y": y}
    return learnsim.simulate(replay(columns, {"sources.s.time": "when", "record.uses": True}))


@cache
def unused():
    return learnsim.simulate(small({"duration": 1e-6}))


@cache
def classified():
    """A daily table of two stores whose long names differ in the middle. Its output is a class."""
    x = np.random.default_rng(0).normal(size=(2, 800))
    columns = {"when": pd.date_range("2024-03-01", periods=400).repeat(2), "x": x[0]}
    columns["store"] = [f"northern_warehouse_{number}_frozen_and_chilled" for number in (1, 2)] * 400
    columns["y"] = np.where((x[0] + x[1] / 3 > 0) ^ (np.arange(800) > 500), "up", "down")
    table = {"time": "when", "group_by": "store"}
    return learnsim.simulate(replay(columns, {"sources.s": table, "time_unit": "day"}))
