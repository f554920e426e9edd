"""A generated fleet whose right plan is known, for examples and for checks."""

from typing import Any

import numpy as np
import pandas as pd

from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario

JUMP_EVERY = 120
"""Days."""


def sample_table(
    shops: int = 8, days: int = 730, jumping: int = 0, drifting: int = 0, seed: int = 0
) -> pd.DataFrame:
    """Daily sales, by price and heat. The customers of the first `jumping` shops take up new habits every
    120 days, and those of the last `drifting` shops change theirs a little every day.

    Examples:
        >>> list(sample_table(jumping=2))
        ['date', 'shop', 'price', 'heat', 'sales']
    """
    chance, parts = np.random.default_rng(seed), []
    for shop in range(shops):
        habits = np.tile(chance.normal(0, 15, 2), (days, 1))
        if shop < jumping:
            habits = chance.normal(0, 15, (days // JUMP_EVERY + 1, 2)).repeat(JUMP_EVERY, axis=0)[:days]
        if shop >= shops - drifting:
            habits += chance.normal(0, 0.7, (days, 2)).cumsum(axis=0)
        inputs = chance.normal(size=(days, 2))
        columns = {
            "date": pd.date_range("2023-01-01", periods=days),
            "shop": f"shop {shop + 1}",
            "price": (3 + 0.4 * inputs[:, 0]).round(2),
            "heat": (15 + 5 * inputs[:, 1]).round(1),
            "sales": (300 + (habits * inputs).sum(axis=1) + chance.normal(0, 5, days)).round(1),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def sample_fleet(**table: Any) -> Scenario:
    """A ridge regression for each shop of `sample_table`, retrained weekly on its last 90 days.

    Examples:
        >>> len(sample_fleet(shops=3).processes)
        3
    """
    source = {"kind": "table", "time": "date", "group_by": "shop", "outputs": ["sales"]}
    document = {
        "name": "shops",
        "time_unit": "day",
        "record": {"metric": "mae"},
        "entity": {"learners": 2, "retraining_takes": 0.125, "price": 48},
        "policy": {"kind": "periodic", "every": 7},
        "sources": {"data": source},
        "processes": {
            "sales": {"source": "data", "model": "ridge", "inputs": ["price", "heat"], "memory": 90}
        },
        "goals": {"stock": {"importance": 3, "processes": ["sales"], "usage": "rows"}},
    }
    return load(document, tables={"data": sample_table(**table)})
