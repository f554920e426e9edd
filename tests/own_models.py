"""A small dated fleet whose processes have a `model`."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

import learnsim

ROWS = 200


def shops(seed=0):
    """Sales follow the price, by a slope that turns over in the course of time."""
    chance, day = np.random.default_rng(seed), np.tile(np.arange(ROWS), 2)
    price = chance.normal(size=len(day))
    sales = 50 + 8 * price * np.cos(day / 25) + chance.normal(size=len(day))
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"),
            "shop": np.repeat(["a", "b"], ROWS),
            "price": price,
            "sales": sales,
            "busy": np.where(sales > 50, "yes", "no"),
        }
    )


def counting(log):
    class Counting(Ridge):
        def fit(self, x, y):
            with open(log, "a") as file:
                print(float(np.sum(y)), file=file)
            return super().fit(x, y)

    return Counting()


def fleet(metric="mae", changes=None, **given):
    output = "busy" if metric in ("auc", "log_loss") else "sales"
    scenario = {
        "time_unit": "day",
        "record": {"metric": metric, "score_from": 40},
        "entity": {"price": 48, "learners": 2},
        "policy": {"kind": "periodic", "every": 20},
        "sources": {"data": {"kind": "table", "time": "day", "group_by": "shop", "outputs": [output]}},
        "processes": {
            "p": {
                "source": "data",
                "model": "ridge",
                "inputs": ["price"],
                "memory": 32,
                "retraining_takes": 0.125,
            }
        },
        "goals": {"g": {"importance": 3, "processes": ["p"], "usage": "rows"}},
    }
    return learnsim.load(scenario, changes, **{"tables": {"data": shops()}} | given)
