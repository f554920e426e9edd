"""How often the 95% intervals of `compare` hold the truth, on simulated tables with correlated errors.

python analysis/benchmarks/interval_coverage.py [TABLES]

Each table has y = 2x + AR(1) noise. The truth is the mean difference between the two policies over all
the tables of a kind, each with seeds of its own.
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from learnsim_analysis.studies import compare
from learnsim_analysis.studies.intervals import estimate

KINDS = [(200, 0.5), (200, 0.9), (1000, 0.9), (1000, 0.99)]
"""Scored rows, and the correlation of the noise from one row to the next."""
UNSCORED, SEEDS = 200, 3
POLICIES = [{"kind": "periodic", "every": every} for every in (100, 30)]
SCENARIO = {
    "record": {"score_from": UNSCORED},
    "sources": {"data": {"kind": "table", "time": "t", "outputs": ["y"]}},
    "processes": {"p": {"source": "data", "inputs": ["x"]}},
    "goals": {"g": {"importance": 1, "processes": ["p"], "usage": "rows"}},
}


def trial(rows: int, correlation: float, number: int) -> dict[str, float]:
    x, shocks = np.random.default_rng([rows, number]).normal(size=(2, UNSCORED + rows))
    shocks[1:] *= np.sqrt(1 - correlation**2)
    table = pd.DataFrame({"t": range(len(x)), "x": x, "y": 2 * x + lfilter([1], [1, -correlation], shocks)})
    result = compare(
        SCENARIO, POLICIES, replicates=SEEDS, seed=SEEDS * number, tables={"data": table}, jobs=0
    )
    row, by_seeds = result.table.iloc[1], estimate(result.replicates().diff().iloc[1])
    return {
        "difference": row["difference"],
        "blocks": row["high"] - row["difference"],
        "seeds": by_seeds.high - by_seeds.mean,
        "short": row["covers"] == "too short",
    }


if __name__ == "__main__":
    tables = int(sys.argv[1]) if sys.argv[1:] else 200
    print("| scored rows | correlation | seeds alone | time and seeds | too short |\n" + "|---" * 5 + "|")
    for kind in KINDS:
        found = pd.DataFrame(trial(*kind, number) for number in range(tables))
        miss = (found["difference"] - found["difference"].mean()).abs()
        shares = (miss <= found["seeds"]).mean(), (miss <= found["blocks"]).mean(), found["short"].mean()
        print("|", " | ".join([*map(str, kind), *(f"{own:.0%}" for own in shares)]), "|", flush=True)
